// The call tree. A profile has millions of paths, so only those that are looked at are built.

/** A path of calls. It owns a run of its tree's stacks: those that begin with it. */
class CallPath {
  /** @param {CallPath?} parent @param {number} frame -1 for the root */
  constructor(parent, frame) {
    this.parent = parent;
    this.frame = frame;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.from = this.to = this.samples = this.period = 0;
    /** @type {CallPath[]?} */
    this.children = null;
  }
}

class CallTree {
  /** @param {StackSelection} selection @param {boolean} inverted */
  constructor({profile, stacks, samples, period}, inverted) {
    this.profile = profile;
    this.inverted = inverted;
    this.stacks = stacks.slice();
    this.root = Object.assign(new CallPath(null, -1), {to: stacks.length, samples, period});
    // Room for sorting.
    this.unsorted = new Int32Array(stacks.length);
    this.keys = new Int32Array(stacks.length);
    /** @type {(CallPath?)[]} */
    this.childFor = new Array(profile.names.length).fill(null);
  }

  /** Returns the paths that are one call longer, heaviest first. @param {CallPath} path */
  children(path) {
    if (!path.children) {
      path.children = this.count(path).sort((a, b) => b.period - a.period || a.frame - b.frame);
      this.distribute(path, path.children);
    }
    return path.children;
  }

  /**
   * Returns the period of those in a run of stacks that have a matching frame past a depth.
   * @param {Uint8Array} matches @param {{from: number, to: number, depth: number}} run
   */
  matched(matches, {from, to, depth}) {
    const {start, frames, period} = this.profile, {stacks, inverted} = this;
    let sum = 0;
    for (let n = from; n < to; n++) {
      const s = stacks[n], end = start[s + 1] - (inverted ? depth : 0);
      let i = start[s] + (inverted ? 0 : depth);
      while (i < end && !matches[frames[i]]) i++;
      if (i < end) sum += period[s];
    }
    return sum;
  }

  /** Makes and weighs the children, and leaves in each one's `to` how many stacks it has. @param {CallPath} path */
  count(path) {
    const {start, frames, samples, period} = this.profile, {stacks, unsorted, keys, childFor, inverted} = this;
    const {depth, to} = path, children = [];
    for (let i = path.from; i < to; i++) {
      const s = unsorted[i] = stacks[i], first = start[s], last = start[s + 1] - 1;
      const frame = keys[i] = first + depth > last ? -1 : frames[inverted ? last - depth : first + depth];
      if (frame < 0) continue;
      let child = childFor[frame];
      if (!child) children.push(child = childFor[frame] = new CallPath(path, frame));
      child.to++;
      child.samples += samples[s];
      child.period += period[s];
    }
    return children;
  }

  /** Gives each child its run of stacks. @param {CallPath} path @param {CallPath[]} children */
  distribute(path, children) {
    const {stacks, unsorted, keys, childFor} = this;
    let next = path.from;
    for (const child of children) {
      const count = child.to;
      child.from = child.to = next;
      next += count;
    }
    for (let i = path.from; i < path.to; i++) {
      const child = keys[i] < 0 ? null : childFor[keys[i]];
      stacks[child ? child.to++ : next++] = unsorted[i];
    }
    for (const child of children) childFor[child.frame] = null;
  }
}
