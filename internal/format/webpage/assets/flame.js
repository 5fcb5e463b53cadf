// The flame graph: layout, painting, zoom, mouse and keys.

const BOX_HEIGHT = 19, MIN_BOX_WIDTH = 1.5;

/**
 * A box without a path stands for neighbours that are too narrow to draw.
 * Its `matched` is how much of its width the search finds in or under them.
 * @typedef {{path: CallPath?, x: number, width: number, matched?: number}} Box
 */

class Flame {
  /** @param {App} app @param {CallTree} tree */
  constructor(app, tree) {
    this.app = app;
    this.tree = tree;
    this.view = byId("flame");
    /** @type {HTMLCanvasElement} */
    this.canvas = this.view.querySelector("canvas");
    /** @type {Box[][]} by depth */
    this.rows = [];
    /** The zooms so far; the last is the present one. */
    this.zooms = [tree.root];
    this.cursor = tree.root;
    this.listen();
  }

  listen() {
    new ResizeObserver(() => this.layOut()).observe(this.view);
    this.view.onscroll = this.view.onfocus = this.view.onblur = () => this.paint();
    this.view.onkeydown = (/** @type {KeyboardEvent} */ event) => this.press(event);
    this.canvas.onmousemove = event => this.hover(event);
    this.canvas.onmouseleave = () => byId("tip").hidden = true;
    this.canvas.onclick = event => {
      const path = this.pathAt(event);
      if (path) this.zoom(path);
    };
    byId("back").onclick = () => this.back();
    byId("reset").onclick = () => this.zoom(this.tree.root);
  }

  get zoomed() { return this.zooms[this.zooms.length - 1]; }

  /** @param {CallTree} tree */
  show(tree) {
    this.tree = tree;
    this.zooms = [tree.root];
    this.showZoom();
  }

  /** @param {CallPath} path */
  zoom(path) {
    if (path !== this.zoomed) this.zooms.push(path);
    this.showZoom();
  }

  back() {
    if (this.zooms.length > 1) this.zooms.pop();
    this.showZoom();
  }

  showZoom() {
    byId("tip").hidden = true;
    byId("back").disabled = this.zooms.length === 1;
    byId("reset").disabled = this.zoomed === this.tree.root;
    this.layOut();
    const top = this.zoomed.depth * BOX_HEIGHT, {scrollTop, clientHeight} = this.view;
    if (top < scrollTop || top > scrollTop + clientHeight / 3) this.view.scrollTop = top - 3 * BOX_HEIGHT;
    this.moveTo(this.zoomed);
    if (this.zoomed.frame >= 0) this.app.choose(this.zoomed.frame, false);
  }

  layOut() {
    const width = this.canvas.clientWidth, scale = width / (this.zoomed.period || 1);
    this.rows = [];
    for (let path = this.zoomed.parent; path; path = path.parent) this.rows[path.depth] = [{path, x: 0, width}];
    /** @type {Box[]} */
    let row = [{path: this.zoomed, x: 0, width}];
    while (row.length > 0) {
      this.rows.push(row);
      row = row.flatMap(box => this.boxesUnder(box, scale));
    }
    this.view.firstChild.style.height = `${this.rows.length * BOX_HEIGHT}px`;
    this.paint();
  }

  /** @param {Box} box @param {number} scale pixels per unit of period @returns {Box[]} */
  boxesUnder({path, x}, scale) {
    if (!path) return [];
    const {tree, app: {matches}} = this, children = tree.children(path), boxes = [];
    for (const child of children) {
      const width = child.period * scale;
      if (width < MIN_BOX_WIDTH) break;
      boxes.push({path: child, x, width});
      x += width;
    }
    const rest = children.slice(boxes.length);
    if (rest.length === 0) return boxes;
    const run = {from: rest[0].from, to: rest[rest.length - 1].to, depth: path.depth};
    const width = scale * rest.reduce((sum, child) => sum + child.period, 0);
    return [...boxes, {path: null, x, width, matched: matches ? scale * tree.matched(matches, run) : 0}];
  }

