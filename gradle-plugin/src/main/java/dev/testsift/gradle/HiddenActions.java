package dev.testsift.gradle;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.gradle.api.Action;
import org.gradle.api.Describable;
import org.gradle.api.Task;

/**
 * A task's actions are part of its cache key. To leave that key as in a build without testsift, the
 * neighbours of testsift's two actions take on their work, and describe themselves as before.
 */
final class HiddenActions {
  static final String BEFORE = "select with testsift";
  static final String AFTER = "record with testsift";

  private HiddenActions() {}

  /** Says whether it could. */
  static boolean hide(Task task) {
    List<Action<? super Task>> actions = new ArrayList<>(task.getActions());
    int before = indexOf(BEFORE, actions);
    int after = indexOf(AFTER, actions);
    if (before < 0 || after < before + 2) {
      return false;
    }
    Action<? super Task> record = actions.remove(after);
    actions.set(after - 1, posingAs(actions.get(after - 1), actions.get(after - 1), record));
    Action<? super Task> select = actions.remove(before);
    actions.set(before, posingAs(actions.get(before), select, actions.get(before)));
    task.setActions(actions);
    return true;
  }

  private static int indexOf(String name, List<Action<? super Task>> actions) {
    for (int at = 0; at < actions.size(); at++) {
      Object action = actions.get(at);
      if (action instanceof Describable && ((Describable) action).getDisplayName().endsWith(name)) {
        return at;
      }
    }
    return -1;
  }

  @SuppressWarnings("unchecked")
  private static Action<Task> posingAs(
      Object host, Action<? super Task> first, Action<? super Task> second) {
    InvocationHandler handler =
        (proxy, method, arguments) -> {
          if (method.getName().equals("execute")) {
            first.execute((Task) arguments[0]);
            second.execute((Task) arguments[0]);
            return null;
          }
          try {
            return method.invoke(host, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    Set<Class<?>> interfaces = new LinkedHashSet<>();
    for (Class<?> type = host.getClass(); type != null; type = type.getSuperclass()) {
      interfaces.addAll(Arrays.asList(type.getInterfaces()));
    }
    return (Action<Task>)
        Proxy.newProxyInstance(
            host.getClass().getClassLoader(), interfaces.toArray(new Class<?>[0]), handler);
  }
}
