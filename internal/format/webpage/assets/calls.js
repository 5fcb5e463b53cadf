// The chosen function's callers and callees.

const CALLS_AT_ONCE = 100;

/** @param {App} app */
function showCalls(app) {
  const {chosen, profile, selection} = app;
  byId("calls").hidden = chosen === null;
  if (chosen === null) return;
  byId("chosen").textContent = fullName(profile, chosen);
  for (const {list, step} of [{list: byId("callers"), step: -1}, {list: byId("callees"), step: 1}]) {
    const calls = selection.neighbours(chosen, step);
    list.replaceChildren(...calls.length > 0 ? [] : [element("div", "note", "None recorded")]);
    appendCalls(app, list, calls);
    list.parentNode.scrollTop = 0;
  }
}

/** @param {App} app @param {HTMLElement} list @param {{frame: number, period: number}[]} calls */
function appendCalls(app, list, calls) {
  for (const {frame, period} of calls.slice(0, CALLS_AT_ONCE)) {
    const row = list.appendChild(element("button", "row", shareCell(app.selection, period), nameCell(app, frame)));
    row.onclick = () => {
      app.choose(frame, true);
      (list.querySelector("button") ?? byId("table")).focus(); // the row that had the focus is gone
    };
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
