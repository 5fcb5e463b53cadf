// Shortens the names of functions.

import {INLINED, WHOLE_FILE} from "./decode.js";
import {element} from "./dom.js";

/** An operator's name, whose brackets don't nest; an arrow; `::`; or any other character. */
const NAME_TOKEN = /\boperator ?(?:\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?)|->|::|./gs;
const NO_NAME_OF_ITS_OWN = /^(\{|\d|\$_\d|operator\(\)|(func\d+|\w+wrap\d+|abi0|cold|constprop|isra|llvm|lto_priv|part)\b)/;

/**
 * Splits a name into its scopes, each with its separator, and its own name,
 * without generic arguments or parameters.
 * @param {string} name @returns {string[]}
 */
function nameParts(name) {
  const parts = /::|<.*>/.test(name) ? nestedParts(name) : dottedParts(name);
  // A closure, or a piece that a compiler split off, is known by the function that it is in.
  while (parts.length > 1 && NO_NAME_OF_ITS_OWN.test(parts[parts.length - 1])) parts.push(parts.splice(-2).join(""));
  return parts;
}

/** Splits a Go or Java name. @param {string} name */
function dottedParts(name) {
  const plain = name.replace(/(?<=\w)\[.*\]/, ""), isDescription = /^\[|\s/.test(plain); // as JIT code has
  return isDescription ? [name] : plain.split(/(?<=[./])/);
}

/** Splits a C++ or Rust name. `<a::T as Trait>::f` gives a::, T:: and f. @param {string} name */
function nestedParts(name) {
  const parts = [""];
  let depth = 0, opensType = false;
  const plain = name.replaceAll("(anonymous namespace)", "{anon}").replace(/::h[0-9a-f]{16}$/, "");
  for (const token of plain.match(NAME_TOKEN) ?? []) {
    const last = parts.length - 1;
    if (token === "<" && depth === 0 && last === 0 && parts[0] === "") opensType = true;
    else if (token === "<" || token === "(") depth++;
    else if (token === ">" || token === ")") depth = Math.max(depth - 1, 0);
    else if (depth > 0) continue;
    else if (token === "::") parts.push("");
    else if (opensType && token === " " && parts[last].endsWith(" as")) {
      parts[last] = parts[last].slice(0, -3);
      opensType = false;
      depth++; // the trait ends with the type's bracket
    } else parts[last] += token;
  }
  const kept = parts.map(part => part.trim()).filter(Boolean);
  return depth > 0 || kept.length === 0 ? [name] : kept.map((part, i) => i < kept.length - 1 ? `${part}::` : part);
}

/** Returns as much of a name as fits, dropping outer scopes first. @param {string[]} parts @param {number} room */
export function fitName(parts, room) {
  let first = parts.length - 1, text = parts[first];
  if (text.length > room) return `${text.slice(0, room - 1)}…`;
  for (; first > 0 && text.length + parts[first - 1].length <= room; first--) text = parts[first - 1] + text;
  return text;
}

/** Returns what nameParts leaves out of a name, without the paths of its types. @param {string} name */
function argumentsOf(name) {
  return (name.match(/[<([].*[>)\]]/s)?.[0] ?? "").replace(/\w+::(?=\w)|\w[\w./-]*\/|go\.shape\./g, "");
}

/** Returns for each text a part that tells it from the others, which begins near where they first differ. @param {string[]} texts */
function tellApart(texts) {
  const lead = 16, sorted = texts.toSorted(), shared = new Map();
  sorted.slice(1).forEach((text, i) => {
    let length = 0;
    while (length < text.length && text[length] === sorted[i][length]) length++;
    for (const each of [text, sorted[i]]) shared.set(each, Math.max(shared.get(each) ?? 0, length));
  });
  return texts.map(text => shared.get(text) > 2 * lead ? `${text.slice(0, lead / 2)}…${text.slice(shared.get(text) - lead)}` : text);
}

export class Names {
  /** @param {import("./decode.js").Profile} profile */
  constructor(profile) {
    this.profile = profile;
    this.split = profile.names.map((name, frame) => profile.marks[frame] & WHOLE_FILE ? [name] : nameParts(name));
    /** By frame: what follows the short name, where another function has the same. */
    this.instances = profile.names.map(() => "");
    /** By frame: the text of its row. */
    this.shown = this.split.map(parts => parts.join(""));
    for (const alike of Map.groupBy(this.shown.keys(), frame => this.shown[frame]).values()) {
      if (alike.length > 1) this.nameInstances(alike);
    }
    this.shown = this.shown.map((name, frame) => name + this.instances[frame] + profile.details[frame] + this.suffix(frame));
  }

  /** Takes the first of some ways, each longer than the last, that tells all apart. @param {number[]} frames */
  nameInstances(frames) {
    const {names} = this.profile, distinct = [...new Set(frames.map(frame => names[frame]))];
    if (distinct.length === 1) return;
    const brief = distinct.map(argumentsOf), whole = distinct.map(name => ` ${name}`);
    const texts = [tellApart(brief), brief, tellApart(whole)].find(way => new Set(way).size === way.length) ?? whole;
    const textOf = new Map(distinct.map((name, i) => [name, texts[i]]));
    for (const frame of frames) this.instances[frame] = textOf.get(names[frame]) ?? "";
  }

  /** @param {number} frame */
  suffix(frame) {
    return this.profile.marks[frame] & INLINED ? " (inlined)" : "";
  }

  /** @param {number} frame */
  full(frame) {
    return this.profile.names[frame] + this.profile.details[frame] + this.suffix(frame);
  }

  /** Returns a name's scopes, and then its own name with its instance. @param {number} frame */
  parts(frame) {
    return this.split[frame].with(-1, this.split[frame].at(-1) + this.instances[frame] + this.profile.details[frame]);
  }

  /** Makes a name whose scopes give way before the function's own name does. @param {number} frame */
  cell(frame) {
    const parts = this.parts(frame);
    const cell = element("span", this.suffix(frame) ? "name inlined" : "name",
      element("span", "scope", element("bdi", "", parts.slice(0, -1).join(""))),
      element("span", "own", parts[parts.length - 1]), element("span", "suffix", this.suffix(frame)));
    cell.title = this.full(frame);
    return cell;
  }
}
