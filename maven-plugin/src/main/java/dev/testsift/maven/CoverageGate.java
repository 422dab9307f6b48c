package dev.testsift.maven;

import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.MojoExecution;

/** A JaCoCo check, which would fail on the coverage of a part of the tests. */
final class CoverageGate {
  private static final String JACOCO = "org.jacoco:jacoco-maven-plugin";

  private CoverageGate() {}

  /** Whether this invocation runs a check that can halt the current module. */
  static boolean isPlanned(MavenSession session, LifecycleExecutor lifecycle) throws Exception {
    if (session.getCurrentProject().getPlugin(JACOCO) == null
        && !String.join(" ", BuildPlan.goals(session)).contains("jacoco")) {
      return false;
    }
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
