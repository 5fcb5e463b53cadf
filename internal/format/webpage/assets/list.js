// A list of rows of one height, of which only those in view are elements.

export class RowList {
  /** @param {HTMLElement} view it scrolls its one child @param {number} rowHeight as in page.css @param {(index: number) => HTMLElement} makeRow */
  constructor(view, rowHeight, makeRow) {
    this.view = view;
    this.rows = /** @type {HTMLElement} */ (view.firstElementChild);
    this.rowHeight = rowHeight;
    this.makeRow = makeRow;
    this.length = 0;
    new ResizeObserver(() => this.paint()).observe(view);
    view.onscroll = () => this.paint();
  }

  /** @param {number} length */
  resize(length) {
    this.length = length;
    this.rows.style.height = `${length * this.rowHeight}px`;
  }

  paint() {
    const first = Math.max(Math.floor(this.view.scrollTop / this.rowHeight), 0), end = Math.min(first + this.pageSize + 2, this.length);
    this.rows.replaceChildren(...Array.from({length: Math.max(end - first, 0)}, (_, i) => {
      const row = this.makeRow(first + i);
      row.style.top = `${(first + i) * this.rowHeight}px`;
      return row;
    }));
  }

  get pageSize() { return Math.floor(this.view.clientHeight / this.rowHeight); }

  /** Scrolls until a row is in view, with some others on each side. @param {number} index @param {number} margin */
  reveal(index, margin = 0) {
    const {view, rowHeight} = this, top = (index - margin) * rowHeight, bottom = (index + 1 + margin) * rowHeight;
    if (index >= 0) view.scrollTop = Math.min(Math.max(view.scrollTop, bottom - view.clientHeight), top);
    this.paint();
  }

  /** Returns the row that a key leads to from another, or -1. @param {KeyboardEvent} event @param {number} index */
  rowFor(event, index) {
    const step = {ArrowDown: 1, ArrowUp: -1, PageDown: this.pageSize, PageUp: -this.pageSize, Home: -Infinity, End: Infinity}[event.key];
    if (step === undefined || this.length === 0) return -1;
    event.preventDefault();
    return Math.min(Math.max(index + step, 0), this.length - 1);
  }
}
