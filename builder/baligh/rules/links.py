"""Which verses a proposal could be about, and what a network needs to choose among them."""

from typing import NamedTuple

import numpy as np

from baligh.rules.counts import Counts
from baligh.rules.lines import BASE_VERSE, CITED_VERSE, HEADING
from baligh.rules.network import Floats, Inputs, size
from baligh.rules.proposals import Proposals
from baligh.rules.table import follow_a_gloss, have_aspect, have_shape
from baligh.rules.tokens import Flags, Tokens
from baligh.rules.vocabulary import Ints

_GROUP, _CITED, _EARLIER = 12, 4, 2  # how many verses of each sort are in view
_REACH, _LONGEST_TERM = 4000, 12  # tokens
_MOST_VERSES = 4  # that one question shows


class Pairs(NamedTuple):
    """A row for each proposal and verse, in order."""

    owner: Ints
    line: Ints
    found: Ints  # the verse's token that is like the term's first, or 0
    exact: Floats  # the share of the term that the verse has word for word
    akin: Floats  # and root for root
    shared: Floats  # how many of the verse's words the answer takes up, the rare counting double
    words: Floats  # how many it could


def _ranges(first: Ints, end: Ints) -> tuple[Ints, Ints]:
    """Every number of each range, after the number of its range."""
    sizes = (end - first).clip(0)
    owner = np.repeat(np.arange(len(first)), sizes)
    return owner, np.arange(len(owner)) + (first - sizes.cumsum() + sizes)[owner]


def is_about_words(proposals: Proposals) -> Flags:
    rule = proposals.rule
    return np.asarray(have_shape(rule, "gloss", "note") & ~have_aspect(rule, "objection") & ~follow_a_gloss(rule))


def _by_words(counts: Counts, proposals: Proposals) -> list[tuple[Ints, Ints, Ints]]:
    """The verses that last had the term's words, likeliest first."""
    tokens, owner = counts.tokens, np.flatnonzero(is_about_words(proposals))
    lemma, term_end = proposals.lemma[owner], proposals.term_end[owner]
    content = np.minimum(counts.next_content[lemma], term_end - 1)
    earliest = np.maximum(tokens.line_starts[tokens.lines.entry_first[tokens.line[lemma]]], lemma - _REACH)
    found = []
    for roots, cores, bigrams in (tokens.in_base_verses, tokens.in_verses):
        second = bigrams.before(np.where(term_end > lemma + 1, tokens.bigram[lemma + 1], 0), lemma)
        found += [second - 1 - ~tokens.is_word[second - 1], cores.before(tokens.core[lemma], lemma)]
        found += [
            cores.before(tokens.types.peeled[tokens.type[lemma]], lemma),
            roots.before(tokens.root[content], lemma),
        ]
    kept = [(at >= earliest) & np.isin(tokens.role[at], (BASE_VERSE, CITED_VERSE)) for at in found]
    return [(owner[rows], tokens.line[at[rows]], at[rows]) for at, rows in zip(found, kept, strict=True)]


def _in_view(tokens: Tokens, proposals: Proposals) -> list[tuple[Ints, Ints, Ints]]:
    """The verses set out above, those cited since, and their neighbours, as notes may lag or run ahead."""
    is_wanted = have_shape(proposals.rule, "verse", "commentary") | have_aspect(proposals.rule, "objection")
    owner, lines = np.flatnonzero(is_wanted), tokens.lines
    line, base = tokens.line[proposals.start[owner]], np.flatnonzero(lines.role == BASE_VERSE)
    group_end, cited_end = lines.group_end[line], lines.cited_end[line]
    first, end = np.searchsorted(base, [np.maximum(lines.group_first[line], group_end - _GROUP), group_end])
    rows, numbers = _ranges((first - _EARLIER).clip(0), np.where(group_end > 0, end + 1, 0).clip(max=len(base)))
    near = lines.entry_first[base[numbers]] == lines.entry_first[line[rows]]
    cited_rows, cited = _ranges(np.maximum(lines.cited_first[line], cited_end - _CITED), cited_end)
    return [
        (owner[rows[near]], base[numbers[near]], np.zeros(near.sum(), np.int64)),
        (owner[cited_rows], cited, np.zeros(len(cited), np.int64)),
    ]


def _agreement(tokens: Tokens, lemma: Ints, term_end: Ints, found: Ints) -> tuple[Floats, Floats]:
    count = np.where(found > 0, (term_end - tokens.are("close")[term_end - 1] - lemma).clip(1, _LONGEST_TERM), 0)
    owner, at = _ranges(lemma, lemma + count)
    words = np.flatnonzero(tokens.is_word)
    theirs = words.take(np.searchsorted(words, found)[owner] + at - lemma[owner], mode="clip")
    types, ours, other = tokens.types, tokens.type[at], tokens.type[theirs]
    is_exact = (types.core[ours] == types.core[other]) | (types.core[ours] == types.peeled[other])
    is_exact |= types.peeled[ours] == types.core[other]
    is_exact &= tokens.line[theirs] == tokens.line[found][owner]
    is_akin = is_exact | (types.root[ours] == types.root[other]) | (types.root[ours] == types.peeled_root[other])
    exact, akin = (np.bincount(owner, flags, len(found)) / count.clip(1) for flags in (is_exact, is_akin))
    return exact.astype(np.float32), akin.astype(np.float32)


def _overlap(counts: Counts, start: Ints, end: Ints, line: Ints) -> tuple[Floats, Floats]:
    tokens, content = counts.tokens, np.flatnonzero(counts.tokens.is_content)
    bounds = np.searchsorted(content, tokens.line_starts)
    owner, numbers = _ranges(bounds[line], bounds[line + 1])
    types = tokens.type[content[numbers]]
    weight = np.where(tokens.types.rank[types] > 0, 0.5, 1)
    is_taken = counts.in_text.before(tokens.types.peeled_root[types], end[owner]) >= start[owner]
    shared, words = (np.bincount(owner, values, len(line)) for values in (weight * is_taken, weight))
    return shared.astype(np.float32), words.astype(np.float32)


