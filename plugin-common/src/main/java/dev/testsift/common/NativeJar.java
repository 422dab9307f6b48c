package dev.testsift.common;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Scanner;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * The artifact that holds this platform's binary, which is extracted once into the user's cache.
 */
public final class NativeJar {
  public static final String GROUP = "dev.testsift";
  public static final String ARTIFACT = "testsift-native";

  private NativeJar() {}

  /** Gets the jar from a build's repositories. */
  public interface Resolver {
    File resolve() throws IOException;
  }

  /** The plugin's own. */
  public static String version() {
    try (Scanner text = new Scanner(NativeJar.class.getResourceAsStream("version"), "UTF-8")) {
      return text.next();
    }
  }

  public static String coordinates() {
    return String.join(":", GROUP, ARTIFACT, version(), Platform.classifier());
  }

  public static String fileName() {
    return String.join("-", ARTIFACT, version(), Platform.classifier()) + ".jar";
  }

  static Path extract(File file) throws IOException {
    String name = Platform.executable();
    try (ZipFile jar = new ZipFile(file)) {
      ZipEntry entry = jar.getEntry(name);
      if (entry == null) {
        throw new IOException("it holds no " + name);
      }
      // The jar's directory identifies the content without reading it.
      String id = String.format("%08x-%x", entry.getCrc(), entry.getSize());
      Path binary = cache().resolve("testsift").resolve(id).resolve(name);
      if (!Files.isExecutable(binary) || Files.size(binary) != entry.getSize()) {
        try (InputStream content = jar.getInputStream(entry)) {
          writeAtomically(content, entry.getCrc(), binary);
        }
      }
      return binary;
    } catch (IOException e) {
      throw new NoBinaryException("cannot unpack " + file + ": " + e);
    }
  }

  private static void writeAtomically(InputStream content, long crc, Path binary)
      throws IOException {
    Files.createDirectories(binary.getParent());
    Path partial = Files.createTempFile(binary.getParent(), "testsift", ".partial");
    try {
      CheckedInputStream checked = new CheckedInputStream(content, new CRC32());
      Files.copy(checked, partial, StandardCopyOption.REPLACE_EXISTING);
      if (checked.getChecksum().getValue() != crc) {
        throw new IOException("the binary fails its checksum");
      }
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
}
