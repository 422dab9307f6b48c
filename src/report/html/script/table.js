// A searchable table that draws one page of rows at a time.
import { button, element, emptyState } from "./dom.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: number) => import("./dom.js").Child[]} cell
 * @property {(row: number) => string} [words] What a search finds in it.
 * @property {"narrow" | "number"} [style]
 *
 * @typedef {object} View Some of the rows, under a button of their own.
 * @property {string} label
 * @property {number[]} rows
 *
 * @typedef {object} Table
 * @property {string} title
 * @property {Column[]} columns
 * @property {View[]} views The first that has rows is shown.
 * @property {string} empty What to say if none has.
 * @property {number} pageSize
 */

/** @param {Table} table */
export function searchableTable({ title, columns, views, empty, pageSize }) {
  const heading = element("div", { class: "heading" }, element("h2", {}, title));
  const offered = views.filter((view) => view.rows.length > 0);
  if (offered.length === 0) return [heading, emptyState(empty)];

  let view = offered[0];
  const matches = matcher(columns);
  const { parts, show } = pagedRows(title, columns, pageSize);
  const search = element("input", { type: "search", placeholder: "Search", "aria-label": `Search ${title}` });
  const switches = offered.map((choice) =>
    button(choice.label, () => {
      view = choice;
      refresh();
    }),
  );
  function refresh() {
    for (const [index, node] of switches.entries()) node.ariaPressed = String(offered[index] === view);
    show(matches(view.rows, search.value));
  }
  search.addEventListener("input", refresh);
  if (offered.length > 1) heading.append(element("div", { class: "views" }, ...switches));
  heading.append(search);
  refresh();
  return [heading, ...parts];
}

/**
 * Finds the rows that hold every word of a query. `Foo.bar` finds `Foo#bar`, and the other way round.
 * @param {Column[]} columns
 */
function matcher(columns) {
  const plain = (/** @type {string} */ text) => text.toLowerCase().replaceAll("#", ".");
  /** @type {Map<number, string>} */
  const texts = new Map();
  const textOf = (/** @type {number} */ row) => {
    const text = texts.get(row) ?? plain(columns.map((column) => column.words?.(row) ?? "").join(" "));
    texts.set(row, text);
    return text;
  };
  return (/** @type {number[]} */ rows, /** @type {string} */ query) => {
    const words = plain(query).split(/\s+/).filter(Boolean);
    return rows.filter((row) => words.every((word) => textOf(row).includes(word)));
  };
}

/**
 * @param {string} title
 * @param {Column[]} columns
 * @param {number} pageSize
 */
function pagedRows(title, columns, pageSize) {
  /** @type {number[]} */
  let rows = [];
  let start = 0;
  const body = element("tbody");
  const range = element("span", { role: "status" });
  const previous = button("Previous", () => turnTo(start - pageSize));
  const next = button("Next", () => turnTo(start + pageSize));
  const footer = element("div", { class: "pager" }, range, previous, next);

  /** @param {number} row */
  function line(row) {
    const cells = columns.map(({ cell, style = "" }) => element("td", { class: style }, ...cell(row)));
    return element("tr", {}, ...cells);
  }

  /** @param {number} first */
  function turnTo(first) {
    if (first < 0 || (first > 0 && first >= rows.length)) return;
    start = first;
    const end = Math.min(start + pageSize, rows.length);
    body.replaceChildren(...rows.slice(start, end).map(line));
    const [from, to, all] = [start + 1, end, rows.length].map((n) => n.toLocaleString("en"));
    range.textContent = rows.length === 0 ? "Nothing matches this search." : `${from}–${to} of ${all}`;
    // A button that is truly disabled would drop the keyboard's focus.
    previous.ariaDisabled = String(start === 0);
    next.ariaDisabled = String(end === rows.length);
    previous.hidden = next.hidden = rows.length <= pageSize;
    footer.hidden = rows.length > 0 && rows.length <= pageSize;
  }

  const titles = columns.map(({ title, style = "" }) => element("th", { scope: "col", class: style }, title));
  const head = element("thead", {}, element("tr", {}, ...titles));
  return {
    parts: [element("div", { class: "rows" }, element("table", { "aria-label": title }, head, body)), footer],
    show(/** @type {number[]} */ found) {
      rows = found;
      turnTo(0);
    },
  };
}