def pairs_of(counts: Counts, proposals: Proposals) -> Pairs:
    tokens = counts.tokens
    owner, line, found = map(
        np.concatenate, zip(*_by_words(counts, proposals), *_in_view(tokens, proposals), strict=True)
    )
    kept = np.unique(owner << 32 | line, return_index=True)[1]
    owner, line, found = owner[kept], line[kept], found[kept]
    agreement = _agreement(tokens, proposals.lemma[owner], proposals.term_end[owner], found)
    start = np.minimum(proposals.start, proposals.term)
    return Pairs(owner, line, found, *agreement, *_overlap(counts, start[owner], proposals.end[owner], line))


def most(values: Floats, owner: Ints, count: int) -> Floats:
    """The greatest value of each proposal's pairs, or 0."""
    found = np.zeros(count, np.float32)
    np.maximum.at(found, owner, values)
    return found


def link_inputs(counts: Counts, proposals: Proposals, pairs: Pairs) -> Inputs:
    tokens, lines, line, own = counts.tokens, counts.tokens.lines, pairs.line, proposals.take(pairs.owner)
    here, distance = tokens.line[own.start], own.start - tokens.line_starts[line + 1]
    group_first, group_end = lines.group_first[here], lines.group_end[here]
    in_group, share = (group_first <= line) & (line < group_end), pairs.shared / pairs.words.clip(1)
    notes_start = tokens.line_starts[group_end]
    progress = (own.start - notes_start) / (tokens.limit[here] - notes_start).clip(1)
    is_next = np.diff(pairs.owner << 20 | line, prepend=-1) == 1
    before, after = np.roll(pairs.shared, 1) * is_next, np.roll(pairs.shared * is_next, -1)
    numbers = {
        "is in the group": in_group,
        "is a base verse": lines.role[line] == BASE_VERSE,
        "was just cited": (lines.cited_first[here] <= line) & (line < lines.cited_end[here]),
        "comes later": distance < 0,
        "is whole": lines.is_whole[line],
        "distance": size(distance),
        "lines between": size(here - line - 1),
        "a citation intervenes": lines.cited_end[here] > line + 1,
        "verses in the group": size(group_end - group_first),
        "after it in the group": size(group_end - line - 1) * in_group,
        "before it in the group": size(line - group_first) * in_group,
        "out of step": np.abs(progress - (line - group_first + 0.5) / (group_end - group_first).clip(1)) * in_group,
        "exact": pairs.exact,
        "akin": pairs.akin,
        "another is more exact": most(pairs.exact, pairs.owner, proposals.size)[pairs.owner] - pairs.exact,
        "shared": size(pairs.shared),
        "share": share,
        "another shares more": size(most(pairs.shared, pairs.owner, proposals.size)[pairs.owner] - pairs.shared),
        "the next shares": size(after),
        "the last shares": size(before),
        "length": size(own.end - own.start),
        "words in the term": size(own.term_end - own.lemma),
        "has a base text": tokens.profile.has_base_text,
    }
    at = [own.start - 1, own.start, own.lemma, own.term_end, own.term_end + 1, own.body, pairs.found - 1, pairs.found]
    return Inputs.of(at, own.rule, numbers)


def with_verses(tokens: Tokens, proposals: Proposals, pairs: Pairs, chances: Floats) -> Proposals:
    """The likeliest verse, with its likely neighbours if the claim is on whole verses. A gloss may have none."""
    verse, verse_end, in_verse = np.zeros((3, proposals.size), np.int64)
    is_earlier = pairs.line < tokens.line[proposals.start[pairs.owner]]
    order = np.lexsort((-chances * is_earlier, pairs.owner))
    best = order[np.flatnonzero(np.diff(pairs.owner[order], prepend=-1))]
    best = best[is_earlier[best] & ((chances[best] > 0.5) | ~have_shape(proposals.rule[pairs.owner[best]], "gloss"))]
    joins = (np.diff(pairs.owner << 20 | pairs.line) == 1) & ~is_about_words(proposals)[pairs.owner[1:]]
    joins &= (chances[1:] > 0.5) & (chances[:-1] > 0.5) & is_earlier[1:]
    run = np.append(0, np.cumsum(~joins))[: len(chances)]
    first, end = np.searchsorted(run, run[best]), np.searchsorted(run, run[best], "right")
    owner = pairs.owner[best]
    verse[owner], verse_end[owner] = pairs.line[first], pairs.line[end - 1] + 1
    in_verse[owner] = pairs.found[best] * (pairs.exact[best] == 1)
    is_too_many = (verse_end - verse > _MOST_VERSES) & ~have_shape(proposals.rule, "commentary")
    verse_end[is_too_many] = verse[is_too_many]
    named = np.flatnonzero(have_shape(proposals.rule, "name"))
    role, after = np.append(tokens.lines.role, [0, 0]), tokens.line[proposals.start[named]] + 1
    verse[named] = after + (role[after] == HEADING)  # a note of its meter
    poem = np.append(tokens.lines.entry_first << 32 | tokens.lines.run + 1, [-1, -1])
    is_in_entry = poem[verse[named]] >> 32 == tokens.lines.entry_first[after - 1]
    verse_end[named] = verse[named] + is_in_entry * (1 + (poem[verse[named] + 1] == poem[verse[named]]))
    return proposals._replace(verse=verse, verse_end=verse_end, in_verse=in_verse)
