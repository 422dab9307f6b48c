// The columns of every table.
import { essentialTests, packageOf, page, testName, testText } from "./data.js";
import { bar, element } from "./dom.js";

/** @typedef {import("./table.js").Column} Column */

/**
 * @param {"method" | "test" | "class" | "package" | "cause"} kind
 * @param {number} position
 */
export function address(kind, position) {
  return `#${kind}-${position}`;
}

/**
 * @param {string} href
 * @param {string} name
 */
function nameLink(href, name) {
  return element("a", { href, class: "name" }, name);
}

/** @param {string[]} parts */
function aside(...parts) {
  return element("small", {}, parts.filter(Boolean).join(" · "));
}

/** @param {Meter} meter */
export function meterOf({ fill, fraction, percent }) {
  return element(
    "span",
    { class: "meter" },
    element("small", {}, fraction),
    bar(fill),
    element("b", {}, percent),
  );
}

/** @param {MethodRow} method */
export function verdictOf(method) {
  return element("span", { class: `badge ${method.state}` }, method.verdict);
}

/** @param {number} test */
export function statusOf(test) {
  const status = testText("status", test);
  return element("span", { class: `badge ${status}` }, status);
}

/** @param {number} test */
function essentialMark(test) {
  const title = "One of the fewest tests that cover every covered change";
  return essentialTests.has(test) ? element("span", { class: "essential", title }, "fewest") : null;
}

/** @satisfies {Record<string, Column>} */
export const methodColumns = {
  coverage: { title: "Covered by", style: "narrow", cell: (row) => [verdictOf(page.methods[row])] },
  name: {
    title: "Method",
    cell: (row) => [nameLink(address("method", row), page.methods[row].signature)],
    words: (row) => `${page.methods[row].package}.${page.methods[row].signature}`,
  },
  source: {
    title: "Source",
    style: "narrow",
    cell: (row) => [aside(page.methods[row].module, page.methods[row].location ?? page.methods[row].package)],
    words: (row) => `${page.methods[row].module} ${page.methods[row].location ?? ""}`,
  },
  change: {
    title: "Change",
    style: "narrow",
    cell: (row) => [page.methods[row].change],
    words: (row) => page.methods[row].change,
  },
};

/** @satisfies {Record<string, Column>} */
export const testColumns = {
  order: {
    title: "#",
    style: "number",
    cell: (row) => [row < page.tests.cumulative.length ? aside((row + 1).toLocaleString("en")) : null],
  },
  name: {
    title: "Test",
    cell(row) {
      const start = testText("class", row).lastIndexOf(".") + 1;
      const place = aside(testText("task", row), testText("class", row).slice(0, Math.max(start - 1, 0)));
      return [nameLink(address("test", row), testName(row).slice(start)), essentialMark(row), place];
    },
    words: (row) => `${testName(row)} ${testText("task", row)}`,
  },
  reason: {
    title: "Reason",
    cell: (row) => [testText("reason", row)],
    words: (row) => testText("reason", row),
  },
  status: {
    title: "Status",
    style: "narrow",
    cell: (row) => [statusOf(row)],
    words: (row) => testText("status", row),
  },
  time: { title: "Time", style: "number", cell: (row) => [testText("time", row)] },
  cumulative: {
    title: page.predicted ? "Predicted so far" : "Covered so far",
    style: "number",
    cell(row) {
      const step = page.steps[page.tests.cumulative[row]];
      return [step?.percent ? meterOf(step) : null];
    },
  },
};

/** @type {Column[]} */
export const causeColumns = [
  {
    title: "Cause",
    cell: (row) => [element("a", { href: address("cause", row) }, page.causes[row].reason)],
    words: (row) => page.causes[row].reason,
  },
  { title: "Tests", style: "number", cell: (row) => [page.causes[row].count] },
  { title: "Time", style: "number", cell: (row) => [page.causes[row].time] },
];

/**
 * @param {"package" | "class"} kind
 * @param {GroupRow[]} groups
 * @returns {Column[]}
 */
export function groupColumns(kind, groups) {
  return [
    {
      title: "Name",
      cell: (row) => [
        nameLink(address(kind, row), groups[row].name),
        aside(groups[row].module, packageOf(groups[row])),
      ],
      words: (row) => `${groups[row].module} ${packageOf(groups[row])}.${groups[row].name}`,
    },
    { title: page.title, style: "number", cell: (row) => [meterOf(groups[row].coverage)] },
  ];
}
