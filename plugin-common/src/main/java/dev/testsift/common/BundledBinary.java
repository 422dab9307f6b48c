package dev.testsift.common;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Locale;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** The binary inside a published plugin's jar, extracted once into the user's cache. */
final class BundledBinary {
  private BundledBinary() {}

  static Path extract() throws IOException {
    URL resource = BundledBinary.class.getResource("/dev/testsift/bin/" + platform() + "/testsift");
    if (resource == null) {
      throw new IOException(
          "the plugin holds no binary for " + platform() + " and TESTSIFT_BINARY is not set");
    }
    JarURLConnection connection = (JarURLConnection) resource.openConnection();
    // A cached jar would outlive a reinstalled plugin in a build daemon.
    connection.setUseCaches(false);
    try (JarFile jar = connection.getJarFile()) {
      JarEntry entry = connection.getJarEntry();
      // The jar's directory identifies the content without reading it.
      String id = String.format("%08x-%x", entry.getCrc(), entry.getSize());
      Path binary = cache().resolve("testsift").resolve(id).resolve("testsift");
      if (!Files.isExecutable(binary)) {
        try (InputStream content = jar.getInputStream(entry)) {
          writeAtomically(content, binary);
        }
      }
      return binary;
    }
  }

  private static void writeAtomically(InputStream content, Path binary) throws IOException {
    Files.createDirectories(binary.getParent());
    Path partial = Files.createTempFile(binary.getParent(), "testsift", ".partial");
    try {
      Files.copy(content, partial, StandardCopyOption.REPLACE_EXISTING);
      if (!partial.toFile().setExecutable(true)) {
        throw new IOException("cannot make " + partial + " executable");
      }
      Files.move(partial, binary, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private static Path cache() {
    String configured = System.getenv("XDG_CACHE_HOME");
    return configured != null && Paths.get(configured).isAbsolute()
        ? Paths.get(configured)
        : Paths.get(System.getProperty("user.home"), ".cache");
  }

  /** In Rust's words, such as linux-x86_64 or macos-aarch64. */
  private static String platform() {
    String os = System.getProperty("os.name").toLowerCase(Locale.ROOT).split(" ")[0];
    String arch = System.getProperty("os.arch");
    return (os.equals("mac") ? "macos" : os) + "-" + (arch.equals("amd64") ? "x86_64" : arch);
  }
}
