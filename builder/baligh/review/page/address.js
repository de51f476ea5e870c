// The address holds the view, the filters and the record, so that it can be copied, reloaded and gone back to.
const placeInView = {};

export const current = () => ({ view: "records", ...Object.fromEntries(new URLSearchParams(location.search)) });

export function go(place, { replace = false } = {}) {
  const kept = Object.entries(place).filter(([name, value]) => value && !(name === "view" && value === "records"));
  const address = kept.length ? `?${new URLSearchParams(kept)}` : location.pathname;
  placeInView[place.view] = place;
  if (replace || new URL(address, location.href).href === location.href) history.replaceState(null, "", address);
  else history.pushState(null, "", address);
}

// Filters follow the reviewer from view to view. Each view keeps its own record for as long as they are the same.
export function inView(view) {
  const { record, drawn, reason, ...filters } = current();
  const before = placeInView[view] ?? {};
  if ([view, filters.view].includes("exam")) return { ...before, view }; // its items have other tasks and kinds
  const isFilteredAlike = Object.keys({ ...filters, ...before }).every((name) => ["view", "record", "drawn", "reason"].includes(name) || (filters[name] || "") === (before[name] || ""));
  return isFilteredAlike || view === "audit" ? { ...before, ...filters, view } : { ...filters, view };
}
