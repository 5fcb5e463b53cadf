// Colours: a hue for each file, orange for the kernel, grey for no name, and paler when inlined.

import {INLINED, KERNEL, UNNAMED} from "./decode.js";

const FILE_HUES = [240, 150, 295, 105, 195, 15], KERNEL_HUE = 60, MATCH_HUE = 335, MORE_HUE = 45, LESS_HUE = 250;

export class Palette {
  /** The heaviest files get the most distinct hues. @param {import("./decode.js").Profile} profile @param {import("./names.js").Names} names */
  constructor(profile, names) {
    const {files, fileOf, marks, nodes: {frame, last}, sums: {stack, period}} = profile;
    const weights = new Float64Array(files.length), inKernel = new Set(fileOf.filter((_, f) => marks[f] & KERNEL));
    for (let s = 0; s < period.length; s++) weights[fileOf[frame[last[stack[s]]]]] += period[s];
    this.profile = profile;
    this.names = names;
    this.dark = false;
    this.ranked = [...files.keys()].filter(file => !inKernel.has(file)).sort((a, b) => weights[b] - weights[a]);
    this.hues = files.map(() => KERNEL_HUE);
    for (const [rank, file] of this.ranked.entries()) this.hues[file] = FILE_HUES[rank % FILE_HUES.length];
  }

  /** @param {number} hue @param {number} chroma @param {number} pallor how far toward the page's colour */
  color(hue, chroma, pallor = 0) {
    return `oklch(${this.dark ? 0.47 - pallor : 0.81 + pallor} ${chroma} ${hue})`;
  }

  neutral() { return this.color(0, 0, 0.09); }
  match() { return this.color(MATCH_HUE, 0.18, -0.03); }

  /** @param {number} first a share @param {number} second */
  ofChange(first, second) {
    const change = (first - second) / Math.max(first, second, Number.MIN_VALUE);
    return this.color(change > 0 ? MORE_HUE : LESS_HUE, Math.round(15 * Math.abs(change)) / 100, 0.04);
  }

  /** @param {number} file */
  ofFile(file) { return this.color(this.hues[file], 0.1); }

  /** Shades vary by scope, so that one program's parts stand apart. @param {number} frame @param {boolean} faded */
  ofFrame(frame, faded) {
    const mark = this.profile.marks[frame], parts = this.names.split[frame];
    const scope = parts.length > 1 ? parts.slice(0, -1).join("") : parts[0].slice(0, 6);
    let hash = 0;
    for (let i = 0; i < scope.length; i++) hash = (hash * 31 + scope.charCodeAt(i)) % 1009;
    const hue = (mark & KERNEL ? KERNEL_HUE : this.hues[this.profile.fileOf[frame]]) + hash % 41 - 20;
    if (faded) return this.color(hue, 0.02, 0.12);
    if (mark & UNNAMED) return this.color(hue, 0.015);
    return mark & INLINED ? this.color(hue, 0.05, 0.09) : this.color(hue, 0.1, (hash % 7 - 3) / 100);
  }

  changeLegend() {
    return [["more in the first span", this.ofChange(1, 0)], ["the same share", this.ofChange(1, 1)], ["more in the second", this.ofChange(0, 1)]];
  }

  /** @param {number[]} frames those in view @returns {string[][]} labels with their colours */
  legend(frames) {
    const {files, fileOf, marks} = this.profile, inView = new Set(frames.map(frame => fileOf[frame]));
    const kinds = [
      {mark: KERNEL, entry: ["kernel", this.color(KERNEL_HUE, 0.1)]},
      {mark: INLINED, entry: ["inlined (paler)", this.color(FILE_HUES[0], 0.05, 0.09)]},
      {mark: UNNAMED, entry: ["no name", this.color(0, 0)]},
    ];
    return [
      ...kinds.filter(kind => frames.some(frame => marks[frame] & kind.mark)).map(kind => kind.entry),
      ...this.ranked.filter(file => inView.has(file)).slice(0, FILE_HUES.length).map(file => [files[file], this.ofFile(file)]),
    ];
  }
}
