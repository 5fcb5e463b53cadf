// What the time line shows: activity in each time slice, of all chosen threads and of the busiest.

const THREAD_LANES = 5;

/**
 * @typedef {object} Lane
 * @property {string} label
 * @property {Float64Array} running by slice, in the event's unit
 * @property {Float64Array} waiting by slice, in nanoseconds
 * @property {number} fullRunning what fills the lane
 * @property {number} fullWaiting
 */

/**
 * Returns no lanes for an event whose samples have no times.
 * @param {import("./decode.js").Profile} profile @param {number} event @param {boolean[]} chosen by thread @returns {Lane[]}
 */
export function makeLanes({groups, events, threads, slices}, event, chosen) {
  if (!groups.some(group => group.event === event && group.slice >= 0)) return [];
  const waitsEvent = events[event].hasWaits ? event : events.findIndex(other => other.hasWaits);
  const shown = groups.filter(g => g.slice >= 0 && chosen[g.thread] && (g.event === event || g.event === waitsEvent && g.waiting));
  const weights = new Float64Array(threads.length), anyRunning = shown.some(group => !group.waiting);
  for (const group of shown) weights[group.thread] += group.waiting && anyRunning ? Number.MIN_VALUE : group.period;
  const active = [...weights.keys()].filter(thread => weights[thread] > 0).sort((a, b) => weights[b] - weights[a]);

  const newLane = (/** @type {string} */ label) =>
    ({label, running: new Float64Array(slices.count), waiting: new Float64Array(slices.count), fullRunning: slices.width, fullWaiting: slices.width});
  const nameOf = (/** @type {number} */ thread) => `${threads[thread].comm} ${threads[thread].tid}`;
  const all = newLane(active.length === 1 ? nameOf(active[0]) : `${active.length} threads`);
  const busiest = new Map(active.slice(0, active.length > 1 ? THREAD_LANES : 0).map(thread => [thread, newLane(nameOf(thread))]));
  for (const {thread, slice, waiting, period} of shown) {
    const lane = busiest.get(thread), kind = waiting ? "waiting" : "running";
    all[kind][slice] += period;
    if (lane) lane[kind][slice] += period;
  }

  all.fullRunning = Math.max(...all.running, events[event].isTime ? slices.width : 1);
  all.fullWaiting = Math.max(active.length * slices.width, ...all.waiting);
  if (!events[event].isTime) {
    const most = Math.max(...[...busiest.values()].flatMap(lane => [...lane.running]), 1);
    for (const lane of busiest.values()) lane.fullRunning = most;
  }
  return [all, ...busiest.values()];
}
