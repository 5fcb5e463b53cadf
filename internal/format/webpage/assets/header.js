// The top of the page: facts, warnings, and the choice of event and thread.

const BRIEF_FACTS = 4;

/** @param {Profile} profile */
function showHeader({facts, warnings, events, stackCount, frameCount}) {
  byId("brief").textContent = facts.slice(0, BRIEF_FACTS).map(fact => fact.value).join(" · ");
  byId("facts").append(...facts.flatMap(({name, value}) => [element("dt", "", name), element("dd", "", value)]));
  byId("about").hidden = facts.length === 0;
  for (const warning of warnings) {
    const summary = element("summary", "", `Warning: ${warning.split("\n")[0]}`);
    byId("warnings").append(element("details", "", summary, element("pre", "", warning)));
  }
  if (stackCount > 0 && frameCount === stackCount) {
    byId("warnings").append(element("div", "", "These samples have no stacks, so the graph groups functions by file. To see callers, record with -g."));
  }
  byId("event").append(...events.map(event => new Option(event.name)));
}

/**
 * Lists the commands and threads that have samples of an event, heaviest first.
 * An option's value is the origins that it stands for, or empty for all.
 * @param {Profile} profile @param {number} event
 */
function listThreads(profile, event) {
  const periods = new Float64Array(profile.origins.length), sampled = new Uint8Array(periods.length);
  for (let s = 0; s < profile.stackCount; s++) {
    if (profile.event[s] !== event) continue;
    periods[profile.origin[s]] += profile.period[s];
    sampled[profile.origin[s]] = 1;
  }
  /** @type {Map<string, {label: string, origins: number[], period: number}>} */
  const commands = new Map();
  const threads = [...periods.keys()].filter(origin => sampled[origin]).map(origin => {
    const period = periods[origin];
    const {comm, tid} = profile.origins[origin], command = commands.get(comm) ?? {label: comm, origins: [], period: 0};
    commands.set(comm, command);
    command.origins.push(origin);
    command.period += period;
    return {label: `${comm} ${tid}`, origins: [origin], period};
  });
  const group = (/** @type {string} */ label, /** @type {typeof threads} */ choices) => {
    const made = Object.assign(element("optgroup", ""), {label});
    for (const choice of choices.sort((a, b) => b.period - a.period)) {
      const share = 100 * choice.period / (profile.events[event].period || 1);
      made.append(new Option(`${choice.label} (${share.toFixed(2)}%)`, choice.origins.join()));
    }
    return made;
  };
  const select = byId("thread"), before = select.value;
  select.replaceChildren(new Option(`All (${counted(threads.length, "thread")})`, ""), group("Commands", [...commands.values()]), group("Threads", threads));
  select.value = before;
  select.selectedIndex = Math.max(select.selectedIndex, 0);
}
