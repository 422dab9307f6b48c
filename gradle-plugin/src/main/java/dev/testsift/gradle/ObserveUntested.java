package dev.testsift.gradle;

import java.io.File;
import java.util.Collections;
import java.util.concurrent.Callable;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.file.FileCollection;
import org.gradle.api.specs.Spec;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.testing.Test;

/**
 * Shows the binary the classes of a module that has no tests. It is a condition that always holds,
 * because Gradle runs no action of a task without sources.
 */
final class ObserveUntested implements Spec<Task> {
  private final File root;
  private final FileCollection mainClasses;
  private final SelectTests select;

  ObserveUntested(Project module, SelectTests select) {
    this.select = select;
    root = module.getRootDir();
    mainClasses = module.files((Callable<Object>) () -> mainClasses(module));
  }

  private static Object mainClasses(Project module) {
    SourceSetContainer sets = module.getExtensions().findByType(SourceSetContainer.class);
    SourceSet main = sets == null ? null : sets.findByName(SourceSet.MAIN_SOURCE_SET_NAME);
    return main == null ? Collections.emptyList() : main.getOutput().getClassesDirs();
  }

  @Override
  public boolean isSatisfiedBy(Task task) {
    select
        .selector()
        .observe(
            root,
            task.getPath(),
            select.getSeveralTasks().get(),
            () ->
                ((Test) task).getTestClassesDirs().getAsFileTree().isEmpty()
                    ? mainClasses.getFiles()
                    : Collections.emptySet());
    return true;
  }
}
