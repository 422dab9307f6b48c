package dev.testsift.common;

import java.io.File;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The protocol's calls. Whatever goes wrong in them costs one line, never the build. */
public final class Selector {
  private static final String PREFIX = "testsift  ";

  private final UnaryOperator<String> properties;
  private final NativeJar.Resolver resolver;
  private final AtomicBoolean toldOfNoBinary = new AtomicBoolean();
  private final Consumer<String> info;
  private final Consumer<String> warn;

  /** {@code properties} looks up a property of the build; the consumers print a line. */
  public Selector(
      UnaryOperator<String> properties,
      NativeJar.Resolver resolver,
      Consumer<String> info,
      Consumer<String> warn) {
    this.properties = properties;
    this.resolver = resolver;
    this.info = info;
    this.warn = warn;
  }

  /** Changes a test task as a selection says. */
  public interface Narrowing {
    void apply(Selection selection) throws Exception;
  }

  /**
   * Selects a task's tests and returns the run to record, if there is one. {@code facts} is empty
   * for a task that will run no tests.
   */
  public Optional<Run> select(String mode, Callable<Optional<Request>> facts, Narrowing narrowing) {
    try {
      long started = System.nanoTime();
      Optional<Request> request = facts.call();
      request.ifPresent(it -> it.gatheringStarted = started);
      return request.isPresent() ? select(mode, request.get(), narrowing) : Optional.empty();
    } catch (Exception | LinkageError e) {
      warn("running all tests", e);
      return Optional.empty();
    }
  }

  private Optional<Run> select(String mode, Request request, Narrowing narrowing) throws Exception {
    request.flagIf(Flag.IDE, Ide.startedTheBuild(properties));
    Binary binary = Binary.find(properties, resolver);
    Answer answer = new Answer(binary.call(request.root, request.toJson(mode), "select"));
    List<String> lines = answer.strings("lines");
    Selection selection = new Selection(answer);
    if (answer.bool("push")) {
      request.session.atEnd(request.root, () -> finish(binary, request.root));
    }
    narrowing.apply(selection);
    lines.forEach(info);
    return Optional.ofNullable(selection.run).map(run -> new Run(binary, request.root, run));
  }

  private void finish(Binary binary, File root) {
    try {
      new Answer(binary.call(root, "", "finish")).strings("lines").forEach(info);
    } catch (Exception | LinkageError e) {
      warn("this build's traces were not shared", e);
    }
  }

  /** For a task without tests: adds its module's class folders, if it has any, to the baseline. */
  public void observe(File root, String task, Callable<Collection<File>> classFolders) {
    try {
      String[] folders =
          classFolders.call().stream()
              .filter(File::isDirectory)
              .map(File::getAbsolutePath)
              .toArray(String[]::new);
      if (folders.length > 0) {
        String[] arguments =
            Stream.concat(Stream.of("observe", "--", task), Stream.of(folders))
                .toArray(String[]::new);
        new Answer(Binary.find(properties, resolver).call(root, "", arguments))
            .strings("lines")
            .forEach(info);
      }
    } catch (Exception | LinkageError e) {
      warn("reports will lack this module's changes", e);
    }
  }

  /** Runs any other code of a plugin, which must not fail the build either. */
  public void guard(String consequence, Runnable code) {
    try {
      code.run();
    } catch (RuntimeException | LinkageError e) {
      warn(consequence, e);
    }
  }

  private void warn(String consequence, Throwable failure) {
    // That holds for the whole build, so it is said once.
    boolean noBinary = failure instanceof NoBinaryException;
    if (noBinary && toldOfNoBinary.getAndSet(true)) {
      return;
    }
    // Our own messages stand alone. Any other needs its exception's name.
    boolean ours =
        noBinary || failure.getClass() == IOException.class && failure.getMessage() != null;
    String cause = ours ? failure.getMessage() : failure.toString();
    warn.accept(
        PREFIX
            + (noBinary ? "running all tests" : consequence)
            + ": "
            + cause.replaceFirst("^" + PREFIX, "").replaceAll("\\s*\\R\\s*", " "));
  }

  /** A test task under way, whose traces wait to be recorded. */
  public final class Run {
    private final Binary binary;
    private final File root;
    private final String folder;

    private Run(Binary binary, File root, String folder) {
      this.binary = binary;
      this.root = root;
      this.folder = folder;
    }

    /** Call once the task's JVMs have ended. */
    public void record(Callable<Boolean> passed) {
      try {
        String outcome = passed.call() ? "passed" : "failed";
        String answer = binary.call(root, "", "record", folder, "--outcome", outcome);
        new Answer(answer).strings("lines").forEach(info);
      } catch (Exception | LinkageError e) {
        warn("this run was not recorded", e);
      }
    }
  }
}
