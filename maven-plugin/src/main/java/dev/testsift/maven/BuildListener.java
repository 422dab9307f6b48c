package dev.testsift.maven;

import dev.testsift.common.Mode;
import dev.testsift.common.Selector;
import dev.testsift.common.Session;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.apache.maven.execution.ExecutionEvent;
import org.apache.maven.execution.ExecutionListener;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.toolchain.ToolchainManager;
import org.eclipse.aether.RepositorySystem;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Wraps the build's listener. Unlike a MojoExecutionListener, it can be added by a goal, sees a
 * mojo before it is configured, and is told of failed tests.
 */
final class BuildListener implements InvocationHandler {
  private static final Logger LOG = LoggerFactory.getLogger(BuildListener.class);

  private final ExecutionListener wrapped;
  private final Selector selector;
  private final TestExecutions executions;

  private BuildListener(ExecutionListener wrapped, Selector selector, TestExecutions executions) {
    this.wrapped = wrapped;
    this.selector = selector;
    this.executions = executions;
  }

  static void install(
      MavenSession session,
      ToolchainManager toolchains,
      LifecycleExecutor lifecycle,
      RepositorySystem repositories) {
    Session calls = new Session();
    Selector selector =
        new Selector(
            Build.properties(session),
            new NativeResolver(session, repositories),
            calls,
            LOG::info,
            LOG::warn);
    selector.guard(
        "running all tests",
        () -> {
          if (!Mode.isOff(Build.mode(session))) {
            wrap(
                session.getRequest(),
                selector,
                new TestExecutions(selector, calls, toolchains, lifecycle));
          }
        });
  }

  private static void wrap(
      MavenExecutionRequest request, Selector selector, TestExecutions executions) {
    // Each way in has its own class realm, so the mark is on the request and not in a static field.
    synchronized (request) {
      if (request.getData().put(BuildListener.class.getName(), true) == null) {
        request.setExecutionListener(
            (ExecutionListener)
                Proxy.newProxyInstance(
                    BuildListener.class.getClassLoader(),
                    new Class<?>[] {ExecutionListener.class},
                    new BuildListener(request.getExecutionListener(), selector, executions)));
      }
    }
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getDeclaringClass() == Object.class) {
      return method.invoke(this, arguments);
    }
    if (wrapped != null) {
      try {
        method.invoke(wrapped, arguments);
      } catch (InvocationTargetException e) {
        throw e.getCause();
      }
    }
    selector.guard("internal error", () -> handle((ExecutionEvent) arguments[0]));
    return null;
  }

  private void handle(ExecutionEvent event) {
    switch (event.getType()) {
      case MojoStarted:
        executions.started(event);
        break;
      case MojoSucceeded:
        executions.ended(event, true);
        break;
      case MojoFailed:
        executions.ended(event, false);
        break;
      case SessionEnded:
        executions.buildEnded();
        break;
      default:
        break;
    }
  }
}
