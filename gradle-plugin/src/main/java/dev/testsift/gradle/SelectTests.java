package dev.testsift.gradle;

import dev.testsift.common.Flag;
import dev.testsift.common.Request;
import dev.testsift.common.Selection;
import dev.testsift.common.Selector;
import java.io.File;
import java.util.Optional;
import javax.inject.Inject;
import org.gradle.StartParameter;
import org.gradle.api.Action;
import org.gradle.api.Task;
import org.gradle.api.file.FileTreeElement;
import org.gradle.api.provider.MapProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.testing.Test;

/** The last action before a task's tests: asks the binary and applies its answer. */
public abstract class SelectTests implements Action<Task> {
  private static final String CLASS = ".class";

  public abstract Property<File> getRoot();

  public abstract Property<File> getModule();

  public abstract Property<String> getMode();

  public abstract MapProperty<String, String> getOptions();

  public abstract Property<Boolean> getCoverageGate();

  public abstract Property<Boolean> getSeveralTasks();

  public abstract Property<OpenRuns> getRuns();

  public abstract Property<BinaryService> getBinary();

  /** Injected, because the configuration cache is reused with and without --rerun-tasks. */
  @Inject
  protected abstract StartParameter getStartParameter();

  @Override
  public void execute(Task task) {
    Test test = (Test) task;
    selector()
        .select(getMode().getOrNull(), () -> request(test), selection -> narrow(test, selection))
        .ifPresent(
            run ->
                TestsiftPlugin.guard(
                    "this run will not be recorded", () -> getRuns().get().open(test, run)));
  }

  Selector selector() {
    return getBinary().get().selector(getRuns().get().session);
  }

  boolean mayBeCached(Test test) {
    return getStartParameter().isBuildCacheEnabled()
        && !test.getTestClassesDirs().getAsFileTree().isEmpty()
        && selector().mayBeCached(getMode().getOrNull(), naming(test, new Request()));
  }

  private Optional<Request> request(Test test) {
    if (test.getDryRun().get()) {
      return Optional.empty();
    }
    Request request = naming(test, Facts.of(test));
    request.flagIf(Flag.COVERAGE_GATE, getCoverageGate().get());
    request.flagIf(Flag.RERUN, rerunWasAsked());
    request.flagIf(Flag.SEVERAL_TASKS, getSeveralTasks().get());
    request.flagIf(Flag.CACHEABLE, getRuns().get().cacheable.contains(test.getPath()));
    return Optional.of(request);
  }

  private Request naming(Test test, Request request) {
    request.options.putAll(getOptions().get());
    request.root = getRoot().get();
    request.module = getModule().get();
    request.task = test.getName();
    return request;
  }

  private boolean rerunWasAsked() {
    StartParameter start = getStartParameter();
    return start.isRerunTasks()
        || start.getTaskRequests().stream().anyMatch(tasks -> tasks.getArgs().contains("--rerun"));
  }

  /** Excludes come last, so that all tests run if anything before them throws. */
  private static void narrow(Test test, Selection selection) {
    if (selection.jvmArg != null) {
      test.jvmArgs(selection.jvmArg);
    }
    if (selection.narrowed) {
      // Gradle accepts an empty run only from a task that has a filter. This one matches nothing.
      test.getFilter().excludeTestsMatching("testsift.NoSuchTest");
      test.getFilter().setFailOnNoMatchingTests(false);
    }
    ClassOrder.apply(test, selection);
    test.exclude((FileTreeElement file) -> isSkipped(file.getPath(), selection));
  }

  private static boolean isSkipped(String path, Selection selection) {
    return path.endsWith(CLASS)
        && selection.skips(path.substring(0, path.length() - CLASS.length()).replace('/', '.'));
  }
}
