package dev.testsift.gradle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.testsift.common.NativeJar;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Pattern;
import org.gradle.StartParameter;
import org.gradle.api.artifacts.verification.DependencyVerificationMode;
import org.gradle.api.invocation.Gradle;

/**
 * Gradle's dependency verification. Once an artifact has failed it, every later resolution fails
 * too, and a list that was written on one platform lacks the jars of the others.
 */
final class Verification {
  static final String LIST = "gradle/verification-metadata.xml";
  private static final Pattern TRUSTS_GROUP =
      Pattern.compile("<trust\\s+group=\"dev\\.testsift\"\\s*(reason=\"[^\"]*\"\\s*)?/>");

  private Verification() {}

  static boolean allowsNativeJar(Gradle build) {
    if (build.getParent() != null) {
      return allowsNativeJar(build.getParent());
    }
    StartParameter start = build.getStartParameter();
    File list = new File(build.getRootProject().getRootDir(), LIST);
    if (!list.isFile()
        || start.getDependencyVerificationMode() != DependencyVerificationMode.STRICT
        || !start.getWriteDependencyVerifications().isEmpty()) {
      return true;
    }
    try {
      String text = new String(Files.readAllBytes(list.toPath()), UTF_8);
      return text.contains(NativeJar.fileName()) || TRUSTS_GROUP.matcher(text).find();
    } catch (IOException unreadable) {
      return false;
    }
  }
}
