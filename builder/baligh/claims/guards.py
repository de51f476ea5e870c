"""What text alone can prove against a rule's proposal. A guard gives a reason or nothing, and changes nothing."""

import re

from baligh.arabic.letters import WORD
from baligh.arabic.words import without_article
from baligh.claims.bounds import breaks_its_promise, points_at_nothing, stops_short, unclosed
from baligh.claims.claim import Claim, Commentary
from baligh.claims.excerpt import Excerpt
from baligh.claims.stance import is_rejected, quotes_a_transmitter
from baligh.sources.book import Span

_DIGIT = re.compile(r"\d")  # the old authors wrote numbers in words, so a digit is an edition's


def _answer_objection(excerpt: Excerpt, span: Span, verses: tuple[int, ...]) -> str | None:
    text, lines = excerpt.text, excerpt.book.lines
    if unclosed(text[span.start : span.end]):
        return "unclosed_quotation"
    if stops_short(excerpt, span) or breaks_its_promise(excerpt, span):
        return "cut_short"
    if _DIGIT.search(text, *span) or (verses and _DIGIT.search(text, lines[verses[0]].start, lines[verses[-1]].end)):
        return "stray_number"
    return None


def _gloss_objection(excerpt: Excerpt, term: Span, definition: Span) -> str | None:
    words, meaning = excerpt.words(*term), excerpt.words(*definition)
    if [*map(without_article, words)] == [*map(without_article, meaning)]:
        return "not_a_definition"
    return (
        "unclosed_quotation"
        if unclosed(excerpt.text[slice(*term)]) + unclosed(excerpt.text[slice(*definition)])
        else None
    )


def _repeats_itself(excerpt: Excerpt, start: int, wrong: Span) -> bool:
    """Whether the wrong usage differs from the right one only in vowels, which the question would not show."""
    right, words = (excerpt.book.bare[slice(*span)] for span in ((start, wrong.start), wrong))
    return all(word in WORD.findall(right) for word in words.split())


def objection(excerpt: Excerpt, claim: Claim) -> str | None:
    if reason := _answer_objection(excerpt, claim.statement, claim.verses):
        return reason
    if claim.term and claim.meaning and (reason := _gloss_objection(excerpt, claim.term, claim.meaning)):
        return reason
    if claim.aspect == "correctness" and claim.term and _repeats_itself(excerpt, claim.statement.start, claim.term):
        return "needs_context"
    if claim.aspect == "poet":  # the name stands inside "X said:", which is no speaker's cue
        return None
    opens_on_its_term = claim.term is not None and claim.term.start == claim.statement.start
    if points_at_nothing(excerpt, claim.statement) and not (
        opens_on_its_term or claim.sense or claim.aspect in ("story", "correctness") or claim.kind == "parallel"
    ):
        return "dangling_start"
    return "rejected_by_author" if is_rejected(excerpt, claim) else None


def commentary_objection(excerpt: Excerpt, commentary: Commentary) -> str | None:
    if excerpt.book.has_gap(*commentary.span):
        return "editor_inside"
    if quotes_a_transmitter(excerpt, commentary.span):
        return "transmitter_inside"
    return _answer_objection(excerpt, commentary.span, commentary.verses)
