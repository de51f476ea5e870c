"use strict";
// Everything from the release is put in the page as text, never as markup.
const PAGE = 50;
const $ = (id) => document.getElementById(id);
const form = $("filters");
const state = { view: "records", offset: 0, total: 0, records: [], at: 0, reason: "", turn: 0, saving: false };

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className || "";
  node.append(...children);
  return node;
}

async function api(path, options) {
  const response = await fetch(`api/${path}`, options);
  if (!response.ok) throw new Error(`${response.status} ${response.statusText}`);
  return response.json();
}

async function show(at) {
  state.at = at;
  const record = state.records[at];
  [...$("list").children].forEach((item, index) => item.setAttribute("aria-current", index === at));
  $("list").children[at]?.scrollIntoView({ block: "nearest" });
  $("keys").hidden = !record;
  $("turns").replaceChildren(...(record?.messages.slice(1) ?? []).map((m) => element("div", m.role, m.content)));
  $("page").replaceChildren();
  $("about").textContent = $("place").textContent = record ? "" : "No record.";
  if (!record) return;
  const { meta } = record;
  const facts = [record.id, record.split, meta.persona, meta.fact_kind, `fidelity ${meta.fidelity}`, record.decision];
  $("about").textContent = facts.filter(Boolean).join(" · ");
  const page = await api(`page/${record.number}`);
  if (record !== state.records[state.at]) return;
  const place = [meta.volume && `volume ${meta.volume}`, meta.page && `page ${meta.page}`, `line ${meta.source_line}`];
  $("place").textContent = [record.book_slug, page.model_written && "model-written", ...place].filter(Boolean).join(" · ");
  $("page").replaceChildren(...page.pieces.map((piece) => (piece.mark ? element("mark", piece.mark, piece.text) : piece.text)));
  $("page").querySelector("mark.answer")?.scrollIntoView({ block: "nearest" });
}

function list(records) {
  state.records = records;
  $("list").replaceChildren(...records.map((record, at) => {
    const item = element("li", record.decision, record.messages[2].content.slice(0, 80));
    item.onclick = () => show(at);
    return item;
  }));
  show(0);
}

function chart(title, counts, choose, meanings = {}) {
  const most = Math.max(1, ...Object.values(counts));
  const bars = Object.entries(counts).map(([name, count]) => {
    const fill = Object.assign(element("progress"), { max: most, value: count });
    const bar = element("button", "bar", element("span", "", name), fill, count.toLocaleString("en"));
    return Object.assign(bar, { title: meanings[name] ?? "", onclick: () => choose(name) });
  });
  return [element("h2", "", title), ...bars];
}

function auditStatus(audit) {
  if (!audit) return "Judge each record as it is drawn.";
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  return `${audit.right} of ${audit.judged} right: ${percent(audit.right / audit.judged)} (95% interval ${percent(audit.low)} to ${percent(audit.high)})`;
}

async function refresh(changes = { offset: 0 }) {
  Object.assign(state, changes);
  const { view, offset, reason } = state;
  const turn = ++state.turn;
  const query = new URLSearchParams([...new FormData(form), ["offset", offset], ["reason", reason]]);
  const found = await api(`${view === "charts" ? "records" : view}?${query}`);
  if (turn !== state.turn) return;
  document.querySelectorAll("nav button").forEach((button) => button.setAttribute("aria-pressed", button.dataset.view === view));
  $("reading").hidden = view === "charts" || view === "refusals";
  $("summary").hidden = !$("reading").hidden;
  form.hidden = view === "audit";
  state.total = found.total ?? 0;
  $("paging").hidden = view === "charts" || state.total <= PAGE;
  $("status").textContent = view === "audit" ? auditStatus(found.audit) : `${found.total.toLocaleString("en")} ${view === "refusals" ? "refusals" : "records"}`;
  for (const [name, counts] of Object.entries(found.charts ?? {})) {
    if (form[name].length === 1) form[name].append(...Object.keys(counts).map((value) => new Option(value, value)));
  }
  if (view === "refusals") {
    $("charts").replaceChildren(...chart("Reasons", found.counts, (name) => refresh({ reason: name, offset: 0 }), found.meanings));
    $("refused").replaceChildren(...found.refusals.map((refusal) => {
      const why = element("div", "note", `${refusal.book} · ${refusal.reason}: ${found.meanings[refusal.reason] ?? ""}`);
      return element("div", "refusal", Object.assign(why, { dir: "ltr", lang: "en" }), refusal.text, refusal.detail && `\n${refusal.detail}`);
    }));
  } else if (view === "charts") {
    const choose = (name) => (value) => { form[name].value = value; refresh(); };
    $("charts").replaceChildren(...Object.entries(found.charts).flatMap(([name, counts]) => chart(name, counts, choose(name))));
    $("refused").replaceChildren();
  } else {
    list(found.records);
  }
}

async function move(step) {
  const at = state.at + step;
  if (state.records[at]) return show(at);
  const offset = state.offset + step * PAGE;
  if (offset < 0 || offset >= state.total) return show(state.at);
  await refresh({ offset });
  if (step < 0) await show(PAGE - 1);
}

async function decide(decision) {
  const record = state.records[state.at];
  if (!record || state.saving) return;
  state.saving = true;
  try {
    const body = JSON.stringify({ number: record.number, key: record.key, decision, audit: state.view === "audit" });
    await api("decisions", { method: "POST", headers: { "Content-Type": "application/json" }, body });
    record.decision = $("list").children[state.records.indexOf(record)].className = decision;
    if (state.view === "audit") await refresh();
    else move(1);
  } finally {
    state.saving = false;
  }
}

// By position on the keyboard, so that the keys also work under an Arabic layout.
const KEYS = { KeyA: () => decide("accept"), KeyR: () => decide("reject"), KeyF: () => decide("flag"), KeyJ: () => move(1), KeyK: () => move(-1) };
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey;
  if (!isTyping && !$("reading").hidden) KEYS[event.code]?.();
});
window.addEventListener("unhandledrejection", (event) => { $("status").textContent = `Not done: ${event.reason.message}. Is the server running?`; });
document.querySelectorAll("[data-view]").forEach((button) => { button.onclick = () => refresh({ view: button.dataset.view, offset: 0, reason: "" }); });
document.querySelectorAll("[data-decision]").forEach((button) => { button.onclick = () => decide(button.dataset.decision); });
$("earlier").onclick = () => refresh({ offset: Math.max(0, state.offset - PAGE) });
$("later").onclick = () => state.offset + PAGE < state.total && refresh({ offset: state.offset + PAGE });
form.oninput = (event) => { if (event.target.matches("select")) event.target.blur(); refresh(); };
form.onsubmit = (event) => event.preventDefault();
refresh();
