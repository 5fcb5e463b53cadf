// The chosen function's source and assembly, with the shares of the samples in view.

import {WHOLE_FILE} from "./decode.js";
import {byId, element, shareCell} from "./dom.js";
import {RowList} from "./list.js";

const CODE_ROW_HEIGHT = 17;

/** @type {import("./decode.js").Listing} */
const NO_LISTING = {name: "", note: "", instructions: [], lines: []};

export class CodePanes {
  /** @param {import("./app.js").App} app */
  constructor(app) {
    const {listings} = app.profile;
    this.app = app;
    /** By the number that sums have for an instruction: its listing, or -1. */
    this.listingOf = Int32Array.from([-1, ...listings.flatMap((listing, i) => listing.instructions.map(() => i))]);
    this.listing = NO_LISTING;
    /** The periods of the listing's instructions and lines, and their sum. */
    this.byInstruction = new Float64Array();
    this.byLine = new Float64Array();
    this.period = 0;
    this.instruction = -1;
    this.line = -1;
    this.source = new RowList(byId("source"), CODE_ROW_HEIGHT, line => this.sourceRow(line));
    this.assembly = new RowList(byId("assembly"), CODE_ROW_HEIGHT, instruction => this.assemblyRow(instruction));
    this.source.view.onkeydown = event => this.markLine(this.source.rowFor(event, this.line));
    this.assembly.view.onkeydown = event => this.markInstruction(this.assembly.rowFor(event, this.instruction));
  }

  update() {
    const {profile: {listings, names, marks}, chosen, selection} = this.app, found = this.findListing();
    this.listing = listings[found] ?? NO_LISTING;
    this.weigh(found);
    const {name, note, instructions, lines} = this.listing, hasCode = name !== "";
    const notes = [hasCode && name !== names[chosen] && `This is the code of ${name}.`, note];
    if (selection.event.hasWaits || listings.length === 0) notes.push("Waits and branches have no code to show, nor has code without a name.");
    else if (found < 0 && selection.self[chosen] > 0) notes.push("Its code is not in this page, which has that of the hottest functions. perfrep annotate shows any.");
    else if (found < 0) notes.push("No code to show: the samples fell in what it calls, or in functions that are not among the hottest.");
    byId("code").hidden = (marks[chosen] & WHOLE_FILE) !== 0;
    byId("code-note").textContent = notes.filter(Boolean).join(" ");
    byId("source-pane").hidden = !lines?.length;
    byId("assembly-pane").hidden = !hasCode;
    byId("assembly-title").textContent = `Assembly · shares of its own ${selection.amount(this.period)}`;
    this.source.resize(lines?.length ?? 0);
    this.assembly.resize(instructions.length);
    this.line = -1;
    this.markInstruction(hasCode ? this.hottest(() => true) : -1);
  }

  /** Returns the listing that has most of the chosen function's own code, which may be inlined there, or -1. */
  findListing() {
    const {profile: {nodes: {frame, parent, last, sampled}, sums: {stack, instruction, period}, listings}, selection, chosen} = this.app;
    const periods = new Float64Array(listings.length);
    for (const {from, to} of selection.groups) {
      for (let s = from; s < to; s++) {
        if (instruction[s] === 0) continue;
        let at = last[stack[s]];
        while (frame[at] !== chosen && at !== sampled[stack[s]]) at = parent[at];
        if (frame[at] === chosen) periods[this.listingOf[instruction[s]]] += period[s];
      }
    }
    return periods.indexOf(Math.max(...periods, Number.MIN_VALUE));
  }

  /** @param {number} listing */
  weigh(listing) {
    const {profile: {sums: {instruction, period}}, selection} = this.app, {instructions, lines} = this.listing, first = this.listingOf.indexOf(listing);
    this.byInstruction = new Float64Array(instructions.length);
    this.byLine = new Float64Array(lines?.length ?? 0);
    for (const {from, to} of listing < 0 ? [] : selection.groups) {
      for (let s = from; s < to; s++) {
        if (this.listingOf[instruction[s]] === listing) this.byInstruction[instruction[s] - first] += period[s];
      }
    }
    for (const [i, {line}] of instructions.entries()) {
      if (line >= 0) this.byLine[line] += this.byInstruction[i];
    }
    this.period = this.byInstruction.reduce((sum, each) => sum + each, 0);
  }

  /** Returns the hottest instruction that passes a test, or -1. @param {(instruction: import("./decode.js").Instruction) => boolean} test */
  hottest(test) {
    return this.listing.instructions.reduce((best, each, i) => test(each) && (best < 0 || this.byInstruction[i] > this.byInstruction[best]) ? i : best, -1);
  }

  /** @param {number} instruction */
  markInstruction(instruction) {
    if (instruction >= 0) this.mark(this.listing.instructions[instruction].line, instruction);
  }

  /** @param {number} line */
  markLine(line) {
    if (line >= 0) this.mark(line, this.hottest(each => each.line === line));
  }

  /** @param {number} line @param {number} instruction */
  mark(line, instruction) {
    Object.assign(this, {line, instruction});
    this.source.reveal(line, Math.floor(this.source.pageSize / 4));
    this.assembly.reveal(instruction, Math.floor(this.assembly.pageSize / 4));
  }

  /** @param {number} period */
  share(period) {
    return shareCell(100 * period / (this.period || 1), this.app.selection.amount(period), "");
  }

  /** @param {number} index */
  sourceRow(index) {
    const {number, text} = (this.listing.lines ?? [])[index];
    const row = number ? element("div", "code", this.share(this.byLine[index]), element("span", "number", `${number}`), element("span", "", text)) : element("div", "code note", text);
    return Object.assign(row, {role: "option", ariaSelected: `${index === this.line}`, onclick: () => this.markLine(index)});
  }

  /** @param {number} index */
  assemblyRow(index) {
    const {text, inlined, line, loops = 0} = this.listing.instructions[index];
    const row = element("div", line >= 0 && line === this.line ? "code of-line" : "code", this.share(this.byInstruction[index]),
      element("span", "loops", "│".repeat(loops)), element("span", "", text), element("span", "note", inlined ? `inlined: ${inlined}` : ""));
    return Object.assign(row, {role: "option", ariaSelected: `${index === this.instruction}`, onclick: () => this.markInstruction(index)});
  }
}
