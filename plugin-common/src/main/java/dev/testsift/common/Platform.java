package dev.testsift.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Locale;

/** The platform of the build tool's JVM. */
public final class Platform {
  private Platform() {}

  /** In Rust's words, such as linux-x86_64, linux-x86_64-musl or macos-aarch64. */
  public static String classifier() {
    String reported = System.getProperty("os.arch");
    String arch = reported.equals("amd64") ? "x86_64" : reported;
    return os() + "-" + arch + (isMusl() ? "-musl" : "");
  }

  static String executable() {
    return os().equals("windows") ? "testsift.exe" : "testsift";
  }

  private static String os() {
    String name = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
    return name.equals("mac") ? "macos" : name;
  }

  /** Asks what this JVM has loaded, since a system can have both C libraries. */
  private static boolean isMusl() {
    try {
      return new String(Files.readAllBytes(Paths.get("/proc/self/maps")), UTF_8)
          .contains("/ld-musl-");
    } catch (IOException notLinux) {
      return false;
    }
  }
}
