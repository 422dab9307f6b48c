package dev.testsift.gradle;

import dev.testsift.common.Selection;
import java.io.File;
import java.util.HashSet;
import java.util.Set;
import org.gradle.api.file.FileCollection;
import org.gradle.api.file.FileTree;
import org.gradle.api.file.FileTreeElement;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.junit.JUnitOptions;
import org.gradle.api.tasks.util.PatternFilterable;

/**
 * JUnit 4's classes reach the test JVM one by one, as Gradle finds their files, so the agent cannot
 * order them.
 */
final class ClassOrder {
  /** Each one costs a search of the folders. */
  private static final int MOST_ORDERED = 50;

  private ClassOrder() {}

  static void apply(Test test, Selection selection) {
    FileCollection folders = test.getTestClassesDirs();
    if (selection.ordered == 0
        || !(test.getOptions() instanceof JUnitOptions)
        || isModule(folders)) {
      return;
    }
    FileTree all = folders.getAsFileTree();
    Set<String> first = new HashSet<>();
    FileCollection ordered = folders.filter(folder -> false);
    for (String name : selection.runClasses) {
      String path = name.replace('.', '/') + ".class";
      if (first.size() < Math.min(selection.ordered, MOST_ORDERED) && first.add(path)) {
        ordered = ordered.plus(all.matching((PatternFilterable files) -> files.include(path)));
      }
    }
    FileTree rest =
        all.matching(
            (PatternFilterable files) ->
                files.exclude((FileTreeElement file) -> first.contains(file.getPath())));
    test.setTestClassesDirs(ordered.plus(rest));
  }

  /** Gradle tells that by the folders, which must then stay. */
  private static boolean isModule(FileCollection folders) {
    return folders.getFiles().stream()
        .anyMatch(folder -> new File(folder, "module-info.class").exists());
  }
}
