// Where the boxes of the flame graph go.

const MIN_BOX_WIDTH = 1.5;

/**
 * @typedef {import("./tree.js").CallPath} CallPath
 * @typedef {import("./tree.js").CallTree | import("./inverted.js").InvertedTree} Tree
 *
 * @typedef {object} Box
 * @property {CallPath} path
 * @property {number} skipped -1, or else the box is a strip: it stands for the path's children from this one on, which are too narrow to draw
 * @property {number} period
 * @property {number} x
 * @property {number} width
 * @property {Box?} parent
 */

/** Returns the boxes by depth, and the one that is zoomed to. A path that the tree lacks is followed as far as it goes.
 * @param {Tree} tree @param {import("./view.js").Zoom} zoom @param {number} width */
export function layOut(tree, zoom, width) {
  /** @type {Box} */
  let zoomed = {path: tree.root, skipped: -1, period: tree.root.period, x: 0, width, parent: null};
  const rows = [[zoomed]];
  for (const frame of zoom.frames) {
    const path = tree.children(zoomed.path).find(child => child.frame === frame);
    if (!path) break;
    zoomed = {...zoomed, path, period: path.period, parent: zoomed};
    rows.push([zoomed]);
  }
  const calls = tree.children(zoomed.path), skipped = rows.length > zoom.frames.length && zoom.skipped < calls.length ? zoom.skipped : 0;
  const scale = width / (skipped ? periodOf(calls.slice(skipped)) : zoomed.period);
  for (let row = boxesUnder(tree, zoomed, skipped, scale); row.length > 0; row = row.flatMap(box => boxesUnder(tree, box, 0, scale))) rows.push(row);
  return {rows, zoomed, skipped};
}

/** @param {CallPath[]} paths */
function periodOf(paths) {
  return paths.reduce((sum, path) => sum + path.period, 0);
}

/** @param {Tree} tree @param {Box} parent @param {number} first of its children @param {number} scale pixels per unit of period @returns {Box[]} */
function boxesUnder(tree, parent, first, scale) {
  if (parent.skipped >= 0) return [];
  const children = tree.children(parent.path), boxes = [];
  // In an opened strip the first few are always drawn, so that opening the next strip leads on.
  const drawn = first ? first + parent.width / MIN_BOX_WIDTH / 2 : 0;
  let {x} = parent, next = first;
  for (; next < children.length && (next < drawn || children[next].period * scale >= MIN_BOX_WIDTH); next++) {
    const path = children[next], width = path.period * scale;
    boxes.push({path, skipped: -1, period: path.period, x, width, parent});
    x += width;
  }
  const period = periodOf(children.slice(next));
  if (period > 0) boxes.push({path: parent.path, skipped: next, period, x, width: period * scale, parent});
  return boxes;
}
