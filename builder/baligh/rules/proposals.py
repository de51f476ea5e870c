"""What the rules propose in a run of entries."""

from itertools import chain
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np

from baligh.rules.patterns import compiled, symbols
from baligh.rules.table import RULES, follow_a_gloss, have_aspect, have_shape, have_views
from baligh.rules.tokens import Flags, Tokens
from baligh.rules.vocabulary import Ints

# In place of an aspect's number: all glosses of a term are one thing, and a parsing with its views is cut apart.
_WITH_VIEWS, _ANY_GLOSS = 62, 63


class Proposals(NamedTuple):
    """A column for each fact, and a row a proposal. Positions count tokens, and what is absent is empty."""

    rule: Ints  # an index of RULES
    start: Ints
    term: Ints
    lemma: Ints  # where the verse's words start, in the term
    term_end: Ints
    body: Ints  # where a definition would start
    # The scorer finds these.
    definition_end: Ints
    end: Ints
    verse: Ints  # a line
    verse_end: Ints
    in_verse: Ints  # the verse's own token for the term, where it has all of the term; or else 0
    subject: Ints  # where it is no verse; see topics.py

    @property
    def size(self) -> int:
        return len(self.rule)

    def take(self, rows: Ints | Flags) -> Self:
        return type(self)(*(column[rows] for column in self))

    @property
    def may_define(self) -> Flags:
        """A short phrase's paraphrase, a proverb's occasion and a poet's name are cut as a definition is."""
        is_short_phrase = have_aspect(self.rule, "phrase") & (self.term_end - self.term <= 7)
        return np.asarray(have_shape(self.rule, "gloss", "name") | is_short_phrase | have_aspect(self.rule, "occasion"))


def _matches(text: str, number: int) -> Ints:
    pattern = compiled(RULES[number].pattern)
    start, term, lemma = (pattern.groupindex.get(name, 0) for name in ("start", "term", "lemma"))
    edges = chain.from_iterable(chain.from_iterable(map(attrgetter("regs"), pattern.finditer(text))))
    spans = np.fromiter(edges, np.int64).reshape(-1, pattern.groups + 1, 2)
    first = spans[:, start, 0]
    terms = (spans[:, term, 0], spans[:, lemma or term, 0], spans[:, term, 1]) if term else (first, first, first)
    return np.stack([np.full(len(spans), number), first, *terms, spans[:, 0, 1]])


def _with_its_lead(tokens: Tokens, start: Ints) -> Ints:
    """An answer keeps the words that bring in its term: وأما قوله: «…» (and as for his words)."""
    cites = tokens.are("his_words", "sense_of", "as_for", "exalted")
    start = start - tokens.are("open")[start - 1]
    start -= tokens.are("colon")[start - 1] & cites[start - 2]
    for _ in range(4):
        start -= cites[start - 1] & ((tokens.linked[start] == 0) | tokens.are("open")[start])
    return np.asarray(start)


def _parse_with_views(rules: Ints) -> Flags:
    return have_views(rules) & have_aspect(rules, "syntax")


def are_second_cuts(found: Proposals) -> Flags:
    """A parsing that runs through all its views stands in for one that the scorer cut, if that one falls."""
    has_views = _parse_with_views(found.rule)
    return has_views & np.isin(found.start, found.start[have_aspect(found.rule, "syntax") & ~has_views])


def propose(tokens: Tokens) -> Proposals:
    """In the book's order. Of two rules that find the same thing, the one that stands first in the table keeps it."""
    text = symbols(tokens)
    wanted = [number for number, rule in enumerate(RULES) if rule.subject in (None, *tokens.profile.subjects)]
    rule, start, term, lemma, term_end, body = np.hstack([_matches(text, number) for number in wanted])
    start = np.where((term == start) & (term_end > term), _with_its_lead(tokens, start), start)
    start = np.where(have_shape(rule, "name"), body, start)
    is_quoted = tokens.are("open")[lemma] & (term_end > lemma)
    is_all = is_quoted & (term == lemma)  # the marks are no part of the term
    term, lemma, term_end = term + is_all, lemma + is_quoted, term_end - is_all
    aspect = np.unique([each.aspect for each in RULES], return_inverse=True)[1][rule]
    aspect = np.where(_parse_with_views(rule), _WITH_VIEWS, aspect)
    is_gloss = have_shape(rule, "gloss") & ~follow_a_gloss(rule)
    same = np.where(is_gloss, term << 30 | _ANY_GLOSS, start << 30 | aspect) | (term_end - term) << 12
    kept = np.unique(same, return_index=True)[1]
    found = Proposals(rule, start, term, lemma, term_end, body, body, start, *np.zeros((4, len(rule)), np.int64))
    return found.take(kept[np.argsort(start[kept], kind="stable")])
