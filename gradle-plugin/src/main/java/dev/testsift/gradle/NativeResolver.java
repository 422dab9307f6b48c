package dev.testsift.gradle;

import dev.testsift.common.NativeJar;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Configuration;
import org.gradle.api.artifacts.ConfigurationContainer;
import org.gradle.api.provider.ValueSource;
import org.gradle.api.provider.ValueSourceParameters;

/** Asks the build's plugin repositories for the native jar, then the project's own. */
final class NativeResolver {
  private NativeResolver() {}

  static void resolve(Project project, BinaryService.Resolved resolved) {
    if (!Verification.allowsNativeJar(project.getGradle())) {
      resolved.getFailure().set("add " + NativeJar.fileName() + " to " + Verification.LIST);
      return;
    }
    for (ConfigurationContainer place : places(project)) {
      try {
        Configuration configuration =
            place.detachedConfiguration(
                project.getDependencies().create(NativeJar.coordinates() + "@jar"));
        File jar = configuration.getSingleFile();
        // The configuration cache sees this check, and so ends when Gradle deletes the jar.
        if (jar.isFile()) {
          resolved.getJar().set(jar);
          return;
        }
      } catch (RuntimeException e) {
        if (!resolved.getFailure().isPresent()) {
          resolved.getFailure().set(firstLineOfCause(e));
        }
      }
    }
    // Otherwise the configuration cache would keep a passing outage for good.
    project.getProviders().of(CurrentHour.class, spec -> {}).get();
  }

  /** A script that has a plugins block has the plugin repositories in its buildscript. */
  private static List<ConfigurationContainer> places(Project project) {
    List<ConfigurationContainer> places = new ArrayList<>();
    for (Project outer = project; outer != null; outer = outer.getParent()) {
      if (!outer.getBuildscript().getRepositories().isEmpty()) {
        places.add(outer.getBuildscript().getConfigurations());
      }
    }
    places.add(project.getConfigurations());
    return places;
  }

  private static String firstLineOfCause(Throwable failure) {
    return failure.getCause() == null
        ? String.valueOf(failure.getMessage()).split("\\R")[0]
        : firstLineOfCause(failure.getCause());
  }

  public abstract static class CurrentHour
      implements ValueSource<Long, ValueSourceParameters.None> {
    @Override
    public Long obtain() {
      return TimeUnit.MILLISECONDS.toHours(System.currentTimeMillis());
    }
  }
}
