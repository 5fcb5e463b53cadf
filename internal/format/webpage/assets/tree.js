// The call tree from the callers down. A profile has millions of paths, so only those that are looked at are made.

import {runningSums} from "./selection.js";

/** @typedef {import("./selection.js").SampleSelection} SampleSelection */

/** A path of calls. It has the run of its tree's stacks from `from` up to `to`. */
export class CallPath {
  /** @param {CallPath?} parent @param {number} frame -1 for the root @param {number} period @param {number} versus its period in the second span */
  constructor(parent, frame, period, versus) {
    this.parent = parent;
    this.frame = frame;
    this.depth = depthBelow(parent);
    this.period = period;
    this.versus = versus;
    this.from = 0;
    this.to = 0;
    /** In the profile's tree, for a path that starts at the callers. */
    this.node = 0;
    /** @type {CallPath[]?} */
    this.children = null;
  }

  /** @returns {number[]} */
  frames() {
    const frames = [];
    for (let /** @type {CallPath} */ path = this; path.parent; path = path.parent) frames.push(path.frame);
    return frames.reverse();
  }
}

/** @param {CallPath?} parent @returns {number} */
function depthBelow(parent) {
  return parent ? parent.depth + 1 : 0;
}

/** @param {CallPath} a @param {CallPath} b */
export function heaviestFirst(a, b) {
  return b.period - a.period || a.frame - b.frame;
}

/**
 * Returns, by stack, the depths of the first and the last of its frames that match, or 0 if none does.
 * @typedef {ReturnType<typeof findInStacks>} StackMatches
 * @param {import("./decode.js").Profile} profile @param {Uint8Array} matches by frame
 */
export function findInStacks({nodes: {frame, depth, last}}, matches) {
  const outermost = new Int32Array(last.length), innermost = new Int32Array(last.length);
  /** @type {number[]} the depths of the matches on the path to the node */
  const open = [];
  for (let stack = 0, node = 1; stack < last.length; stack++) {
    while (open.length > 0 && open[open.length - 1] >= depth[node]) open.pop();
    for (; node <= last[stack]; node++) {
      if (matches[frame[node]]) open.push(depth[node]);
    }
    if (open.length === 0) continue;
    outermost[stack] = open[0];
    innermost[stack] = open[open.length - 1];
  }
  return {outermost, innermost};
}

/** Its stacks are the profile's, in their order. */
export class CallTree {
  /** @param {SampleSelection} selection @param {SampleSelection?} versus @param {number[]} leaf the frames that a stack must end with, innermost first */
  constructor(selection, versus, leaf) {
    const {frame, parent, sampled} = selection.profile.nodes;
    const endsInLeaf = (/** @type {number} */ stack) => {
      let depth = 0;
      for (let node = sampled[stack]; depth < leaf.length && frame[node] === leaf[depth]; node = parent[node]) depth++;
      return depth === leaf.length;
    };
    const kept = (/** @type {Float64Array} */ weights) => leaf.length > 0 ? weights.map((weight, stack) => weight && endsInLeaf(stack) ? weight : 0) : weights;
    this.nodes = selection.profile.nodes;
    this.periods = kept(selection.periods);
    this.counts = kept(selection.counts);
    this.periodBefore = runningSums(this.periods);
    this.versusBefore = versus && runningSums(kept(versus.periods));
    this.root = this.pathAt(null, 0);
  }

  /** @param {CallPath?} parent @param {number} node */
  pathAt(parent, node) {
    const {nodes: {frame, end, firstStack}, periodBefore, versusBefore} = this, from = firstStack[node], to = firstStack[end[node]];
    const path = new CallPath(parent, frame[node], periodBefore[to] - periodBefore[from], versusBefore ? versusBefore[to] - versusBefore[from] : 0);
    return Object.assign(path, {from, to, node});
  }

  /** Returns the paths that are one call longer, heaviest first. @param {CallPath} path */
  children(path) {
    if (!path.children) {
      const {end} = this.nodes, all = [];
      for (let node = path.node + 1; node < end[path.node]; node = end[node]) all.push(this.pathAt(path, node));
      path.children = all.filter(child => child.period > 0).sort(heaviestFirst);
    }
    return path.children;
  }

  /** @param {CallPath} path */
  samples({from, to}) {
    let sum = 0;
    for (let stack = from; stack < to; stack++) sum += this.counts[stack];
    return sum;
  }

  /** Returns how much of a path has a matching frame in or under its box. @param {CallPath} path @param {StackMatches} matches */
  matched({from, to, depth}, {innermost}) {
    let sum = 0;
    for (let stack = from; stack < to; stack++) sum += innermost[stack] >= depth ? this.periods[stack] : 0;
    return sum;
  }
}
