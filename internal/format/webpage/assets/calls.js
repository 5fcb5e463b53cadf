// The chosen function's callers and callees.

import {WHOLE_FILE} from "./decode.js";
import {byId, element, shareCell} from "./dom.js";
import {grouped} from "./words.js";

const CALLS_AT_ONCE = 100;

/** @typedef {import("./app.js").App} App */

/** Without stacks, a function has its file in the place of callers, and a file its functions. @param {App} app */
export function showCalls(app) {
  const {chosen, selection, profile} = app, {hasCallers} = selection.event, isFile = (profile.marks[chosen] & WHOLE_FILE) !== 0;
  for (const which of /** @type {const} */ (["callers", "callees"])) {
    const list = byId(which), pane = /** @type {HTMLElement} */ (list.parentElement), calls = selection.neighbours(chosen, which);
    const [title, titleWithoutStacks] = which === "callers" ? ["Callers", "File"] : ["Callees", "Functions"];
    pane.hidden = !hasCallers && isFile === (which === "callers");
    byId(`${which}-title`).textContent = hasCallers ? title : titleWithoutStacks;
    list.replaceChildren(...calls.length > 0 ? [] : [element("div", "note", "None recorded")]);
    appendCalls(app, list, calls);
    list.scrollTop = 0;
  }
}

/** @param {App} app @param {HTMLElement} list @param {{frame: number, period: number}[]} calls */
function appendCalls(app, list, calls) {
  const {selection, names} = app;
  for (const {frame, period} of calls.slice(0, CALLS_AT_ONCE)) {
    const cells = [shareCell(selection.share(period), selection.amount(period)), names.cell(frame)];
    if (app.canChoose(frame)) list.appendChild(element("button", "row", ...cells)).onclick = () => app.choose(frame);
    else list.append(element("div", "row hidden-by-filter", ...cells));
  }
  const rest = calls.slice(CALLS_AT_ONCE);
  if (rest.length === 0) return;
  const more = list.appendChild(element("button", "note", `${grouped(rest.length)} more`));
  more.onclick = () => {
    appendCalls(app, list, rest);
    /** @type {HTMLElement} */ (more.nextSibling).focus();
    more.remove();
  };
}
