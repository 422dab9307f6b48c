import java.lang.annotation.*;
import java.util.*;
import java.util.function.*;

/** One of each thing that a class file can hold. */
@Features.Note(names = {"é", "b"}, kind = ElementType.TYPE, inner = @Retention(RetentionPolicy.CLASS))
public sealed class Features<T extends Comparable<T>> permits Features.Child {
  @Retention(RetentionPolicy.RUNTIME)
  @Target({ElementType.TYPE_USE, ElementType.TYPE, ElementType.PARAMETER, ElementType.RECORD_COMPONENT})
  @interface Note {
    String[] names() default {};

    ElementType kind() default ElementType.FIELD;

    Class<?> type() default int[].class;

    Retention inner() default @Retention(RetentionPolicy.SOURCE);
  }

  record Pair(@Note int left, List<@Note String> right) {}

  static final class Child extends Features<String> {}

  static final long LARGE = 1L << 40;

  Supplier<Object> lambdas(@Note String name) throws Exception {
    Function<String, Integer> length = String::length;
    return () -> (Supplier<Object>) () -> new Object() {
      @Override
      public String toString() {
        return name + length.apply(name) + 1.5;
      }
    };
  }

  int branches(int n, ElementType kind) {
    switch (n) {
      case 1, 2, 3 -> n += 300;
      default -> n = new StringBuilder(n > 0 ? "a" : "b").length();
    }
    switch (kind) {
      case FIELD: return new int[n][2].length;
      default:
    }
    try {
      return switch (n) { case 1 -> 0; case 1000 -> 1; default -> 9 / n; };
    } catch (ArithmeticException e) {
      return -1;
    } finally {
      n--;
    }
  }
}
