// The changed code by package, class and method. A group that is too small to draw opens on a click.
import { address } from "./columns.js";
import { page } from "./data.js";
import { button, byId, element, emptyState } from "./dom.js";
import { squarify } from "./squarify.js";

/**
 * @typedef {import("./squarify.js").Box} Box
 * @typedef {{ size: number, method: number }} Leaf
 * @typedef {{ size: number, group: GroupRow, children: Branch[], parent?: Group }} Group
 * @typedef {Leaf | Group} Branch
 */

const HEADER = 20;
const INSET = 3;
const LABEL_WIDTH = 44;
/** Square pixels for each child, below which a group is one tile. This also bounds the number of tiles. */
const ROOM = 400;

export function showTreemap() {
  const map = byId("treemap");
  const packages = tree();
  if (packages.length === 0) {
    byId("legend").hidden = true;
    map.replaceWith(emptyState("No method was changed or added, so there is nothing to cover."));
    return;
  }
  map.style.setProperty("--methods", String(page.methods.length));
  /** @type {Group | undefined} */
  let zoomed;

  function draw() {
    const box = { x: 0, y: 0, width: map.clientWidth, height: map.clientHeight };
    map.replaceChildren();
    place(zoomed?.children ?? packages, box, map, zoom);
    map.querySelector("a, button")?.setAttribute("tabindex", "0");
    const trail = [zoomed?.parent, zoomed].flatMap((step) =>
      step ? button(step.group.name, () => zoom(step)) : [],
    );
    byId("trail").replaceChildren(...(zoomed ? [button("All", () => zoom()), ...trail] : []));
  }

  /** @param {Group} [group] */
  function zoom(group) {
    zoomed = group;
    draw();
    stops(map)[0]?.focus({ preventScroll: true });
  }

  map.addEventListener("keydown", (event) => {
    if (event.key === "Escape") zoom(zoomed?.parent);
    else moveFocus(map, event);
  });
  new ResizeObserver(draw).observe(map);
}

function tree() {
  /** @type {(group: GroupRow) => Group} */
  const branch = (group) => ({ size: 0, group, children: [] });
  const packages = page.packages.map(branch);
  const classes = page.classes.map(branch);
  for (const [method, row] of page.methods.entries()) {
    if (row.state !== "removed" && row.class !== null)
      adopt(classes[row.class], { size: row.size || 1, method });
  }
  for (const child of classes) {
    if (child.group.package === null) continue;
    child.parent = packages[child.group.package];
    adopt(child.parent, child);
  }
  return packages;
}

/**
 * @param {Group} parent
 * @param {Branch} child
 */
function adopt(parent, child) {
  parent.children.push(child);
  parent.size += child.size;
}

/**
 * @param {Branch[]} branches
 * @param {Box} within
 * @param {HTMLElement} map
 * @param {(group: Group) => void} zoom
 */
function place(branches, within, map, zoom) {
  const sorted = branches.toSorted((a, b) => b.size - a.size);
  const sizes = sorted.map((branch) => branch.size);
  for (const [index, box] of squarify(sizes, within).entries()) {
    const branch = sorted[index];
    if ("method" in branch) {
      map.append(positioned(methodTile(branch.method), box));
      continue;
    }
    const { x, y, width, height } = box;
    const inner = { x: x + INSET, y: y + HEADER, width: width - 2 * INSET, height: height - HEADER - INSET };
    const open =
      width >= LABEL_WIDTH &&
      inner.height >= HEADER &&
      inner.width * inner.height >= ROOM * branch.children.length;
    const tile = groupTile(branch, open);
    tile.addEventListener("click", () => zoom(branch));
    map.append(positioned(tile, box));
    if (open) place(branch.children, inner, map, zoom);
  }
}

/** @param {number} position */
function methodTile(position) {
  const { signature, member, state, verdict } = page.methods[position];
  const title = `${signature}: ${verdict}`;
  const attributes = {
    class: `tile ${state}`,
    href: address("method", position),
    title,
    "aria-label": title,
  };
  return element("a", attributes, element("span", {}, member), element("small", {}, verdict));
}

/**
 * @param {Group} branch
 * @param {boolean} open
 */
function groupTile({ group, parent }, open) {
  const { fill, fraction, percent } = group.coverage;
  const name = parent || !group.module ? group.name : `${group.module} · ${group.name}`;
  const title = `${name}: ${fraction} covered`;
  const look = open ? `frame ${parent ? "class" : "package"}` : "tile closed";
  const attributes = { type: "button", class: look, style: `--fill: ${fill}`, title, "aria-label": title };
  return element(
    "button",
    attributes,
    element("span", {}, element("bdi", {}, name)),
    element("small", {}, percent),
  );
}

/**
 * @param {HTMLElement} tile
 * @param {Box} box
 */
function positioned(tile, { x, y, width, height }) {
  Object.assign(tile.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  tile.classList.toggle("tiny", width < LABEL_WIDTH || height < 22);
  tile.classList.toggle("tight", width < (tile.matches(".frame") ? 130 : 70) || height < 40);
  tile.tabIndex = -1;
  return tile;
}

/** @param {HTMLElement} map */
function stops(map) {
  return [...map.children].filter((child) => child instanceof HTMLElement);
}

/**
 * The map is one stop for Tab, and the arrows move within it.
 * @param {HTMLElement} map
 * @param {KeyboardEvent} event
 */
function moveFocus(map, event) {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const tiles = stops(map);
  const target = tiles[tiles.findIndex((tile) => tile.matches(":focus")) + step];
  if (!target) return;
  for (const tile of tiles) tile.tabIndex = tile === target ? 0 : -1;
  target.focus();
}
