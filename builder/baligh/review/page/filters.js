import { $, element } from "./dom.js";
import { count, named, say } from "./words.js";

const FACETS = ["book", "task", "subject", "kind", "rule", "persona", "dialect", "decision", "reason"];
const form = $("filters");

form.append(...FACETS.map((name) => Object.assign(element("select"), { name })));

export const chosen = () => Object.fromEntries(new FormData(form));

export function showFilters(place, counts = {}) {
  form.hidden = $("toggle-filters").hidden = place.view === "audit";
  $("toggle-filters").classList.toggle("is-set", FACETS.some((facet) => place[facet] && counts[facet]));
  if (document.activeElement !== form.q) form.q.value = place.q ?? "";
  form.q.placeholder = form.q.ariaLabel = say("search");
  for (const facet of FACETS) {
    const select = form[facet];
    const values = new Set([...Object.keys(counts[facet] ?? {}), place[facet]].filter(Boolean));
    const label = (value) => named(value, facet) + (counts[facet]?.[value] ? ` (${count(counts[facet][value])})` : "");
    const options = [...values].sort().map((value) => new Option(label(value), value));
    // Replacing the options of a list would break off a word that is being typed in it.
    if (document.activeElement !== select) {
      select.replaceChildren(new Option(`${say(facet)}: ${say("all")}`, ""), ...options);
      select.value = place[facet] ?? "";
    }
    select.ariaLabel = select.title = say(facet);
    select.hidden = !counts[facet] || !options.length;
    select.classList.toggle("is-set", Boolean(place[facet]));
  }
}

export function showCharts(place, counts, choose) {
  const charts = Object.entries(counts).filter(([, values]) => Object.keys(values).length).map(([facet, values]) => {
    const most = Math.max(...Object.values(values));
    const isChosen = ([value]) => !place[facet] || value === place[facet];
    const bars = Object.entries(values).filter(isChosen).map(([value, number]) => {
      const fill = Object.assign(element("progress"), { max: most, value: number });
      const bar = element("button", "bar", element("span", "", named(value, facet)), fill, element("span", "number", count(number)));
      return Object.assign(bar, { onclick: () => choose({ [facet]: value }) });
    });
    return element("section", "", element("h2", "", say(facet)), ...bars);
  });
  $("charts").replaceChildren(...charts);
}
