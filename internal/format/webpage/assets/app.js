// Works out from the view what each part of the page shows, and redoes only what a change of view bears on.

import {showCalls} from "./calls.js";
import {CodePanes} from "./code.js";
import {decode, HIDDEN} from "./decode.js";
import {byId, element, isShortcut, swatch} from "./dom.js";
import {Flame} from "./flame.js";
import {showHeader} from "./header.js";
import {InvertedTree} from "./inverted.js";
import {makeLanes} from "./lanes.js";
import {Names} from "./names.js";
import {Palette} from "./palette.js";
import {SearchField} from "./search.js";
import {SampleSelection} from "./selection.js";
import {describeSpan, parseSpan, timeOption} from "./span.js";
import {FunctionTable} from "./table.js";
import {ThreadChooser} from "./threads.js";
import {TimeLine} from "./timeline.js";
import {CallTree, findInStacks} from "./tree.js";
import {parseZoom, ViewHistory} from "./view.js";

const WAITS_OPTIONS = new Map([["off-cpu", "--off-cpu "], ["wall-clock", "--wall "]]);

/** @typedef {(...parts: (keyof import("./view.js").View)[]) => boolean} Changed */

export class App {
  /** @param {import("./decode.js").Profile} profile */
  constructor(profile) {
    showHeader(profile);
    this.profile = profile;
    this.history = new ViewHistory(changed => this.show(changed));
    this.names = new Names(profile);
    this.palette = new Palette(profile, this.names);

    /** @type {import("./span.js").Span?} */
    this.span = null;
    /** @type {import("./span.js").Span?} */
    this.versusSpan = null;
    this.selection = new SampleSelection(profile, 0, [], null);
    /** @type {SampleSelection?} the samples of the second span */
    this.versus = null;
    /** @type {import("./layout.js").Tree} */
    this.tree = new CallTree(this.selection, null, []);
    /** @type {Uint8Array?} by frame, whether the search finds it */
    this.matches = null;
    /** @type {import("./tree.js").StackMatches?} */
    this.stackMatches = null;

    this.threads = new ThreadChooser(this);
    this.timeLine = new TimeLine(this);
    this.flame = new Flame(this);
    this.search = new SearchField(this, "search", this.flame.view, backward => this.nextMatch(backward));
    this.table = new FunctionTable(this);
    this.code = new CodePanes(this);
    this.listen();
    this.show(() => true);
  }

  get view() { return this.history.view; }

  /** The frame whose details are shown, or -1. */
  get chosen() {
    const frame = Number.parseInt(this.view.function, 10);
    return this.canChoose(frame) ? frame : -1;
  }

  /** @param {number} frame */
  canChoose(frame) {
    return frame in this.profile.marks && !(this.profile.marks[frame] & HIDDEN);
  }

  /** @param {number} frame @param {boolean} isEdit */
  choose(frame, isEdit = false) {
    this.history.go({function: `${frame}`}, isEdit);
  }

  listen() {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    this.useTheme(prefersDark.matches);
    prefersDark.onchange = () => this.changeTheme(prefersDark.matches);
    byId("theme").onclick = () => this.changeTheme(!this.palette.dark);
    byId("invert").onclick = () => this.invert();
    byId("back").onclick = () => this.history.back();
    byId("reset").onclick = () => this.history.go({zoom: "", invertedZoom: ""});
    byId("close").onclick = () => this.history.go({function: ""});
    document.onkeydown = event => this.press(event);
  }

  /** @param {Changed} changed */
  show(changed) {
    const focused = document.activeElement, threads = changed("event", "comm", "tid"), samples = threads || changed("span", "versus");
    const tree = samples || changed("inverted", this.view.inverted ? "zoom" : "invertedZoom"), search = changed("search", "searchPattern");
    if (threads) {
      this.threads.update();
      this.timeLine.lanes = makeLanes(this.profile, this.threads.event, this.threads.chosen());
    }
    if (samples) this.select(threads || changed("span"));
    if (tree) this.growTree();
    if (search) this.find();
    if (samples || search) this.showMatched();
    if (samples || changed("filter", "filterPattern", "sort")) this.table.update();
    if (samples || changed("function")) this.showDetails();
    this.table.reveal();
    if (tree || changed("zoom", "invertedZoom")) this.flame.update();
    else this.flame.paint();
    byId("invert").ariaPressed = `${this.view.inverted !== ""}`;
    // A disabled button would lose the focus.
    byId("back").ariaDisabled = `${this.history.depth === 0}`;
    byId("reset").ariaDisabled = `${!this.view.zoom && !this.view.invertedZoom}`;
    if (focused && !focused.checkVisibility()) this.refocus();
  }

