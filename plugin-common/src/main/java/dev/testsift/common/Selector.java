package dev.testsift.common;

import com.eclipsesource.json.JsonValue;
import java.io.File;
import java.io.IOException;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The protocol's calls. Whatever goes wrong in them costs one line, never the build. */
public final class Selector {
  private static final String PREFIX = "testsift  ";

  private final UnaryOperator<String> properties;
  private final NativeJar.Resolver resolver;
  private final Session session;
  private final Consumer<String> info;
  private final Consumer<String> warn;

  /** {@code properties} looks up a property of the build; the consumers print a line. */
  public Selector(
      UnaryOperator<String> properties,
      NativeJar.Resolver resolver,
      Session session,
      Consumer<String> info,
      Consumer<String> warn) {
    this.properties = properties;
    this.resolver = resolver;
    this.session = session;
    this.info = info;
    this.warn = warn;
  }

  /** Changes a test task as a selection says. */
  public interface Narrowing {
    void apply(Selection selection) throws Exception;
  }

  /** Whether the build tool may take a task from its cache, and keep its run there. */
  public boolean mayBeCached(String mode, Request request) {
    try {
      Binary binary = Binary.find(properties, resolver);
      request.flagIf(Flag.IDE, Ide.startedTheBuild(properties));
      String inquiry = request.inquiry(session, mode).toString();
      Answer answer = new Answer(binary.call(request.root, inquiry, "inquire"));
      pass(answer, binary, request.root);
      return answer.bool("cacheable");
    } catch (Exception | LinkageError e) {
      // If the task has tests, selecting them meets the same fault and names it.
      return false;
    }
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
    String json = request.whole(session, mode).toString();
    Answer answer = new Answer(binary.call(request.root, json, "select"));
    Selection selection = new Selection(answer);
    narrowing.apply(selection);
    pass(answer, binary, request.root);
    return Optional.ofNullable(selection.run).map(run -> new Run(binary, request.root, run));
  }

  /** Prints an answer's lines, and leaves the rest for the end of the build. */
  private void pass(Answer answer, Binary binary, File root) throws IOException {
    answer.strings("lines").stream().filter(session::isNews).forEach(info);
    JsonValue tally = answer.field("tally");
    if (!tally.isNull()) {
      session.keep(
          root, tally, all -> end(binary, root, all, "summarise", "this build has no summary"));
    }
    if (answer.bool("push")) {
      session.pushAtEnd(
          root, () -> end(binary, root, "", "finish", "this build's traces were not shared"));
    }
  }

  private void end(Binary binary, File root, String stdin, String command, String consequence) {
    try {
      new Answer(binary.call(root, stdin, command)).strings("lines").forEach(info);
    } catch (Exception | LinkageError e) {
      warn(consequence, e);
    }
  }

  /** For a task without tests: adds its module's class folders, if it has any, to the baseline. */
  public void observe(
      File root, String task, boolean severalTasks, Callable<Collection<File>> classFolders) {
    try {
      String[] folders =
          classFolders.call().stream()
              .filter(File::isDirectory)
              .map(File::getAbsolutePath)
              .toArray(String[]::new);
      if (folders.length > 0) {
        Stream<String> head =
            severalTasks
                ? Stream.of("observe", "--several-tasks", "--", task)
                : Stream.of("observe", "--", task);
        String[] arguments = Stream.concat(head, Stream.of(folders)).toArray(String[]::new);
        Binary binary = Binary.find(properties, resolver);
        pass(new Answer(binary.call(root, "", arguments)), binary, root);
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
    boolean noBinary = failure instanceof NoBinaryException;
    // Our own messages stand alone. Any other needs its exception's name.
    boolean ours =
        noBinary || failure.getClass() == IOException.class && failure.getMessage() != null;
    String cause = ours ? failure.getMessage() : failure.toString();
    String line =
        PREFIX
            + (noBinary ? "running all tests" : consequence)
            + ": "
            + cause.replaceFirst("^" + PREFIX, "").replaceAll("\\s*\\R\\s*", " ");
    // A missing binary is one fault, in whatever words.
    if (session.isNews(noBinary ? NoBinaryException.class.getName() : line)) {
      warn.accept(line);
    }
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
    public void record(Callable<Verdict> verdict) {
      try {
        String outcome = verdict.call().name().toLowerCase(Locale.ROOT);
        String answer = binary.call(root, "", "record", folder, "--outcome", outcome);
        pass(new Answer(answer), binary, root);
      } catch (Exception | LinkageError e) {
        warn("this run was not recorded", e);
      }
    }
  }
}
