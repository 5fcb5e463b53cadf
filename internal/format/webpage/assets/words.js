// Puts numbers into words.

/** @param {number} n */
export function grouped(n) {
  return n.toLocaleString("en-US");
}

/** @param {number} n @param {string} noun */
export function counted(n, noun) {
  return `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** Has three decimals, or as many as three digits take. @param {number} nanoseconds */
export function seconds(nanoseconds) {
  const decimals = nanoseconds > 0 ? Math.min(Math.max(11 - Math.floor(Math.log10(nanoseconds)), 3), 9) : 0;
  return `${(nanoseconds / 1e9).toFixed(decimals)} s`;
}

/** @param {number} points a difference of shares */
export function signed(points) {
  return Math.abs(points) < 0.005 ? "–" : `${points > 0 ? "+" : "−"}${Math.abs(points).toFixed(2)}`;
}
