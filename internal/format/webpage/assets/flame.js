// The flame graph: painting, zoom, mouse and keys.

import {HIDDEN} from "./decode.js";
import {byId, element, hideTip, isShortcut, penFor, showTip} from "./dom.js";
import {layOut} from "./layout.js";
import {fitName} from "./names.js";
import {parseZoom, zoomText} from "./view.js";
import {counted} from "./words.js";

const BOX_HEIGHT = 19;

/** @typedef {import("./layout.js").Box} Box */

export class Flame {
  /** @param {import("./app.js").App} app */
  constructor(app) {
    this.app = app;
    this.view = byId("flame");
    this.canvas = /** @type {HTMLCanvasElement} */ (this.view.querySelector("canvas"));
    /** @type {Box[][]} by depth */
    this.rows = [];
    /** @type {Box?} */
    this.cursor = null;
    this.zoomDepth = 0;
    this.skipped = 0;
    this.width = 0;
    this.listen();
  }

  listen() {
    const {view, canvas} = this;
    new ResizeObserver(() => this.width === canvas.clientWidth ? this.paint() : this.update()).observe(view);
    for (const type of ["scroll", "focus", "blur"]) view.addEventListener(type, () => this.paint());
    view.onkeydown = event => this.press(event);
    canvas.onmousemove = event => this.hover(event);
    canvas.onmouseleave = hideTip;
    canvas.onclick = event => this.zoom(this.boxAt(event));
  }

  /** @returns {"zoom" | "invertedZoom"} */
  get zoomPart() { return this.app.view.inverted ? "invertedZoom" : "zoom"; }

  /** @param {Box?} [box] */
  zoom(box) {
    if (!box) return;
    const {path, skipped} = box, isFunction = skipped < 0 && this.app.canChoose(path.frame);
    this.app.history.go({[this.zoomPart]: zoomText({frames: path.frames(), skipped: Math.max(skipped, 0)}), ...isFunction && {function: `${path.frame}`}});
  }

  /** Lays out the view's zoom, and puts the cursor on it. */
  update() {
    this.width = this.canvas.clientWidth;
    const {rows, zoomed, skipped} = layOut(this.app.tree, parseZoom(this.app.view[this.zoomPart]), this.width);
    Object.assign(this, {rows, skipped, zoomDepth: zoomed.path.depth});
    /** @type {HTMLElement} */ (this.view.firstElementChild).style.height = `${rows.length * BOX_HEIGHT}px`;
    const top = this.zoomDepth * BOX_HEIGHT, {scrollTop, clientHeight} = this.view;
    if (top < scrollTop || top > scrollTop + clientHeight / 3) this.view.scrollTop = top - 3 * BOX_HEIGHT;
    hideTip();
    this.moveTo(zoomed);
  }

  /** The canvas holds only the rows in view, since stacks can be deeper than a canvas can be tall. */
  paint() {
    const {scrollTop, clientHeight} = this.view, pen = penFor(this.canvas, clientHeight), {palette, stackMatches, tree, chosen} = this.app;
    const ink = pen.fillStyle, letter = pen.measureText("m").width, hasFocus = this.view.matches(":focus-visible");
    const end = Math.min(this.rows.length, (scrollTop + clientHeight) / BOX_HEIGHT);
    for (let depth = Math.max(Math.floor(scrollTop / BOX_HEIGHT), 0); depth < end; depth++) {
      const y = depth * BOX_HEIGHT - scrollTop;
      for (const box of this.rows[depth]) {
        const {path, skipped, period, x, width} = box, isStrip = skipped >= 0, room = Math.floor((width - 6) / letter);
        if (width < 0.25) continue;
        pen.fillStyle = this.fill(box);
        pen.fillRect(x, y, width - Math.min(width / 4, 1), isStrip && room < 3 ? BOX_HEIGHT / 3 : BOX_HEIGHT - 1);
        const matched = isStrip && stackMatches ? tree.children(path).slice(skipped).reduce((sum, child) => sum + tree.matched(child, stackMatches), 0) : 0;
        if (matched) {
          pen.fillStyle = palette.match();
          pen.fillRect(x, y, Math.max(width * matched / period, 0.5), BOX_HEIGHT / 3);
        }
        if (room >= 3) {
          pen.fillStyle = ink;
          pen.fillText(this.label(box, room), x + 3, y + BOX_HEIGHT / 2, width - 5);
        }
        if (hasFocus ? box === this.cursor : !isStrip && chosen >= 0 && path.frame === chosen) pen.strokeRect(x + 0.75, y + 0.75, Math.max(width - 2.5, 0.5), BOX_HEIGHT - 2.5);
      }
    }
  }

