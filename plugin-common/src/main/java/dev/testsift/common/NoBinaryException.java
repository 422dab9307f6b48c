package dev.testsift.common;

import java.io.IOException;

/** The build's repositories gave no usable binary for this platform. */
public final class NoBinaryException extends IOException {
  private static final long serialVersionUID = 1;

  public NoBinaryException(String cause) {
    super(
        "no binary for "
            + Platform.classifier()
            + "; add "
            + NativeJar.coordinates()
            + " to a repository of the build, or set TESTSIFT_BINARY ("
            + cause
            + ")");
  }
}
