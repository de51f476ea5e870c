// One record or refusal, beside its printed page.
import { $, element, withMatches } from "./dom.js";
import { named, say } from "./words.js";

const joined = (facts) => facts.filter(Boolean).join(" · ");
export const turnsOf = (item) => item.messages?.slice(1) ?? [{ role: "assistant", content: item.text }];

function facts(item, meanings) {
  const { meta = {}, line } = item;
  const values = [item.task, meta.source === "inverted" && meta.source, item.split, meta.subject, meta.fact_kind, meta.persona];
  return joined([
    item.id, ...values.map((value) => value && named(value)), meta.rule, meta.confidence && say("confidence", meta.confidence),
    item.decision && item.decision !== "undecided" && named(item.decision, "decision"), line?.kind && named(line.kind), line?.note,
    item.withheld && say("withheld", meanings[item.withheld] ?? item.withheld), !item.id && item.detail,
  ]);
}

export function showRecord(item, query, meanings) {
  $("about").textContent = item ? facts(item, meanings) : say("nothing");
  const mend = item?.decision === "mend" ? { user: item.line.question, assistant: item.line.answer } : {};
  const captions = item?.task === "tahwil" ? { user: say("rewrite", named(item.meta.dialect ?? "msa")), assistant: say("original") } : {};
  $("turns").replaceChildren(...(item ? turnsOf(item) : []).flatMap(({ role, content }) => [
    ...(captions[role] ? [Object.assign(element("small", "note", captions[role]), { dir: "auto" })] : []),
    element("div", role, ...withMatches(mend[role] ?? content, query)),
  ]));
  $("reading-pane").scrollTop = 0;
  $("page").replaceChildren();
  $("place").textContent = $("reach").textContent = "";
  $("fact").hidden = $("mend").hidden = true;
  $("turns").hidden = false;
  $("kind").value = item?.line?.kind ?? "";
  $("note").value = item?.line?.note ?? "";
}

export function showPage(page) {
  const where = ["volume", "page", "line"].map((name) => page[name] && say(name, page[name]));
  $("place").textContent = joined([page.book, page.model_written && say("model_written"), ...where]);
  $("page").replaceChildren(...page.pieces.map(({ text, mark }) => (mark ? element("mark", mark, text) : text)));
  const answer = $("page").querySelector("mark.answer");
  if (answer) $("page").scrollTop = answer.offsetTop - Math.max(($("page").clientHeight - answer.offsetHeight) / 2, 0);
}

// The facts that a rejection would call false. Of a record that holds several, the reviewer picks one or none.
export function falseFacts(item) {
  if ($("kind").value === "bad_question") return [];
  return $("fact").hidden ? item.meta.claims?.slice(0, Number(isOneFact(item))) ?? [] : [$("fact").value].filter(Boolean);
}

const isOneFact = (item) => !["tahwil", "sharh", "hiwar", "sharh_kamil"].includes(item.task);

export function showFacts(item, repeats) {
  const choices = Object.entries(repeats).filter(([, { words }]) => words && item.task !== "tahwil" && !isOneFact(item));
  $("fact").replaceChildren(new Option(say("no_fact"), ""), ...choices.map(([claim, { words }]) => new Option(words.slice(0, 60), claim)));
  $("fact").hidden = !choices.length;
  $("fact").onchange = $("kind").onchange = () => {
    const tasks = falseFacts(item).flatMap((claim) => Object.entries(repeats[claim].tasks));
    const total = tasks.reduce((sum, [, number]) => sum + number, 0);
    $("reach").textContent = total ? say("reach_others", total, tasks.map(([task, number]) => `${named(task)} ${number}`).join(", ")) : say("reach_alone");
  };
  $("fact").onchange();
}

export function openMend(item) {
  $("mend").question.value = item.line?.question ?? item.messages[1].content;
  $("new-answer").textContent = item.line?.answer ?? item.messages[2].content;
  $("mend").hidden = false;
  $("turns").hidden = true;
}

// Only what differs from the record is sent, and what an earlier mend changed stays changed.
export function mendOf(item) {
  const [question, answer] = [$("mend").question.value, $("new-answer").textContent];
  return {
    question: question !== item.messages[1].content ? question : item.line?.question,
    answer: answer !== item.messages[2].content ? answer : item.line?.answer,
  };
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const isOnPage = $("page").contains(selection.anchorNode) && $("page").contains(selection.focusNode);
  if (!$("mend").hidden && isOnPage && !selection.isCollapsed) $("new-answer").textContent = selection.getRangeAt(0).toString().trim();
});
