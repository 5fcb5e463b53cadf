// The call tree from the sampled functions up. It starts where Self is counted, so code that was inlined there isn't in it.

import {CallPath, heaviestFirst} from "./tree.js";

/** @typedef {import("./selection.js").SampleSelection} SampleSelection */

/**
 * A path owns a run of the stacks: those that end with it. Each has a cursor,
 * a node that moves up to its callers as the stack is handed on to longer paths.
 */
export class InvertedTree {
  /** @param {SampleSelection} selection @param {SampleSelection?} versus @param {number[]} callers the frames that a stack must begin with */
  constructor(selection, versus, callers) {
    const {nodes: {sampled}, names} = selection.profile, {from, to} = stacksUnder(selection.profile, callers);
    this.selection = selection;
    this.versus = versus?.periods ?? new Float64Array(sampled.length);
    this.root = new CallPath(null, -1, 0, 0);
    this.stacks = new Int32Array(to - from);
    this.cursors = new Int32Array(to - from);
    for (let stack = from; stack < to; stack++) {
      if (!selection.periods[stack] && !this.versus[stack]) continue;
      this.stacks[this.root.to] = stack;
      this.cursors[this.root.to++] = sampled[stack];
      this.root.period += selection.periods[stack];
      this.root.versus += this.versus[stack];
    }
    // Room for a counting sort by frame. Key 0 stands for the stacks that have no more callers.
    this.sortedStacks = new Int32Array(this.root.to);
    this.sortedCursors = new Int32Array(this.root.to);
    this.places = new Int32Array(names.length + 1);
    this.periods = new Float64Array(2 * this.places.length); // in both spans
  }

  /** Returns the paths that are one caller longer, heaviest first. @param {CallPath} path */
  children(path) {
    if (!path.children) {
      const all = this.count(path);
      this.distribute(path, all);
      path.children = all.filter(child => child.period > 0).sort(heaviestFirst);
    }
    return path.children;
  }

  /** Makes and weighs the children, and counts their stacks in `places`. @param {CallPath} path */
  count(path) {
    const {stacks, cursors, places, periods, versus} = this, {periods: first, profile: {nodes: {frame}}} = this.selection, keys = [];
    for (let i = path.from; i < path.to; i++) {
      const key = frame[cursors[i]] + 1;
      if (places[key]++ === 0 && key > 0) {
        keys.push(key);
        periods[2 * key] = 0;
        periods[2 * key + 1] = 0;
      }
      periods[2 * key] += first[stacks[i]];
      periods[2 * key + 1] += versus[stacks[i]];
    }
    return keys.map(key => new CallPath(path, key - 1, periods[2 * key], periods[2 * key + 1]));
  }

  /** Gives each child its run of stacks, and clears `places`. @param {CallPath} path @param {CallPath[]} children */
  distribute({from, to}, children) {
    const {stacks, cursors, sortedStacks, sortedCursors, places} = this, {frame, parent} = this.selection.profile.nodes;
    let next = from;
    for (const child of children) {
      child.from = next;
      next += places[child.frame + 1];
      child.to = next;
      places[child.frame + 1] = child.from;
    }
    places[0] = next;
    for (let i = from; i < to; i++) {
      const place = places[frame[cursors[i]] + 1]++;
      sortedStacks[place] = stacks[i];
      sortedCursors[place] = parent[cursors[i]];
    }
    stacks.set(sortedStacks.subarray(from, to), from);
    cursors.set(sortedCursors.subarray(from, to), from);
    for (const child of children) places[child.frame + 1] = 0;
    places[0] = 0;
  }

  /** @param {CallPath} path */
  samples({from, to}) {
    let sum = 0;
    for (let i = from; i < to; i++) sum += this.selection.counts[this.stacks[i]];
    return sum;
  }

  /** Returns how much of a path has a matching frame in or under its box. @param {CallPath} path @param {import("./tree.js").StackMatches} matches */
  matched(path, {outermost}) {
    const {periods, profile: {nodes: {depth, sampled}}} = this.selection;
    let sum = 0;
    for (const stack of this.stacks.subarray(path.from, path.to)) {
      if (outermost[stack] > 0 && depth[sampled[stack]] - outermost[stack] + 1 >= path.depth) sum += periods[stack];
    }
    return sum;
  }
}

/** Returns the run of stacks that begin with some frames. @param {import("./decode.js").Profile} profile @param {number[]} frames */
function stacksUnder({nodes: {frame, end, firstStack}}, frames) {
  let node = 0;
  for (const wanted of frames) {
    const last = end[node];
    for (node++; node < last && frame[node] !== wanted;) node = end[node];
    if (node >= last) return {from: 0, to: 0};
  }
  return {from: firstStack[node], to: firstStack[end[node]]};
}
