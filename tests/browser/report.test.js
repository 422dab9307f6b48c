// Run by tests/formats/html.rs, which writes the pages.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "./chromium.js";

const browser = await launch();
after(() => browser.close());

/** A test on a page, which must also log no error and request nothing but itself. */
function on(name, title, use, options = {}) {
  test(title, async () => {
    const url = pathToFileURL(join(process.env.REPORT_PAGES, `${name}.html`)).href;
    const page = await browser.newPage({ offline: true, ...options });
    const trouble = [];
    page.on("console", (message) => trouble.push(message.text()));
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("request", (request) => request.url().split("#")[0] === url || trouble.push(request.url()));
    try {
      await page.goto(url);
      assert.deepEqual(trouble, []);
      await page.locator("#treemap .tile, #map .empty").first().waitFor();
      await use(page);
      assert.deepEqual(trouble, []);
    } finally {
      await page.close();
    }
  });
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const style = (locator, name) => locator.evaluate((node, name) => getComputedStyle(node)[name], name);
const channels = (colour) => colour.match(/\d+/g).map(Number);
const isDark = async (page) => channels(await style(page.locator("body"), "backgroundColor"))[0] < 128;
const detailsOn = (page, name) => page.getByRole("dialog", { name, exact: true }).waitFor();
const follow = (page, within, name) => page.locator(within).getByRole("link", { name }).click();

on("shop", "the summary gives the headlines", async (page) => {
  assert.deepEqual(await texts(page, ".card strong"), ["75%", "90% saved", "27s", "66.7%"]);
  assert.deepEqual((await texts(page, ".card p")).slice(0, 2), [
    "3 of 4 covered (75%)",
    "3 of 30 tests selected",
  ]);
  assert.doesNotMatch(await page.locator("body").innerText(), /predicted/i);
});

on("shop", "what is uncovered comes first", async (page) => {
  const first = await texts(page, "#methods tbody tr:first-child td");
  assert.deepEqual(first, ["no test", "Invoice.refund(Money)", "shop/Invoice.java:42", "added"]);
  assert.deepEqual(await texts(page, "#classes a"), ["Invoice", "Cart"]);
  assert.deepEqual(await texts(page, "#classes .meter b"), ["50%", "100%"]);
});

on("shop", "the selection shows causes, cumulative coverage and the fewest tests", async (page) => {
  await page.getByRole("button", { name: "Selected", exact: true }).click();
  assert.deepEqual(await texts(page, "#tests .meter b"), ["25%", "75%", "75%"]);
  assert.deepEqual(await texts(page, "#tests tr:has(.essential) a"), [
    "InvoiceTest#prints()",
    "CartTest#totals()",
  ]);
  assert.match(await page.locator("#curve").innerText(), /3 of 4 covered \(75%\) after 2 tests/);
  await follow(page, "#causes", "Cart.add(Item) changed");
  await detailsOn(page, "Cart.add(Item) changed");
  assert.deepEqual(await texts(page, "dialog a"), ["CartTest#totals()", "CartTest#adds()"]);
});

on("shop", "a search takes words in any case and order, and a dot for a hash", async (page) => {
  const search = page.getByLabel("Search Tests");
  await search.fill("passed carttest.ADDS");
  assert.deepEqual(await texts(page, "#tests a"), ["CartTest#adds()"]);
  await search.fill("absent");
  assert.deepEqual(await texts(page, "#tests [role=status]"), ["Nothing matches this search."]);
  await page.getByLabel("Search Changed methods").fill("Cart#total");
  assert.deepEqual(await texts(page, "#methods a"), ["Cart.total()"]);
});

on("shop", "a method leads to its tests, a test to its methods, and Back returns", async (page) => {
  await follow(page, "#methods", "Cart.add(Item)");
  await detailsOn(page, "Cart.add(Item)");
  assert.deepEqual(await texts(page, "dialog a"), ["CartTest#totals()", "CartTest#adds()"]);
  await follow(page, "dialog", "CartTest#totals()");
  await detailsOn(page, "shop.CartTest#totals()");
  assert.deepEqual(await texts(page, "dialog a"), ["Cart.add(Item)", "Cart.total()"]);
  await page.goBack();
  await detailsOn(page, "Cart.add(Item)");
  await page.reload();
  await detailsOn(page, "Cart.add(Item)");
  await page.getByRole("button", { name: "Close" }).click();
  assert.equal(await page.locator("dialog").isVisible(), false);
});

on("shop", "a class and a package lead to their methods", async (page) => {
  await follow(page, "#classes", "Invoice");
  await detailsOn(page, "Invoice");
  assert.deepEqual(await texts(page, "dialog a"), ["Invoice.refund(Money)", "Invoice.print()"]);
  await page.keyboard.press("Escape");
  await follow(page, "#packages", "shop");
  await detailsOn(page, "shop");
  assert.equal((await texts(page, "dialog a")).length, 5);
});

for (const colorScheme of ["light", "dark"]) {
  const check = async (page) => {
    const [covered, uncovered] = [
      page.getByTitle("Cart.add(Item): 2 tests"),
      page.getByTitle("refund(Money): no test"),
    ];
    const [good, bad] = [
      await style(covered, "backgroundColor"),
      await style(uncovered, "backgroundColor"),
    ].map(channels);
    assert.ok(good[1] > good[0] && bad[0] > bad[1], `${good} is greener and ${bad} is redder`);
    assert.equal(await style(covered, "backgroundImage"), "none");
    assert.match(await style(uncovered, "backgroundImage"), /repeating-linear-gradient/);

    assert.equal(await isDark(page), colorScheme === "dark");
    await page.locator("#theme").click();
    assert.equal(await isDark(page), colorScheme !== "dark");
  };
  on("shop", `in ${colorScheme} mode, colour and hatching tell tiles apart; a button switches`, check, {
    colorScheme,
  });
}

on("shop", "a tile's area follows its method's size, and a removed method has none", async (page) => {
  const area = async (title) => {
    const { width, height } = await page.locator("#treemap").getByTitle(title).boundingBox();
    return width * height;
  };
  assert.equal(((await area("Invoice.print()")) / (await area("Invoice.refund"))).toFixed(1), "3.0");
  assert.equal(await page.locator("#treemap .tile").count(), 4);
});

on("shop", "the keyboard reaches a tile, opens it and returns to it", async (page) => {
  for (const key of ["Tab", "Tab", "ArrowRight", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await detailsOn(page, "Cart.add(Item)");
  await page.keyboard.press("Escape");
  assert.equal(await page.locator(":focus").getAttribute("title"), "Cart.add(Item): 2 tests");
});

on("predicted", "a prediction is labelled", async (page) => {
  assert.equal((await texts(page, ".card h2"))[0], "Predicted change coverage");
  assert.match(await page.getByRole("note").innerText(), /have not run/);
  assert.equal((await texts(page, "#methods .badge"))[0], "no test, predicted");
});

on("empty", "a report with nothing in it says why", async (page) => {
  const text = await page.locator("body").innerText();
  for (const part of ["no baseline", "nothing to cover", "No test is on record"])
    assert.ok(text.includes(part), part);
  assert.doesNotMatch(text, /NaN|undefined|null|%/);
});

on("large", "a long table draws one page, and searches them all", async (page) => {
  await page.locator("#tests").getByRole("button", { name: "Next" }).click();
  assert.deepEqual(await texts(page, "#tests [role=status]"), ["21–40 of 2,000"]);
  assert.equal(await page.locator("#tests tbody tr").count(), 20);
  await page.getByLabel("Search Tests").fill("Kind1999(");
  assert.deepEqual(await texts(page, "#tests a"), ["Scenario99Test#answersARequestOfKind1999()"]);
});

on("large", "a group that is too small to draw opens on a click", async (page) => {
  await page.locator("#treemap").getByTitle("Service007:").click();
  assert.deepEqual(await texts(page, "#trail button"), ["All", "com.example.feature00", "Service007"]);
  assert.equal(await page.locator("#treemap a").count(), 8);
  await page.keyboard.press("Escape");
  assert.deepEqual(await texts(page, "#trail button"), ["All", "com.example.feature00"]);
});

on(
  "shop",
  "a phone need not scroll sideways",
  async (page) => assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390),
  { viewport: { width: 390, height: 800 } },
);

for (const [index, name] of JSON.parse(process.env.REPORT_NAMES).entries()) {
  on(`name-${index}`, `${name} stays text`, async (page) => {
    assert.deepEqual(
      await texts(page, "#methods a, #classes a, #packages a, #causes a"),
      Array(5).fill(name),
    );
    assert.deepEqual(await texts(page, "#tests a"), Array(2).fill(`Names#${name}`));
    assert.deepEqual(await texts(page, "#notes p"), [name]);
    assert.deepEqual(await texts(page, "#treemap a span"), [name, name]);
    await page.locator("#methods a").last().click();
    assert.equal(await page.locator("#details-title").textContent(), name);
    assert.match(await page.title(), /^testsift/);
    assert.equal(await page.locator("img, script").count(), 2);
  });
}
