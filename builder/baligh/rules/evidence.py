"""What the last network sees of a finished proposal, to say how likely each of its records is to be right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from baligh.resources import settings
from baligh.rules.counts import Counts
from baligh.rules.lines import BASE_VERSE
from baligh.rules.links import Pairs, most
from baligh.rules.network import Floats, Inputs, size
from baligh.rules.proposals import Proposals
from baligh.rules.table import have_shape
from baligh.rules.tokens import Flags
from baligh.rules.vocabulary import Ints, paired
from baligh.subjects.finding import Subject

# The classes that are counted inside an answer.
_COUNTED = (
    ("stop", "question_mark"), ("comma", "semicolon"), ("colon",), ("open",), ("newline",), ("debris", "dots"),
    ("his_words",), ("he_says", "the_sense"), ("he_means", "that_is"), ("said", "recited"), ("one_says", "it_is_said"),
    ("grammar_term", "takes_case", "slot", "pronoun", "letter"), ("form_term", "plural_of", "its_origin"),
    ("figure_term", "likened", "alluded", "aim"), ("is_read", "is_recited"), ("is_said_of",),
    ("said_before",), ("disowned",), ("scholar", "someone"),
    ("this",), ("here",), ("also",), ("talk",), ("ways",), ("next_way",), ("may",), ("the_verse",),
)  # fmt: skip
_OTHER_VIEWS = ("talk", "ways", "next_way", "may", "it_is_said", "is_recited")
_NEARBY = 14  # tokens


class Doubts(NamedTuple):
    """How sure the other networks were of each proposal."""

    definition: Floats
    end: Floats
    verse: Floats
    other_verse: Floats
    exact: Floats
    shared: Floats
    least_share: Floats
    other_shared: Floats

    def take(self, rows: Ints) -> "Doubts":
        return Doubts(*(column[rows] for column in self))


def doubts_of(proposals: Proposals, definition: Floats, end: Floats, pairs: Pairs, chances: Floats) -> Doubts:
    owner, count = pairs.owner, proposals.size
    is_own = (proposals.verse[owner] <= pairs.line) & (pairs.line < proposals.verse_end[owner])
    unshared = 1 - pairs.shared / pairs.words.clip(1)
    values = (chances * is_own, chances * ~is_own, pairs.exact * is_own, pairs.shared * is_own, unshared * is_own)
    return Doubts(definition, end, *(most(each, owner, count) for each in (*values, pairs.shared * ~is_own)))


def _head(counts: Counts, proposals: Proposals) -> Ints:
    return np.minimum(counts.next_content[proposals.lemma], np.maximum(proposals.term_end - 1, 0))


def sense_keys(counts: Counts, proposals: Proposals) -> tuple[Ints, Ints]:
    """Of the word that is defined, and a column for each of its senses. A poet's name is taken as a word."""
    tokens, head, first = counts.tokens, _head(counts, proposals), counts.next_content[proposals.body]
    second = counts.next_content.take(first + 1, mode="clip")
    word = np.where(have_shape(proposals.rule, "name"), paired(tokens.core[first], first * 0), tokens.core[head])
    root, roots = tokens.root[head], tokens.root[[first, second]]
    either_way = paired(np.minimum(root, roots), np.maximum(root, roots))  # a synonym defines its own definition
    return word, np.column_stack([paired(word, roots[0]), *either_way])


def _of_the_definition(counts: Counts, own: Proposals) -> dict[str, Floats]:
    tokens, body, end = counts.tokens, own.body, own.definition_end
    word, sense = sense_keys(counts, own)
    term_root = tokens.root[_head(counts, own)]
    is_defined = end > body
    return {
        "books that define the word": size(tokens.vocabulary.defined[word] * is_defined),
        **{
            f"books with sense {n}": size(tokens.vocabulary.senses[keys] * is_defined) for n, keys in enumerate(sense.T)
        },
        "rare words in the term": size(counts.rare(own.term, own.term_end)),
        "cues in the term": size(own.term_end - own.term - counts.content(own.term, own.term_end)),
        "words of the verse in the term": size(counts.echoes(own.term, own.term_end)),
        "words in the definition": size(end - body),
        "it repeats the word's root": size(counts.in_text.before(term_root, end) >= body),
        "the answer has the root": size(counts.in_text.before(term_root, own.end) >= np.maximum(end, own.start)),
        "its words of the verse": size(counts.echoes(body, end)),
        "its unknown words": size(counts.unknown(body, end)),
        "its rare words": size(counts.rare(body, end)),
        "its pauses": size(counts.of("comma", "semicolon")(body, end)),
        "its ands": size(counts.linked(body + 1, end)),
        "its technical terms": size(counts.of(*_COUNTED[11])(body, end)),
        "past the definition": size((own.end - end) * is_defined),
    }


def _of_the_subject(counts: Counts, own: Proposals, subjects: Sequence[Subject]) -> dict[str, Flags]:
    names = np.array(["", *(subject.name for subject in subjects)])[own.subject]
    others = [name for name in settings("subjects") if name != "verse"]
    in_book = {f"the book has {name}": np.full(own.size, name in counts.tokens.profile.subjects) for name in others}
    return {f"it is on {name}": names == name for name in others} | in_book


