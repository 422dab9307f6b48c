package dev.testsift.maven;

import dev.testsift.common.Selection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Applies a selection to Surefire's parameters, keeping all that the user set. */
final class Narrowing {
  private static final String DEFAULT_EXCLUDE = "**/*$*";

  private Narrowing() {}

  static void apply(Selection selection, Parameters parameters) throws IOException {
    List<Xpp3Dom> replacements = new ArrayList<>();
    if (selection.jvmArg != null) {
      replacements.add(argLine(selection.jvmArg, parameters));
    }
    if (!selection.skipClasses.isEmpty() && selection.runClasses.isEmpty()) {
      // Quicker than having Surefire match each class and find none.
      replacements.add(node("skip", "true"));
    } else if (!selection.skipClasses.isEmpty()) {
      replacements.add(excludes(ExcludePattern.of(selection), parameters));
    }
    parameters.replace(replacements);
    if (selection.narrowed) {
      allowNoTests(parameters);
    }
  }

  static void allowNoTests(Parameters parameters) {
    parameters.replace(Collections.singletonList(node("failIfNoTests", "false")));
  }

  private static Xpp3Dom argLine(String agent, Parameters parameters) {
    // The user's text goes on as written, so that Maven still evaluates it exactly once.
    String own = parameters.isSet("argLine") ? " " + parameters.node("argLine").getValue() : "";
    return node("argLine", ArgLine.quote(agent) + own);
  }

  private static Xpp3Dom excludes(String pattern, Parameters parameters) throws IOException {
    List<String> patterns = parameters.list("excludes");
    // Surefire drops its default as soon as there is any exclude.
    if (patterns.isEmpty() && !holdsPatterns(Settings.content(parameters.file("excludesFile")))) {
      patterns.add(DEFAULT_EXCLUDE);
    }
    patterns.add(pattern);
    Xpp3Dom excludes = new Xpp3Dom("excludes");
    patterns.forEach(exclude -> excludes.addChild(node("exclude", exclude)));
    return excludes;
  }

  private static boolean holdsPatterns(String file) {
    return Stream.of(file.split("\\R"))
        .map(String::trim)
        .anyMatch(line -> !line.isEmpty() && !line.startsWith("#"));
  }

  private static Xpp3Dom node(String name, String value) {
    Xpp3Dom node = new Xpp3Dom(name);
    node.setValue(value);
    return node;
  }
}
