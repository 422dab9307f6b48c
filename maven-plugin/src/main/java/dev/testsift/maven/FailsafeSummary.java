package dev.testsift.maven;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.maven.execution.MavenSession;

/** The file through which Failsafe tells {@code verify} its result. An empty run writes none. */
final class FailsafeSummary {
  private FailsafeSummary() {}

  /** Otherwise the last build's failure would fail a build that has nothing to run. */
  static void deleteIfLeftOver(Parameters parameters, MavenSession session) throws IOException {
    File summary = parameters.file("summaryFile");
    if (summary.lastModified() < session.getStartTime().getTime()) {
      Files.deleteIfExists(summary.toPath());
    }
  }
}
