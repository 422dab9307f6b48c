package dev.testsift.maven;

import dev.testsift.common.Mode;
import dev.testsift.common.Option;
import java.io.File;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;

/** Facts about the build as a whole. */
final class Build {
  private Build() {}

  static UnaryOperator<String> properties(MavenSession session) {
    return name ->
        session
            .getUserProperties()
            .getProperty(name, session.getSystemProperties().getProperty(name));
  }

  static String mode(MavenSession session) {
    return typed(session, Mode.PROPERTY, Mode.VARIABLE);
  }

  static Map<String, String> options(MavenSession session) {
    Map<String, String> options = new TreeMap<>();
    for (Option option : Option.values()) {
      options.compute(
          option.field, (field, none) -> typed(session, option.property, option.variable));
    }
    return options;
  }

  private static String typed(MavenSession session, String property, String variable) {
    String value = properties(session).apply(property);
    return value != null ? value : System.getenv(variable);
  }

  /** The same folder wherever in the project Maven was started, so that there is one store. */
  static File root(MavenProject module) {
    File root = module.getBasedir();
    for (MavenProject parent = module.getParent(); parent != null; parent = parent.getParent()) {
      File folder = parent.getBasedir();
      if (folder != null && root.toPath().startsWith(folder.toPath().normalize())) {
        root = folder.toPath().normalize().toFile();
      }
    }
    // An aggregator need not be the parent of its modules.
    while (root.getParentFile() != null && new File(root.getParentFile(), "pom.xml").isFile()) {
      root = root.getParentFile();
    }
    return root;
  }
}
