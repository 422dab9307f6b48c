package dev.testsift.maven;

import dev.testsift.common.Mode;
import java.io.File;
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
    String property = properties(session).apply(Mode.PROPERTY);
    return property != null ? property : System.getenv(Mode.VARIABLE);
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
