// The page's state, and what each key and button does to it.
import * as address from "./address.js";
import { get, post, Rebuilt, Unreachable } from "./api.js";
import { $, element, tell, withMatches } from "./dom.js";
import { chosen, showCharts, showFilters } from "./filters.js";
import { falseFacts, mendOf, openMend, showFacts, showPage, showRecord, turnsOf } from "./record.js";
import { count, explained, language, meanings, named, say, translatePage } from "./words.js";

const SEEN_FOR = 300; // ms for which a record must have been in view before it can be decided
const POLL = 4000;
const state = { found: { items: [] }, at: 0, turn: 0, shownAt: Infinity, isSaving: false, undone: [], faults: [] };
const nameOf = (item) => item?.address ?? item?.id;
const item = () => state.found.items[state.at];
const isAudit = () => address.current().view === "audit";
const isMended = () => item()?.decision === "mend";
const listed = () => state.found.listed ?? state.found.total;

function status({ view }, { total, audit }) {
  if (view !== "audit") return say({ refusals: "n_refusals", exam: "n_items" }[view] ?? "n_records", count(total));
  if (!audit) return say("audit_starts");
  const shares = [audit.right / audit.judged, audit.low, audit.high].map((share) => `${(100 * share).toFixed(1)}%`);
  return say("audit_figures", audit.right, audit.judged, ...shares);
}

function showButtons() {
  const { found, at } = state;
  const isRecord = Boolean(item()?.key);
  const allowed = {
    previous: found.offset + at > 0, next: found.offset + at + 1 < listed(), undo: state.undone.length > 0,
    mend: item()?.can_mend, clear: Boolean(item()?.line) && !isAudit(), flag: isRecord && !isMended(),
  };
  for (const button of document.querySelectorAll("[data-action]")) button.disabled = !(allowed[button.dataset.action] ?? isRecord);
  $("reasons").hidden = !isRecord;
  $("position").textContent = item() && !isAudit() ? say("position", count(found.offset + at + 1), count(listed())) : "";
  $("earlier").disabled = !found.offset;
  $("later").disabled = found.offset + found.items.length >= listed();
  $("range").textContent = found.items.length ? say("range", count(found.offset + 1), count(found.offset + found.items.length)) : "";
}

async function show(at, { replace = false } = {}) {
  Object.assign(state, { at, shownAt: Infinity });
  const shown = item();
  address.go({ ...address.current(), record: nameOf(shown), drawn: state.found.drawn }, { replace });
  [...$("list").children].forEach((row, index) => row.setAttribute("aria-current", index === at));
  $("list").children[at]?.scrollIntoView({ block: "nearest" });
  showRecord(shown, state.found.sought, isAudit());
  showButtons();
  if (!shown) return;
  const since = performance.now();
  const page = await get("page", { record: nameOf(shown), version: state.found.version, mended: isMended() ? "yes" : "" });
  if (shown !== item()) return;
  if (shown.key) showFacts(shown, page.repeats);
  showPage(page);
  state.shownAt = since;
}

function showList(query) {
  $("list").replaceChildren(...state.found.items.map((one, at) => {
    const row = element("li", one.decision, ...withMatches(turnsOf(one).at(one.choices ? 0 : -1).content.slice(0, 120), query));
    return Object.assign(row, { onclick: () => attempt(() => show(at)) });
  }));
}

// `position` counts from the start of the whole list, and is used where the address names no record.
async function load(position = 0) {
  const place = address.current();
  const turn = ++state.turn;
  state.shownAt = Infinity;
  const path = ["audit", "refusals"].includes(place.view) ? place.view : "records";
  const found = await get(path, { ...place, offset: position, order: place.view === "queue" ? "doubt" : "book" });
  if (turn !== state.turn) return;
  if (state.found.version && found.version !== state.found.version && $("notice").hidden) tell("notice", say("rebuilt"));
  state.found = found;
  for (const button of document.querySelectorAll("[data-view]")) button.setAttribute("aria-pressed", button.dataset.view === place.view);
  document.querySelector("[data-view=exam]").hidden = !found.has_exam;
  $("reading").hidden = place.view === "charts";
  $("charts").hidden = !$("reading").hidden;
  $("status").textContent = status(place, found);
  showFilters(place, found.counts);
  if (place.view === "charts") return showCharts(place, found.counts, (filter) => visit({ ...place, ...filter }));
  showList(found.sought);
  const wanted = found.items.findIndex((one) => nameOf(one) === place.record);
  if (place.record && wanted < 0 && $("notice").hidden) tell("notice", say("not_found", place.record));
  const last = found.items.length - 1;
  await show(wanted >= 0 ? wanted : Math.max(place.view === "audit" ? last : Math.min(position - found.offset, last), 0), { replace: true });
}

async function attempt(work, whenRebuilt = "rebuilt") {
  try {
    await work();
    tell("warning");
  } catch (error) {
    if (error instanceof Rebuilt) {
      tell("notice", say(whenRebuilt));
      return attempt(load);
    }
    tell("warning", error instanceof Unreachable ? say("unreachable") : say("refused", explained(error.message)));
  }
}

function visit(place, position, options) {
  tell("notice");
  address.go(place, options);
  return attempt(() => load(position));
}

