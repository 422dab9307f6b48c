// The side panel on one method, test, class, package or cause. Each has an address, so Back works.
import { meterOf, methodColumns, statusOf, testColumns, verdictOf } from "./columns.js";
import { allMethods, methodsOf, packageOf, page, testName, testsOf, testText } from "./data.js";
import { button, byId, element } from "./dom.js";
import { searchableTable } from "./table.js";

/**
 * @typedef {object} Details
 * @property {string} name
 * @property {Record<string, import("./dom.js").Child>} facts
 * @property {HTMLElement[]} table
 */

/** @type {Record<string, { list: unknown[], describe: (position: number) => Details }>} */
const SUBJECTS = {
  method: { list: page.methods, describe: describeMethod },
  test: { list: page.tests.name, describe: describeTest },
  cause: { list: page.causes, describe: describeCause },
  class: { list: page.classes, describe: (at) => describeGroup(page.classes[at], (owner) => owner === at) },
  package: {
    list: page.packages,
    describe: (at) => describeGroup(page.packages[at], (owner) => page.classes[owner].package === at),
  },
};

export function followAddress() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("details"));

  function dismiss() {
    // Setting the hash instead would scroll to the top.
    history.pushState(null, "", "#");
    dialog.close();
  }

  function show() {
    const [, kind, digits] = location.hash.match(/^#(method|test|cause|class|package)-(\d+)$/) ?? [];
    const position = Number(digits);
    if (!kind || position >= SUBJECTS[kind].list.length) return dialog.close();
    const { name, facts, table } = SUBJECTS[kind].describe(position);
    const title = element("h2", { id: "details-title", class: "name", tabindex: "-1" }, name);
    const top = element("div", { class: "top" }, element("small", {}, kind), button("Close", dismiss));
    const terms = Object.entries(facts).flatMap(([term, fact]) =>
      fact ? [element("dt", {}, term), element("dd", {}, fact)] : [],
    );
    const list = element("section", { class: "panel" }, ...table);
    dialog.replaceChildren(element("div", {}, top, title, element("dl", {}, ...terms), list));
    if (!dialog.open) dialog.showModal();
    title.focus();
  }

  dialog.addEventListener("cancel", dismiss);
  // The content fills the panel, so this is a click beside it.
  dialog.addEventListener("click", (event) => event.target === dialog && dismiss());
  window.addEventListener("hashchange", show);
  show();
}

/** @param {number} position */
function describeMethod(position) {
  const method = page.methods[position];
  const empty = method.state === "removed" ? "This method is gone." : "No passing test executes this method.";
  return {
    name: method.signature,
    facts: {
      "Covered by": verdictOf(method),
      Change: method.change,
      Module: method.module,
      Package: method.package,
      Source: method.location,
    },
    table: testList("Tests that cover it", testsOf(position), empty),
  };
}

/** @param {number} test */
function describeTest(test) {
  return {
    name: testName(test),
    facts: {
      Status: statusOf(test),
      Reason: testText("reason", test),
      Task: testText("task", test),
      Time: testText("time", test),
    },
    table: methodList("Changed methods that it covers", methodsOf(test)),
  };
}

/** @param {number} position */
function describeCause(position) {
  const { reason, count, time, tests } = page.causes[position];
  return {
    name: reason,
    facts: { Tests: count, Time: time },
    table: testList("Selected tests", tests, "None."),
  };
}

/**
 * @param {GroupRow} group
 * @param {(owner: number) => boolean} holdsClass
 */
function describeGroup(group, holdsClass) {
  const methods = allMethods.filter((method) => {
    const owner = page.methods[method].class;
    return owner !== null && holdsClass(owner);
  });
  return {
    name: group.name,
    facts: { [page.title]: meterOf(group.coverage), Module: group.module, Package: packageOf(group) },
    table: methodList("Changed methods", methods),
  };
}

/**
 * @param {string} title
 * @param {number[]} rows
 * @param {string} empty
 */
function testList(title, rows, empty) {
  const columns = [testColumns.name, testColumns.status, testColumns.time];
  return searchableTable({ title, columns, views: [{ label: "All", rows }], empty, pageSize: 12 });
}

/**
 * @param {string} title
 * @param {number[]} rows
 */
function methodList(title, rows) {
  const columns = [methodColumns.coverage, methodColumns.name, methodColumns.change];
  return searchableTable({ title, columns, views: [{ label: "All", rows }], empty: "None.", pageSize: 15 });
}
