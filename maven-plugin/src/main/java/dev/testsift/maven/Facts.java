package dev.testsift.maven;

import dev.testsift.common.Flag;
import dev.testsift.common.Request;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.ToolchainManager;

/** Gathers the request for one Surefire or Failsafe execution. */
final class Facts {
  private final ExecutionEvent event;
  private final Parameters parameters;
  private final boolean failsafe;
  private final ToolchainManager toolchains;
  private final LifecycleExecutor lifecycle;

  Facts(
      ExecutionEvent event,
      Parameters parameters,
      boolean failsafe,
      ToolchainManager toolchains,
      LifecycleExecutor lifecycle) {
    this.event = event;
    this.parameters = parameters;
    this.failsafe = failsafe;
    this.toolchains = toolchains;
    this.lifecycle = lifecycle;
  }

  /** Empty when the execution will run no tests of this module. */
  Optional<Request> gather(boolean severalTasks) throws Exception {
    File testClasses = parameters.file("testClassesDirectory");
    if (isSkipped() || !holdsClasses(testClasses)) {
      return Optional.empty();
    }
    MavenProject project = event.getProject();
    Request request = new Request();
    request.flagIf(Flag.SEVERAL_TASKS, severalTasks);
    request.options.putAll(Build.options(event.getSession()));
    request.root = Build.root(project);
    request.module = project.getBasedir();
    request.task =
        (failsafe ? "failsafe:" : "surefire:") + event.getMojoExecution().getExecutionId();
    request.testClassDirs.add(testClasses);
    request.classPath.add(testClasses);
    addClassPath(request, project);
    new TestJvm(event, parameters, toolchains).describe(request);
    Settings.describe(parameters, request);
    addFlags(request);
    return Optional.of(request);
  }

  /** The module's class folder, if it has no tests. */
  List<File> untestedClasses() throws IOException {
    return failsafe || isSkipped() || holdsClasses(parameters.file("testClassesDirectory"))
        ? Collections.emptyList()
        : Collections.singletonList(mainClasses(event.getProject()));
  }

  private boolean isSkipped() {
    return Stream.of("skip", "skipTests", "skipExec", "skipITs").anyMatch(parameters::isTrue);
  }

  private static boolean holdsClasses(File folder) throws IOException {
    if (folder == null || !folder.isDirectory()) {
      return false;
    }
    try (Stream<Path> files = Files.walk(folder.toPath().toRealPath())) {
      return files.anyMatch(file -> file.toString().endsWith(".class"));
    }
  }

  private void addClassPath(Request request, MavenProject project) {
    request.classPath.add(mainClasses(project));
    for (Artifact artifact : project.getArtifacts()) {
      if (artifact.getArtifactHandler().isAddedToClasspath() && artifact.getFile() != null) {
        request.classPath.add(artifact.getFile());
      }
    }
    for (String element : parameters.list("additionalClasspathElements")) {
      // Surefire splits each element again.
      Stream.of(element.split(","))
          .map(String::trim)
          .filter(path -> !path.isEmpty())
          .forEach(path -> request.classPath.add(parameters.resolve(path)));
    }
  }

  private File mainClasses(MavenProject project) {
    File configured = parameters.file("classesDirectory");
    if (configured != null) {
      return configured;
    }
    // Only Failsafe has no default: it tests the jar, once there is one.
    File built = project.getArtifact().getFile();
    boolean isJar = built != null && built.isFile() && built.getName().endsWith(".jar");
    return isJar ? built : new File(project.getBuild().getOutputDirectory());
  }

  private void addFlags(Request request) throws Exception {
    request.flagIf(Flag.NAMED, parameters.isSet("test"));
    request.flagIf(Flag.DEBUG, parameters.isSet("debugForkedProcess"));
    request.flagIf(
        Flag.NO_FORK,
        parameters.text("forkCount").trim().matches("0+(\\.0*)?C?")
            || parameters.text("forkMode").matches("(?i)never|none"));
    request.flagIf(
        Flag.NOT_JUNIT,
        anySet("suiteXmlFiles", "dependenciesToScan", "additionalClasspathDependencies"));
    request.flagIf(
        Flag.LOOSE_CLASS_PATH,
        anySet("classpathDependencyExcludes", "classpathDependencyScopeExclude"));
    request.flagIf(Flag.OWN_ORDER, parameters.isSet("runOrder"));
    request.flagIf(Flag.FAIL_FAST, !parameters.text("skipAfterFailureCount").matches("0*"));
    request.flagIf(Flag.COVERAGE_GATE, CoverageGate.isPlanned(event.getSession(), lifecycle));
  }

  private boolean anySet(String... names) {
    return Stream.of(names).anyMatch(parameters::isSet);
  }
}
