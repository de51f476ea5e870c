"""Whether two claims are one fact."""

from baligh.claims.aspects import ASPECTS
from baligh.claims.claim import Claim
from baligh.sources.book import Span

_ON_A_WORDS_MEANING = {"gloss", "meaning"}
_TOGETHER = 8  # characters: "and his words:" may open one of two cuts


def shared(one: Span, other: Span) -> float:
    """The share of the shorter that the longer holds. It is not positive if they stand apart."""
    return (min(one.end, other.end) - max(one.start, other.start)) / min(one.end - one.start, other.end - other.start)


def _says_its_meaning_again(gloss: Claim, other: Claim) -> bool:
    """A gloss inside a longer note is a fact of its own, unless that note is about the same meaning."""
    assert gloss.term and gloss.meaning
    if other.sense or other.kind == "parallel":
        return False
    if abs(gloss.statement.start - other.statement.start) + abs(gloss.statement.end - other.statement.end) < _TOGETHER:
        return True
    is_on_its_word = other.term is not None and shared(gloss.term, other.term) > 0
    opens_with_it = gloss.statement.start <= other.statement.start <= gloss.meaning.start
    return other.kind in _ON_A_WORDS_MEANING and (is_on_its_word or opens_with_it)


def repeats(one: Claim, other: Claim) -> bool:
    overlap = shared(one.statement, other.statement)
    if overlap <= 0:
        return False
    if one.term and one.meaning and other.term and other.meaning:
        return shared(one.meaning, other.meaning) > 0 and shared(one.term, other.term) > 0
    if one.term and one.meaning:
        return _says_its_meaning_again(one, other)
    if other.term and other.meaning:
        return _says_its_meaning_again(other, one)
    if "name" in (shapes := {ASPECTS[claim.aspect].shape for claim in (one, other)}):
        return len(shapes) == 1
    return abs(one.statement.start - other.statement.start) < _TOGETHER or (one.kind == other.kind and overlap > 0.5)
