package dev.testsift.maven;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.maven.execution.MavenSession;

/** The file through which Failsafe tells {@code verify} its result. An empty run writes none. */
final class FailsafeSummary {
  private static final String EMPTY =
      "<failsafe-summary timeout=\"false\"><completed>0</completed><errors>0</errors>"
          + "<failures>0</failures><skipped>0</skipped><flakes>0</flakes><failureMessage/>"
          + "</failsafe-summary>\n";

  private FailsafeSummary() {}

  /** Otherwise {@code verify} would meet the last build's failure, or miss a file that it lists. */
  static void startEmpty(Parameters parameters, MavenSession session) throws IOException {
    File summary = parameters.file("summaryFile");
    if (summary.lastModified() < session.getStartTime().getTime()) {
      Files.createDirectories(summary.toPath().getParent());
      Files.write(summary.toPath(), EMPTY.getBytes(UTF_8));
    }
  }
}
