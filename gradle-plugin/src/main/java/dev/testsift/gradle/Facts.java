package dev.testsift.gradle;

import dev.testsift.common.Flag;
import dev.testsift.common.Request;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.gradle.api.file.FileTree;
import org.gradle.api.file.FileVisitDetails;
import org.gradle.api.internal.tasks.testing.filter.DefaultTestFilter;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.TestFrameworkOptions;
import org.gradle.api.tasks.testing.junit.JUnitOptions;
import org.gradle.api.tasks.testing.junitplatform.JUnitPlatformOptions;
import org.gradle.api.tasks.testing.testng.TestNGOptions;
import org.gradle.api.tasks.util.PatternFilterable;

/** Gathers what a Test task knows about itself. */
final class Facts {
  private final Test test;
  private final Request request = new Request();

  private Facts(Test test) {
    this.test = test;
  }

  static Request of(Test test) {
    Facts facts = new Facts(test);
    facts.addJvm();
    facts.addFilter();
    facts.addFramework();
    return facts.request;
  }

  private void addJvm() {
    request.testClassDirs.addAll(test.getTestClassesDirs().getFiles());
    request.classPath.addAll(test.getClasspath().getFiles());
    request.javaHome = test.getJavaLauncher().get().getMetadata().getInstallationPath().getAsFile();
    request.workingDir = test.getWorkingDir();
    request.jvmArgs.addAll(test.getAllJvmArgs());
    copy(test.getSystemProperties(), request.properties);
    copy(test.getEnvironment(), request.environment);
    request.settings.put("forkEvery", String.valueOf(test.getForkEvery()));
    request.settings.put(
        "inferModulePath", test.getModularity().getInferModulePath().get().toString());
    request.flagIf(Flag.DEBUG, test.getDebug());
    request.flagIf(Flag.FAIL_FAST, test.getFailFast());
  }

  private void addFilter() {
    // --tests has no public getter.
    Set<String> named = ((DefaultTestFilter) test.getFilter()).getCommandLineIncludePatterns();
    request.flagIf(Flag.NAMED, !named.isEmpty());
    filter("tests", named);
    filter("includeTests", test.getFilter().getIncludePatterns());
    filter("excludeTests", test.getFilter().getExcludePatterns());
    filter("includes", test.getIncludes());
    filter("excludes", test.getExcludes());
    filter("excludedByCode", excludedByCode());
    request.filter.put("scanForTestClasses", String.valueOf(test.isScanForTestClasses()));
  }

  /** A closure given to include or exclude has no text, so its effect stands for it. */
  private Set<String> excludedByCode() {
    FileTree byPatterns =
        test.getTestClassesDirs()
            .getAsFileTree()
            .matching(
                (PatternFilterable patterns) ->
                    patterns.include(test.getIncludes()).exclude(test.getExcludes()));
    Set<String> excluded = classFiles(byPatterns);
    excluded.removeAll(classFiles(test.getCandidateClassFiles()));
    return excluded;
  }

  private static Set<String> classFiles(FileTree tree) {
    Set<String> paths = new TreeSet<>();
    tree.visit((FileVisitDetails file) -> paths.add(file.getPath()));
    paths.removeIf(path -> !path.endsWith(".class"));
    return paths;
  }

  private void addFramework() {
    TestFrameworkOptions options = test.getOptions();
    if (options instanceof JUnitPlatformOptions) {
      JUnitPlatformOptions platform = (JUnitPlatformOptions) options;
      framework("junit-platform");
      filter("includeTags", platform.getIncludeTags());
      filter("excludeTags", platform.getExcludeTags());
      filter("includeEngines", platform.getIncludeEngines());
      filter("excludeEngines", platform.getExcludeEngines());
    } else if (options instanceof JUnitOptions) {
      JUnitOptions junit = (JUnitOptions) options;
      framework("junit4");
      filter("includeCategories", junit.getIncludeCategories());
      filter("excludeCategories", junit.getExcludeCategories());
    } else if (options instanceof TestNGOptions) {
      TestNGOptions testng = (TestNGOptions) options;
      framework("testng");
      filter("includeGroups", testng.getIncludeGroups());
      filter("excludeGroups", testng.getExcludeGroups());
      request.settings.put("listeners", String.valueOf(testng.getListeners()));
      request.settings.put("parallel", String.valueOf(testng.getParallel()));
      // A suite file names its own classes, whatever is excluded.
      request.flagIf(Flag.NOT_JUNIT, !testng.getSuites(test.getTemporaryDir()).isEmpty());
    } else {
      request.flagIf(Flag.NOT_JUNIT, true);
    }
  }

  /** The framework decides both which tests exist and how they run. */
  private void framework(String name) {
    request.filter.put("framework", name);
    request.settings.put("framework", name);
  }

  private void filter(String name, Set<String> values) {
    if (!values.isEmpty()) {
      request.filter.put(name, String.join("\n", new TreeSet<>(values)));
    }
  }

  private static void copy(Map<String, Object> from, Map<String, String> to) {
    from.forEach((name, value) -> to.put(name, Objects.toString(value, "")));
  }
}
