package dev.testsift.common;

import java.io.File;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** One run of the build tool, so that the binary pulls once and pushes once. */
public final class Session {
  final String id = UUID.randomUUID().toString();
  private final Map<File, Runnable> endings = new ConcurrentHashMap<>();

  /** Each root gets one. */
  void atEnd(File root, Runnable ending) {
    endings.putIfAbsent(root, ending);
  }

  /** Call once every run is recorded. */
  public void end() {
    endings.values().forEach(Runnable::run);
    endings.clear();
  }
}
