package check;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.junit.Assert;

public class Check {
  /** Prints the value if the first run is still to be saved, and compares it with that run's otherwise. */
  public static void same(String test, int value) throws IOException {
    Properties first = new Properties();
    try (InputStream in = new FileInputStream(test.substring(0, test.indexOf('.')) + ".properties")) {
      first.load(in);
    }
    if (first.isEmpty()) {
      System.out.println("\n" + test + "=" + value);
    } else {
      Assert.assertEquals(first.getProperty(test), String.valueOf(value));
    }
  }

  /** Leaves out the identity hash, which differs from run to run. */
  public static int text(String text) {
    return text.contains("@") ? 0 : text.hashCode();
  }
}
