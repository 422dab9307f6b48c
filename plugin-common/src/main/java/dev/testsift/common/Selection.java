package dev.testsift.common;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;

/** What the binary wants done to a test task. */
public final class Selection {
  /** The argument that loads the agent, or null. */
  public final String jvmArg;

  public final Set<String> skipClasses;
  public final Set<String> runClasses;

  /** Whether any test is skipped, so that finding no test is no error. */
  public final boolean narrowed;

  /** How many of {@link #runClasses} are to run first, in that order. */
  public final int ordered;

  final String run;

  Selection(Answer answer) throws IOException {
    jvmArg = answer.stringOrNull("jvmArg");
    skipClasses = new LinkedHashSet<>(answer.strings("skipClasses"));
    runClasses = new LinkedHashSet<>(answer.strings("runClasses"));
    narrowed = answer.bool("narrowed");
    ordered = answer.number("ordered");
    run = answer.stringOrNull("run");
  }

  /** Whether a class is skipped. A nested class goes with its top-level class. */
  public boolean skips(String binaryName) {
    // A top-level class may have a $ in its name, so the longest known prefix decides.
    for (int end = binaryName.length(); end > 0; end = binaryName.lastIndexOf('$', end - 1)) {
      String prefix = binaryName.substring(0, end);
      if (runClasses.contains(prefix)) {
        return false;
      }
      if (skipClasses.contains(prefix)) {
        return true;
      }
    }
    return false;
  }
}
