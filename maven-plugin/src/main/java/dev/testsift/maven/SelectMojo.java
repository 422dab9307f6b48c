package dev.testsift.maven;

import javax.inject.Inject;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.toolchain.ToolchainManager;
import org.eclipse.aether.RepositorySystem;

/** Selects the tests of every Surefire and Failsafe execution that follows in this build. */
@Mojo(
    name = "select",
    aggregator = true,
    threadSafe = true,
    defaultPhase = LifecyclePhase.INITIALIZE)
public final class SelectMojo extends AbstractMojo {
  private final ToolchainManager toolchains;
  private final LifecycleExecutor lifecycle;
  private final RepositorySystem repositories;

  @Parameter(defaultValue = "${session}", readonly = true, required = true)
  private MavenSession session;

  @Inject
  public SelectMojo(
      ToolchainManager toolchains, LifecycleExecutor lifecycle, RepositorySystem repositories) {
    this.toolchains = toolchains;
    this.lifecycle = lifecycle;
    this.repositories = repositories;
  }

  @Override
  public void execute() {
    BuildListener.install(session, toolchains, lifecycle, repositories);
  }
}
