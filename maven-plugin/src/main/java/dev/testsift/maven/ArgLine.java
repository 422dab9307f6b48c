package dev.testsift.maven;

import java.util.ArrayList;
import java.util.List;
import java.util.Properties;

/** Surefire's argLine syntax: white space separates, either kind of quote joins. */
final class ArgLine {
  private ArgLine() {}

  static String quote(String argument) {
    return '"' + argument.replace("\"", "\"'\"'\"") + '"';
  }

  /** The JVM's arguments, with each late-bound {@code @{name}} resolved. */
  static List<String> split(String argLine, Properties lateBound) {
    String line = argLine;
    for (String name : lateBound.stringPropertyNames()) {
      line = line.replace("@{" + name + "}", lateBound.getProperty(name));
    }
    List<String> arguments = new ArrayList<>();
    StringBuilder argument = new StringBuilder();
    char openQuote = 0;
    for (char c : (line + ' ').toCharArray()) {
      if (c == openQuote) {
        openQuote = 0;
      } else if (openQuote == 0 && (c == '"' || c == '\'')) {
        openQuote = c;
      } else if (openQuote != 0 || !Character.isWhitespace(c)) {
        argument.append(c);
      } else if (argument.length() > 0) {
        arguments.add(argument.toString());
        argument.setLength(0);
      }
    }
    if (argument.length() > 0) {
      arguments.add(argument.toString());
    }
    return arguments;
  }
}
