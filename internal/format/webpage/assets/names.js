// Shortens and searches the names of functions.

/** An operator's name, whose brackets don't nest; an arrow; `::`; or any other character. */
const NAME_TOKEN = /\boperator ?(?:\(\)|<=>|<<=?|>>=?|->\*?|[<>]=?)|->|::|[^]/g;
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
function fitName(parts, room) {
  let first = parts.length - 1, text = parts[first];
  if (text.length > room) return `${text.slice(0, room - 1)}…`;
  while (first > 0 && text.length + parts[first - 1].length <= room) text = parts[--first] + text;
  return text;
}

class Names {
  /** @param {Profile} profile */
  constructor({names, marks}) {
    this.full = names;
    this.split = names.map((name, frame) => marks[frame] & WHOLE_FILE ? [name] : null);
  }

  /** @param {number} frame */
  parts(frame) {
    return this.split[frame] ??= nameParts(this.full[frame]);
  }

  /** Tests a name both in full and as it is shown. @param {number} frame @param {(text: string) => boolean} test */
  matches(frame, test) {
    return test(this.full[frame]) || /[<[(]/.test(this.full[frame]) && test(this.parts(frame).join(""));
  }
}

/**
 * Returns a test for a query, as text or as a regular expression. Case matters if the query has capitals.
 * @param {string} query @returns {(text: string) => boolean}
 */
function matcher(query) {
  const flags = query === query.toLowerCase() ? "i" : "";
  const literal = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);
  try {
    const pattern = new RegExp(query, flags);
    // One that matches nothingness, as `operator|` does, would match every name.
    if (!pattern.test("")) return text => pattern.test(text) || literal.test(text);
  } catch {
    // It is only text.
  }
  return text => literal.test(text);
}
