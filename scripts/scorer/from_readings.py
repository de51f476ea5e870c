"""What readings teach: where a definition and an answer end, their verses, and which proposals are taken."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from shelf import HERE, Volume

from baligh.assist.reading import RIGHT, Passage, ReadClaim, Reading, load
from baligh.assist.spans import Covered
from baligh.claims.aspects import ASPECTS, SHARH
from baligh.resources import CONFIGS
from baligh.rules.proposals import Proposals
from baligh.rules.table import RULES
from baligh.rules.tokens import Tokens
from baligh.sources.book import Span

_SOUNDLY_CUT = (RIGHT, None, "debris")  # a typing error says nothing of the boundaries
_LEAD = 3  # tokens by which two cuts of one claim may start apart: وقوله:


class Gold(NamedTuple):
    """A claim that a reader confirmed, in tokens and lines."""

    aspect: str
    start: int
    end: int
    term: range
    definition: range
    verses: range


def reading_of(slug: str) -> Reading | None:
    paths = (folder / f"{slug}.jsonl" for folder in (CONFIGS / "readings", HERE / "readings"))
    return next((load(path) for path in paths if path.exists()), None)


def read_text(volume: Volume, reading: Reading) -> Covered:
    ranges = (pair for stretch in reading.stretches for pair in stretch.ranges)
    return Covered(volume.repaired.book, (Span(volume.span(a).start, volume.span(b).end) for a, b in ranges))


def golds(volume: Volume, reading: Reading, tokens: Tokens) -> Iterator[Gold]:
    def words(position) -> range:
        start, end = volume.span(position) if position else (0, 0)
        return range(int(tokens.ends.searchsorted(start, "right")), int(tokens.starts.searchsorted(end)))

    for item in (item for stretch in reading.stretches for item in stretch.items):
        is_claim = isinstance(item, ReadClaim)
        is_answer = is_claim or (isinstance(item, Passage) and not item.question)
        if is_answer and not item.veto and item.verdict in _SOUNDLY_CUT and (answer := words(item.at)):
            lines = [int(tokens.line[min(words(verse).start, len(tokens) - 1)]) for verse in item.verses]
            parts = (words(item.term), words(item.definition)) if is_claim else (range(0), range(0))
            aspect, verses = (
                item.aspect if is_claim else SHARH,
                range(min(lines), max(lines) + 1) if lines else range(0),
            )
            yield Gold(aspect, answer.start, answer.stop, parts[0], answer if aspect == "poet" else parts[1], verses)


def _is_about(tokens: Tokens, row: Proposals, gold: Gold) -> bool:
    rule, aspect = RULES[row.rule], ASPECTS[gold.aspect]
    if rule.shape in ("commentary", "name") or aspect.shape in ("commentary", "name"):
        return rule.aspect == gold.aspect and abs(row.start - gold.start) < 2
    if rule.shape == "gloss":
        is_defined_there = bool(gold.definition) and not tokens.is_content[row.body : gold.definition.start].any()
        has_its_term = rule.follows_a_gloss or (abs(gold.term.start - row.term) < 2 and gold.term.stop == row.term_end)
        return is_defined_there and has_its_term and 0 <= gold.definition.start - row.body < 3
    is_same_kind = ASPECTS[rule.aspect].kind == aspect.kind or (rule.aspect == "phrase" and aspect.kind == "gloss")
    is_same_kind |= rule.aspect == "remark"
    is_same_scope = (rule.aspect == "meaning") == (gold.aspect == "meaning")
    is_same_kind, is_same_scope = (
        (True, True) if rule.subject else (is_same_kind, is_same_scope)
    )  # readers have no such aspects
    lead = slice(min(row.start, gold.start), max(row.start, gold.start))
    return is_same_kind and is_same_scope and abs(row.start - gold.start) <= _LEAD and not tokens.is_content[lead].any()


def matched(tokens: Tokens, proposals: Proposals, confirmed: list[Gold]) -> list[Gold | None]:
    """For each proposal, the reader's claim that starts as it does."""
    nearby = defaultdict(list)
    for gold in confirmed:
        for at in {gold.definition.start - step for step in range(3)} | {
            *range(gold.start - _LEAD, gold.start + _LEAD + 1)
        }:
            nearby[at].append(gold)
    rows = (Proposals(*row) for row in np.column_stack(proposals).tolist())
    return [
        next((g for g in (*nearby.get(row.start, ()), *nearby.get(row.body, ())) if _is_about(tokens, row, g)), None)
        for row in rows
    ]


def same_end(tokens: Tokens, one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """Whether only marks stand between two ends."""
    words = np.append(0, tokens.is_word.cumsum())
    return words.take(one, mode="clip") == words.take(other, mode="clip")


def are_taken(tokens: Tokens, found: Proposals, confirmed: list[Gold]) -> np.ndarray:
    """Whether a reader has each finished proposal, with its definition or else its end, and its verses."""
    none = Gold("", 0, 0, range(0), range(0), range(0))
    theirs = [gold or none for gold in matched(tokens, found, confirmed)]
    definition_end, end, verse, verse_end = np.array(
        [(gold.definition.stop, gold.end, gold.verses.start, gold.verses.stop) for gold in theirs]
    ).T
    is_gloss = np.array([RULES[rule].shape == "gloss" for rule in found.rule])
    is_cut_so = np.where(
        is_gloss, same_end(tokens, found.definition_end, definition_end), same_end(tokens, found.end, end)
    )
    is_on_them = (
        (found.verse_end == found.verse)
        | (found.subject > 0)
        | ((verse <= found.verse) & (found.verse_end <= verse_end))
    )
    return (end > 0) & is_cut_so & is_on_them
