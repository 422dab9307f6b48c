package dev.testsift.common;

import com.eclipsesource.json.JsonArray;
import com.eclipsesource.json.JsonValue;
import java.io.File;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** One run of the build tool, so that the binary pulls, sums up and pushes once. */
public final class Session {
  final String id = UUID.randomUUID().toString();
  private final Set<String> said = new HashSet<>();
  private final Map<File, JsonArray> tallies = new LinkedHashMap<>();
  private final Map<File, Consumer<String>> summaries = new LinkedHashMap<>();
  private final Map<File, Runnable> pushes = new LinkedHashMap<>();

  /** Many tasks can meet the same fault. */
  synchronized boolean isNews(String line) {
    return said.add(line);
  }

  /** Each root gets one summary, of all its tallies. */
  synchronized void keep(File root, JsonValue tally, Consumer<String> summary) {
    tallies.computeIfAbsent(root, none -> new JsonArray()).add(tally);
    summaries.putIfAbsent(root, summary);
  }

  /** Each root gets one. */
  synchronized void pushAtEnd(File root, Runnable push) {
    pushes.putIfAbsent(root, push);
  }

  /** Call once every run is recorded. */
  public synchronized void end() {
    summaries.forEach((root, summary) -> summary.accept(tallies.get(root).toString()));
    pushes.values().forEach(Runnable::run);
    summaries.clear();
    tallies.clear();
    pushes.clear();
  }
}
