"""A run of entries, tokenised once. Everything that rules and the scorer look at is a column with a row a token."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from baligh.arabic.letters import CODEC, codes_of
from baligh.claims.excerpt import Excerpt
from baligh.rules.lines import BASE_VERSE, CITED_VERSE, HEADING, PROSE, lines_of
from baligh.rules.vocabulary import Ints, Vocabulary, keys_of, paired, places_in
from baligh.rules.word_classes import CLASSES
from baligh.rules.word_types import WordTypes
from baligh.subjects.ayat import Track, spelled

Flags = NDArray[np.bool_]
# Where a token stands: inside a clause; after a pause; after a full stop; first in a paragraph; first after a verse;
# first in quotation marks; after "his words" or "the sense of".
PLACES = ("mid_clause", "after_pause", "after_stop", "opens_paragraph", "after_verse", "opens_quotation", "cited")
# What the verses in view have of it: nothing; its root; the word; the word with the one before it.
ECHOES = ("not_in_verse", "root_in_verse", "word_in_verse", "follows_in_verse")
_EARLIER_VERSES = 3  # a note may lag behind its verse

_SIMPLIFIED = {",": "،,-–—", ";": "؛;", "?": "؟?", "(": "«([{﴿", ")": "»)]}﴾", ".": ".…", ":": ":", "!": "!", "|": "\n"}
_BYTES = np.full(1 << 16, ord("#"), np.uint8)
_BYTES[ord(" ")] = 0
for _mark, _forms in _SIMPLIFIED.items():
    _BYTES[[*map(ord, _forms)]] = ord(_mark)
for _letter in (*range(0x621, 0x63B), *range(0x641, 0x64B)):
    _BYTES[_letter] = chr(_letter).encode(CODEC)[0]


def _cut(text: str) -> tuple[Ints, Ints, Ints, list[str]]:
    """Each token's start, end and number among the different ones; and those. A token is a word, a number or a mark."""
    codes = _BYTES.take(codes_of(text), mode="clip")
    is_letter, is_run = codes > 127, (codes == ord("#")) | (codes == ord("."))
    goes_on = np.append((is_letter[1:] & is_letter[:-1]) | (is_run[1:] & (codes[1:] == codes[:-1])), False)
    starts, ends = np.flatnonzero((codes > 0) & ~np.roll(goes_on, 1)), np.flatnonzero((codes > 0) & ~goes_on) + 1
    # The next eight bytes at each offset, as one number, so that a word is hashed in two steps.
    eights = np.ndarray(len(codes) + 8, np.uint64, codes.tobytes() + bytes(16), strides=(1,))
    sizes, masks = ends - starts, np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)
    head, tail = eights[starts] & masks[sizes.clip(max=8)], eights[starts + 8] & masks[(sizes - 8).clip(0, 8)]
    _, firsts, types = np.unique(head + tail * np.uint64(0x9E3779B97F4A7C15), return_index=True, return_inverse=True)
    simple = codes.tobytes().decode(CODEC)
    words = [simple[start:end] for start, end in zip(starts[firsts].tolist(), ends[firsts].tolist(), strict=True)]
    return starts, ends, types, words


class Sightings:
    """Where each key has stood among some tokens."""

    def __init__(self, at: Ints, *keys: Ints) -> None:
        self._sorted = np.sort(np.concatenate([[-1], *(key << 32 | at for key in keys)]))

    def before(self, keys: Ints, at: Ints) -> Ints:
        """The last token before each `at` that has its key, or -1."""
        found = self._sorted[places_in(self._sorted, keys << 32 | at) - 1]
        return np.where(found >> 32 == keys, found & 0xFFFFFFFF, -1)


