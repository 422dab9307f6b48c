package dev.testsift.common;

/** Where the mode comes from. Only the binary knows what any mode but {@code off} means. */
public final class Mode {
  public static final String PROPERTY = "testsift.mode";
  public static final String VARIABLE = "TESTSIFT_MODE";

  private Mode() {}

  public static boolean isOff(String mode) {
    return "off".equals(mode);
  }
}
