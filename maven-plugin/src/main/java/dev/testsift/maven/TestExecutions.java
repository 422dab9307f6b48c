package dev.testsift.maven;

import dev.testsift.common.Selector;
import dev.testsift.common.Session;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;
import org.apache.maven.toolchain.ToolchainManager;

/** Selects before each Surefire or Failsafe execution and records after it, on any thread. */
final class TestExecutions {
  private final Selector selector;
  private final ToolchainManager toolchains;
  private final LifecycleExecutor lifecycle;
  private final Session session;
  private final Map<MojoExecution, Consumer<Boolean>> recorders = new ConcurrentHashMap<>();
  private final Set<MavenProject> narrowedFailsafe = ConcurrentHashMap.newKeySet();

  TestExecutions(
      Selector selector,
      Session session,
      ToolchainManager toolchains,
      LifecycleExecutor lifecycle) {
    this.selector = selector;
    this.session = session;
    this.toolchains = toolchains;
    this.lifecycle = lifecycle;
  }

  void started(ExecutionEvent event) {
    MojoExecution mojo = event.getMojoExecution();
    switch (BuildPlan.goalOf(mojo)) {
      case BuildPlan.SUREFIRE:
        select(event, false);
        break;
      case BuildPlan.FAILSAFE:
        select(event, true);
        break;
      case "org.apache.maven.plugins:maven-failsafe-plugin:verify":
        if (narrowedFailsafe.contains(event.getProject())) {
          Narrowing.allowNoTests(new Parameters(event.getSession(), mojo));
        }
        break;
      default:
        break;
    }
  }

  void ended(ExecutionEvent event, boolean succeeded) {
    Consumer<Boolean> recorder = recorders.remove(event.getMojoExecution());
    if (recorder != null) {
      recorder.accept(succeeded);
    }
  }

  void buildEnded() {
    session.end();
  }

  private void select(ExecutionEvent event, boolean failsafe) {
    Parameters parameters = new Parameters(event.getSession(), event.getMojoExecution());
    Outcome outcome = new Outcome(parameters, failsafe);
    Facts facts = new Facts(event, parameters, failsafe, toolchains, lifecycle);
    String task = event.getProject().getBasedir() + " " + event.getMojoExecution().getExecutionId();
    boolean severalTasks = BuildPlan.hasSeveralTestTasks(event.getSession(), lifecycle);
    selector.observe(Build.root(event.getProject()), task, severalTasks, facts::untestedClasses);
    selector
        .select(
            Build.mode(event.getSession()),
            () -> facts.gather(severalTasks),
            selection -> {
              if (failsafe && selection.narrowed) {
                FailsafeSummary.startEmpty(parameters, event.getSession());
                narrowedFailsafe.add(event.getProject());
              }
              Narrowing.apply(selection, parameters);
            })
        .ifPresent(
            run ->
                recorders.put(
                    event.getMojoExecution(),
                    succeeded -> run.record(() -> outcome.verdict(succeeded))));
  }
}
