// What the page shows, which is kept in its address.

/** Each part is text, and empty by default. @typedef {typeof DEFAULT_VIEW} View */
const DEFAULT_VIEW = {
  event: "",
  comm: "",
  tid: "",
  /** START,STOP in seconds from the first sample, as is the second span. */
  span: "",
  versus: "",
  inverted: "",
  /** See parseZoom. The graph has one for each direction. */
  zoom: "",
  invertedZoom: "",
  search: "",
  searchPattern: "",
  filter: "",
  filterPattern: "",
  /** A column, with a minus if it is reversed. */
  sort: "",
  /** The frame whose details are shown. */
  function: "",
};

/** Holds the view, and makes each change of it a step in the browser's history. */
export class ViewHistory {
  /** @param {(changed: (...parts: (keyof View)[]) => boolean) => void} show */
  constructor(show) {
    this.show = show;
    this.view = readAddress();
    /** The parts that the last step changed, if the next may replace it. */
    this.editing = "";
    addEventListener("popstate", () => {
      this.editing = "";
      this.moveTo(readAddress());
    });
  }

  /** How many steps of this page lie behind. @returns {number} */
  get depth() { return history.state?.depth ?? 0; }

  /** @param {Partial<View>} changes @param {boolean} isEdit as with typing, a run of such changes to the same parts is one step */
  go(changes, isEdit = false) {
    const view = {...this.view, ...changes}, address = addressOf(view), parts = isEdit ? Object.keys(changes).join() : "";
    if (address === addressOf(this.view)) return;
    try {
      if (isEdit && parts === this.editing) history.replaceState(history.state, "", address);
      else history.pushState({depth: this.depth + 1}, "", address);
    } catch {
      // Some browsers refuse in a sandbox, or when steps come too fast. The view changes all the same.
    }
    this.editing = parts;
    this.moveTo(view);
  }

  back() {
    if (this.depth > 0) history.back();
  }

  /** @param {View} view */
  moveTo(view) {
    const before = this.view;
    this.view = view;
    this.show((...parts) => parts.some(part => view[part] !== before[part]));
  }
}

/** @returns {View} */
function readAddress() {
  return {...DEFAULT_VIEW, ...Object.fromEntries(new URLSearchParams(location.hash.slice(1)))};
}

/** @param {View} view */
function addressOf(view) {
  return `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value !== ""))}`;
}

/**
 * A zoom is a path of frames, and how many of the last one's heaviest calls are left out: 12.5.7_3.
 * @typedef {{frames: number[], skipped: number}} Zoom
 * @param {string} text @returns {Zoom}
 */
export function parseZoom(text) {
  const [frames, skipped] = text.split("_");
  return {frames: frames ? frames.split(".").map(Number) : [], skipped: Math.max(Number.parseInt(skipped, 10) || 0, 0)};
}

/** @param {Zoom} zoom */
export function zoomText({frames, skipped}) {
  return frames.join(".") + (skipped ? `_${skipped}` : "");
}
