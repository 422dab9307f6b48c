// The data that `page.rs` and `test_columns.rs` write, where the fields are explained.

interface Page {
  changes: string;
  predicted: boolean;
  notes: string[];
  title: string;
  cards: Card[];
  reach: string | null;
  fewest: string | null;
  methods: MethodRow[];
  packages: GroupRow[];
  classes: GroupRow[];
  causes: CauseRow[];
  steps: Meter[];
  tests: TestColumns;
}

interface Card {
  title: string;
  figure: string | null;
  note: string;
  fill: number;
  alert: string | null;
}

interface Meter {
  fraction: string;
  percent: string | null;
  fill: number;
}

interface MethodRow {
  signature: string;
  member: string;
  module: string;
  package: string;
  class: number | null;
  location: string | null;
  change: string;
  state: "covered" | "uncovered" | "removed";
  verdict: string;
  size: number;
}

interface GroupRow {
  name: string;
  module: string;
  package: number | null;
  coverage: Meter;
}

interface CauseRow {
  reason: string;
  count: string;
  time: string;
  tests: number[];
}

type TextColumn = "class" | "name" | "task" | "status" | "reason" | "time";

interface TestColumns extends Record<TextColumn, number[]> {
  texts: string[];
  sets: number[][];
  covers: number[];
  cumulative: number[];
  essential: number[];
}
