package dev.testsift.maven;

import dev.testsift.common.Request;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;

/** The JVM that Surefire will start, by Surefire's own rules. */
final class TestJvm {
  private final MavenSession session;
  private final MavenProject project;
  private final Parameters parameters;
  private final ToolchainManager toolchains;

  TestJvm(ExecutionEvent event, Parameters parameters, ToolchainManager toolchains) {
    this.session = event.getSession();
    this.project = event.getProject();
    this.parameters = parameters;
    this.toolchains = toolchains;
  }

  void describe(Request request) throws IOException {
    request.javaHome = javaHome();
    File workingDir = parameters.file("workingDirectory");
    request.workingDir = workingDir != null ? workingDir : project.getBasedir();
    request.jvmArgs.addAll(ArgLine.split(parameters.text("argLine"), project.getProperties()));
    addProperties(request.properties);
    request.environment.putAll(System.getenv());
    parameters.list("excludedEnvironmentVariables").forEach(request.environment::remove);
    request.environment.putAll(parameters.map("environmentVariables"));
  }

  private File javaHome() throws IOException {
    String java = parameters.text("jvm");
    if (java.isEmpty()) {
      Toolchain toolchain = toolchain();
      java = toolchain == null ? null : toolchain.findTool("java");
    }
    return java == null
        ? new File(System.getProperty("java.home"))
        : new File(java).getCanonicalFile().getParentFile().getParentFile();
  }

  private Toolchain toolchain() throws IOException {
    if (!parameters.isSet("jdkToolchain")) {
      return toolchains.getToolchainFromBuildContext("jdk", session);
    }
    List<Toolchain> matches =
        toolchains.getToolchains(session, "jdk", parameters.map("jdkToolchain"));
    if (matches.isEmpty()) {
      throw new IOException("no toolchain matches jdkToolchain");
    }
    return matches.get(0);
  }

  /** Later sources win. */
  private void addProperties(Map<String, String> properties) throws IOException {
    properties.putAll(parameters.map("systemProperties"));
    File file = parameters.file("systemPropertiesFile");
    if (file != null && file.isFile()) {
      Properties loaded = new Properties();
      try (InputStream content = Files.newInputStream(file.toPath())) {
        loaded.load(content);
      }
      copy(loaded, properties);
    }
    properties.putAll(parameters.map("systemPropertyVariables"));
    if (!parameters.text("promoteUserPropertiesToSystemProperties").equalsIgnoreCase("false")) {
      copy(session.getUserProperties(), properties);
    }
    properties.put("basedir", parameters.file("basedir").getAbsolutePath());
  }

  private static void copy(Properties from, Map<String, String> to) {
    from.stringPropertyNames().forEach(name -> to.put(name, from.getProperty(name)));
  }
}
