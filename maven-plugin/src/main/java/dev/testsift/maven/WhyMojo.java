package dev.testsift.maven;

import dev.testsift.common.Binary;
import java.io.File;
import java.io.IOException;
import javax.inject.Inject;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.eclipse.aether.RepositorySystem;

/** Prints why a test ran or was skipped. */
@Mojo(name = "why", aggregator = true, threadSafe = true)
public final class WhyMojo extends AbstractMojo {
  /** The test to explain. */
  @Parameter(property = "test", required = true)
  private String test;

  @Parameter(defaultValue = "${session}", readonly = true, required = true)
  private MavenSession session;

  @Inject private RepositorySystem repositories;

  @Override
  public void execute() throws MojoFailureException {
    try {
      File root = Build.root(session.getCurrentProject());
      // Not through the log, so that -q leaves just the answer.
      System.out.print(
          Binary.find(Build.properties(session), new NativeResolver(session, repositories))
              .call(root, "", "why", test));
    } catch (IOException e) {
      throw new MojoFailureException(e.getMessage(), e);
    }
  }
}
