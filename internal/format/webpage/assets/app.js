// The page's state, and the controls that change it.

class App {
  /** @param {Profile} profile */
  constructor(profile) {
    showHeader(profile);
    listThreads(profile, 0);
    this.profile = profile;
    this.names = new Names(profile);
    this.palette = new Palette(profile, this.names);
    this.selection = this.select();
    this.inverted = false;
    /** @type {number?} the function whose callers and callees are shown */
    this.chosen = null;
    /** @type {Uint8Array?} by frame, whether the search finds it */
    this.matches = null;
    this.table = new FunctionTable(this);
    this.flame = new Flame(this, new CallTree(this.selection, false));
    this.listen();
    this.show(this.flame.tree);
  }

  listen() {
    const prefersDark = matchMedia("(prefers-color-scheme: dark)");
    this.setTheme(prefersDark.matches);
    prefersDark.onchange = () => this.setTheme(prefersDark.matches);
    byId("theme").onclick = () => this.setTheme(!this.palette.dark);
    byId("event").onchange = () => {
      listThreads(this.profile, byId("event").selectedIndex);
      this.reselect();
    };
    byId("thread").onchange = () => this.reselect();
    byId("invert").onclick = () => this.invert();
    byId("search").oninput = () => this.search();
    byId("close").onclick = () => this.choose(null, false);
    document.onkeydown = event => this.press(event);
  }

  select() {
    const {value} = byId("thread"), origins = new Set(value.split(",").map(Number));
    return new StackSelection(this.profile, byId("event").selectedIndex, origin => value === "" || origins.has(origin));
  }

  reselect() {
    this.selection = this.select();
    this.show(new CallTree(this.selection, this.inverted));
  }

  /** @param {CallTree} tree */
  show(tree) {
    const {samples, period, whole} = this.selection;
    const part = period === whole ? "" : ` · ${this.selection.percent(period)} of the event`;
    byId("total").textContent = `${counted(samples, "sample")} · period ${grouped(period)}${part}`;
    this.table.update();
    this.flame.show(tree);
    this.search();
    this.showLegend();
    showCalls(this);
  }

  showLegend() {
    const entries = this.palette.legend(this.selection.functions);
    byId("legend").replaceChildren(...entries.map(([label, color]) => element("span", "", swatch(color), label)));
  }

  invert() {
    this.inverted = !this.inverted;
    byId("invert").ariaPressed = `${this.inverted}`;
    this.flame.show(new CallTree(this.selection, this.inverted));
  }

  search() {
    const {names, selection} = this, query = byId("search").value, test = matcher(query);
    this.matches = query ? Uint8Array.from(names.full, (_, frame) => Number(names.matches(frame, test))) : null;
    const {tree} = this.flame;
    byId("matched").textContent = this.matches ? `${selection.percent(tree.matched(this.matches, tree.root))} matched` : "";
    this.flame.layOut();
  }

  /** @param {number?} frame @param {boolean} reveal whether to scroll the table to it */
  choose(frame, reveal) {
    this.chosen = frame;
    showCalls(this);
    if (reveal) this.table.reveal(frame);
    this.table.paint();
    this.flame.paint();
  }

  /** @param {boolean} dark */
  setTheme(dark) {
    document.documentElement.classList.toggle("dark", this.palette.dark = dark);
    this.showLegend();
    this.flame.paint();
    this.table.paint();
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const isTyping = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    if (isTyping || event.altKey || event.ctrlKey || event.metaKey) return;
    switch (event.key) {
      case "/": byId("search").focus(); break;
      case "f": byId("filter").focus(); break;
      case "i": this.invert(); break;
      case "Escape":
        this.flame.zoom(this.flame.tree.root);
        this.choose(null, false);
        break;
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
