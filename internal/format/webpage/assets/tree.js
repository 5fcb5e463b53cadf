// The call tree. A profile has millions of paths, so only those that are looked at are built.

/** A path of calls. It owns a run of its tree's stacks: those that begin with it. */
class CallPath {
  /** @param {CallPath?} parent @param {number} frame -1 for the root @param {number} samples @param {number} period */
  constructor(parent, frame, samples, period) {
    this.parent = parent;
    this.frame = frame;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.samples = samples;
    this.period = period;
    this.from = this.to = 0;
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
    this.root = Object.assign(new CallPath(null, -1, samples, period), {to: stacks.length});
    // Room for a counting sort by frame. One more key stands for the stacks that have ended.
    this.sorted = new Int32Array(stacks.length);
    this.keys = new Int32Array(stacks.length);
    this.places = new Int32Array(profile.names.length + 1);
    this.sums = new Float64Array(2 * this.places.length); // samples and period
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
    const {start, end: ends, frames, period} = this.profile, {stacks, inverted} = this;
    let sum = 0;
    for (let n = from; n < to; n++) {
      const s = stacks[n], end = ends[s] - (inverted ? depth : 0);
      let i = start[s] + (inverted ? 0 : depth);
      while (i < end && !matches[frames[i]]) i++;
      if (i < end) sum += period[s];
    }
    return sum;
  }

  /** Makes and weighs the children, and counts their stacks in `places`. @param {CallPath} path */
  count(path) {
    const {start, end: ends, frames, samples, period} = this.profile, {stacks, keys, places, sums, inverted} = this;
    const {depth, to} = path, ended = places.length - 1, found = [];
    for (let i = path.from; i < to; i++) {
      const s = stacks[i], first = start[s], last = ends[s] - 1;
      const frame = keys[i] = first + depth > last ? ended : frames[inverted ? last - depth : first + depth];
      if (places[frame]++ === 0 && frame !== ended) {
        found.push(frame);
        sums[2 * frame] = sums[2 * frame + 1] = 0;
      }
      sums[2 * frame] += samples[s];
      sums[2 * frame + 1] += period[s];
    }
    return found.map(frame => new CallPath(path, frame, sums[2 * frame], sums[2 * frame + 1]));
  }

  /** Gives each child its run of stacks, and clears `places`. @param {CallPath} path @param {CallPath[]} children */
  distribute({from, to}, children) {
    const {stacks, sorted, keys, places} = this, ended = places.length - 1;
    let next = from;
    for (const child of children) {
      child.from = next;
      child.to = next += places[child.frame];
      places[child.frame] = child.from;
    }
    places[ended] = next;
    if (children.length > 1 || next < to) {
      for (let i = from; i < to; i++) sorted[places[keys[i]]++] = stacks[i];
      stacks.set(sorted.subarray(from, to), from);
    }
    for (const child of children) places[child.frame] = 0;
    places[ended] = 0;
  }
}
