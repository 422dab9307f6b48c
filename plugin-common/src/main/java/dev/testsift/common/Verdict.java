package dev.testsift.common;

/** How a test task ended. */
public enum Verdict {
  PASSED,
  FAILED,
  /** It passed, and found no test to run. */
  EMPTY
}