def evidence(counts: Counts, own: Proposals, doubts: Doubts, subjects: Sequence[Subject]) -> Inputs:
    tokens, lines, start, end = counts.tokens, counts.tokens.lines, own.start, own.end
    here, has_verse = tokens.line[start], own.verse_end > own.verse
    verse_start, verse_end = tokens.line_starts[own.verse], tokens.line_starts[own.verse_end.clip(max=len(lines.role))]
    first = tokens.line_starts[lines.entry_first[here]]  # what lies outside its entry must not sway a claim
    just_before, earlier = (np.maximum(start - reach, first) for reach in (_NEARBY, 2 * _NEARBY))
    just_after, later = (np.minimum(end + reach, tokens.limit[here]) for reach in (_NEARBY, 2 * _NEARBY))
    entry_end = tokens.line_starts[np.searchsorted(lines.entry_first, lines.entry_first[here], "right")]
    head, misprints = _head(counts, own), counts.unknown(first, entry_end)
    root, word, in_its_line = tokens.root[head], tokens.core[head], np.maximum(earlier, tokens.line_starts[here])
    numbers = {
        **doubts._asdict(),
        **_of_the_definition(counts, own),
        **_of_the_subject(counts, own, subjects),
        "shared": size(doubts.shared),
        "other_shared": size(doubts.other_shared),
        "length": size(end - start),
        "words in the term": size(own.term_end - own.lemma),
        "after the term": size(np.where(own.term_end > own.term, own.body - own.term_end, 0)),
        "from the term": size(start - own.term),
        "verses": size(own.verse_end - own.verse),
        "the verse has the term": own.in_verse > 0,
        "length against the verses'": (size(end - start) - size(verse_end - verse_start)) * has_verse,
        "a base verse": (lines.role[own.verse] == BASE_VERSE) & has_verse,
        "a whole verse": lines.is_whole[own.verse] * has_verse,
        "distance": size(start - verse_end) * has_verse,
        "from the last verse": size(start - counts.last_verse_end[here]),
        "verses of the group left out": size(
            lines.group_end[here] - lines.group_first[here] - own.verse_end + own.verse
        ),
        "verses after its own": size(lines.group_end[here] - own.verse_end) * has_verse,
        "a citation intervenes": lines.cited_end[here] > own.verse_end,
        "room left": size(tokens.limit[here] - end - 2),
        "unknown words": size(counts.unknown(start, end)),
        "rare words": size(counts.rare(start, end)),
        "unknown words in the verse": size(counts.unknown(verse_start, verse_end)),
        "rare words in the verse": size(counts.rare(verse_start, verse_end)),
        "words of the verse": size(counts.echoes(own.body, end)),
        "a paraphrase is open": counts.of("he_says", "the_sense")(just_before, start) > 0,
        "the root comes again": counts.in_text.before(root, just_after) >= end,
        "the root came just before": counts.in_text.before(root, start) >= earlier,
        "misprints to expect": size(misprints / (entry_end - first).clip(200) * (end - start) * 10),
        "other words taken up": size(counts.lemmas(own.body + 1, end)),
        "rare words a word": counts.rare(start, end) / (end - start).clip(1) * 4,
        "another view is open": size(counts.of(*_OTHER_VIEWS)(in_its_line, start)),
        "another view follows": counts.of("may", "it_is_said", "is_recited", "someone")(end, np.minimum(end + 4, later))
        > 0,
        "the word was just glossed": counts.glossed.before(word, own.term) >= np.maximum(start - 4 * _NEARBY, first),
        "the word is glossed again": counts.glossed.before(word, later) >= np.maximum(own.body, own.term_end),
        "stray glosses": size(counts.stray_glosses(own.body, end)),
        "share of the verse's words": counts.echoes(own.body, end) / (end - own.body).clip(1),
        "words of the verse at first": size(counts.echoes(start, np.minimum(start + 12, end))),
        "words of the verse at last": size(counts.echoes(np.maximum(end - 20, start), end)),
        "words of the verse next": size(counts.echoes(end, just_after)),
        "the verse's very word": (own.in_verse > 0) & (tokens.type[own.in_verse] == tokens.type[own.lemma]),
        "a stop is near": counts.of("stop", "question_mark")(just_before, start) > 0,
        "another occasion intervenes": size(counts.of("is_said_of")(verse_end, start)) * has_verse,
        "lines from the verse": size(here - own.verse_end) * has_verse,
        "a speaker is near": size(counts.of("said", "recited")(just_before, start)),
        "a verdict is near": size(counts.of("disowned")(earlier, just_after)),
        "glosses before": size(counts.proposed[0](earlier, start)),
        "glosses after": size(counts.proposed[0](end, later)),
        "is punctuated": tokens.profile.is_punctuated,
        "has a base text": tokens.profile.has_base_text,
        **{f"holds proposals {shape}": size(count(own.body, end)) for shape, count in enumerate(counts.proposed)},
        **{classes[0]: size(counts.of(*classes)(start, end)) for classes in _COUNTED},
    }
    definition_end = np.where(own.definition_end > own.body, own.definition_end, own.body + 4)
    at = [
        start - 2, start - 1, start, start + 1, own.lemma, own.term_end - 1, own.term_end, own.body - 1, own.body,
        own.body + 1, own.body + 2, definition_end - 1, definition_end, definition_end + 1, end - 2, end - 1, end,
        end + 1, end + 2,
    ]  # fmt: skip
    return Inputs.of(at, own.rule, numbers)
