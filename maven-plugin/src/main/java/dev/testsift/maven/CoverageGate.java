package dev.testsift.maven;

import java.util.Map;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.model.Plugin;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/** A JaCoCo check, which would fail on the coverage of a part of the tests. */
final class CoverageGate {
  private static final String JACOCO = "org.jacoco:jacoco-maven-plugin";
  private static final String KEY = CoverageGate.class.getName();

  private CoverageGate() {}

  /**
   * Whether this invocation runs a check that can halt it. One in any module may count these tests.
   */
  static boolean isPlanned(MavenSession session, LifecycleExecutor lifecycle) throws Exception {
    synchronized (session.getRequest()) {
      Map<String, Object> known = session.getRequest().getData();
      if (!known.containsKey(KEY)) {
        boolean isPlanned = false;
        for (MavenProject module : session.getProjects()) {
          isPlanned = isPlanned || isPlannedIn(module, session.clone(), lifecycle);
        }
        known.put(KEY, isPlanned);
      }
      return (Boolean) known.get(KEY);
    }
  }

  private static boolean isPlannedIn(
      MavenProject module, MavenSession session, LifecycleExecutor lifecycle) throws Exception {
    Plugin jacoco = module.getPlugin(JACOCO);
    boolean isDeclared =
        jacoco != null
            && jacoco.getExecutions().stream().anyMatch(it -> it.getGoals().contains("check"));
    if (!isDeclared && !String.join(" ", BuildPlan.goals(session)).contains("jacoco")) {
      return false;
    }
    session.setCurrentProject(module);
    return BuildPlan.ofModule(session, lifecycle).stream()
        .filter(CoverageGate::isCheck)
        .map(check -> new Parameters(session, check))
        .anyMatch(check -> check.isTrue("haltOnFailure") && !check.isTrue("skip"));
  }

  private static boolean isCheck(MojoExecution mojo) {
    return JACOCO.equals(mojo.getGroupId() + ":" + mojo.getArtifactId())
        && mojo.getGoal().equals("check");
  }
}
