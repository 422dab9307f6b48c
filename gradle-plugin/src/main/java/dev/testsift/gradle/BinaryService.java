package dev.testsift.gradle;

import dev.testsift.common.Binary;
import dev.testsift.common.NoBinaryException;
import dev.testsift.common.Selector;
import dev.testsift.common.Session;
import java.io.File;
import java.io.IOException;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.logging.Logger;
import org.gradle.api.logging.Logging;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.Provider;
import org.gradle.api.services.BuildService;
import org.gradle.api.services.BuildServiceParameters;
import org.gradle.api.tasks.testing.Test;

/** The binary, for all tasks below a project that applies the plugin. */
public abstract class BinaryService implements BuildService<BinaryService.Resolved> {
  private static final Logger LOG = Logging.getLogger(BinaryService.class);

  /** The native jar, or why there is none. The configuration cache keeps these. */
  public interface Resolved extends BuildServiceParameters {
    Property<File> getJar();

    Property<String> getFailure();
  }

  /** Resolves once the task graph is known, and only for a build that will call the binary. */
  static Provider<BinaryService> register(Project project, boolean selects) {
    Resolved resolved = project.getObjects().newInstance(Resolved.class);
    project
        .getGradle()
        .getTaskGraph()
        .whenReady(
            graph -> {
              if (graph.getAllTasks().stream().anyMatch(task -> callsBinary(task, selects))
                  && !Binary.named(System::getProperty).isPresent()) {
                TestsiftPlugin.guard(
                    "running all tests", () -> NativeResolver.resolve(project, resolved));
              }
            });
    // Projects may load the plugin with different class loaders, so each has its own.
    return project
        .getGradle()
        .getSharedServices()
        .registerIfAbsent(
            "testsiftBinary" + project.getPath(),
            BinaryService.class,
            spec -> {
              spec.getParameters().getJar().set(resolved.getJar());
              spec.getParameters().getFailure().set(resolved.getFailure());
            });
  }

  private static boolean callsBinary(Task task, boolean selects) {
    return selects && task instanceof Test || task instanceof ReportTask;
  }

  Selector selector(Session session) {
    return new Selector(System::getProperty, this::jar, session, LOG::lifecycle, LOG::warn);
  }

  Binary binary() throws IOException {
    return Binary.find(System::getProperty, this::jar);
  }

  private File jar() throws IOException {
    if (!getParameters().getJar().isPresent()) {
      throw new NoBinaryException(getParameters().getFailure().getOrElse("it was not asked for"));
    }
    return getParameters().getJar().get();
  }
}
