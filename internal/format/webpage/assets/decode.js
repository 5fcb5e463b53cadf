// Reads the data that encode.go wrote.

/** The marks of a frame, as in frames.go. */
export const KERNEL = 1, INLINED = 2, UNNAMED = 4, WHOLE_FILE = 8, HIDDEN = 16;

/**
 * @typedef {{name: string, isTime: boolean, hasWaits: boolean, hasCallers: boolean}} SampledEvent
 * @typedef {{text: string, inlined?: string, line: number, loops?: number}} Instruction
 * @typedef {{number?: number, text: string}} Line
 * @typedef {{name: string, note: string, instructions: Instruction[], lines: Line[]?}} Listing
 *
 * @typedef {object} Catalog
 * @property {{name: string, value: string}[]} facts
 * @property {string[]} filters
 * @property {string[]} warnings
 * @property {SampledEvent[]} events
 * @property {{comm: string, tid: number}[]} threads
 * @property {{width: number, skipped: number, count: number, kept: number[][]}} slices
 * @property {Listing[]} listings
 * @property {string[]} files
 * @property {string[]} names by frame, as are details, fileOf and marks
 * @property {string[]} details the source line or file, under those sort keys
 * @property {number[]} fileOf
 * @property {number[]} marks
 * @property {number} stackCount
 * @property {number} nodeCount
 * @property {number} groupCount
 * @property {number} sumCount
 *
 * @typedef {object} Group the sums that a choice of event, thread and span takes all or none of
 * @property {number} event
 * @property {number} slice from 0, or -1 for samples that are in none
 * @property {number} thread -1 for the samples that the filter hides
 * @property {boolean} waiting
 * @property {number} divisor of its periods
 * @property {number} total what it adds to the period that shares are taken of
 * @property {number} period of its sums, as are samples
 * @property {number} samples
 * @property {number} from its first sum
 * @property {number} to
 *
 * @typedef {Catalog & {nodes: ReturnType<typeof readStacks>, groups: Group[], sums: ReturnType<typeof readSums>}} Profile
 */

class Varints {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  next() {
    let byte = this.bytes[this.at++], value = byte & 127;
    // Periods outgrow the 32 bits that shifts work on.
    for (let scale = 128; byte > 127; scale *= 128) {
      byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
    }
    return value;
  }

  /** @template {Int32Array | Float64Array} T @param {T} array */
  fill(array) {
    for (let i = 0; i < array.length; i++) array[i] = this.next();
    return array;
  }

  text() {
    const size = this.next();
    this.at += size;
    return new TextDecoder().decode(this.bytes.subarray(this.at - size, this.at));
  }
}

/** @param {string} base64 */
function fromBase64(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {string} base64 @returns {Promise<Profile>} */
export async function decode(base64) {
  const stream = new ReadableStream({
    start(source) {
      source.enqueue(fromBase64(base64));
      source.close();
    },
  }).pipeThrough(new DecompressionStream("deflate"));
  const input = new Varints(new Uint8Array(await new Response(stream).arrayBuffer()));
  /** @type {Catalog} */
  const catalog = {facts: [], filters: [], warnings: [], threads: [], listings: [], files: [], names: [], details: [], fileOf: [], marks: [], ...JSON.parse(input.text())};
  const nodes = readStacks(input, catalog), groups = readGroups(input, catalog);
  return {...catalog, nodes, groups, sums: readSums(input, catalog, groups)};
}

/**
 * Returns the tree of the stacks, in preorder: node 0 is the root, and those under node n go up to end[n].
 * The stacks that begin with its path go from firstStack[n] up to firstStack[end[n]].
 * `isOutermost` says that no caller of a node has the same frame.
 * By stack, `last` is the node at which it ends, and `sampled` the last that isn't inlined.
 * @param {Varints} input @param {Catalog} catalog
 */
function readStacks(input, {stackCount, nodeCount, marks}) {
  const frame = new Int32Array(nodeCount), parent = new Int32Array(nodeCount), end = new Int32Array(nodeCount).fill(nodeCount);
  const depth = new Int32Array(nodeCount), firstStack = new Int32Array(nodeCount + 1), isOutermost = new Uint8Array(nodeCount);
  const last = new Int32Array(stackCount), root = marks.length, timesOpen = new Int32Array(root);
  /** @type {number[][]} */
  const callees = Array.from({length: root + 1}, () => []);
  frame[0] = -1;
  firstStack[nodeCount] = stackCount;
  for (let s = 0, node = 0, next = 1; s < stackCount; s++) {
    for (const shared = input.next(); depth[node] > shared; node = parent[node]) {
      end[node] = next;
      timesOpen[frame[node]]--;
    }
    for (let left = input.next(); left > 0; left--, node = next++) {
      const known = callees[node ? frame[node] : root], place = input.next();
      if (place === known.length) known.push(input.next());
      frame[next] = known[place];
      parent[next] = node;
      depth[next] = depth[node] + 1;
      firstStack[next] = s;
      isOutermost[next] = timesOpen[frame[next]]++ === 0 ? 1 : 0;
    }
    last[s] = node;
  }
  const sampled = last.map(node => {
    let at = node;
    while (depth[at] > 1 && marks[frame[at]] & INLINED) at = parent[at];
    return at;
  });
  return {frame, parent, end, depth, firstStack, isOutermost, last, sampled};
}

/** @param {Varints} input @param {Catalog} catalog @returns {Group[]} */
function readGroups(input, {groupCount}) {
  let to = 0;
  return Array.from({length: groupCount}, () => {
    const event = input.next(), slice = input.next() - 1, thread = input.next() - 1, waiting = input.next() > 0;
    const divisor = input.next(), total = input.next() / divisor, from = to;
    to += input.next();
    return {event, slice, thread, waiting, divisor, total, period: 0, samples: 0, from, to};
  });
}

/**
 * Also weighs the groups. A sum's instruction counts through all listings from 1, and is 0 for none.
 * @param {Varints} input @param {Catalog} catalog @param {Group[]} groups
 */
function readSums(input, {sumCount}, groups) {
  const stack = input.fill(new Int32Array(sumCount)), instruction = input.fill(new Int32Array(sumCount));
  const samples = input.fill(new Float64Array(sumCount)), period = input.fill(new Float64Array(sumCount));
  for (const group of groups) {
    for (let s = group.from; s < group.to; s++) {
      if (s > group.from) stack[s] += stack[s - 1];
      period[s] /= group.divisor;
      group.period += period[s];
      group.samples += samples[s];
    }
  }
  return {stack, instruction, samples, period};
}
