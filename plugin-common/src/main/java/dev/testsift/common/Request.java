package dev.testsift.common;

import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonObject;
import java.io.File;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/** The facts about one test task, as docs/plugin-protocol.md defines them. */
public final class Request {
  static final int PROTOCOL_VERSION = 1;

  public File root;
  public File module;
  public String task;
  public File javaHome;
  public File workingDir;
  public final List<File> testClassDirs = new ArrayList<>();
  public final List<File> classPath = new ArrayList<>();
  public final List<String> jvmArgs = new ArrayList<>();
  public final Map<String, String> properties = new TreeMap<>();
  public final Map<String, String> environment = new TreeMap<>();
  public final Map<String, String> filter = new TreeMap<>();
  public final Map<String, String> settings = new TreeMap<>();

  /** By {@link Option#field}. */
  public final Map<String, String> options = new TreeMap<>();

  private final Set<Flag> flags = EnumSet.noneOf(Flag.class);

  /** By {@link System#nanoTime}. */
  long gatheringStarted;

  public void flagIf(Flag flag, boolean seen) {
    if (seen) {
      flags.add(flag);
    }
  }

  /** Only the fields that name the task and the user's choices. */
  JsonObject inquiry(Session session, String mode) {
    JsonObject json =
        new JsonObject()
            .add("version", PROTOCOL_VERSION)
            .add("build", session.id)
            .add("root", path(root))
            .add("module", path(module))
            .add("task", task)
            .add("flags", array(flags, Flag::wireName));
    options.forEach(json::add);
    return mode == null ? json : json.add("mode", mode);
  }

  JsonObject whole(Session session, String mode) {
    return inquiry(session, mode)
        .add("testClassDirs", array(testClassDirs, Request::path))
        .add("classPath", array(classPath, Request::path))
        .add("javaHome", path(javaHome))
        .add("workingDir", path(workingDir))
        .add("jvmArgs", array(jvmArgs, Function.identity()))
        .add("properties", object(properties))
        .add("environment", object(environment))
        .add("filter", object(filter))
        .add("settings", object(settings))
        .add("gatheringMicros", (System.nanoTime() - gatheringStarted) / 1000);
  }

  private static String path(File file) {
    return file.getAbsolutePath();
  }

  private static <T> JsonArray array(Collection<T> items, Function<T, String> text) {
    JsonArray array = new JsonArray();
    items.forEach(item -> array.add(text.apply(item)));
    return array;
  }

  private static JsonObject object(Map<String, String> entries) {
    JsonObject object = new JsonObject();
    entries.forEach(object::add);
    return object;
  }
}
