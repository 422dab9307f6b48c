package dev.testsift.gradle;

import org.gradle.api.Action;
import org.gradle.api.Task;
import org.gradle.api.provider.Provider;

/** The first action after a task's tests, which Gradle reaches only if they did not fail it. */
final class RecordPass implements Action<Task> {
  private final Provider<OpenRuns> runs;

  RecordPass(Provider<OpenRuns> runs) {
    this.runs = runs;
  }

  @Override
  public void execute(Task task) {
    TestsiftPlugin.guard(
        "this run was not recorded", () -> runs.get().record(task.getPath(), true));
  }
}
