/** What the patches call. It is not patched itself. */
public class Counts {
  static int entered, returned, thrown;

  public static void onEntry() {
    entered++;
  }

  public static void onReturn() {
    returned++;
  }

  public static void onThrow() {
    thrown++;
  }

  public static void main(String[] arguments) {
    Shapes.play();
    System.err.println(entered + " " + returned + " " + thrown);
  }
}
