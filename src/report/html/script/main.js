// Fills the template.
import { causeColumns, groupColumns, methodColumns, testColumns } from "./columns.js";
import { coverageCurve } from "./curve.js";
import { allMethods, allTests, methodsIn, page, positions, selectedTests, testText } from "./data.js";
import { followAddress } from "./details.js";
import { bar, byId, element } from "./dom.js";
import { searchableTable } from "./table.js";
import { offerThemes } from "./theme.js";
import { showTreemap } from "./treemap.js";

/** @param {Card} card */
function summaryCard({ title, figure, note, fill, alert }) {
  const badge = alert ? element("span", { class: "badge failed" }, alert) : null;
  return element(
    "div",
    { class: figure ? "panel card" : "panel card blank" },
    element("h2", {}, title),
    element("div", {}, element("strong", {}, figure ?? "–"), badge),
    bar(fill),
    element("p", {}, note),
  );
}

/** @type {Record<string, import("./table.js").Table>} */
const TABLES = {
  methods: {
    title: "Changed methods",
    columns: Object.values(methodColumns),
    views: [
      { label: "All", rows: allMethods },
      { label: "Not covered", rows: methodsIn("uncovered") },
      { label: "Covered", rows: methodsIn("covered") },
      { label: "Removed", rows: methodsIn("removed") },
    ],
    empty: "No method differs from the baseline.",
    pageSize: 15,
  },
  packages: {
    title: "Packages",
    columns: groupColumns("package", page.packages),
    views: [{ label: "All", rows: positions(page.packages) }],
    empty: "No package has a changed or added method.",
    pageSize: 6,
  },
  classes: {
    title: "Classes",
    columns: groupColumns("class", page.classes),
    views: [{ label: "All", rows: positions(page.classes) }],
    empty: "No class has a changed or added method.",
    pageSize: 6,
  },
  causes: {
    title: "Selection by cause",
    columns: causeColumns,
    views: [{ label: "All", rows: positions(page.causes) }],
    empty: "No test is selected.",
    pageSize: 6,
  },
  tests: {
    title: "Tests",
    columns: Object.values(testColumns),
    views: [
      { label: "All", rows: allTests },
      { label: "Selected", rows: selectedTests },
      { label: "Fewest", rows: page.tests.essential },
      { label: "Failed", rows: selectedTests.filter((test) => testText("status", test) === "failed") },
      { label: "Skipped", rows: allTests.slice(selectedTests.length) },
    ],
    empty: "No test is on record. Run the tests with testsift first.",
    pageSize: 20,
  },
};

byId("changes").textContent = page.changes;
byId("notes").append(...page.notes.map((note) => element("p", {}, note)));
byId("notes").hidden = page.notes.length === 0;
byId("cards").append(...page.cards.map(summaryCard));
for (const [id, table] of Object.entries(TABLES)) byId(id).append(...searchableTable(table));
byId("curve").append(...coverageCurve());
// The treemap's empty state speaks for these.
byId("methods").hidden = page.methods.length === 0;
byId("groups").hidden = page.classes.length === 0;
byId("fallback").remove();
byId("report").hidden = false;
offerThemes();
showTreemap();
followAddress();
