package dev.testsift.maven;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.testsift.common.Request;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Sorts Surefire's parameters into filter and settings. One that is unknown here is a setting. */
final class Settings {
  private static final List<String> FILTERS =
      Arrays.asList(
          "test",
          "includes",
          "excludes",
          "groups",
          "excludedGroups",
          "includeJUnit5Engines",
          "excludeJUnit5Engines");
  private static final List<String> FILTER_FILES = Arrays.asList("includesFile", "excludesFile");

  private static final List<String> IN_OTHER_FIELDS =
      words(
          "additionalClasspathElements argLine basedir classesDirectory debugForkedProcess",
          "environmentVariables excludedEnvironmentVariables jdkToolchain jvm",
          "promoteUserPropertiesToSystemProperties skipAfterFailureCount systemProperties",
          "systemPropertiesFile systemPropertyVariables testClassesDirectory workingDirectory");

  private static final List<String> CHANGE_NO_RESULT =
      words(
          "consoleOutputReporter disableXmlReport enableOutErrElements enableProcessChecker",
          "enablePropertiesElement encoding failIfNoSpecifiedTests failIfNoSpecifiedTestsDeprecated",
          "failIfNoTests failOnFlakeCount forkCount forkNode printSummary redirectTestOutputToFile",
          "reportFormat reportNameSuffix reportTestTimestamp reportsDirectory",
          "rerunFailingTestsCount shutdown skip skipExec skipITs skipTests stackTraceFilterPrefixes",
          "stackTraceMaxFrames statelessTestsetInfoReporter statelessTestsetReporter summaryFile",
          "tempDir testFailureIgnore testSourceDirectory trimStackTrace useFile");

  private Settings() {}

  static void describe(Parameters parameters, Request request) throws IOException {
    for (Map.Entry<String, String> parameter : parameters.explicit().entrySet()) {
      String name = parameter.getKey();
      if (FILTERS.contains(name)) {
        request.filter.put(name, parameter.getValue());
      } else if (FILTER_FILES.contains(name)) {
        request.filter.put(name, content(parameters.file(name)));
      } else if (!IN_OTHER_FIELDS.contains(name) && !CHANGE_NO_RESULT.contains(name)) {
        request.settings.put(name, parameter.getValue());
      }
    }
  }

  /** Surefire takes a missing file for an empty one. */
  static String content(File file) throws IOException {
    return file != null && file.isFile()
        ? new String(Files.readAllBytes(file.toPath()), UTF_8)
        : "";
  }

  private static List<String> words(String... lines) {
    return Arrays.asList(String.join(" ", lines).split(" "));
  }
}
