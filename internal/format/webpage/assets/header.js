// The top of the page: facts, filters and warnings.

import {HIDDEN} from "./decode.js";
import {byId, element} from "./dom.js";

const BRIEF_FACTS = 4;

/** @param {import("./decode.js").Profile} profile */
export function showHeader({facts, filters, warnings, events, marks}) {
  byId("brief").textContent = facts.slice(0, BRIEF_FACTS).map(fact => fact.value).join(" · ");
  byId("facts").append(...facts.flatMap(({name, value}) => [element("dt", "", name), element("dd", "", value)]));
  byId("about").hidden = facts.length === 0;
  if (filters.length > 0) {
    const others = marks.some(mark => mark & HIDDEN) ? " Functions outside it are faded, have no figures of their own, and are not searched." : "";
    byId("warnings").append(element("div", "filters", "Filter: ", element("code", "", filters.join(" ")), others && `.${others}`));
  }
  for (const warning of warnings) {
    const summary = element("summary", "", `Warning: ${warning.split("\n")[0]}`);
    byId("warnings").append(element("details", "", summary, element("pre", "", warning)));
  }
  if (!events.some(event => event.hasCallers)) {
    byId("warnings").append(element("div", "", "These samples have no stacks, so the graph groups functions by file. To see callers, record with -g."));
  }
}
