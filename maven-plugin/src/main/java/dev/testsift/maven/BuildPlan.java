package dev.testsift.maven;

import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.MojoExecution;

/** What this invocation of Maven is going to run. */
final class BuildPlan {
  static final String SUREFIRE = "org.apache.maven.plugins:maven-surefire-plugin:test";
  static final String FAILSAFE = "org.apache.maven.plugins:maven-failsafe-plugin:integration-test";

  private BuildPlan() {}

  static String goalOf(MojoExecution mojo) {
    return mojo.getGroupId() + ":" + mojo.getArtifactId() + ":" + mojo.getGoal();
  }

  static boolean hasSeveralTestTasks(MavenSession session, LifecycleExecutor lifecycle) {
    if (session.getProjects().stream().filter(it -> !it.getPackaging().equals("pom")).count() > 1) {
      return true;
    }
    try {
      return ofModule(session, lifecycle).stream()
              .map(BuildPlan::goalOf)
              .filter(goal -> goal.equals(SUREFIRE) || goal.equals(FAILSAFE))
              .count()
          > 1;
    } catch (Exception laterGoalIsUnknown) {
      return false;
    }
  }

  /** The current module's mojos. */
  static List<MojoExecution> ofModule(MavenSession session, LifecycleExecutor lifecycle)
      throws Exception {
    return lifecycle.calculateExecutionPlan(session, goals(session)).getMojoExecutions();
  }

  static String[] goals(MavenSession session) {
    List<String> typed = session.getGoals();
    return typed.isEmpty()
        ? session.getTopLevelProject().getDefaultGoal().trim().split("\\s+")
        : typed.toArray(new String[0]);
  }
}
