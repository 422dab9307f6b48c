// The embedded report. Methods, tests, classes and the rest go by their positions in it.
import { byId } from "./dom.js";

/** @type {Page} */
export const page = JSON.parse(byId("data").textContent);

export const allTests = positions(page.tests.name);
export const selectedTests = positions(page.tests.cumulative);
export const essentialTests = new Set(page.tests.essential);

/** The uncovered first, the removed last. */
export const allMethods = ["uncovered", "covered", "removed"].flatMap(methodsIn);

/** @param {unknown[]} list */
export function positions(list) {
  return [...list.keys()];
}

/** @param {string} state */
export function methodsIn(state) {
  return positions(page.methods).filter((method) => page.methods[method].state === state);
}

/**
 * @param {TextColumn} column
 * @param {number} test
 */
export function testText(column, test) {
  return page.tests.texts[page.tests[column][test]];
}

/** @param {number} test */
export function testName(test) {
  const name = testText("name", test);
  return testText("class", test) + (name && `#${name}`);
}

/** @param {number} test */
export function methodsOf(test) {
  return expand(page.tests.sets[page.tests.covers[test]]);
}

/** @param {number} method */
export function testsOf(method) {
  const holds = page.tests.sets.map((gaps) => expand(gaps).includes(method));
  return allTests.filter((test) => holds[page.tests.covers[test]]);
}

/** @param {number[]} gaps */
function expand(gaps) {
  let position = 0;
  return gaps.map((gap) => {
    position += gap;
    return position;
  });
}

/** @param {GroupRow} group */
export function packageOf(group) {
  return group.package === null ? "" : page.packages[group.package].name;
}
