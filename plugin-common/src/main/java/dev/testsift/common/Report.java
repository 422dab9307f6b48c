package dev.testsift.common;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** A call of {@code testsift report}. The binary checks the values. */
public final class Report {
  public static final String SINCE = "testsift.since";
  public static final String FAIL_UNDER = "testsift.failUnder";

  private final List<String> arguments = new ArrayList<>();

  /** {@code since} and {@code failUnder} may be null. */
  public Report(File folder, String since, String failUnder) {
    arguments.addAll(Arrays.asList("report", "--out-dir=" + folder.getAbsolutePath()));
    if (since != null) {
      arguments.add("--since=" + since);
    }
    if (failUnder != null) {
      arguments.add("--fail-under=" + failUnder);
    }
  }

  /** Writes every format and prints the text, also when it then throws for the gate. */
  public void write(Binary binary, File root, Consumer<String> print) throws IOException {
    binary.call(
        root,
        "",
        text -> Arrays.stream(text.split("\n")).forEach(print),
        arguments.toArray(new String[0]));
  }
}
