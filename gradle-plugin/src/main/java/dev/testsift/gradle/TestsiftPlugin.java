package dev.testsift.gradle;

import dev.testsift.common.Mode;
import dev.testsift.common.Option;
import dev.testsift.common.Selector;
import dev.testsift.common.Session;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.logging.Logger;
import org.gradle.api.logging.Logging;
import org.gradle.api.plugins.ExtraPropertiesExtension;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.Provider;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.tasks.testing.Test;
import org.gradle.testing.jacoco.tasks.JacocoCoverageVerification;

/** Selects the tests of every Test task in a project and its subprojects. */
public final class TestsiftPlugin implements Plugin<Project> {
  private static final String APPLIED = "dev.testsift.applied";
  private static final Logger LOG = Logging.getLogger(TestsiftPlugin.class);

  @Override
  public void apply(Project project) {
    guard(
        () -> {
          String mode = mode(project.getProviders());
          Provider<BinaryService> binary = BinaryService.register(project, !Mode.isOff(mode));
          ReportTask.register(project.getRootProject(), binary);
          if (!Mode.isOff(mode)) {
            Provider<Boolean> coverageGate =
                plansAtLeast(1, JacocoCoverageVerification.class, project);
            Provider<Boolean> severalTasks = plansAtLeast(2, Test.class, project);
            project
                .getAllprojects()
                .forEach(module -> cover(module, mode, coverageGate, severalTasks, binary));
          }
        });
  }

  private static String mode(ProviderFactory providers) {
    return property(providers, Mode.PROPERTY)
        .orElse(providers.environmentVariable(Mode.VARIABLE))
        .getOrNull();
  }

  static Provider<String> property(ProviderFactory providers, String name) {
    return providers.systemProperty(name).orElse(providers.gradleProperty(name));
  }

  private static Provider<Boolean> plansAtLeast(
      int count, Class<? extends Task> type, Project project) {
    Property<Boolean> planned = project.getObjects().property(Boolean.class).value(false);
    project
        .getGradle()
        .getTaskGraph()
        .whenReady(
            graph ->
                planned.set(
                    graph.getAllTasks().stream()
                            .filter(task -> type.isInstance(task) && task.getEnabled())
                            .count()
                        >= count));
    return planned;
  }

  private static void cover(
      Project module,
      String mode,
      Provider<Boolean> coverageGate,
      Provider<Boolean> severalTasks,
      Provider<BinaryService> binary) {
    // An init script and a plugin line load this class twice, so Gradle cannot tell.
    ExtraPropertiesExtension marks = module.getExtensions().getExtraProperties();
    if (marks.has(APPLIED)) {
      return;
    }
    marks.set(APPLIED, true);

    // One for each class loader, since modules may load the plugin with different ones.
    String name = "testsift-runs-" + System.identityHashCode(OpenRuns.class);
    Provider<OpenRuns> runs =
        module.getGradle().getSharedServices().registerIfAbsent(name, OpenRuns.class, spec -> {});
    SelectTests select = module.getObjects().newInstance(SelectTests.class);
    select.getRoot().set(module.getRootDir());
    select.getModule().set(module.getProjectDir());
    select.getMode().set(mode);
    ProviderFactory providers = module.getProviders();
    for (Option option : Option.values()) {
      Provider<String> variable = providers.environmentVariable(option.variable);
      select
          .getOptions()
          .put(option.field, property(providers, option.property).orElse(variable).orElse(""));
    }
    select.getCoverageGate().set(coverageGate);
    select.getSeveralTasks().set(severalTasks);
    select.getRuns().set(runs);
    select.getBinary().set(binary);
    module
        .getTasks()
        .withType(Test.class)
        .configureEach(test -> guard(() -> configure(test, select, runs, binary)));
  }

  private static void configure(
      Test test, SelectTests select, Provider<OpenRuns> runs, Provider<BinaryService> binary) {
    Caching.configure(test, select, runs);
    test.onlyIf("testsift has seen its classes", new ObserveUntested(test.getProject(), select));
    test.usesService(binary);
    test.usesService(runs);
    test.doLast(HiddenActions.AFTER, new RecordPass(runs));
    // The first doFirst to be added runs last, and so sees what the user's own have set.
    test.doFirst(HiddenActions.BEFORE, select);
  }

  private static void guard(Runnable code) {
    guard("running all tests", code);
  }

  /** With a session of its own, since this class outlives a build. */
  static void guard(String consequence, Runnable code) {
    new Selector(System::getProperty, null, new Session(), LOG::lifecycle, LOG::warn)
        .guard(consequence, code);
  }
}
