// Reads the data that encode.go wrote.

const KERNEL = 1, INLINED = 2, UNNAMED = 4;
/** Marks a frame that stands for a file. */
const WHOLE_FILE = 8;

/**
 * @typedef {object} Catalog
 * @property {{name: string, value: string}[]} facts
 * @property {string[]} warnings
 * @property {{name: string, period: number}[]} events
 * @property {{comm: string, tid: number}[]} origins
 * @property {string[]} files
 * @property {string[]} names by frame, as are fileOf and marks
 * @property {number[]} fileOf
 * @property {number[]} marks
 * @property {number} sumCount
 * @property {number} stackCount
 * @property {number} frameCount
 */

/** @typedef {Catalog & ReturnType<typeof readSums>} Profile */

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

  signed() {
    const zigzag = this.next();
    return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
  }

  text() {
    const size = this.next();
    return new TextDecoder().decode(this.bytes.subarray(this.at, this.at += size));
  }
}

/** @param {string} base64 */
function fromBase64(base64) {
  const text = atob(base64), bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/** @param {string} base64 @returns {Promise<Profile>} */
async function decode(base64) {
  const stream = new ReadableStream({
    start(source) {
      source.enqueue(fromBase64(base64));
      source.close();
    },
  }).pipeThrough(new DecompressionStream("deflate"));
  const input = new Varints(new Uint8Array(await new Response(stream).arrayBuffer()));
  const catalog = {facts: [], warnings: [], files: [], names: [], fileOf: [], marks: [], ...JSON.parse(input.text())};
  const profile = {...catalog, ...readSums(input, catalog, readStacks(input, catalog))};
  if (profile.frameCount === profile.stackCount) groupByFile(profile);
  return profile;
}

/** Puts each lone frame under its file, which gives a recording without stacks a graph. @param {Profile} profile */
function groupByFile(profile) {
  const {names, fileOf, marks, files, frames} = profile, first = names.length;
  files.forEach((name, file) => {
    names.push(name);
    fileOf.push(file);
    marks.push(WHOLE_FILE);
  });
  profile.frames = new Int32Array(2 * frames.length).map((_, i) => i % 2 ? frames[i >> 1] : first + fileOf[frames[i >> 1]]);
  profile.start = profile.start.map(at => 2 * at);
  profile.end = profile.end.map(at => 2 * at);
}

/**
 * Distinct stack s is frames[start[s]] up to frames[start[s + 1]], outermost first.
 * @param {Varints} input @param {Catalog} catalog
 */
function readStacks(input, {stackCount, frameCount, names}) {
  const start = new Int32Array(stackCount + 1), frames = new Int32Array(frameCount);
  const root = names.length;
  /** @type {number[][]} */
  const callees = Array.from({length: root + 1}, () => []);
  for (let s = 0, at = 0; s < stackCount; s++) {
    const shared = input.next();
    for (let i = start[Math.max(s - 1, 0)], end = i + shared; i < end; i++) frames[at++] = frames[i];
    let caller = shared ? frames[at - 1] : root;
    for (let left = input.next(); left > 0; left--) {
      const known = callees[caller], place = input.next();
      if (place === known.length) known.push(input.next());
      frames[at++] = caller = known[place];
    }
    start[s + 1] = at;
  }
  return {start, frames};
}

/**
 * The stack of sum s is frames[start[s]] up to frames[end[s]].
 * @param {Varints} input @param {Catalog} catalog @param {ReturnType<typeof readStacks>} stacks
 */
function readSums(input, {sumCount}, stacks) {
  const event = new Int32Array(sumCount), origin = new Int32Array(sumCount);
  const samples = new Float64Array(sumCount), period = new Float64Array(sumCount);
  const start = new Int32Array(sumCount), end = new Int32Array(sumCount);
  for (let s = 0, stack = 0; s < sumCount; s++) {
    event[s] = input.next();
    origin[s] = input.next();
    if (event[s] !== event[s - 1] || origin[s] !== origin[s - 1]) stack = 0;
    stack += input.signed();
    start[s] = stacks.start[stack];
    end[s] = stacks.start[stack + 1];
    samples[s] = input.next();
    period[s] = input.next();
  }
  return {event, origin, samples, period, start, end, frames: stacks.frames};
}
