package dev.testsift.maven;

import dev.testsift.common.Binary;
import dev.testsift.common.Report;
import java.io.File;
import java.io.IOException;
import javax.inject.Inject;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.eclipse.aether.RepositorySystem;

/** Reports what changed in all modules, which tests cover it, and what no test covers. */
@Mojo(name = "report", aggregator = true, threadSafe = true)
public final class ReportMojo extends AbstractMojo {
  /** A baseline's name, a git ref, or a class folder, jar or war. */
  @Parameter(property = Report.SINCE)
  private String since;

  /** The percentage of changed methods that passing tests must cover. */
  @Parameter(property = Report.FAIL_UNDER)
  private String failUnder;

  @Parameter(defaultValue = "${project.build.directory}/testsift")
  private File outputDirectory;

  @Parameter(defaultValue = "${session}", readonly = true, required = true)
  private MavenSession session;

  @Inject private RepositorySystem repositories;

  @Override
  public void execute() throws MojoFailureException {
    try {
      File root = Build.root(session.getCurrentProject());
      // Not through the log, so that -q leaves just the report.
      new Report(outputDirectory, since, failUnder)
          .write(
              Binary.find(Build.properties(session), new NativeResolver(session, repositories)),
              root,
              System.out::println);
    } catch (IOException e) {
      throw new MojoFailureException(e.getMessage(), e);
    }
  }
}
