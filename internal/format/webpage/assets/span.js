// Spans of time, which are runs of the page's time slices.

/** @typedef {{from: number, to: number}} Span the slices from `from` up to `to` */
/** @typedef {import("./decode.js").Profile["slices"]} Slices */

/** Returns when a slice begins, in nanoseconds from the first sample. @param {Slices} slices @param {number} slice */
export function timeOf({skipped, width}, slice) {
  return (skipped + slice) * width;
}

/** Writes nanoseconds as seconds, exactly. @param {number} time */
export function exactSeconds(time) {
  return `${Math.floor(time / 1e9)}.${String(time % 1e9).padStart(9, "0")}`.replace(/\.?0*$/, "");
}

/** Snaps START,STOP in seconds to the nearest slices. @param {Slices} slices @param {string} text @returns {Span?} */
export function parseSpan({skipped, width, count}, text) {
  const [from, to] = text.split(",").map(seconds => Math.min(Math.max(Math.round(Number(seconds) * 1e9 / width) - skipped, 0), count));
  return from < to ? {from, to} : null;
}

/** @param {Slices} slices @param {Span} span */
export function spanText(slices, {from, to}) {
  return `${exactSeconds(timeOf(slices, from))},${exactSeconds(timeOf(slices, to))}`;
}

/** @param {Slices} slices @param {Span} span */
export function describeSpan(slices, span) {
  return `${spanText(slices, span).replace(",", " s to ")} s`;
}

/** Returns the option that gives the same samples. It includes both ends. @param {Slices} slices @param {Span} span */
export function timeOption(slices, {from, to}) {
  const parts = slices.kept.map(([first, last]) => [Math.max(first, timeOf(slices, from)), Math.min(last, timeOf(slices, to) - 1)])
    .filter(([first, last]) => first <= last).map(([first, last]) => `+${exactSeconds(first)},+${exactSeconds(last)}`);
  return parts.length > 1 ? `--time '${parts.join(" ")}'` : parts.map(part => `--time ${part}`).join();
}
