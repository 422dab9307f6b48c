package dev.testsift.gradle;

import org.gradle.api.Task;
import org.gradle.api.provider.Provider;
import org.gradle.api.specs.Spec;
import org.gradle.api.tasks.testing.Test;

/**
 * No later build may take a partial run for a full one, and Gradle does not know all that tests
 * read. So a test task is neither up to date nor cached, unless the binary has no traces for it.
 * Nor does a build without testsift find it up to date, because its actions differ.
 */
final class Caching {
  private Caching() {}

  static void configure(Test test, SelectTests select, Provider<OpenRuns> runs) {
    test.onlyIf("testsift has looked for its traces", new Inquire(select, runs));
    test.getOutputs().upToDateWhen(new IsCacheable(runs, true));
    test.getOutputs()
        .doNotCacheIf("testsift may run only some of the tests", new IsCacheable(runs, false));
  }

  /** A condition that always holds, because conditions come before the cache key. */
  private static final class Inquire implements Spec<Task> {
    private final SelectTests select;
    private final Provider<OpenRuns> runs;

    Inquire(SelectTests select, Provider<OpenRuns> runs) {
      this.select = select;
      this.runs = runs;
    }

    @Override
    public boolean isSatisfiedBy(Task task) {
      TestsiftPlugin.guard(
          "this task will not come from the build cache",
          () -> {
            // With its actions in sight, the task would look like one of its partial runs.
            if (select.mayBeCached((Test) task) && HiddenActions.hide(task)) {
              runs.get().cacheable.add(task.getPath());
            }
          });
      return true;
    }
  }

  private static final class IsCacheable implements Spec<Task> {
    private final Provider<OpenRuns> runs;
    private final boolean expected;

    IsCacheable(Provider<OpenRuns> runs, boolean expected) {
      this.runs = runs;
      this.expected = expected;
    }

    @Override
    public boolean isSatisfiedBy(Task task) {
      return runs.get().cacheable.contains(task.getPath()) == expected;
    }
  }
}
