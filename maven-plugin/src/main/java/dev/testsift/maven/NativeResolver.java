package dev.testsift.maven;

import dev.testsift.common.NativeJar;
import dev.testsift.common.NoBinaryException;
import dev.testsift.common.Platform;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.maven.execution.MavenSession;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.artifact.DefaultArtifact;
import org.eclipse.aether.repository.RemoteRepository;
import org.eclipse.aether.resolution.ArtifactRequest;
import org.eclipse.aether.resolution.ArtifactResolutionException;

/** Asks the build's plugin repositories for the native jar, then its others, at most once. */
final class NativeResolver implements NativeJar.Resolver {
  private final MavenSession session;
  private final RepositorySystem system;
  private File jar;
  private String failure;

  NativeResolver(MavenSession session, RepositorySystem system) {
    this.session = session;
    this.system = system;
  }

  @Override
  public synchronized File resolve() throws IOException {
    if (jar == null && failure == null) {
      try {
        jar =
            system
                .resolveArtifact(session.getRepositorySession(), request())
                .getArtifact()
                .getFile();
      } catch (ArtifactResolutionException e) {
        failure = e.getMessage();
      }
    }
    if (jar == null) {
      throw new NoBinaryException(failure);
    }
    return jar;
  }

  private ArtifactRequest request() {
    Set<RemoteRepository> repositories = new LinkedHashSet<>();
    session.getProjects().forEach(it -> repositories.addAll(it.getRemotePluginRepositories()));
    session.getProjects().forEach(it -> repositories.addAll(it.getRemoteProjectRepositories()));
    return new ArtifactRequest(
        new DefaultArtifact(
            NativeJar.GROUP, NativeJar.ARTIFACT, Platform.classifier(), "jar", NativeJar.version()),
        new ArrayList<>(repositories),
        "plugin");
  }
}
