package dev.testsift.common;

import com.eclipsesource.json.Json;
import com.eclipsesource.json.JsonObject;
import com.eclipsesource.json.JsonValue;
import com.eclipsesource.json.ParseException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The JSON that the binary writes. */
final class Answer {
  private final JsonObject json;

  Answer(String text) throws IOException {
    try {
      json = Json.parse(text).asObject();
    } catch (ParseException | UnsupportedOperationException e) {
      throw new IOException("the binary's answer is not a JSON object", e);
    }
    if (field("version").asInt() != Request.PROTOCOL_VERSION) {
      throw new IOException("the plugin and the binary are of different versions");
    }
  }

  boolean bool(String name) throws IOException {
    return field(name).asBoolean();
  }

  int number(String name) throws IOException {
    return field(name).asInt();
  }

  String stringOrNull(String name) throws IOException {
    JsonValue value = field(name);
    return value.isNull() ? null : value.asString();
  }

  List<String> strings(String name) throws IOException {
    List<String> strings = new ArrayList<>();
    field(name).asArray().forEach(value -> strings.add(value.asString()));
    return strings;
  }

  JsonValue field(String name) throws IOException {
    JsonValue value = json.get(name);
    if (value == null) {
      throw new IOException("the binary's answer lacks \"" + name + "\"");
    }
    return value;
  }
}
