// Makes elements. Text only ever becomes text nodes, so no name can be taken for markup.

/** @param {string} id @returns {any} */
function byId(id) {
  return document.getElementById(id);
}

/** @param {string} tag @param {string} className @param {...(Node|string)} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {number} n */
function grouped(n) {
  return n.toLocaleString("en-US");
}

/** @param {number} n @param {string} noun */
function counted(n, noun) {
  return `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {string} color */
function swatch(color) {
  const made = element("span", "swatch");
  made.style.background = color;
  return made;
}

/** @param {StackSelection} selection @param {number} period */
function shareCell(selection, period) {
  const cell = element("span", "share", period ? selection.percent(period) : "–");
  cell.style.setProperty("--share", selection.percent(period));
  cell.title = `period ${grouped(period)}`;
  return cell;
}

/** @param {Profile} profile @param {number} frame */
function fullName({names, marks}, frame) {
  return names[frame] + (marks[frame] & INLINED ? " (inlined)" : "");
}

/** Makes a name whose scopes give way before the function's own name does. @param {App} app @param {number} frame */
function nameCell({profile, names}, frame) {
  const parts = names.parts(frame), scope = parts.slice(0, -1).join("");
  const cell = element("span", profile.marks[frame] & INLINED ? "name inlined" : "name",
    element("span", "scope", element("bdi", "", scope)), element("span", "own", parts[parts.length - 1]));
  cell.title = fullName(profile, frame);
  return cell;
}
