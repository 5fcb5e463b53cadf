// The sums over the samples of one event, some threads and a span.

import {HIDDEN, WHOLE_FILE} from "./decode.js";
import {counted, grouped, seconds} from "./words.js";

/** @typedef {import("./decode.js").Profile} Profile */

/** Returns for each stack the sum of the weights before it, and then the sum of all. @param {Float64Array} weights by stack */
export function runningSums(weights) {
  const sums = new Float64Array(weights.length + 1);
  for (let stack = 0; stack < weights.length; stack++) sums[stack + 1] = sums[stack] + weights[stack];
  return sums;
}

/** Holds the samples in view, and each function's period in them. */
export class SampleSelection {
  /** @param {Profile} profile @param {number} event @param {boolean[]} threads @param {import("./span.js").Span?} span */
  constructor(profile, event, threads, span) {
    const inSpan = profile.groups.filter(g => g.event === event && (!span || span.from <= g.slice && g.slice < span.to));
    this.profile = profile;
    this.event = profile.events[event];
    this.groups = inSpan.filter(group => threads[group.thread]);
    /** What shares are taken of: as in the text report, all of the event within the span. */
    this.whole = inSpan.reduce((sum, group) => sum + group.total, 0);
    this.period = this.groups.reduce((sum, group) => sum + group.period, 0);
    this.samples = this.groups.reduce((sum, group) => sum + group.samples, 0);
    /** By stack. */
    this.periods = this.byStack(profile.sums.period);
    this.periodBefore = runningSums(this.periods);
    this.counts = this.byStack(profile.sums.samples);
    /** By frame. */
    this.self = new Float64Array(profile.names.length);
    this.total = new Float64Array(profile.names.length);
    this.sumFunctions();
  }

  /** @param {Float64Array} bySum */
  byStack(bySum) {
    const {stack} = this.profile.sums, weights = new Float64Array(this.profile.stackCount);
    for (const {from, to} of this.groups) {
      for (let s = from; s < to; s++) weights[stack[s]] += bySum[s];
    }
    return weights;
  }

  sumFunctions() {
    const {frame, sampled, isOutermost, end, firstStack} = this.profile.nodes, {periods, periodBefore, self, total} = this;
    for (let stack = 0; stack < periods.length; stack++) self[frame[sampled[stack]]] += periods[stack];
    for (let node = 1; node < frame.length;) {
      const period = periodBefore[firstStack[end[node]]] - periodBefore[firstStack[node]];
      total[frame[node]] += isOutermost[node] * period; // so that recursion counts once
      node = period ? node + 1 : end[node];
    }
  }

  /** Tells whether a frame has a row. @param {number} frame */
  lists(frame) {
    return this.total[frame] > 0 && !(this.profile.marks[frame] & (WHOLE_FILE | HIDDEN));
  }

  /** @param {number} period */
  share(period) {
    return this.whole ? 100 * period / this.whole : 0;
  }

  /** @param {number} period */
  percent(period) {
    return `${this.share(period).toFixed(2)}%`;
  }

  /** @param {number} period */
  amount(period) {
    return this.event.isTime ? seconds(period) : `period ${grouped(Math.round(period))}`;
  }

  /** A wait may lie in several slices, so waits aren't counted. @param {number} samples @param {number} period */
  weight(samples, period) {
    return this.event.hasWaits ? this.amount(period) : `${counted(samples, "sample")} · ${this.amount(period)}`;
  }

  /**
   * Returns a function's callers or callees, heaviest first.
   * @param {number} chosen @param {"callers" | "callees"} which
   */
  neighbours(chosen, which) {
    const {frame, parent, end, firstStack} = this.profile.nodes, {periodBefore} = this;
    const periods = new Float64Array(this.self.length), countedUpTo = new Int32Array(periods.length);
    const add = (/** @type {number} */ other, /** @type {number} */ call) => {
      if (other < 0 || call < countedUpTo[other]) return; // a stack with the same call twice counts once
      periods[other] += periodBefore[firstStack[end[call]]] - periodBefore[firstStack[call]];
      countedUpTo[other] = end[call];
    };
    /** @type {number[]} */
    const calls = [];
    for (let node = frame.indexOf(chosen); node >= 0; node = frame.indexOf(chosen, node + 1)) {
      if (which === "callers") calls.push(node);
      else for (let callee = node + 1; callee < end[node]; callee = end[callee]) calls.push(callee);
    }
    for (const call of Int32Array.from(calls).sort()) add(frame[which === "callers" ? parent[call] : call], call);
    return [...periods.keys()].filter(f => periods[f] > 0).map(f => ({frame: f, period: periods[f]})).sort((a, b) => b.period - a.period);
  }
}
