package dev.testsift.common;

/** What the user sets with a property, or else a variable. The binary gets it as typed. */
public enum Option {
  SHARD("shard", "TESTSIFT_SHARD"),
  SHARD_PLAN("shardPlan", "TESTSIFT_SHARD_PLAN");

  public final String field;
  public final String property;
  public final String variable;

  Option(String field, String variable) {
    this.field = field;
    this.property = "testsift." + field;
    this.variable = variable;
  }
}
