package dev.testsift.maven;

import dev.testsift.common.Selection;
import java.io.File;
import java.util.Set;
import java.util.stream.Collectors;

/** One regular expression for the skipped classes. An Ant pattern would match other packages. */
final class ExcludePattern {
  private ExcludePattern() {}

  static String of(Selection selection) {
    String skipped = classFiles(selection.skipClasses);
    // Surefire forbids the ! of a lookahead. A possessive group leaves nothing for the rest to
    // match.
    String allButRun = "(?:" + classFiles(selection.runClasses) + "\\z)?+.*\\.class";
    // A top-level Foo$Bar that must run would pass for a part of a skipped Foo.
    boolean ambiguous = selection.runClasses.stream().anyMatch(name -> name.contains("$"));
    boolean listSkipped = !ambiguous && skipped.length() <= allButRun.length();
    return "%regex[" + (listSkipped ? skipped : allButRun) + "]";
  }

  /** Matches the files of these classes and of their nested classes. */
  private static String classFiles(Set<String> classes) {
    return classes.stream()
        .map(ExcludePattern::path)
        .collect(Collectors.joining("|", "(?:", ")(?:\\$.*)?\\.class"));
  }

  /** Escapes by code point, since Surefire itself gives meaning to , # and !. */
  private static String path(String className) {
    return className
        .replace('.', File.separatorChar)
        .codePoints()
        .mapToObj(
            c ->
                c == '/' || c == '_' || c < 128 && Character.isLetterOrDigit(c)
                    ? String.valueOf((char) c)
                    : String.format("\\x{%x}", c))
        .collect(Collectors.joining());
  }
}
