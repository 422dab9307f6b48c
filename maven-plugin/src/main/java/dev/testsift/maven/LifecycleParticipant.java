package dev.testsift.maven;

import javax.inject.Inject;
import javax.inject.Named;
import javax.inject.Singleton;
import org.apache.maven.AbstractMavenLifecycleParticipant;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.toolchain.ToolchainManager;
import org.eclipse.aether.RepositorySystem;

/** The way in for {@code <extensions>true</extensions>} and {@code maven.ext.class.path}. */
@Named("testsift")
@Singleton
public final class LifecycleParticipant extends AbstractMavenLifecycleParticipant {
  private final ToolchainManager toolchains;
  private final LifecycleExecutor lifecycle;
  private final RepositorySystem repositories;

  @Inject
  public LifecycleParticipant(
      ToolchainManager toolchains, LifecycleExecutor lifecycle, RepositorySystem repositories) {
    this.toolchains = toolchains;
    this.lifecycle = lifecycle;
    this.repositories = repositories;
  }

  @Override
  public void afterProjectsRead(MavenSession session) {
    BuildListener.install(session, toolchains, lifecycle, repositories);
  }
}
