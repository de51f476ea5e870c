"""Why a line of a book's file made the records that it did, or none."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from baligh.book_mining import MinedBook, mine_book
from baligh.claims.excerpt import Excerpt, excerpts_of
from baligh.resources import settings
from baligh.rules.mining import scoring_of
from baligh.rules.scorer import shipped
from baligh.rules.table import RULES
from baligh.sources.book import Book, Span
from baligh.structure.layout import chosen_entries

_SHOWN = 90  # characters of an answer


class Outcome(NamedTuple):
    rule: str
    confidence: str
    outcome: str
    answer: str


class Explanation(NamedTuple):
    text: str
    proposals: list[Outcome]
    summary: str


def _extent(book: Book, source_line: int) -> Span | None:
    edges = zip(book.places, book.place_starts, [*book.place_starts[1:], len(book.plain)], strict=True)
    spans = [Span(start, end) for place, start, end in edges if place.source_line == source_line]
    return Span(spans[0].start, spans[-1].end) if spans else None


def _shipped(mined: MinedBook, source_line: int) -> Iterator[Outcome]:
    tasks, text = defaultdict(list), mined.repaired.book.text
    for record in (record for record in mined.records if record.meta.source_line == source_line):
        meta = record.meta
        tasks[meta.rule or "", f"{meta.confidence:.2f}", text[slice(*meta.spans[0])][:_SHOWN]].append(record.task)
    return (Outcome(rule, sure, f"made {', '.join(made)}", answer) for (rule, sure, answer), made in tasks.items())


def _refused(mined: MinedBook, extent: Span) -> Iterator[Outcome]:
    for reason, (start, end), _, detail in mined.refusals:
        if extent.start <= start < extent.end:
            rule, _, confidence = detail.partition(" ")
            yield Outcome(rule, confidence, settings("reasons")[reason], mined.repaired.book.slice(start, end)[:_SHOWN])


def _unfinished(excerpt: Excerpt, extent: Span) -> Iterator[Outcome]:
    """Those for which the scorer found no end, or no verse."""
    scoring = scoring_of([excerpt], shipped())
    proposed, finished = (
        set(zip(found.rule.tolist(), scoring.tokens.starts[found.start].tolist(), strict=True))
        for found in (scoring.proposals, scoring.shaped(scoring.proposals)[0])
    )
    for rule, start in sorted(proposed - finished):
        if extent.start <= start < extent.end:
            opening = excerpt.book.slice(start, min(start + _SHOWN, extent.end))
            yield Outcome(RULES[rule].name, "", "it has no place to end, or no verse to explain", opening)


def explain(original: Book, source_line: int) -> Explanation:
    """By the rules alone."""
    mined = mine_book(original, least_noted=0)
    book, layout, policy = mined.repaired.book, mined.layout, mined.policy
    if (extent := _extent(book, source_line)) is None:
        kinds = sorted({aside.kind for aside in book.asides if aside.source_line == source_line})
        return Explanation("", [], f"Line {source_line} has no text of the author's ({', '.join(kinds) or 'empty'}).")
    text = book.slice(*extent).strip()
    excerpts = excerpts_of(book, layout, chosen_entries(layout, None))
    if (excerpt := next((one for one in excerpts if one.span.start <= extent.start < one.span.end), None)) is None:
        return Explanation(
            text, [], "It is the editor's, or the book is of no genre that is mined. Run without --line."
        )
    outcomes = [*_shipped(mined, source_line), *_refused(mined, extent), *_unfinished(excerpt, extent)]
    if outcomes:
        on_words = f", or {policy.least_on_words} on a subject's words" * (policy.least_on_words > policy.least)
        return Explanation(text, outcomes, f"A record needs a confidence of {policy.least}{on_words}.")
    is_verse = any(verse.span.start < extent.end and extent.start < verse.span.end for verse in excerpt.verses.values())
    why = "It is verse, which is asked about and is no answer." if is_verse else "No rule's pattern starts in it."
    return Explanation(text, [], why)
