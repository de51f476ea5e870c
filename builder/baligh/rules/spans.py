"""From a proposal's tokens to spans of the book."""

from typing import NamedTuple

import numpy as np

from baligh.rules.proposals import Proposals
from baligh.rules.table import have_shape
from baligh.rules.tokens import PLACES, Flags, Tokens
from baligh.rules.vocabulary import Ints


class Spans(NamedTuple):
    """A row for each proposal, of two offsets which are equal where it has no such part."""

    statement: Ints
    term: Ints
    definition: Ints
    in_verse: Ints
    verses: Ints  # lines of the book


def _between(tokens: Tokens, first: Ints, end: Ints, skipped: Ints | Flags | int = 0) -> Ints:
    start = tokens.starts.take(first, mode="clip") + skipped
    return np.column_stack([start, np.where(end > first, tokens.ends.take(end - 1, mode="clip"), start)])


def _and_is_dropped(tokens: Tokens, found: Proposals, at: Ints) -> Flags:
    """An "and" that ties an answer to what went before is no part of it, but one that is quoted is."""
    is_quoted = np.isin(tokens.place[at], [PLACES.index("opens_quotation"), PLACES.index("cited")])
    may_be_a_verses = tokens.are("plain_word", "by_word", "for_word")[at]
    may_be_a_verses &= tokens.place[at] == PLACES.index("after_verse")
    may_be_a_verses &= ~have_shape(found.rule, "gloss") | (found.in_verse > 0)
    return np.asarray((tokens.linked[at] > 0) & ~is_quoted & ~may_be_a_verses)


def spans_of(tokens: Tokens, found: Proposals) -> Spans:
    is_name = have_shape(found.rule, "name")
    end = found.end + (tokens.are("stop", "question_mark").take(found.end, mode="clip") & ~is_name)
    has_by = tokens.are("by_noun", "by_word")[found.term] & tokens.are("he_means", "alluded")[found.term - 1]
    opens_a_clause = ~(tokens.are("one_says", "he_says", "it_is_said")[found.start] & (found.term > found.start))
    words = np.flatnonzero(tokens.is_word)
    in_verse_end = (
        words.take(np.searchsorted(words, found.in_verse) + found.term_end - found.lemma - 1, mode="clip") + 1
    )
    first = tokens.lines.in_book.take(found.verse, mode="clip")
    return Spans(
        _between(tokens, found.start, end, _and_is_dropped(tokens, found, found.start) & ~is_name),
        _between(
            tokens, found.term, found.term_end, (_and_is_dropped(tokens, found, found.term) & opens_a_clause) | has_by
        ),
        _between(tokens, found.body, np.where(is_name, found.body, found.definition_end)),
        _between(tokens, found.in_verse, in_verse_end * (found.in_verse > 0)),
        np.column_stack([first, first + (found.verse_end - found.verse) * (found.subject == 0)]),
    )
