package dev.testsift.common;

import java.util.Locale;

/** Something that a plugin saw. docs/plugin-protocol.md gives each flag's effect. */
public enum Flag {
  NAMED,
  IDE,
  RERUN,
  DEBUG,
  NO_FORK,
  NOT_JUNIT,
  FAIL_FAST,
  COVERAGE_GATE,
  LOOSE_CLASS_PATH,
  OWN_ORDER,
  SEVERAL_TASKS,
  CACHEABLE;

  String wireName() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
