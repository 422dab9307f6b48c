package dev.testsift.common;

import java.io.IOException;

/** The build's repositories gave no usable binary for this platform. */
public final class NoBinaryException extends IOException {
  private static final long serialVersionUID = 1;

  public NoBinaryException(String cause) {
    super(
        "no binary for "
            + Platform.classifier()
            + ": "
            + cause
            + " (TESTSIFT_BINARY can name one)");
  }
}
