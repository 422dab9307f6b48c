package dev.testsift.maven;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.testsift.common.Verdict;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** Finds failed tests, or none at all, behind a mojo that succeeded: Failsafe's always does. */
final class Outcome {
  private static final Pattern FAILED_SUMMARY =
      Pattern.compile("<(errors|failures)>[1-9]|timeout=\"true\"|<failureMessage>[^<]");
  private static final Pattern FAILED_REPORT = Pattern.compile("<(error|failure)[ />]");

  private final Parameters parameters;
  private final boolean failsafe;
  // Some file systems keep whole seconds.
  private final long started = System.currentTimeMillis() / 1000 * 1000;
  private final Map<File, Long> reportsBefore;

  Outcome(Parameters parameters, boolean failsafe) {
    this.parameters = parameters;
    this.failsafe = failsafe;
    reportsBefore = classReports();
  }

  Verdict verdict(boolean succeeded) throws IOException {
    if (!succeeded || hidesFailure()) {
      return Verdict.FAILED;
    }
    return classReports().equals(reportsBefore) ? Verdict.EMPTY : Verdict.PASSED;
  }

  /** When each was written. Executions share their folder. */
  private Map<File, Long> classReports() {
    File folder = parameters.file("reportsDirectory");
    File[] files =
        folder == null ? null : folder.listFiles((in, name) -> name.matches("TEST-.*|.*\\.txt"));
    Map<File, Long> times = new HashMap<>();
    for (File file : files == null ? new File[0] : files) {
      times.put(file, file.lastModified());
    }
    return times;
  }

  private boolean hidesFailure() throws IOException {
    if (failsafe) {
      File summary = parameters.file("summaryFile");
      return summary.isFile() && holds(summary, FAILED_SUMMARY);
    }
    return parameters.isTrue("testFailureIgnore") && !reportsAreClean();
  }

  /** With no report the answer is no, since a failed run proves less. */
  private boolean reportsAreClean() throws IOException {
    File[] fresh =
        parameters.file("reportsDirectory").listFiles(file -> file.lastModified() >= started);
    boolean reported = false;
    for (File file : fresh == null ? new File[0] : fresh) {
      boolean report = file.getName().endsWith(".xml");
      // Surefire leaves a dump when a JVM dies.
      if (file.getName().contains(".dump") || report && holds(file, FAILED_REPORT)) {
        return false;
      }
      reported |= report;
    }
    return reported;
  }

  private static boolean holds(File file, Pattern pattern) throws IOException {
    return pattern.matcher(new String(Files.readAllBytes(file.toPath()), ISO_8859_1)).find();
  }
}
