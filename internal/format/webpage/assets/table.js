// The table of functions. Only the rows in view are elements.

const ROW_HEIGHT = 22; // as .row in page.css

class FunctionTable {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.view = byId("table");
    /** @type {number[]} frames, in the order shown */
    this.rows = [];
    this.key = "self";
    this.reversed = false;
    new ResizeObserver(() => this.paint()).observe(this.view);
    this.view.onscroll = () => this.paint();
    this.view.onkeydown = (/** @type {KeyboardEvent} */ event) => this.press(event);
    byId("filter").oninput = () => this.update();
    for (const button of byId("columns").children) button.onclick = () => this.sortBy(button.dataset.key);
  }

  /** @param {string} key */
  sortBy(key) {
    this.reversed = key === this.key && !this.reversed;
    this.key = key;
    this.update();
  }

  /** @returns {(a: number, b: number) => number} */
  order() {
    const {selection: {self, total}, profile: {files, fileOf}, names} = this.app;
    const compare = (/** @type {string} */ a, /** @type {string} */ b) => a < b ? -1 : a > b ? 1 : 0;
    switch (this.key) {
      case "self": return (a, b) => self[b] - self[a] || total[b] - total[a];
      case "total": return (a, b) => total[b] - total[a] || self[b] - self[a];
      case "file": return (a, b) => compare(files[fileOf[a]], files[fileOf[b]]) || self[b] - self[a];
      default: return (a, b) => compare(names.full[a], names.full[b]);
    }
  }

  update() {
    const {selection, profile, names} = this.app, test = matcher(byId("filter").value);
    const fileMatches = profile.files.map(file => test(file));
    this.rows = selection.functions.filter(frame => fileMatches[profile.fileOf[frame]] || names.matches(frame, test)).sort(this.order());
    if (this.reversed) this.rows.reverse();
    for (const button of byId("columns").children) {
      const descends = button.classList.contains("share") !== this.reversed;
      button.dataset.order = button.dataset.key !== this.key ? "" : descends ? "down" : "up";
    }
    byId("count").textContent = counted(this.rows.length, "function");
    byId("rows").style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.view.scrollTop = 0;
    this.paint();
  }

  paint() {
    const first = Math.max(Math.floor(this.view.scrollTop / ROW_HEIGHT), 0), count = Math.ceil(this.view.clientHeight / ROW_HEIGHT) + 1;
    byId("rows").replaceChildren(...this.rows.slice(first, first + count).map((frame, i) => this.row(frame, first + i)));
    this.view.setAttribute("aria-activedescendant", `frame${this.app.chosen}`);
  }

  /** @param {number} frame @param {number} index */
  row(frame, index) {
    const {selection, profile, palette, chosen} = this.app, file = profile.fileOf[frame];
    const fileCell = element("span", "file", swatch(palette.ofFile(file)), profile.files[file]);
    fileCell.title = profile.files[file];
    const row = element("div", "row", shareCell(selection, selection.self[frame]), shareCell(selection, selection.total[frame]),
      nameCell(this.app, frame), fileCell);
    row.style.top = `${index * ROW_HEIGHT}px`;
    return Object.assign(row, {
      id: `frame${frame}`, role: "option", ariaSelected: `${frame === chosen}`,
      ariaPosInSet: `${index + 1}`, ariaSetSize: `${this.rows.length}`, onclick: () => this.app.choose(frame, true),
    });
  }

  /** Scrolls a function's row into view, if it has one. @param {number?} frame */
  reveal(frame) {
    const top = this.rows.indexOf(frame ?? -1) * ROW_HEIGHT, {view} = this;
    if (top >= 0) view.scrollTop = Math.min(Math.max(view.scrollTop, top + ROW_HEIGHT - view.clientHeight), top);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const page = Math.floor(this.view.clientHeight / ROW_HEIGHT);
    const step = {ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity}[event.key];
    if (step === undefined || this.rows.length === 0) return;
    event.preventDefault();
    const index = this.rows.indexOf(this.app.chosen ?? -1) + step;
    this.app.choose(this.rows[Math.min(Math.max(index, 0), this.rows.length - 1)], true);
  }
}