function moveTo(position) {
  if (position < 0 || position >= listed()) return undefined;
  const at = position - state.found.offset;
  return state.found.items[at] ? attempt(() => show(at)) : visit({ ...address.current(), record: "" }, position);
}

async function save(sent, thenShow) {
  state.isSaving = true;
  tell("notice");
  await attempt(async () => {
    await post("decisions", sent);
    await thenShow();
  }, "rebuilt_unsaved");
  state.isSaving = false;
}

function decide(decision, more = {}, stays = decision === "clear") {
  const [judged, place] = [item(), address.current()];
  if (!judged?.key || state.isSaving || performance.now() - state.shownAt < SEEN_FOR) return;
  const about = { id: judged.id, key: judged.key, audit: isAudit() };
  const { kind, note, claims, question, answer } = judged.line ?? {};
  const before = { ...about, decision: judged.line?.decision ?? "clear", kind, note, claims, question, answer };
  const [position, next] = [state.found.offset + state.at, nameOf(state.found.items[state.at + 1])];
  const isFault = !["accept", "clear"].includes(decision);
  save({ ...about, decision, kind: (isFault && $("kind").value) || null, note: $("note").value, ...more }, () => {
    state.undone.push({ before, place });
    address.go({ ...place, record: stays ? place.record : about.audit ? "" : next });
    // Under a filter on decisions the judged record leaves the list, and the next one takes its place.
    const hasLeft = place.view !== "refusals" && place.decision && place.decision !== decision;
    return load(position + Number(!hasLeft));
  });
}

function undo() {
  const last = state.undone.at(-1);
  if (!last || state.isSaving) return;
  save(last.before, () => {
    state.undone.pop();
    address.go(last.place);
    return load();
  });
}

const ACTIONS = {
  // What is accepted is the record as it is shown, so a mend stays.
  accept: () => (isMended() ? decide("mend", { question: item().line.question, answer: item().line.answer }) : decide("accept")),
  reject: () => decide("reject", { claims: falseFacts(item()) }),
  bad_question: () => decide("reject", { kind: "bad_question" }),
  flag: () => decide("flag"),
  clear: () => decide("clear"),
  mend: () => openMend(item()),
  undo,
  next: () => moveTo(state.found.offset + state.at + 1),
  previous: () => moveTo(state.found.offset + state.at - 1),
};

function translate() {
  translatePage();
  $("kind").replaceChildren(new Option(say("no_kind"), ""), ...state.faults.map((kind) => new Option(named(kind), kind)));
  $("kind").ariaLabel = say("no_kind");
  $("note").placeholder = $("note").ariaLabel = say("note");
}

for (const button of document.querySelectorAll("[data-action]")) {
  const isAStep = ["next", "previous"].includes(button.dataset.action);
  button.onclick = (event) => {
    if (event.detail < 2 || isAStep) ACTIONS[button.dataset.action]();
    if (event.detail) button.blur();
  };
}
// By position on the keyboard, so that the keys also work under an Arabic layout. A held key decides once.
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, select, textarea") || event.ctrlKey || event.metaKey || event.altKey;
  const key = [...document.querySelectorAll("kbd")].find(({ textContent }) => event.code === `Key${textContent}`);
  const isHeld = event.repeat && !["KeyJ", "KeyK"].includes(event.code);
  if (event.code === "Escape") document.activeElement.blur();
  if (event.repeat && event.target.matches("[data-action]") && event.key === "Enter") event.preventDefault();
  if (!isTyping && !isHeld && !$("reading").hidden && $("mend").hidden) key?.parentElement.click();
});
// A list that was used with the mouse gives the keys back. One that is being typed in keeps them.
for (const select of document.querySelectorAll("select")) {
  let byPointer = false;
  select.onpointerdown = () => { byPointer = true; };
  select.onblur = () => { byPointer = false; };
  select.addEventListener("change", () => byPointer && select.blur());
}
for (const button of document.querySelectorAll("[data-view]")) button.onclick = () => visit(address.inView(button.dataset.view));
$("earlier").onclick = () => moveTo(state.found.offset - state.found.page_size);
$("later").onclick = () => moveTo(state.found.offset + state.found.page_size);
$("filters").oninput = ({ target }) => {
  const place = address.current();
  visit({ view: place.view, ...chosen() }, 0, { replace: target.name === "q" && Boolean(place.q) });
};
$("filters").onsubmit = (event) => event.preventDefault();
$("filters").onkeydown = $("reasons").onkeydown = (event) => { if (event.key === "Enter" && event.target.matches("input")) event.target.blur(); };
$("toggle-filters").onclick = ({ target }) => target.setAttribute("aria-expanded", $("filters").classList.toggle("is-open"));
$("mend").onsubmit = (event) => { event.preventDefault(); decide("mend", mendOf(item()), true); };
$("mend").onreset = () => attempt(() => show(state.at));
$("language").onclick = () => { language.toggle(); translate(); attempt(load); };
window.onpopstate = () => { document.activeElement.blur(); attempt(load); };
// A rebuild is announced without waiting for the next click. A server that is down is left for that click to report.
setInterval(async () => {
  const now = await get("version").catch(() => null);
  if (now && now.version !== state.found.version && !state.isSaving) attempt(load);
}, POLL);

translate();
attempt(async () => {
  const words = await get("words");
  state.faults = words.faults;
  Object.assign(meanings, words.meanings);
  translate();
  await load();
});
