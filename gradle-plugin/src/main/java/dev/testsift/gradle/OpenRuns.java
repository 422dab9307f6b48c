package dev.testsift.gradle;

import dev.testsift.common.Selector.Run;
import dev.testsift.common.Session;
import dev.testsift.common.Verdict;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.gradle.api.services.BuildService;
import org.gradle.api.services.BuildServiceParameters;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.TestDescriptor;
import org.gradle.api.tasks.testing.TestListener;
import org.gradle.api.tasks.testing.TestResult;

/**
 * A build's runs that are not recorded yet. Each is recorded once: when its tests have failed, when
 * its task has passed, or else when the build ends. Listeners are not told of a JVM that died, so a
 * run with no failed test has not passed yet.
 */
public abstract class OpenRuns implements BuildService<BuildServiceParameters.None>, AutoCloseable {
  final Session session = new Session();

  /** The paths of the tasks that Gradle may cache, and which must therefore run whole. */
  final Set<String> cacheable = ConcurrentHashMap.newKeySet();

  private final Map<String, Run> byTask = new ConcurrentHashMap<>();

  void open(Test test, Run run) {
    byTask.put(test.getPath(), run);
    test.addTestListener(new RecordFailure(test.getPath()));
  }

  void record(String task, boolean passed) {
    Run run = byTask.remove(task);
    if (run != null) {
      run.record(() -> passed ? Verdict.PASSED : Verdict.FAILED);
    }
  }

  @Override
  public void close() {
    byTask.keySet().forEach(task -> record(task, false));
    session.end();
  }

  private final class RecordFailure implements TestListener {
    private final String task;

    RecordFailure(String task) {
      this.task = task;
    }

    /** The root suite ends after the task's JVMs have. */
    @Override
    public void afterSuite(TestDescriptor suite, TestResult result) {
      if (suite.getParent() == null && result.getResultType() == TestResult.ResultType.FAILURE) {
        record(task, false);
      }
    }

    @Override
    public void beforeSuite(TestDescriptor suite) {}

    @Override
    public void beforeTest(TestDescriptor test) {}

    @Override
    public void afterTest(TestDescriptor test, TestResult result) {}
  }
}
