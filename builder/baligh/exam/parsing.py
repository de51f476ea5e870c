"""`parsing` asks for a word's role in its sentence. The key is the book's name for the role."""

import re
from collections.abc import Iterator

from baligh.arabic.letters import cue, fold, plain, wordset
from baligh.exam.case import Case, Passage, rivals_of, stems_in, times_in
from baligh.exam.statements import Statement
from baligh.resources import settings

_NAMES = {name: role for role, names in settings("exam")["roles"].items() for name in fold(names).split("|")}
_ROLE = rf"(?P<key>(?:ال)?(?P<name>{'|'.join(sorted(_NAMES, key=len, reverse=True))})ا?)\b"
_CASE = (
    "انتصب|ينتصب|انتصاب|نصبا?|منصوبة?|مرفوعان|بالنصب|ارتفع|يرتفع|ارتفاع|رفع|مرفوعة?|بالرفع|انجر|جر|مجرورة?|موضع|موضعها?"
)
# وانتصب قوله «صبرا» على المصدر: "his word 'patience' is accusative as a cognate object".
_PARSED = cue(
    rf"(?:(?:^|(?<=[.؛;،] )|(?<=\): ))[وف]?|(?<= )و)(?P<lead>(?:قد )?(?:{_CASE}) )?(?:قولها?(?: تعالى| عز وجل)?:? )?"
    r"[«({]? ?(?P<term>\w+(?: \w+){0,4}?)[»)}]?[:،]? "
    rf"(?P<link>(?:(?:{_CASE}|هو|هي|فهو|(?:ال)?جملة|أيضا|هنا|هاهنا|في|على|ل?أنها?)،? )*)(?:ب(?=ال))?{_ROLE}"
)
_HAS_CASE, _IS_CLAUSE = cue(rf"\b(?:{_CASE})\b"), cue("موضع|جملة")
_NAMED = re.compile(rf"\b[وفبل]?{_ROLE}")
# With no word for a case, these are also ordinary words, or terms of morphology. What follows must show the role.
_BARE_ROLE = {
    "circumstance": cue(r" ?[.؛;،]| من| أيضا| أخرى| مؤكدة| مقدرة"),
    "adjective": cue(r" ?[.؛;،]| ل"),
    "apposition": cue(r" من(?! ال(?:واو|ياء|ألف|همزة|هاء|تاء))|، أو"),
    "object": cue(r" ?[.؛;،]| ل"),
    "adverb": cue(r" ?[.؛;]| ل"),
    "predicate": cue(r" ?[.؛;،]| مقدم| ثان| ل| المبتدأ| الابتداء| مبتدأ| ابتداء"),
    "conjunct": cue(r" ?[؛;،]| عل[يى]"),
    "parenthesis": cue(r" بين| بالدعاء"),
    **dict.fromkeys(("purpose", "company", "specification", "exception", "topic", "emphasis"), cue("")),
}
_GOVERNED = ("agent", "object", "predicate", "adjective")  # فاعل يدرأ: "the agent of 'averts'"
_PHRASE_OPENERS = wordset("من في على عن إلى أن إلا إذ إذا ما لا أنهم أنه غير يوم ويوم ليلة حين")
# Others parse it otherwise, or it is read with another vowel. What the author merely allows too is never a choice.
_DISPUTED = cue(r"\b(?:و?قيل|و?يروى|وروي|و?يقرأ|و?قرئ|وقال)\b")
_UNDECIDED = cue(r"\b(?:و?يجوز|و?يحتمل|إن شئت|يمتنع|أن يكون|[وف]إن|أوجه|وجهان|و?قيل|يروى|يقرأ)\b")
_LIKE_AN_ADVERB = cue("علق|زمان|وقت")  # "it may depend on the verb", "or a time is understood"
_NEXT_NOTE = cue(r"[.\n] ?(?:و? ?[(«][^)»]*[)»]:|(?:قال|و?قوله) تعالى|يقول\b)")
_TO_NEXT_CLAUSE, _NEARBY = re.compile(r"[^.\n]*[.\n]*.{0,12}", re.DOTALL), 250


def _is_a_parsing(found: re.Match[str], shown: str) -> bool:
    role, after, term = _NAMES[found["name"]], found.string[found.end() :], found["term"].split()
    cues = (found["lead"] or "") + found["link"]
    if len(term) > 1 and not (_IS_CLAUSE.search(cues) or term[0] in _PHRASE_OPENERS):
        return False  # a book quotes a word with its neighbours, and does not say which one it is parsing
    if found["key"].startswith("ال") and not cues and role != "predicate":
        return False
    if _HAS_CASE.search(cues):
        return True
    governor = re.match(r" [«(]?(\w+)", after)
    is_governed = role in _GOVERNED and governor and governor[1] != "من" and stems_in(governor[1]) & stems_in(shown)
    return bool(is_governed or (role in _BARE_ROLE and _BARE_ROLE[role].match(after)))


def parsings(said: Statement, text: str) -> Iterator[Case]:
    if said.task != "qa" or said.fact_kind != "grammar" or not said.shown:
        return
    start, end = said.span
    passage, length = Passage(text, start, end + _NEARBY), len(plain(text[start:end]))
    for found in _PARSED.finditer(passage.plain, 0, length):
        term = text[slice(*passage.span(*found.span("term")))]
        if times_in(said.shown, term) != 1 or not _is_a_parsing(found, said.shown):
            continue
        role, span = _NAMES[found["name"]], passage.span(*found.span("key"))
        nearby = _NEXT_NOTE.split(passage.plain[found.end() : found.end() + _NEARBY], 1)[0]
        shuns = rivals_of("parsing", role) | {_NAMES[other["name"]] for other in _NAMED.finditer(nearby)}
        shuns |= {"adverb"} if _LIKE_AN_ADVERB.search(nearby) else set()
        case = said.case("parsing", said.shown, term, text[slice(*span)], span, frozenset([role]))._replace(shuns=shuns)
        own = _TO_NEXT_CLAUSE.match(nearby)
        is_open = _DISPUTED.search(nearby, 0, own.end() if own else 0) or _UNDECIDED.search(
            passage.plain, 0, found.start()
        )
        yield case._replace(confidence=0) if is_open else case
