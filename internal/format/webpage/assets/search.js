// A field that finds functions by name, as text or as a regular expression.

import {HIDDEN} from "./decode.js";
import {byId, fieldById} from "./dom.js";

export class SearchField {
  /**
   * @param {import("./app.js").App} app @param {"search" | "filter"} part of the view, and the field's id
   * @param {HTMLElement} subject where Esc leads @param {(backward: boolean) => void} enter
   */
  constructor(app, part, subject, enter) {
    this.app = app;
    this.part = part;
    /** @type {"searchPattern" | "filterPattern"} */
    this.patternPart = `${part}Pattern`;
    this.field = fieldById(part);
    /** @type {RegExp?} null while there is nothing to look for */
    this.pattern = null;
    /** Why the text is no pattern, if it should be one. */
    this.error = "";
    this.field.oninput = () => app.history.go({[part]: this.field.value}, true);
    byId(this.patternPart).onclick = () => app.history.go({[this.patternPart]: app.view[this.patternPart] ? "" : "1"});
    this.field.onkeydown = event => {
      if (event.key === "Enter") enter(event.shiftKey);
      else if (event.key === "Escape") subject.focus();
      else return;
      event.preventDefault();
      event.stopPropagation();
    };
  }

  /** Reads the view. Case matters if the text has capitals. */
  update() {
    const text = this.app.view[this.part], query = text.trim(), isPattern = this.app.view[this.patternPart] !== "";
    if (this.field.value !== text) this.field.value = text;
    byId(this.patternPart).ariaPressed = `${isPattern}`;
    this.pattern = null;
    this.error = "";
    try {
      if (query) this.pattern = new RegExp(isPattern ? query : query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), query === query.toLowerCase() ? "i" : "");
    } catch {
      this.error = "not a regular expression";
    }
    this.field.ariaInvalid = `${this.error !== ""}`;
  }

  /** Returns, by frame, whether its name matches, in full or as it is shown. None outside the filter does. @returns {Uint8Array?} */
  findFrames() {
    const {pattern, app: {names, profile}} = this;
    return pattern && Uint8Array.from(profile.names, (name, frame) => profile.marks[frame] & HIDDEN ? 0 :
      Number(pattern.test(name) || names.shown[frame] !== name && (pattern.test(names.shown[frame]) || pattern.test(names.full(frame)))));
  }
}
