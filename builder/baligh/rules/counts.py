"""How many tokens of some sort stand in each of many spans."""

from functools import cached_property

import numpy as np

from baligh.rules.lines import PROSE
from baligh.rules.proposals import Proposals
from baligh.rules.table import have_shape
from baligh.rules.tokens import Flags, Sightings, Tokens
from baligh.rules.vocabulary import Ints


class Counter:
    def __init__(self, flags: Flags) -> None:
        self._before = np.zeros(len(flags) + 1, np.int32)  # there are dozens of these, so their width matters
        self._before[1:] = flags
        self._before.cumsum(out=self._before)

    def __call__(self, start: Ints, end: Ints) -> Ints:
        return np.asarray(self._before.take(end, mode="clip") - self._before.take(start, mode="clip"))


class Counts:
    """`proposals` are all that the rules made, since where one starts, another may end."""

    def __init__(self, tokens: Tokens, proposals: Proposals) -> None:
        self.tokens, self._proposals = tokens, proposals
        self._of_classes: dict[tuple[str, ...], Counter] = {}

    def of(self, *classes: str) -> Counter:
        if classes not in self._of_classes:
            self._of_classes[classes] = Counter(self.tokens.are(*classes))
        return self._of_classes[classes]

    @cached_property
    def starts(self) -> list[Flags]:
        """Where a gloss, a note on some words, and a note on a verse are proposed."""
        found = [np.zeros(len(self.tokens), bool) for _ in range(3)]
        for flags, shape in zip(found, ("gloss", "note", "verse"), strict=True):
            flags[self._proposals.start[have_shape(self._proposals.rule, shape)]] = True  # type: ignore[arg-type]
        return found

    @cached_property
    def proposed(self) -> list[Counter]:
        return [*map(Counter, self.starts)]

    @cached_property
    def glossed(self) -> Sightings:
        """The words that stand before a colon, by their core."""
        at = np.flatnonzero(self.tokens.is_content & self._before_a_colon)
        return Sightings(at, self.tokens.core[at])

    @cached_property
    def _before_a_colon(self) -> Flags:
        colon = self.tokens.are("colon", "that_is")
        return np.asarray(
            np.roll(colon, -1) | np.roll(colon, -2) & np.roll(self.tokens.are("close", "also", "here"), -1)
        )

    @cached_property
    def stray_glosses(self) -> Counter:
        """Of words that no recent verse has."""
        return Counter(self.tokens.is_content & (self._before_a_colon | self.starts[0]) & (self.tokens.echo == 0))

    @cached_property
    def lemmas(self) -> Counter:
        """Quotations with a colon after them, each of which opens a note of its own."""
        return Counter(self.tokens.are("close") & np.roll(self.tokens.are("colon"), -1))

    @cached_property
    def echoes(self) -> Counter:
        return Counter((self.tokens.echo > 0) & self.tokens.is_content)

    @cached_property
    def content(self) -> Counter:
        return Counter(self.tokens.is_content)

    @cached_property
    def linked(self) -> Counter:
        return Counter(self.tokens.linked > 0)

    @cached_property
    def unknown(self) -> Counter:
        """Words that no two books have in any form. Most are typing errors."""
        types = self.tokens.types
        return Counter((types.is_content & (types.books + types.core_books == 0))[self.tokens.type])

    @cached_property
    def rare(self) -> Counter:
        types = self.tokens.types
        return Counter((types.is_content & (types.books == 0))[self.tokens.type])

    @cached_property
    def depth(self) -> Ints:
        """How many brackets are open before each token."""
        steps = self.tokens.are("open").astype(np.int64) - self.tokens.are("close")
        return np.asarray(steps.cumsum() - steps)

    @cached_property
    def in_text(self) -> Sightings:
        """By root."""
        at = np.flatnonzero(self.tokens.is_content)
        root, peeled = self.tokens.root[at], self.tokens.types.peeled_root[self.tokens.type[at]]
        return Sightings(np.append(at, at[root != peeled]), np.append(root, peeled[root != peeled]))

    @cached_property
    def next_content(self) -> Ints:
        """For each token, the first from it on that is no cue and no function word."""
        at = np.where(self.tokens.is_content, np.arange(len(self.tokens)), len(self.tokens) - 1)
        return np.asarray(np.minimum.accumulate(at[::-1])[::-1])

    @cached_property
    def last_verse_end(self) -> Ints:
        """By line, the token after the last verse or heading."""
        lines = self.tokens
        return np.asarray(np.maximum.accumulate(np.where(lines.lines.role != PROSE, lines.line_starts[1:], 0)))
