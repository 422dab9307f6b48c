import java.util.function.IntFunction;

/** Code whose offsets, frames and handlers a patch must move. No constructor here throws. */
class Shapes {
  static final String START;

  static {
    String start;
    try {
      start = "n" + Integer.parseInt("x");
    } catch (NumberFormatException expected) {
      start = "caught";
    }
    START = start;
  }

  static class Parent {
    final Object value;

    Parent(Object value) {
      this.value = value;
    }
  }

  static class Child extends Parent {
    Child(int n) {
      super(n > 0 ? new StringBuilder(n > 1 ? "many" : "one") : "none");
      if (n == 3) {
        return;
      }
      System.out.print("built ");
    }
  }

  static int table(int n) {
    if (n < 0) {
      return -1;
    }
    switch (n) {
      case 0:
        return 10;
      case 1:
        n += 1000;
        break;
      case 2:
        return 12;
      case 3:
        throw new IllegalStateException();
    }
    return n;
  }

  static double lookup(long n) {
    if (n == 4) {
      return 0.5;
    }
    switch ((int) n * 1000) {
      case -1000:
        return 1.5;
      case 2000:
        return 2.5;
      default:
        return 1 / n;
    }
  }

  static long cleansUp(int n) {
    try {
      try {
        return table(n) / n;
      } catch (ArithmeticException expected) {
        return 7;
      } finally {
        System.out.print("inner ");
      }
    } finally {
      if (n == 2) {
        return 8;
      }
    }
  }

  static int loopsToItsStart(int n) {
    do {
      synchronized (Shapes.class) {
        if (n == 2) {
          return table(3);
        }
      }
    } while (n-- > 1);
    return n;
  }

  static Object buildsAfterReturning(int n) {
    if (n == 4) {
      return null;
    }
    return new Child(n < 0 ? 3 : n).value;
  }

  static int onlyThrows() {
    throw new UnsupportedOperationException();
  }

  static void play() {
    System.out.println(START);
    show(Shapes::table);
    show(Shapes::lookup);
    show(Shapes::cleansUp);
    show(Shapes::loopsToItsStart);
    show(Shapes::buildsAfterReturning);
    show(n -> onlyThrows());
    show(Far::shortJumps);
    show(Far::wideJumps);
  }

  static void show(IntFunction<Object> shape) {
    for (int n = -1; n < 5; n++) {
      try {
        System.out.println(shape.apply(n));
      } catch (RuntimeException thrown) {
        System.out.println(thrown.getClass() + " at " + thrown.getStackTrace()[0]);
      }
    }
  }
}
