package dev.testsift.gradle;

import dev.testsift.common.Mode;
import dev.testsift.common.Option;
import dev.testsift.common.Selector;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.logging.Logger;
import org.gradle.api.logging.Logging;
import org.gradle.api.plugins.ExtraPropertiesExtension;
import org.gradle.api.provider.Property;
import org.gradle.api.provider.Provider;
import org.gradle.api.provider.ProviderFactory;
import org.gradle.api.specs.Specs;
import org.gradle.api.tasks.testing.Test;
import org.gradle.testing.jacoco.tasks.JacocoCoverageVerification;

/** Selects the tests of every Test task in a project and its subprojects. */
public final class TestsiftPlugin implements Plugin<Project> {
  private static final String APPLIED = "dev.testsift.applied";
  private static final Logger LOG = Logging.getLogger(TestsiftPlugin.class);

  /** Only guards. The one that calls the binary is in {@link BinaryService}. */
  static final Selector SELECTOR =
      new Selector(System::getProperty, null, LOG::lifecycle, LOG::warn);

  @Override
  public void apply(Project project) {
    guard(
        () -> {
          String mode = mode(project.getProviders());
          Provider<BinaryService> binary = BinaryService.register(project, !Mode.isOff(mode));
          ReportTask.register(project.getRootProject(), binary);
          if (!Mode.isOff(mode)) {
            Provider<Boolean> coverageGate = coverageGate(project);
            project.getAllprojects().forEach(module -> cover(module, mode, coverageGate, binary));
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

  private static Provider<Boolean> coverageGate(Project project) {
    Property<Boolean> planned = project.getObjects().property(Boolean.class).value(false);
    project
        .getGradle()
        .getTaskGraph()
        .whenReady(
            graph ->
                planned.set(
                    graph.getAllTasks().stream()
                        .anyMatch(
                            task ->
                                task instanceof JacocoCoverageVerification && task.getEnabled())));
    return planned;
  }

  private static void cover(
      Project module, String mode, Provider<Boolean> coverageGate, Provider<BinaryService> binary) {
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
    select.getRuns().set(runs);
    select.getBinary().set(binary);
    module
        .getTasks()
        .withType(Test.class)
        .configureEach(test -> guard(() -> configure(test, select, runs, binary)));
  }

  private static void configure(
      Test test, SelectTests select, Provider<OpenRuns> runs, Provider<BinaryService> binary) {
    // testsift alone decides what runs, and no later build may take a partial run for a full one.
    test.getInputs().property("testsift", true);
    test.getOutputs().upToDateWhen(Specs.satisfyNone());
    test.getOutputs().doNotCacheIf("testsift may run only some of the tests", Specs.satisfyAll());

    test.onlyIf("testsift has seen its classes", new ObserveUntested(test.getProject(), binary));
    test.usesService(binary);
    test.usesService(runs);
    test.doLast("record with testsift", new RecordPass(runs));
    // The first doFirst to be added runs last, and so sees what the user's own have set.
    test.doFirst("select with testsift", select);
  }

  private static void guard(Runnable code) {
    SELECTOR.guard("running all tests", code);
  }
}
