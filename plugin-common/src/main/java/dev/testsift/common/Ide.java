package dev.testsift.common;

import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Recognises a build that an IDE started, by the properties that IDEs give the build's JVM. */
final class Ide {
  private Ide() {}

  static boolean startedTheBuild(UnaryOperator<String> properties) {
    return Stream.of(
            "idea.active",
            "idea.version",
            "eclipse.application",
            "eclipse.launcher",
            "m2e.version",
            "netbeans.execution")
        .anyMatch(marker -> properties.apply(marker) != null);
  }
}
