"""Proposals on an āya, a proverb or a headword. Titles and the muṣḥaf decide these, where a network decides a verse."""

from functools import cache
from typing import NamedTuple

import numpy as np

from baligh.arabic.words import has_root
from baligh.claims.aspects import ASPECTS
from baligh.rules.lines import SORTS
from baligh.rules.links import Pairs, is_about_words
from baligh.rules.proposals import Proposals
from baligh.rules.spans import spans_of
from baligh.rules.table import RULES, have_aspect, have_shape
from baligh.rules.tokens import Flags, Tokens
from baligh.rules.vocabulary import Ints
from baligh.sources.book import Span
from baligh.structure.titles import AYA, PAIR, PROVERB, ROOT
from baligh.subjects.finding import Subject


class Topics(NamedTuple):
    proposals: Proposals
    subjects: list[Subject]  # `Proposals.subject` counts these from 1


@cache
def _asked_of(subject: str) -> Flags:
    """By rule."""
    return np.array([bool(ASPECTS[rule.aspect].questions(subject)) or rule.shape == "commentary" for rule in RULES])


def is_in_its_proverb(tokens: Tokens, found: Proposals, pairs: Pairs) -> Flags:
    """A proverb has few words, so a note below it on one of them is about that one."""
    is_above = tokens.lines.group_first[tokens.line[found.start[pairs.owner]]] == pairs.line
    return np.asarray(is_above & (tokens.lines.sort[pairs.line] == SORTS.index(PROVERB)) & (pairs.exact == 1))


def _under_their_titles(tokens: Tokens, found: Proposals, terms: Ints) -> Proposals:
    """What is asked only of a title is about the one above it. A gloss is about a root if its word has that root."""
    lines = tokens.lines
    title = lines.group_first[tokens.line[found.start]]
    sort = lines.sort[title] * (lines.group_end[tokens.line[found.start]] > 0)
    is_its = (sort > 0) & have_shape(found.rule, "verse") & ~_asked_of("verse")[found.rule]
    for row in np.flatnonzero((sort == SORTS.index(ROOT)) & have_shape(found.rule, "gloss")).tolist():
        root = tokens.subjects.titles[lines.in_book[title[row]]].span
        is_its[row] = not found.in_verse[row] or found.verse[row] == title[row]
        is_its[row] &= has_root(tokens.book.letters[slice(*terms[row])], tokens.book.plain[slice(*root)])
    return found._replace(
        verse=np.where(is_its, title, found.verse), verse_end=np.where(is_its, title + 1, found.verse_end)
    )


def _fits(rules: Ints, sort: Ints) -> Flags:
    """Two words have a difference and nothing else, and an āya's heading has only its whole commentary."""
    is_pair = (sort == SORTS.index(PAIR)) == have_aspect(rules, "difference")
    return np.asarray(is_pair & ((sort != SORTS.index(AYA)) | have_shape(rules, "commentary")))


def with_subjects(tokens: Tokens, found: Proposals) -> Topics:
    """One on a title or an āya loses its verses. One that is asked of no subject that it has is left with none."""
    subject, subjects = np.zeros(found.size, np.int64), list[Subject]()

    def note(rows: Ints, about: Subject | None) -> None:
        if about:
            subjects.append(about)
            subject[rows[_asked_of(about.name)[found.rule[rows]]]] = len(subjects)

    if tokens.subjects.titles or tokens.subjects.track:
        terms = spans_of(tokens, found._replace(term=found.lemma)).term
        found = _under_their_titles(tokens, found, terms)
        sort = tokens.lines.sort[found.verse] * (found.verse_end > found.verse)
        titled = np.flatnonzero((sort > 0) & _fits(found.rule, sort))
        titled = titled[np.argsort(found.verse[titled], kind="stable")]
        for rows in filter(len, np.split(titled, np.flatnonzero(np.diff(found.verse[titled])) + 1)):
            note(rows, tokens.subjects.of_title(tokens.subjects.titles[tokens.lines.in_book[found.verse[rows[0]]]]))
        is_of_a_poem = (sort == 0) & (found.in_verse > 0) & (tokens.line[found.start] == found.verse + 1)
        for row in np.flatnonzero(is_about_words(found) & ~is_of_a_poem) if tokens.subjects.track else ():
            note(np.array([row]), tokens.subjects.aya(Span(*terms[row].tolist())))
        keeps_verses = (sort == 0) & (subject == 0)
        is_proverbs = np.array([False, *(about.name == "proverb" for about in subjects)])[subject]
        found = found._replace(
            verse_end=np.where(keeps_verses | (subject > 0) & (sort > 0), found.verse_end, found.verse),
            in_verse=found.in_verse * (keeps_verses | is_proverbs),
        )
    is_asked = (subject > 0) | _asked_of("verse")[found.rule]
    return Topics(found._replace(subject=subject, verse_end=np.where(is_asked, found.verse_end, found.verse)), subjects)
