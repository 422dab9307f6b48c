package dev.testsift.gradle;

import dev.testsift.common.Report;
import java.io.File;
import java.io.IOException;
import org.gradle.api.DefaultTask;
import org.gradle.api.GradleException;
import org.gradle.api.Project;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.UntrackedTask;
import org.gradle.api.tasks.compile.AbstractCompile;
import org.gradle.api.tasks.options.Option;
import org.gradle.api.tasks.testing.Test;

/** Reports what changed in all modules, which tests cover it, and what no test covers. */
@UntrackedTask(because = "it reads testsift's store")
public abstract class ReportTask extends DefaultTask {
  private static final String NAME = "testsiftReport";

  @Internal
  @Option(option = "since", description = "A baseline, a git ref, or a class folder, jar or war.")
  public abstract Property<String> getSince();

  @Internal
  @Option(option = "fail-under", description = "The change coverage to require, in percent.")
  public abstract Property<String> getFailUnder();

  @Internal
  public abstract DirectoryProperty getOutputDirectory();

  @Internal
  public abstract Property<File> getRoot();

  @Internal
  public abstract Property<BinaryService> getBinary();

  /** One for the whole build, however often the plugin is applied. */
  static void register(Project root, Provider<BinaryService> binary) {
    if (!root.getTasks().getNames().contains(NAME)) {
      root.getTasks().register(NAME, ReportTask.class, task -> task.setUp(root, binary));
    }
  }

  private void setUp(Project root, Provider<BinaryService> binary) {
    usesService(binary);
    getBinary().set(binary);
    setGroup("verification");
    setDescription("Reports what changed, which tests cover it, and what no test covers.");
    getRoot().set(root.getRootDir());
    getOutputDirectory().convention(root.getLayout().getBuildDirectory().dir("reports/testsift"));
    getSince().convention(TestsiftPlugin.property(root.getProviders(), Report.SINCE));
    getFailUnder().convention(TestsiftPlugin.property(root.getProviders(), Report.FAIL_UNDER));
    for (Project module : root.getAllprojects()) {
      mustRunAfter(
          module.getTasks().withType(Test.class),
          module.getTasks().withType(AbstractCompile.class));
    }
  }

  @TaskAction
  public void report() {
    File folder = getOutputDirectory().get().getAsFile();
    try {
      new Report(folder, getSince().getOrNull(), getFailUnder().getOrNull())
          .write(getBinary().get().binary(), getRoot().get(), getLogger()::quiet);
    } catch (IOException e) {
      throw new GradleException(e.getMessage());
    }
  }
}
