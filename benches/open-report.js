// Times an HTML report in fresh browsers: until it is drawn, then a first search and a method's tests.
import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launch } from "../tests/browser/chromium.js";

const RUNS = 7;
const file = process.argv[2];
const steps = {
  async open(page) {
    await page.goto(pathToFileURL(file).href);
    await page.locator("#treemap .tile").first().waitFor();
  },
  "first search": (page) => page.getByLabel("Search Tests").fill("test 99"),
  async "method to tests"(page) {
    await page.locator("#methods a").first().click();
    await page.getByRole("dialog").waitFor();
  },
};

const times = Object.fromEntries(Object.keys(steps).map((name) => [name, []]));
for (let run = 0; run < RUNS; run++) {
  const browser = await launch();
  const page = await browser.newPage();
  for (const [name, step] of Object.entries(steps)) {
    const start = performance.now();
    await step(page);
    // By the second frame, the first is painted.
    await page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
    times[name].push(Math.round(performance.now() - start));
  }
  await browser.close();
}

console.log(`${(statSync(file).size / 1e6).toFixed(1)} MB, ${RUNS} runs`);
for (const [name, list] of Object.entries(times)) {
  list.sort((a, b) => a - b);
  console.log(`${name}: median ${list[(RUNS - 1) / 2]} ms, from ${list[0]} to ${list.at(-1)}`);
}
