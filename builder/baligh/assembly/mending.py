"""A record with the question or the boundaries that a reviewer gave it."""

import re

from msgspec import structs

from baligh.arabic.letters import WORD, cuts_word, normalise, plain
from baligh.arabic.verse import SEPARATOR
from baligh.checks.apparatus import markup_in
from baligh.checks.wording import gives_away
from baligh.claims.bounds import ends_in_mid_air, unclosed
from baligh.claims.claim import Refused
from baligh.claims.question import question_objection
from baligh.records import Message, Record
from baligh.release.book_files import BookFiles
from baligh.release.decisions import Decision
from baligh.release.manifest import EXAM
from baligh.release.verdicts import MENDED, key_of

_AYA = re.compile(r"﴿[^﴾]*﴾ \([^)]*\)")


def can_be_mended(record: Record) -> bool:
    """A dialogue, an outline and an exam item are made of other records' answers, and a rewrite fits one passage."""
    return record.task not in ("hiwar", "sharh_kamil", "tahwil", EXAM)


def _place_of(words: str, record: Record, files: BookFiles) -> tuple[int, int]:
    """The place in the record's entry that has these words and is nearest to its answer."""
    entry, (start, end) = files.entries[record.meta.entry_id], record.meta.spans[-1]
    found = (
        re.compile(re.escape(words)).finditer(files.text, entry["start"], entry["end"]) if WORD.search(words) else ()
    )
    nearest = min(found, key=lambda place: abs(place.start() - start) + abs(place.end() - end), default=None)
    if nearest is None:
        raise Refused("outside_entry")
    return nearest.span()


def _check_answer(text: str, start: int, end: int) -> None:
    if cuts_word(text, start, end):
        raise Refused("mid_word")
    for edge in (start, end):
        first, last = text.rfind("\n", 0, edge) + 1, text.find("\n", edge)
        if SEPARATOR in text[first:last] and first < edge < last - 1:
            raise Refused("cuts_a_verse")
    if unclosed(text[start:end]):
        raise Refused("unclosed_quotation")
    if ends_in_mid_air(plain(text[start:end])):
        raise Refused("cut_short")


def _with_answer(record: Record, words: str, files: BookFiles) -> Record:
    """Whose view it is stays before it, unless the new answer takes those words in."""
    meta, (system, question, _) = record.meta, record.messages
    start, end = span = _place_of(words, record, files)
    _check_answer(files.text, start, end)
    cues = tuple(cue for cue in meta.spans[:-1] if cue[1] <= start)
    answer = ": ".join(files.text[slice(*part)] for part in (*cues, span))
    _, source_line, volume, page = files.places[files.place_index((*cues, span)[0][0])]
    meta = structs.replace(meta, spans=(*cues, span), source_line=source_line, volume=volume, page=page)
    if record.task.startswith("gloss"):
        meta = structs.replace(meta, **{"term" if record.task == "gloss_reverse" else "definition": words})
    return structs.replace(record, messages=(system, question, Message("assistant", answer)), meta=meta)


def _check_question(record: Record, before: str, files: BookFiles) -> None:
    _, question, answer = (message.content for message in record.messages)
    shown = [
        *_AYA.findall(before),
        *([files.text[slice(*record.meta.context_span)]] if record.meta.context_span else []),
    ]
    if not all(words in question for words in shown) or question.count("﴿") != before.count("﴿"):
        raise Refused("subject_left_out")
    if markup_in(question):
        raise Refused("question_not_specific")
    if record.task == "gloss_context" and gives_away(question, " ".join(shown), answer):
        raise Refused("context_states_meaning")
    for words in shown:
        question = question.replace(words, "")
    given = " ".join([*shown, (record.meta.definition if record.task == "gloss_reverse" else record.meta.term) or ""])
    if reason := question_objection(question.strip(), answer, given, is_inverted=record.meta.source == "inverted"):
        raise Refused(reason)


def mended(record: Record, decision: Decision, files: BookFiles) -> Record:
    """Raises `Refused` if a guard objects. The checks see the result too, when it is packed."""
    if not can_be_mended(record):
        raise Refused("cannot_be_mended")
    if not (decision.get("question") or decision.get("answer")):
        raise Refused("nothing_mended")
    before, said = record.messages[1].content, (*(record.meta.verdicts or ()), MENDED + key_of(record, files.text))
    if decision.get("answer"):
        record = _with_answer(record, decision["answer"].strip(), files)
    if decision.get("question"):
        question = Message("user", normalise(decision["question"].strip(), keep_tatweel=True).replace("?", "؟"))
        meta = structs.replace(record.meta, template=None)
        record = structs.replace(record, messages=(record.messages[0], question, record.messages[2]), meta=meta)
    _check_question(record, before, files)
    return structs.replace(record, meta=structs.replace(record.meta, verdicts=said))
