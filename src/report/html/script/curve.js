// Cumulative change coverage down the running order.
import { address } from "./columns.js";
import { essentialTests, page, selectedTests, testName } from "./data.js";
import { element, emptyState, svg } from "./dom.js";

/** More marks than this are drawn small. */
const CROWD = 30;

export function coverageCurve() {
  const heading = element("div", { class: "heading" }, element("h2", {}, `${page.title} in running order`));
  const { cumulative } = page.tests;
  const gains = selectedTests.filter((test) => cumulative[test] > (cumulative[test - 1] ?? 0));
  const lastGain = gains.at(-1);
  if (lastGain === undefined) return [heading, emptyState("No selected test covers a changed method.")];

  // The curve is flat after its last gain, and a long flat end would squeeze the rest.
  const shown = Math.min(cumulative.length, 2 * (lastGain + 1));
  const x = (/** @type {number} */ test) => (100 * (test + 1)) / shown;
  const y = (/** @type {number} */ test) => 100 * (1 - page.steps[cumulative[test]].fill);
  const line = `M0 100${gains.map((test) => `H${x(test)}V${y(test)}`).join("")}H100`;
  const drawing = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { class: "area", d: `${line}V100Z` }),
    svg("path", { class: "line", d: line }),
  );
  const marks = selectedTests
    .filter((test) => test < shown && essentialTests.has(test))
    .map((test) => {
      const style = `left: ${x(test)}%; top: ${y(test)}%`;
      // The table of tests offers the keyboard the same links.
      return element("a", { href: address("test", test), title: testName(test), style, tabindex: "-1" });
    });
  const [last, all] = [shown, cumulative.length].map((n) => n.toLocaleString("en"));
  return [
    heading,
    element("div", { class: marks.length > CROWD ? "plot crowded" : "plot" }, drawing, ...marks),
    element(
      "p",
      { class: "axis" },
      element("span", {}, page.reach),
      element("span", {}, `test ${last} of ${all}`),
    ),
    element(
      "p",
      { class: "caption" },
      ...(page.fewest ? [element("span", { class: "essential" }, "fewest"), `: ${page.fewest}.`] : []),
    ),
  ];
}
