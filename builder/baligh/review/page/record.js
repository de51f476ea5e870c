// One record or refusal, beside its printed page.
import { $, element, joined, withMatches } from "./dom.js";
import { explained, named, say } from "./words.js";

export const turnsOf = (item) => item.messages?.slice(1) ?? [{ role: "assistant", content: item.text }];

// An auditor is not told how sure the builder was.
function facts({ id, task, split, meta = {}, detail }, isAudit) {
  const values = [task, meta.source === "inverted" && meta.source, split, meta.subject, meta.fact_kind, meta.persona];
  const rules = [...new Set(meta.rule?.split("+"))].join(", ");
  const confidence = !isAudit && meta.confidence && say("confidence", meta.confidence);
  return [id ?? detail, ...values.map((value) => value && named(value)), rules, confidence];
}

function showVerdict({ decision = "undecided", line, withheld } = {}) {
  const said = [decision !== "undecided" && named(decision, "decision"), line?.kind && named(line.kind), line?.note];
  $("verdict").replaceChildren(...joined([...said, withheld && say("withheld", explained(withheld))]));
  Object.assign($("verdict"), { className: decision, hidden: !$("verdict").textContent });
}

function examItem(item, query) {
  const [question, key] = turnsOf(item).map(({ content }) => content);
  const choices = item.choices.map((choice) => element("li", choice === key && "key", ...withMatches(choice, query)));
  return [element("div", "user", ...withMatches(question, query)), element("ol", "assistant choices", ...choices)];
}

function turns(item, query) {
  if (item.choices) return examItem(item, query);
  const mend = item.decision === "mend" ? { user: item.line.question, assistant: item.line.answer } : {};
  const captions = item.task === "tahwil" ? { user: say("rewrite", named(item.meta.dialect ?? "msa")), assistant: say("original") } : {};
  return turnsOf(item).flatMap(({ role, content }) => [
    ...(captions[role] ? [Object.assign(element("div", "note caption", captions[role]), { dir: document.dir })] : []),
    element("div", role, ...withMatches(mend[role] ?? content, query)),
  ]);
}

export function showRecord(item, query, isAudit) {
  $("about").replaceChildren(...joined(item ? facts(item, isAudit) : [say("nothing")]));
  showVerdict(item);
  $("turns").replaceChildren(...(item ? turns(item, query) : []));
  $("page").replaceChildren();
  $("place").textContent = $("reach").textContent = "";
  $("fact").hidden = $("highlight").hidden = true;
  showMend(false);
  $("reading-pane").scrollTop = 0;
  $("kind").value = item?.line?.kind ?? "";
  $("note").value = item?.line?.note ?? "";
}

// A highlight goes to the middle, or as near it as keeps its verse in view too.
function scrollTo(mark) {
  const [page, verse] = [$("page"), $("page").querySelector("mark.verse")];
  const bottom = mark.offsetTop + mark.offsetHeight;
  const fitsVerse = verse && verse.offsetTop < mark.offsetTop && bottom - verse.offsetTop < 0.6 * page.clientHeight;
  const top = fitsVerse ? verse.offsetTop : mark.offsetTop;
  page.scrollTop = top - Math.max((page.clientHeight - (bottom - top)) / 2, 8);
}

export function showPage(page) {
  const where = ["volume", "page", "line"].map((name) => page[name] && say(name, page[name]));
  $("place").replaceChildren(...joined([page.book, page.model_written && say("model_written"), ...where]));
  $("page").replaceChildren(...page.pieces.map(({ text, mark }) => (mark ? element("mark", mark, text) : text)));
  const marks = $("page").querySelectorAll("mark.answer");
  let at = 0;
  $("highlight").hidden = marks.length < 2;
  $("highlight").onclick = () => scrollTo(marks[++at % marks.length]);
  if (marks.length) scrollTo(marks[0]);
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
  $("fact").value = choices.find(([claim]) => item.line?.claims?.includes(claim))?.[0] ?? "";
  $("fact").onchange = $("kind").onchange = () => {
    const tasks = falseFacts(item).flatMap((claim) => Object.entries(repeats[claim].tasks));
    const total = tasks.reduce((sum, [, number]) => sum + number, 0);
    $("reach").textContent = total ? say("reach_others", total, tasks.map(([task, number]) => `${named(task)} ${number}`).join(", ")) : say("reach_alone");
  };
  $("fact").onchange();
}

function showMend(isOpen) {
  $("mend").hidden = !isOpen;
  $("turns").hidden = $("keys").hidden = isOpen;
}

export function openMend(item) {
  $("mend").question.value = item.line?.question ?? item.messages[1].content;
  $("new-answer").textContent = item.line?.answer ?? item.messages[2].content;
  showMend(true);
}

// Only what differs from the record is sent, and what an earlier mend changed stays changed.
export function mendOf(item) {
  const [question, answer] = [$("mend").question.value, $("new-answer").textContent];
  return {
    question: question !== item.messages[1].content ? question : item.line?.question,
    answer: answer !== item.messages[2].content ? answer : item.line?.answer,
  };
}

// A mouse easily misses a letter, so a selection grows to whole words. It may leave out a word's "and".
function wholeWords(range) {
  const before = new Range();
  before.setStart($("page"), 0);
  before.setEnd(range.startContainer, range.startOffset);
  const [head, words] = [before.toString(), range.toString()];
  const tail = $("page").textContent.slice(head.length + words.length);
  const opening = /^[\p{L}\p{M}]/u.test(words) ? head.slice(-30).match(/[\p{L}\p{M}]*$/u)[0] : "";
  const closing = /[\p{L}\p{M}]$/u.test(words) ? tail.match(/^[\p{L}\p{M}]*/u)[0] : "";
  return `${/^[وف]\p{M}*$/u.test(opening) ? "" : opening}${words}${closing}`.trim();
}

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const isOnPage = $("page").contains(selection.anchorNode) && $("page").contains(selection.focusNode);
  if (!$("mend").hidden && isOnPage && !selection.isCollapsed) $("new-answer").textContent = wholeWords(selection.getRangeAt(0));
});
