// Makes elements. Text only ever becomes text nodes, so no name can be taken for markup.

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function fieldById(id) {
  return /** @type {HTMLInputElement | HTMLSelectElement} */ (byId(id));
}

/** @param {string} tag @param {string} className @param {...(Node|string)} children */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} color */
export function swatch(color) {
  const made = element("span", "swatch");
  made.style.background = color;
  return made;
}

/** @param {number} share in percent @param {string} title @param {string} ifNone */
export function shareCell(share, title, ifNone = "–") {
  const cell = element("span", "share", share ? `${share.toFixed(2)}%` : ifNone);
  cell.style.setProperty("--share", `${share}%`);
  cell.title = title;
  return cell;
}

/** Sizes a canvas for the screen, and clears it. @param {HTMLCanvasElement} canvas @param {number} height */
export function penFor(canvas, height) {
  canvas.style.height = `${height}px`;
  const size = {width: Math.round(canvas.clientWidth * devicePixelRatio), height: Math.round(height * devicePixelRatio)};
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")), {font, color} = getComputedStyle(canvas);
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(pen, {font, strokeStyle: color, fillStyle: color, textBaseline: "middle", lineWidth: 1.5});
}

/** Shows lines beside the pointer. @param {MouseEvent} event @param {...Node} lines */
export function showTip({clientX, clientY}, ...lines) {
  const tip = byId("tip"), below = clientY + 18;
  tip.hidden = false;
  tip.replaceChildren(...lines);
  tip.style.left = `${Math.max(Math.min(clientX + 12, innerWidth - tip.offsetWidth - 8), 0)}px`;
  tip.style.top = `${below + tip.offsetHeight < innerHeight ? below : Math.max(clientY - tip.offsetHeight - 10, 0)}px`;
}

export function hideTip() {
  byId("tip").hidden = true;
}

/** @param {KeyboardEvent} event */
export function isShortcut({altKey, ctrlKey, metaKey}) {
  return altKey || ctrlKey || metaKey;
}
