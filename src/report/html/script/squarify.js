// The squarified treemap layout of Bruls, Huizing and van Wijk.

/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

/**
 * Divides a box among sizes, largest first, into boxes that are close to squares.
 * @param {number[]} sizes
 * @param {Box} box
 */
export function squarify(sizes, { x, y, width, height }) {
  const scale = (width * height) / sizes.reduce((sum, size) => sum + size, 0);
  const areas = sizes.map((size) => size * scale);
  /** @type {Box[]} */
  const boxes = [];
  while (boxes.length < areas.length) {
    const upright = width >= height;
    const { strip, thickness } = nextStrip(areas, boxes.length, upright ? height : width);
    let offset = 0;
    for (const area of strip) {
      const length = area / thickness;
      boxes.push(
        upright
          ? { x, y: y + offset, width: thickness, height: length }
          : { x: x + offset, y, width: length, height: thickness },
      );
      offset += length;
    }
    if (upright) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}

/**
 * Takes areas for as long as that makes the worst of their shapes better.
 * @param {number[]} areas
 * @param {number} start
 * @param {number} side
 */
function nextStrip(areas, start, side) {
  const worst = (/** @type {number} */ sum, /** @type {number} */ smallest) =>
    Math.max(areas[start] / (sum / side) ** 2, (sum / side) ** 2 / smallest);
  let sum = areas[start];
  let end = start + 1;
  while (end < areas.length && worst(sum + areas[end], areas[end]) <= worst(sum, areas[end - 1])) {
    sum += areas[end++];
  }
  return { strip: areas.slice(start, end), thickness: sum / side };
}
