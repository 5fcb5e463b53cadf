// The time line: painting it, and choosing spans on it.

import {byId, element, hideTip, isShortcut, penFor, showTip} from "./dom.js";
import {describeSpan, exactSeconds, spanText, timeOf} from "./span.js";
import {seconds} from "./words.js";

const AXIS_HEIGHT = 15, FIRST_LANE_HEIGHT = 32, LANE_HEIGHT = 14, LEAST_TICK_GAP = 70;

/** @typedef {import("./span.js").Span} Span */

export class TimeLine {
  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    this.slices = app.profile.slices;
    this.view = byId("timeline");
    this.canvas = /** @type {HTMLCanvasElement} */ (this.view.firstElementChild);
    /** @type {import("./lanes.js").Lane[]} */
    this.lanes = [];
    /** @type {{part: "span" | "versus", anchor: number, span: Span}?} */
    this.drag = null;
    /** Compare was pressed, and the second span is still to be chosen. */
    this.awaitsSecond = false;
    this.listen();
  }

  listen() {
    const {view, app} = this;
    new ResizeObserver(() => this.paint()).observe(view);
    view.onpointerdown = event => this.startDrag(event);
    view.onpointermove = event => this.move(event);
    view.onpointerup = () => this.endDrag();
    view.onpointercancel = () => this.cancelDrag();
    view.onpointerleave = hideTip;
    view.onkeydown = event => this.press(event);
    byId("whole").onclick = () => this.clear();
    byId("swap").onclick = () => app.history.go({span: app.view.versus, versus: app.view.span});
    byId("compare").onclick = () => {
      this.awaitsSecond = !this.isComparing;
      app.history.go({versus: ""});
      this.showControls();
      if (this.awaitsSecond) view.focus();
    };
  }

  get isComparing() { return this.awaitsSecond || this.app.versusSpan !== null; }

  clear() {
    this.awaitsSecond = false;
    this.view.focus();
    this.app.history.go({span: "", versus: ""});
    this.showControls();
  }

  showControls() {
    const {span, versusSpan} = this.app;
    byId("time").hidden = this.lanes.length === 0;
    byId("waiting-legend").hidden = !this.app.profile.events.some(event => event.hasWaits);
    byId("compare").ariaPressed = `${this.isComparing}`;
    byId("whole").hidden = !span && !this.isComparing;
    byId("swap").hidden = !versusSpan;
    byId("hint").textContent = this.awaitsSecond && !versusSpan ? "Drag over a second span." : span || versusSpan ? "" : "Drag over a span of time.";
  }

  /** @param {MouseEvent} event */
  sliceAt({clientX}) {
    const {left, width} = this.canvas.getBoundingClientRect(), {count} = this.slices;
    return Math.min(Math.max(Math.floor((clientX - left) / width * count), 0), count - 1);
  }

  /** @param {PointerEvent} event */
  startDrag(event) {
    if (event.button !== 0) return;
    const anchor = this.sliceAt(event);
    this.view.setPointerCapture(event.pointerId);
    this.drag = {part: event.shiftKey || this.isComparing ? "versus" : "span", anchor, span: {from: anchor, to: anchor + 1}};
    this.paint();
  }

  /** @param {PointerEvent} event */
  move(event) {
    const slice = this.sliceAt(event), {drag, lanes, slices} = this;
    if (drag) {
      drag.span = {from: Math.min(drag.anchor, slice), to: Math.max(drag.anchor, slice) + 1};
      showTip(event, element("div", "", describeSpan(slices, drag.span)));
      this.paint();
      return;
    }
    const {label, running, waiting} = lanes.findLast((_, i) => laneTop(i) <= event.offsetY) ?? lanes[0];
    const figures = [running[slice] && `running ${this.app.selection.amount(running[slice])}`, waiting[slice] && `waiting ${seconds(waiting[slice])}`];
    showTip(event, element("div", "", describeSpan(slices, {from: slice, to: slice + 1})), element("code", "", label), element("div", "file", figures.filter(Boolean).join(" · ")));
  }

  endDrag() {
    const {drag} = this;
    this.cancelDrag();
    if (drag) this.choose(drag.part, drag.span, false);
  }

  cancelDrag() {
    this.drag = null;
    this.paint();
  }

  /** @param {"span" | "versus"} part @param {Span} span @param {boolean} isEdit */
  choose(part, span, isEdit) {
    this.awaitsSecond = false;
    this.app.history.go({[part]: spanText(this.slices, span)}, isEdit);
  }

  /** The arrows move a span, and with Shift its end. @param {KeyboardEvent} event */
  press(event) {
    const {count} = this.slices, step = {ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10}[event.key];
    const old = this.isComparing ? this.app.versusSpan : this.app.span, clamp = (/** @type {number[]} */ ...three) => three.sort((a, b) => a - b)[1];
    if (isShortcut(event) || !step && (event.key !== "Escape" || !old && !this.isComparing)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!step) {
      this.clear();
      return;
    }
    let span = {from: 0, to: Math.ceil(count / 10)};
    if (old && event.shiftKey) span = {from: old.from, to: clamp(old.from + 1, old.to + step, count)};
    else if (old) span = {from: clamp(0, old.from + step, count - old.to + old.from), to: clamp(old.to - old.from, old.to + step, count)};
    this.choose(this.isComparing ? "versus" : "span", span, true);
  }

  paint() {
    if (this.lanes.length === 0) return;
    const height = laneTop(this.lanes.length), pen = penFor(this.canvas, height), scale = this.canvas.clientWidth / this.slices.count;
    const style = getComputedStyle(this.canvas), colors = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`);
    this.lanes.forEach((lane, i) => {
      const top = laneTop(i), full = laneTop(i + 1) - top - 1;
      pen.fillStyle = colors("panel");
      pen.fillRect(0, top, scale * this.slices.count, full);
      pen.fillStyle = colors("waiting");
      paintBars(pen, lane.waiting.map(period => Math.min(period / lane.fullWaiting, 1) * full), top, scale);
      pen.fillStyle = colors("running");
      paintBars(pen, lane.running.map(period => -Math.min(period / lane.fullRunning, 1) * full), top + full, scale);
    });
    pen.fillStyle = colors("line"); // what --time left out
    const across = (/** @type {number} */ time) => (time - timeOf(this.slices, 0)) / this.slices.width * scale;
    for (const [i, [first]] of this.slices.kept.entries()) {
      const left = i && across(this.slices.kept[i - 1][1]);
      pen.fillRect(left, AXIS_HEIGHT, across(first) - left, height - AXIS_HEIGHT);
    }
    const spans = {span: this.app.span, versus: this.app.versusSpan, ...this.drag && {[this.drag.part]: this.drag.span}};
    for (const [part, span] of Object.entries(spans)) {
      if (!span) continue;
      Object.assign(pen, {fillStyle: colors(part), strokeStyle: colors(part), globalAlpha: 0.2});
      pen.fillRect(span.from * scale, 0, (span.to - span.from) * scale, height);
      pen.globalAlpha = 1;
      pen.strokeRect(span.from * scale, 1, (span.to - span.from) * scale, height - 2);
    }
    Object.assign(pen, {fillStyle: colors("text"), strokeStyle: colors("page"), lineWidth: 3, lineJoin: "round"});
    this.lanes.forEach(({label}, i) => {
      pen.strokeText(label, 4, laneTop(i) + LANE_HEIGHT / 2);
      pen.fillText(label, 4, laneTop(i) + LANE_HEIGHT / 2);
    });
    pen.fillStyle = colors("muted");
    this.paintAxis(pen, scale);
  }

  /** @param {CanvasRenderingContext2D} pen @param {number} scale pixels per slice */
  paintAxis(pen, scale) {
    const {slices} = this, isRound = (/** @type {number} */ n) => /^[125]0*$/.test(`${n * slices.width}`);
    const step = [1, 2, 4, 5, 10, 20, 25, 40, 50, 100].find(n => n * scale >= LEAST_TICK_GAP && isRound(n)) ?? 100;
    for (let slice = (step - slices.skipped % step) % step; slice < slices.count; slice += step) {
      const label = `${exactSeconds(timeOf(slices, slice))} s`;
      pen.fillRect(slice * scale, 2, 1, AXIS_HEIGHT - 2);
      if (pen.measureText(label).width + 4 < (slices.count - slice) * scale) pen.fillText(label, slice * scale + 4, AXIS_HEIGHT / 2);
    }
  }
}

/** @param {number} lane */
function laneTop(lane) {
  return AXIS_HEIGHT + (lane && FIRST_LANE_HEIGHT + (lane - 1) * LANE_HEIGHT);
}

/** @param {CanvasRenderingContext2D} pen @param {Float64Array} heights negative ones go up @param {number} base @param {number} scale */
function paintBars(pen, heights, base, scale) {
  for (const [slice, height] of heights.entries()) {
    const left = Math.round(slice * scale);
    if (height) pen.fillRect(left, base, Math.round((slice + 1) * scale) - left, Math.sign(height) * Math.max(Math.abs(height), 1));
  }
}
