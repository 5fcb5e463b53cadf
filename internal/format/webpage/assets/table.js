// The table of functions.

import {byId, element, shareCell, swatch} from "./dom.js";
import {RowList} from "./list.js";
import {SearchField} from "./search.js";
import {counted, signed} from "./words.js";

const TABLE_ROW_HEIGHT = 22;

export class FunctionTable {
  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    this.view = byId("table");
    /** @type {number[]} frames, in the order shown */
    this.frames = [];
    this.list = new RowList(this.view, TABLE_ROW_HEIGHT, index => this.row(index));
    this.filter = new SearchField(app, "filter", this.view, () => this.view.focus());
    this.headings = /** @type {HTMLElement[]} */ ([...byId("columns").children]);
    for (const heading of this.headings) {
      const {key = ""} = heading.dataset;
      heading.onclick = () => app.history.go({sort: this.sort.key === key && !this.sort.reversed ? `-${key}` : key});
    }
    this.view.onkeydown = event => {
      const index = this.list.rowFor(event, this.frames.indexOf(app.chosen));
      if (index >= 0) app.choose(this.frames[index], true);
    };
  }

  get sort() {
    const {view: {sort}, versus} = this.app, key = sort.replace(/^-/, "");
    return {key: key && (versus || !/change|2/.test(key)) ? key : versus ? "change" : "self", reversed: key !== sort};
  }

  /** Returns by how many points a function's Self is larger in the first span. @param {number} frame */
  change(frame) {
    const {selection, versus} = this.app;
    return versus ? selection.share(selection.self[frame]) - versus.share(versus.self[frame]) : 0;
  }

  /** @returns {(a: number, b: number) => number} */
  order() {
    const {selection, versus, profile: {files, fileOf}, names: {shown}} = this.app, {key} = this.sort;
    const {self, total} = key.endsWith("2") && versus || selection;
    const compare = (/** @type {string} */ a, /** @type {string} */ b) => a < b ? -1 : a > b ? 1 : 0;
    switch (key) {
      case "name": return (a, b) => compare(shown[a], shown[b]);
      case "file": return (a, b) => compare(files[fileOf[a]], files[fileOf[b]]) || self[b] - self[a];
      case "change": {
        const changes = self.map((_, frame) => this.change(frame));
        return (a, b) => changes[b] - changes[a] || total[b] - total[a];
      }
      case "total": case "total2": return (a, b) => total[b] - total[a] || self[b] - self[a];
      default: return (a, b) => self[b] - self[a] || total[b] - total[a];
    }
  }

  update() {
    this.filter.update();
    const {selection, versus, profile} = this.app, {key, reversed} = this.sort, {pattern, error} = this.filter;
    const matches = this.filter.findFrames(), fileMatches = profile.files.map(file => pattern?.test(file));
    const isListed = (/** @type {number} */ frame) => selection.lists(frame) || versus?.lists(frame);
    this.frames = [...profile.names.keys()].filter(frame => isListed(frame) && (!matches || matches[frame] || fileMatches[profile.fileOf[frame]]));
    this.frames.sort(this.order());
    if (reversed) this.frames.reverse();
    for (const {dataset, classList} of this.headings) {
      dataset.order = dataset.key !== key ? "" : classList.contains("share") === reversed ? "up" : "down";
    }
    byId("functions").classList.toggle("comparing", versus !== null);
    byId("count").textContent = error || counted(this.frames.length, "function");
    this.list.resize(this.frames.length);
    this.view.scrollTop = 0;
  }

  /** Paints the rows, with the chosen function's in view. */
  reveal() {
    this.list.reveal(this.frames.indexOf(this.app.chosen));
    this.view.setAttribute("aria-activedescendant", `frame${this.app.chosen}`);
  }

  /** @param {number} index */
  row(index) {
    const {selection, versus, profile, palette, names, chosen} = this.app, frame = this.frames[index], file = profile.fileOf[frame];
    const shares = [selection, versus].flatMap(s => s ? [s.self[frame], s.total[frame]].map(period => shareCell(s.share(period), s.amount(period))) : []);
    const fileCell = element("span", "file", swatch(palette.ofFile(file)), profile.files[file]);
    fileCell.title = profile.files[file];
    const cells = versus ? [element("span", "share", signed(this.change(frame))), names.cell(frame)] : [names.cell(frame), fileCell];
    return Object.assign(element("div", "row", ...shares, ...cells), {
      id: `frame${frame}`, role: "option", ariaSelected: `${frame === chosen}`,
      ariaPosInSet: `${index + 1}`, ariaSetSize: `${this.frames.length}`, onclick: () => this.app.choose(frame),
    });
  }
}