  /** @param {Box} box */
  fill({path, skipped}) {
    const {palette, matches, selection, versus} = this.app;
    if (skipped >= 0 || path.frame < 0) return palette.neutral();
    if (matches?.[path.frame]) return palette.match();
    const faded = matches !== null || path.depth < this.zoomDepth || this.isHidden(path.frame);
    return versus && !faded ? palette.ofChange(selection.share(path.period), versus.share(path.versus)) : palette.ofFrame(path.frame, faded);
  }

  /** @param {number} frame */
  isHidden(frame) {
    return (this.app.profile.marks[frame] & HIDDEN) !== 0;
  }

  /** @param {Box} box @param {number} room in letters */
  label(box, room) {
    const {path, skipped, period} = box, isFunction = skipped < 0 && path.frame >= 0;
    const opened = this.skipped > 0 && path.depth === this.zoomDepth && skipped < 0 ? ` › without its ${counted(this.skipped, "largest call")}` : "";
    const name = fitName(isFunction ? this.app.names.parts(path.frame) : [this.nameOf(box)], room);
    const hasShare = name.length + 9 <= room && !(isFunction && this.isHidden(path.frame));
    return `${name}${hasShare ? `  ${this.app.selection.percent(period)}` : ""}${opened}`;
  }

  /** @param {Box} box */
  nameOf({path, skipped}) {
    const {names, tree, view} = this.app, other = parseZoom(view.inverted ? view.zoom : view.invertedZoom).frames;
    if (skipped >= 0) return counted(tree.children(path).length - skipped, "small call");
    if (path.frame >= 0) return names.full(path.frame);
    if (other.length === 0) return "all";
    return view.inverted ? `all under ${names.shown[other[other.length - 1]]}` : `all that ends in ${other.map(frame => names.shown[frame]).join(" ← ")}`;
  }

  /** @param {Box} box */
  figuresOf({path, skipped, period}) {
    const {selection, versus, tree} = this.app, paths = skipped < 0 ? [path] : tree.children(path).slice(skipped);
    const figures = `${selection.percent(period)} · ${selection.weight(paths.reduce((sum, each) => sum + tree.samples(each), 0), period)}`;
    if (skipped < 0 && this.isHidden(path.frame)) return `${figures} that pass the filter`;
    return versus && skipped < 0 ? `${figures} · ${versus.percent(path.versus)} of the second span` : figures;
  }

  /** @param {MouseEvent} event */
  boxAt({offsetX, offsetY}) {
    const row = this.rows[Math.floor((offsetY + this.view.scrollTop) / BOX_HEIGHT)];
    return row?.find(box => box.x <= offsetX && offsetX < box.x + box.width);
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const box = this.boxAt(event), {profile, selection} = this.app;
    if (!box) {
      hideTip();
      return;
    }
    const {frame} = box.path, lines = [element("div", "", this.figuresOf(box)), element("code", "", this.nameOf(box))];
    if (box.skipped >= 0) lines.push(element("div", "file", "Click to open them."));
    else if (frame >= 0) {
      const sums = `on all paths: self ${selection.percent(selection.self[frame])}, total ${selection.percent(selection.total[frame])}`;
      lines.push(element("div", "file", `${profile.files[profile.fileOf[frame]]} · ${this.isHidden(frame) ? "outside the filter" : sums}`));
    }
    showTip(event, ...lines);
  }

  /** @param {Box?} [box] */
  moveTo(box) {
    if (!box) return;
    this.cursor = box;
    const top = depthOf(box) * BOX_HEIGHT, {view} = this;
    byId("status").textContent = `${this.figuresOf(box)} · ${this.nameOf(box)}`;
    view.scrollTop = Math.min(Math.max(view.scrollTop, top + BOX_HEIGHT - view.clientHeight), top);
    this.paint();
  }

  /** Moves to a function's widest box, if it has any. @param {number} frame */
  reveal(frame) {
    this.moveTo(this.rows.flat().filter(box => box.skipped < 0 && box.path.frame === frame).sort((a, b) => b.width - a.width)[0]);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const {cursor} = this;
    if (isShortcut(event) || !cursor) return;
    const row = this.rows[depthOf(cursor)];
    switch (event.key) {
      case "ArrowUp": this.moveTo(cursor.parent); break;
      case "ArrowDown": this.moveTo(this.rows[depthOf(cursor) + 1]?.find(box => box.parent === cursor)); break;
      case "ArrowLeft": this.moveTo(row[row.indexOf(cursor) - 1]); break;
      case "ArrowRight": this.moveTo(row[row.indexOf(cursor) + 1]); break;
      case "Enter": this.zoom(cursor); break;
      default: return;
    }
    event.preventDefault();
  }
}

/** @param {Box} box */
function depthOf({path, skipped}) {
  return skipped < 0 ? path.depth : path.depth + 1;
}