class Tokens:
    def __init__(self, run: Sequence[Excerpt], vocabulary: Vocabulary) -> None:
        self.book, self.profile, self.subjects = run[0].book, run[0].layout.profile, run[0].subjects
        self.lines = lines_of(self.book, run[0].layout, self.subjects.titles, [excerpt.entry for excerpt in run])
        first, last = run[0].span.start, run[-1].span.end
        starts, ends, self.type, self._printed = _cut(self.book.plain[first:last] + "\n")
        self.starts, self.ends = starts + first, ends + first
        self.vocabulary, self.types = vocabulary, WordTypes.of(self._printed, vocabulary)
        self.line_starts = np.searchsorted(self.starts, [*self.lines.start, last + 1])
        self.line = np.repeat(np.arange(len(self.lines.start)), np.diff(self.line_starts))
        self.role = self.lines.role[self.line]
        self.printed_class = self.types.word_class[self.type]
        in_place = np.array([0, CLASSES["verse"], CLASSES["verse"], CLASSES["heading"]])[self.role]
        is_own = (self.role == PROSE) | (self.printed_class == CLASSES["newline"])
        self.word_class = np.where(is_own, self.printed_class, in_place)
        self.is_word = self.printed_class >= CLASSES["and_alone"]
        self.is_content = self.types.is_content[self.type]
        self.linked = self.types.linked[self.type]

    def __len__(self) -> int:
        return len(self.type)

    def are(self, *names: str) -> Flags:
        is_named = np.zeros(len(CLASSES), bool)
        is_named[[CLASSES[name] for name in names]] = True
        return is_named.take(self.word_class)

    @cached_property
    def core(self) -> Ints:
        return self.types.core[self.type]

    @cached_property
    def root(self) -> Ints:
        return self.types.root[self.type]

    @cached_property
    def bigram(self) -> Ints:
        """A word with the word before it, whatever marks stand between."""
        at, keys = np.flatnonzero(self.is_word), np.zeros(len(self), np.int64)
        roots = self.types.peeled_root[self.type[at]]
        keys[at] = paired(np.roll(roots, 1), roots)
        return keys

    def _in_verses(self, roles: Sequence[int]) -> tuple[Sightings, Sightings, Sightings]:
        at = np.flatnonzero(self.is_word & np.isin(self.lines.role, roles)[self.line])
        types = self.type[at]
        return (
            Sightings(at, self.root[at], self.types.peeled_root[types]),
            Sightings(at, self.core[at], self.types.peeled[types]),
            Sightings(at, self.bigram[at]),
        )

    @cached_property
    def in_base_verses(self) -> tuple[Sightings, Sightings, Sightings]:
        """By root, by word and by pair of words."""
        return self._in_verses([BASE_VERSE])

    @cached_property
    def in_verses(self) -> tuple[Sightings, Sightings, Sightings]:
        return self._in_verses([BASE_VERSE, CITED_VERSE])

    @cached_property
    def echo(self) -> Ints:
        """An index of ECHOES."""
        lines = self.lines
        base = np.append(np.flatnonzero(lines.role == BASE_VERSE), 0)
        earlier = base[(np.searchsorted(base[:-1], lines.group_first) - _EARLIER_VERSES).clip(0)]
        nearest = np.where(lines.group_end > 0, np.minimum(earlier, lines.group_first), lines.cited_first)
        in_view = self.line_starts[np.maximum(nearest, lines.entry_first)]
        has_verses = (lines.role == PROSE) & (lines.group_end + lines.cited_end > 0)
        at, echo = np.flatnonzero(self.is_word & has_verses[self.line]), np.zeros(len(self), np.int64)
        roots, cores, bigrams = self.in_verses
        # A word that is in a verse has its root there, so each search looks only at what the last one found.
        at = at[roots.before(self.root[at], at) >= in_view[self.line[at]]]
        echo[at] = self.is_content[at]
        echo[at[cores.before(self.core[at], at) >= in_view[self.line[at]]]] = 2
        echo[at[bigrams.before(self.bigram[at], at) >= in_view[self.line[at]]]] = 3
        track = self.subjects.track
        return np.maximum(echo, self._echo_of_ayat(track)) if track and track.offsets else echo

    def _echo_of_ayat(self, track: Track) -> Ints:
        """The āyāt that the book has come to are in view as verses are."""
        theirs, at = keys_of(word for words in track.words for word in words), np.flatnonzero(self.is_word)
        ours = keys_of(spelled(word) or "ا" for word in self._printed)[self.type[at]]
        sighting = np.searchsorted(track.offsets, self.starts[at], "right")
        firsts, numbers = np.array(track.firsts), np.array([0, *track.numbers, len(track.words) - 1])
        first, end, echo = firsts[numbers[sighting]], firsts[numbers[sighting + 1] + 1], np.zeros(len(self), np.int64)
        less_and = keys_of(spelled(word[word[0] in "وف" :]) for word in self._printed)[self.type[at]]
        words = Sightings(np.arange(len(theirs)), theirs)
        pairs = Sightings(np.arange(len(theirs)), paired(np.roll(theirs, 1), theirs))
        echo[at[np.maximum(words.before(ours, end), words.before(less_and, end)) >= first]] = 2
        echo[at[pairs.before(paired(np.roll(ours, 1), ours), end) >= first]] = 3
        return echo

    @cached_property
    def place(self) -> Ints:
        """An index of PLACES."""
        place = np.zeros(len(self), np.int64)
        place[np.roll(self.are("comma", "semicolon", "colon", "close", "label", "dots", "scholar", "someone"), 1)] = 1
        place[np.roll(self.are("stop", "question_mark"), 1)] = 2
        place[np.roll(self.are("open"), 1)] = 5
        cites = self.are("his_words", "by_his_words", "sense_of", "as_for")
        for _ in range(2):
            cites |= np.roll(cites, 1) & self.are("exalted")
        place[np.roll(cites, 1) | (np.roll(cites, 2) & np.roll(self.are("colon"), 1))] = 6
        after = np.roll(self.lines.role, 1)
        place[self.line_starts[:-1]] = np.where((after == PROSE) | (after == HEADING), 3, 4)
        return place

    @cached_property
    def limit(self) -> Ints:
        """By line, the token at which an answer that starts there must have ended."""
        barriers = np.append(np.flatnonzero(self.lines.is_barrier), len(self.lines.role))
        return np.asarray(self.line_starts[barriers[np.searchsorted(barriers, np.arange(barriers[-1]), "right")]])
