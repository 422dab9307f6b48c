package dev.testsift.maven;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.apache.maven.plugin.descriptor.Parameter;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** A mojo's parameters, evaluated as Maven is about to evaluate them. */
final class Parameters {
  private final MojoExecution mojo;
  private final PluginParameterExpressionEvaluator evaluator;

  Parameters(MavenSession session, MojoExecution mojo) {
    this.mojo = mojo;
    this.evaluator = new PluginParameterExpressionEvaluator(session, mojo);
  }

  /** The parameter as written. An absent one is empty. */
  Xpp3Dom node(String name) {
    Xpp3Dom node = mojo.getConfiguration().getChild(name);
    return node == null ? new Xpp3Dom(name) : node;
  }

  /** The value, or else the default, or else the empty string. */
  String text(String name) {
    Xpp3Dom node = node(name);
    Object value = evaluate(node.getValue());
    return string(value != null ? value : evaluate(node.getAttribute("default-value")));
  }

  boolean isTrue(String name) {
    return Boolean.parseBoolean(text(name));
  }

  /** Whether the POM or a property gives the parameter a value. */
  boolean isSet(String name) {
    return !describe(node(name)).isEmpty();
  }

  /** Null when the parameter has no value. */
  File file(String name) {
    String path = text(name);
    return path.isEmpty() ? null : resolve(path);
  }

  File resolve(String path) {
    return evaluator.alignToBaseDirectory(new File(path));
  }

  /** A list is child elements, or one comma-separated value. An empty element counts. */
  List<String> list(String name) {
    Object value = evaluate(node(name).getValue());
    List<String> items = new ArrayList<>();
    if (value instanceof Collection) {
      ((Collection<?>) value).forEach(item -> items.add(string(item)));
    } else if (value == null) {
      Arrays.stream(node(name).getChildren()).forEach(child -> items.add(value(child)));
    } else if (!string(value).isEmpty()) {
      items.addAll(Arrays.asList(string(value).split(",", -1)));
    }
    return items;
  }

  /** A Map or Properties parameter. The latter may list name and value elements. */
  Map<String, String> map(String name) {
    Map<String, String> entries = new LinkedHashMap<>();
    for (Xpp3Dom child : node(name).getChildren()) {
      if (child.getName().equals("property") && child.getChild("name") != null) {
        entries.put(value(child.getChild("name")), value(child.getChild("value")));
      } else {
        entries.put(child.getName(), value(child));
      }
    }
    return entries;
  }

  /** Every parameter that the POM or a property sets, as text. Defaults are left out. */
  Map<String, String> explicit() {
    Map<String, String> explicit = new TreeMap<>();
    for (Parameter parameter : mojo.getMojoDescriptor().getParameters()) {
      String text = parameter.isEditable() ? describe(node(parameter.getName())) : "";
      if (!text.isEmpty()) {
        explicit.put(parameter.getName(), text);
      }
    }
    return explicit;
  }

  /** Replaces parameters all at once, in a copy, since modules may share a configuration. */
  void replace(List<Xpp3Dom> replacements) {
    Map<String, Xpp3Dom> nodes = new LinkedHashMap<>();
    for (Xpp3Dom node : mojo.getConfiguration().getChildren()) {
      nodes.put(node.getName(), new Xpp3Dom(node));
    }
    replacements.forEach(node -> nodes.put(node.getName(), node));
    Xpp3Dom configuration = new Xpp3Dom("configuration");
    nodes.values().forEach(configuration::addChild);
    mojo.setConfiguration(configuration);
  }

  private String describe(Xpp3Dom node) {
    StringBuilder text = new StringBuilder(value(node));
    for (Xpp3Dom child : node.getChildren()) {
      text.append(child.getName()).append('(').append(describe(child)).append(')');
    }
    return text.toString();
  }

  private String value(Xpp3Dom node) {
    return node == null ? "" : string(evaluate(node.getValue()));
  }

  private Object evaluate(String expression) {
    try {
      return expression == null || expression.isEmpty() ? null : evaluator.evaluate(expression);
    } catch (ExpressionEvaluationException e) {
      throw new IllegalArgumentException("cannot evaluate " + expression, e);
    }
  }

  private static String string(Object value) {
    return value == null ? "" : value.toString();
  }
}
