// The choice of event and thread.

import {element, fieldById} from "./dom.js";
import {counted} from "./words.js";

/** @typedef {{comm: string, tid: string}} ThreadChoice all threads if both are empty, and all of a command without a tid */

export class ThreadChooser {
  /** @param {import("./app.js").App} app */
  constructor(app) {
    const {events} = app.profile, eventField = /** @type {HTMLSelectElement} */ (fieldById("event"));
    this.app = app;
    this.eventField = eventField;
    this.threadField = /** @type {HTMLSelectElement} */ (fieldById("thread"));
    /** @type {ThreadChoice[]} by option */
    this.choices = [];
    this.listedEvent = -1;
    /** By event: what the view calls it. Two events may have one name. */
    this.keys = events.map(({name}, i) => events.findIndex(other => other.name === name) === i ? name : `${name}#${i}`);
    eventField.append(...events.map(event => new Option(event.name)));
    eventField.onchange = () => app.history.go({event: this.keys[eventField.selectedIndex]});
    this.threadField.onchange = () => app.history.go(this.choices[this.threadField.selectedIndex]);
  }

  get event() { return Math.max(this.keys.indexOf(this.app.view.event), 0); }

  /** Returns, by thread, whether the view shows it. */
  chosen() {
    const {comm, tid} = this.app.view;
    return this.app.profile.threads.map(thread => (!comm || thread.comm === comm) && (!tid || `${thread.tid}` === tid));
  }

  update() {
    const {comm, tid} = this.app.view, find = () => this.choices.findIndex(choice => choice.comm === comm && choice.tid === tid);
    if (this.listedEvent !== this.event || find() < 0) this.list();
    this.eventField.selectedIndex = this.event;
    this.threadField.selectedIndex = find();
  }

  /** Lists the commands and threads that have samples of the event, heaviest first, and the chosen one even if it has none. */
  list() {
    const {profile: {groups, threads}, view} = this.app, {event} = this, periods = new Float64Array(threads.length);
    let whole = 0;
    for (const group of groups.filter(g => g.event === event)) {
      whole += group.total;
      if (group.thread >= 0) periods[group.thread] += group.period;
    }
    const sampled = threads.map(({comm, tid}, i) => ({comm, tid: `${tid}`, period: periods[i]})).filter(thread => thread.period > 0);
    whole = Math.max(whole, periods.reduce((sum, period) => sum + period, 0)); // as under --percentage relative
    const commands = [...Map.groupBy(sampled, thread => thread.comm)]
      .map(([comm, members]) => ({comm, tid: "", period: members.reduce((sum, thread) => sum + thread.period, 0)}));
    const all = new Option(`All (${counted(sampled.length, "thread")})`), peers = view.tid ? sampled : commands;
    if ((view.comm || view.tid) && !peers.some(({comm, tid}) => comm === view.comm && tid === view.tid)) peers.push({comm: view.comm, tid: view.tid, period: 0});
    this.choices = [{comm: "", tid: ""}];
    this.threadField.replaceChildren(all, this.optionGroup("Commands, by share of the recording", commands, whole), this.optionGroup("Threads", sampled, whole));
    this.listedEvent = event;
  }

  /** @param {string} label @param {(ThreadChoice & {period: number})[]} choices @param {number} whole */
  optionGroup(label, choices, whole) {
    const made = Object.assign(element("optgroup", ""), {label});
    for (const {comm, tid, period} of choices.sort((a, b) => b.period - a.period)) {
      made.append(new Option(`${comm}${tid && " "}${tid} (${(100 * period / (whole || 1)).toFixed(2)}%)`));
      this.choices.push({comm, tid});
    }
    return made;
  }
}
