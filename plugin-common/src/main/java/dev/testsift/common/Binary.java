package dev.testsift.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Finds and calls the testsift binary. */
public final class Binary {
  private static final int LIMIT_MINUTES = 10;

  private final String executable;

  private Binary(String executable) {
    this.executable = executable;
  }

  /** The binary that the user named, or else the one in the build's repositories. */
  public static Binary find(UnaryOperator<String> properties, NativeJar.Resolver resolver)
      throws IOException {
    Optional<String> named = named(properties);
    return new Binary(
        named.isPresent() ? named.get() : NativeJar.extract(resolver.resolve()).toString());
  }

  public static Optional<String> named(UnaryOperator<String> properties) {
    return Stream.of(System.getenv("TESTSIFT_BINARY"), properties.apply("testsift.binary"))
        .filter(path -> path != null && !path.isEmpty())
        .findFirst();
  }

  /** Returns the binary's stdout, or throws with the cause that it names. */
  public String call(File folder, String stdin, String... arguments) throws IOException {
    StringBuilder stdout = new StringBuilder();
    call(folder, stdin, stdout::append, arguments);
    return stdout.toString();
  }

  /** Hands over the binary's stdout even if it then throws. */
  void call(File folder, String stdin, Consumer<String> printed, String... arguments)
      throws IOException {
    // Files cannot fill up and block the binary, as unread pipes can.
    Path stdout = Files.createTempFile("testsift", ".out");
    Path stderr = Files.createTempFile("testsift", ".err");
    try {
      ProcessBuilder builder = new ProcessBuilder(executable).directory(folder);
      builder.command().addAll(Arrays.asList(arguments));
      Process process =
          builder.redirectOutput(stdout.toFile()).redirectError(stderr.toFile()).start();
      feed(process, stdin);
      int status = await(process);
      printed.accept(read(stdout));
      if (status != 0) {
        String cause = cause(read(stderr).trim().split("\n"));
        throw new IOException(cause.isEmpty() ? executable + " exited with " + status : cause);
      }
    } finally {
      Files.deleteIfExists(stdout);
      Files.deleteIfExists(stderr);
    }
  }

  /** The last line, but for a bad argument, whose error is followed by hints. */
  private static String cause(String[] lines) {
    return lines[0].startsWith("error: ") ? lines[0] : lines[lines.length - 1];
  }

  private static void feed(Process process, String stdin) {
    try (OutputStream pipe = process.getOutputStream()) {
      pipe.write(stdin.getBytes(UTF_8));
    } catch (IOException brokenPipe) {
      // The binary ended early, and its status and stderr say why.
    }
  }

  private int await(Process process) throws IOException {
    try {
      if (!process.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES)) {
        throw new IOException(executable + " gave no answer in " + LIMIT_MINUTES + " minutes");
      }
      return process.exitValue();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the build was interrupted");
    } finally {
      process.destroyForcibly();
    }
  }

  private static String read(Path file) throws IOException {
    return new String(Files.readAllBytes(file), UTF_8);
  }
}