  /** The canvas holds only the rows in view, since stacks can be deeper than a canvas can be tall. */
  paint() {
    const {canvas, view} = this, {scrollTop, clientHeight} = view, {font, color} = getComputedStyle(view);
    canvas.style.height = `${clientHeight}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = clientHeight * devicePixelRatio;
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, {font, strokeStyle: color, textBaseline: "middle", lineWidth: 1.5});
    const letter = pen.measureText("m").width;
    const end = Math.min(this.rows.length, (scrollTop + clientHeight) / BOX_HEIGHT);
    for (let depth = Math.max(Math.floor(scrollTop / BOX_HEIGHT), 0); depth < end; depth++) {
      const y = depth * BOX_HEIGHT - scrollTop;
      for (const {path, x, width, matched} of this.rows[depth]) {
        pen.fillStyle = this.fill(path);
        pen.fillRect(x, y, width - Math.min(width / 4, 1), path ? BOX_HEIGHT - 1 : BOX_HEIGHT / 3);
        if (matched) {
          pen.fillStyle = this.app.palette.match();
          pen.fillRect(x, y, Math.max(matched, 0.5), BOX_HEIGHT / 2);
        }
        if (!path) continue;
        pen.fillStyle = color;
        const room = Math.floor((width - 6) / letter);
        if (room >= 3) pen.fillText(this.label(path, room), x + 3, y + BOX_HEIGHT / 2, width - 5);
        if (this.isOutlined(path)) pen.strokeRect(x + 0.75, y + 0.75, Math.max(width - 2.5, 0.5), BOX_HEIGHT - 2.5);
      }
    }
  }

  /** @param {CallPath} path */
  isOutlined(path) {
    return this.view.matches(":focus-visible") ? path === this.cursor : path.frame === this.app.chosen;
  }

  /** @param {CallPath?} path */
  fill(path) {
    const {palette, matches} = this.app;
    if (!path || path.frame < 0) return palette.neutral();
    if (matches?.[path.frame]) return palette.match();
    return palette.ofFrame(path.frame, matches !== null || path.depth < this.zoomed.depth);
  }

  /** @param {CallPath} path @param {number} room in letters */
  label(path, room) {
    const name = fitName(path.frame < 0 ? ["all"] : this.app.names.parts(path.frame), room);
    return name.length + 9 <= room ? `${name}  ${this.app.selection.percent(path.period)}` : name;
  }

  /** @param {MouseEvent} event */
  pathAt({offsetX, offsetY}) {
    const row = this.rows[Math.floor((offsetY + this.view.scrollTop) / BOX_HEIGHT)];
    return row?.find(box => box.x <= offsetX && offsetX < box.x + box.width)?.path;
  }

  /** @param {CallPath} path */
  describe({frame, period, samples}) {
    const {profile, selection} = this.app;
    return {
      name: frame < 0 ? "all" : fullName(profile, frame),
      figures: `${selection.percent(period)} · ${counted(samples, "sample")} · period ${grouped(period)}`,
    };
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const path = this.pathAt(event), tip = byId("tip"), {profile, selection} = this.app;
    tip.hidden = !path;
    if (!path) return;
    const {name, figures} = this.describe(path), {frame} = path;
    tip.replaceChildren(element("div", "", figures), element("code", "", name));
    if (frame >= 0) {
      const sums = `self ${selection.percent(selection.self[frame])}, total ${selection.percent(selection.total[frame])}`;
      tip.append(element("div", "file", `${profile.files[profile.fileOf[frame]]} · on all paths: ${sums}`));
    }
    const below = event.clientY + 18, fitsBelow = below + tip.offsetHeight < innerHeight;
    tip.style.left = `${Math.max(Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8), 0)}px`;
    tip.style.top = `${fitsBelow ? below : Math.max(event.clientY - tip.offsetHeight - 10, 0)}px`;
  }

  /** @param {CallPath?} [path] */
  moveTo(path) {
    if (!path) return;
    this.cursor = path;
    const {name, figures} = this.describe(path), top = path.depth * BOX_HEIGHT, {view} = this;
    byId("status").textContent = `${figures} · ${name}`;
    view.scrollTop = Math.min(Math.max(view.scrollTop, top + BOX_HEIGHT - view.clientHeight), top);
    this.paint();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const {cursor} = this, pathsAt = (/** @type {number} */ depth) => (this.rows[depth] ?? []).flatMap(box => box.path ?? []);
    const row = pathsAt(cursor.depth);
    switch (event.key) {
      case "ArrowUp": this.moveTo(cursor.parent); break;
      case "ArrowDown": this.moveTo(pathsAt(cursor.depth + 1).find(path => path.parent === cursor)); break;
      case "ArrowLeft": this.moveTo(row[row.indexOf(cursor) - 1]); break;
      case "ArrowRight": this.moveTo(row[row.indexOf(cursor) + 1]); break;
      case "Enter": this.zoom(cursor); break;
      case "Backspace": this.back(); break;
      default: return;
    }
    event.preventDefault();
  }
}
