// The sums over the stacks of one event and some threads.

/** Holds the stacks in view, and each function's period in them. */
class StackSelection {
  /** @param {Profile} profile @param {number} event @param {(origin: number) => boolean} wanted */
  constructor(profile, event, wanted) {
    const stacks = new Int32Array(profile.sumCount), isWanted = profile.origins.map((_, i) => wanted(i));
    let count = 0, samples = 0, period = 0;
    for (let s = 0; s < stacks.length; s++) {
      if (profile.event[s] !== event || !isWanted[profile.origin[s]]) continue;
      stacks[count++] = s;
      samples += profile.samples[s];
      period += profile.period[s];
    }
    this.profile = profile;
    this.stacks = stacks.subarray(0, count);
    this.samples = samples;
    this.period = period;
    /** What shares are taken of: as in the text report, the whole event. */
    this.whole = profile.events[event].period;
    this.self = new Float64Array(profile.names.length);
    this.total = new Float64Array(profile.names.length);
    /** @type {number[]} the frames that occur */
    this.functions = [];
    this.sumFunctions();
  }

  sumFunctions() {
    const {start, end: ends, frames, period, marks} = this.profile, {self, total, stacks} = this;
    const lastSeenIn = new Int32Array(self.length).fill(-1); // so that recursion counts once
    for (let n = 0; n < stacks.length; n++) {
      const s = stacks[n], weight = period[s], end = ends[s];
      for (let i = start[s]; i < end; i++) {
        const frame = frames[i];
        if (lastSeenIn[frame] === s) continue;
        lastSeenIn[frame] = s;
        total[frame] += weight;
      }
      let sampled = end - 1;
      while (sampled > start[s] && marks[frames[sampled]] & INLINED) sampled--;
      self[frames[sampled]] += weight;
    }
    lastSeenIn.forEach((s, frame) => s >= 0 && !(marks[frame] & WHOLE_FILE) && this.functions.push(frame));
  }

  /** @param {number} period */
  percent(period) {
    return `${(this.whole ? 100 * period / this.whole : 0).toFixed(2)}%`;
  }

  /**
   * Returns a function's callers (step -1) or callees (step 1), heaviest first.
   * @param {number} frame @param {number} step
   */
  neighbours(frame, step) {
    const {start, end: ends, frames, period} = this.profile;
    const sums = new Float64Array(this.self.length), lastSeenIn = new Int32Array(sums.length).fill(-1);
    for (let n = 0; n < this.stacks.length; n++) {
      const s = this.stacks[n], end = ends[s] - Math.max(step, 0);
      for (let i = start[s] - Math.min(step, 0); i < end; i++) {
        if (frames[i] !== frame || lastSeenIn[frames[i + step]] === s) continue;
        lastSeenIn[frames[i + step]] = s;
        sums[frames[i + step]] += period[s];
      }
    }
    return this.functions.filter(f => lastSeenIn[f] >= 0)
      .map(f => ({frame: f, period: sums[f]})).sort((a, b) => b.period - a.period);
  }
}