  /** Gives the focus a place when its element has gone: the first caller or callee, or else the table. */
  refocus() {
    const rows = [...byId("calls").querySelectorAll("button")];
    (rows.find(row => row.checkVisibility()) ?? this.table.view).focus();
  }

  /** @param {boolean} both whether the first span's samples have changed too */
  select(both) {
    const {profile, view, threads, timeLine} = this, spanOf = (/** @type {string} */ text) => timeLine.lanes.length > 0 ? parseSpan(profile.slices, text) : null;
    this.span = spanOf(view.span);
    this.versusSpan = spanOf(view.versus);
    if (both) this.selection = new SampleSelection(profile, threads.event, threads.chosen(), this.span);
    this.versus = this.versusSpan && new SampleSelection(profile, threads.event, threads.chosen(), this.versusSpan);
    this.showTotal("total", this.selection, this.span);
    this.showTotal("versus", this.versus, this.versusSpan);
    timeLine.showControls();
    timeLine.paint();
    this.showLegend();
  }

  /** @param {string} id @param {SampleSelection?} selection @param {import("./span.js").Span?} span */
  showTotal(id, selection, span) {
    byId(id).hidden = !selection;
    if (!selection) return;
    const {samples, period, whole} = selection, {slices} = this.profile;
    const part = period > whole || selection.percent(period) === selection.percent(whole) ? "" : ` · ${selection.percent(period)} of the ${span ? "span" : "event"}`;
    byId(id).replaceChildren(selection.weight(samples, period) + part);
    if (span) byId(id).append(` · ${describeSpan(slices, span)} `, element("code", "", `${WAITS_OPTIONS.get(selection.event.name) ?? ""}${timeOption(slices, span)}`));
    byId(id).classList.toggle("marked", span !== null || this.versus !== null);
  }

  /** Each direction of the graph has only the samples that the other's zoom leaves. */
  growTree() {
    const {view, selection, versus} = this;
    this.tree = view.inverted ? new InvertedTree(selection, versus, parseZoom(view.zoom).frames) : new CallTree(selection, versus, parseZoom(view.invertedZoom).frames);
  }

  find() {
    this.search.update();
    this.matches = this.search.findFrames();
    this.stackMatches = this.matches && findInStacks(this.profile, this.matches);
  }

  showMatched() {
    const {selection, stackMatches} = this;
    let period = 0;
    for (let stack = 0; stackMatches && stack < selection.periods.length; stack++) period += stackMatches.outermost[stack] ? selection.periods[stack] : 0;
    byId("matched").textContent = stackMatches ? `${selection.percent(period)} matched` : this.search.error;
  }

  /** Goes through the functions that the search finds, the heaviest first. @param {boolean} backward */
  nextMatch(backward) {
    const {matches, selection} = this, found = [...this.profile.names.keys()].filter(frame => matches?.[frame] && selection.lists(frame));
    found.sort((a, b) => (backward ? -1 : 1) * (selection.total[b] - selection.total[a] || a - b));
    if (found.length === 0) return;
    this.choose(found[(found.indexOf(this.chosen) + 1) % found.length], true);
    this.flame.reveal(this.chosen);
  }

  showDetails() {
    byId("details").hidden = this.chosen < 0;
    byId("chosen").textContent = this.chosen < 0 ? "" : this.names.full(this.chosen);
    if (this.chosen < 0) return;
    showCalls(this);
    this.code.update();
  }

  showLegend() {
    const {palette, selection: {total}} = this;
    const entries = this.versus ? palette.changeLegend() : palette.legend([...total.keys()].filter(frame => total[frame] > 0));
    byId("legend").replaceChildren(...entries.map(([label, color]) => element("span", "", swatch(color), label)));
  }

  invert() {
    this.history.go({inverted: this.view.inverted ? "" : "1"});
  }

  /** @param {boolean} dark */
  useTheme(dark) {
    this.palette.dark = dark;
    document.documentElement.classList.toggle("dark", dark);
  }

  /** @param {boolean} dark */
  changeTheme(dark) {
    this.useTheme(dark);
    this.showLegend();
    this.timeLine.paint();
    this.flame.paint();
    this.table.list.paint();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement || isShortcut(event)) return;
    switch (event.key) {
      case "/": byId("search").focus(); break;
      case "f": byId("filter").focus(); break;
      case "t": byId("timeline").focus(); break;
      case "i": this.invert(); break;
      case "Backspace": this.history.back(); break;
      case "Escape": this.history.go({zoom: "", invertedZoom: "", function: ""}); break;
      default: return;
    }
    event.preventDefault();
  }
}

addEventListener("DOMContentLoaded", async () => {
  try {
    new App(await decode(byId("data").textContent));
  } catch (error) {
    byId("total").textContent = `This page can't be shown: ${error}`;
    throw error;
  } finally {
    document.body.ariaBusy = "false";
  }
});
