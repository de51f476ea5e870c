"""Every gloss in the release, from every book and split: what is a synonym, and what training already teaches."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

from baligh.arabic.letters import plain
from baligh.arabic.words import stems
from baligh.exam.case import Case, Stems, gist, stems_in
from baligh.exam.statements import Statement
from baligh.exam.taught import Taught

_COMMON = 150  # glosses
_SAME_PROVERB = 0.6  # of their stems


class Glosses(NamedTuple):
    """One book's, in plain text, by the stem of the word. A string has a gloss a line, and is quick to send."""

    taught: dict[str, str]  # in `train` or `validation`
    others: dict[str, str]
    taught_proverbs: list[Stems]


def _by_stem(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    found: dict[str, list[str]] = defaultdict(list)
    lines = plain("\0".join(chain.from_iterable(pairs))).replace("\n", " ").split("\0")
    for term, meaning in zip(lines[::2], lines[1::2], strict=False):
        for stem in stems(term):
            found[stem].append(meaning)
    return {stem: "\n".join(meanings) for stem, meanings in found.items()}


def glosses_of(taught: Taught, said: Sequence[Statement]) -> Glosses:
    """`said` has those of the test split, and those that were withheld."""
    others = ((one.term, one.definition) for one in said if one.definition)
    return Glosses(_by_stem(taught.glosses), _by_stem(others), [*map(stems_in, taught.proverbs)])


class Lexicon:
    def __init__(self, books: Sequence[Glosses]) -> None:
        self._taught_in = [book.taught for book in books]
        self._all_in = [*self._taught_in, *(book.others for book in books)]
        self._proverbs: dict[str, list[Stems]] = defaultdict(list)
        for proverb in (proverb for book in books for proverb in book.taught_proverbs):
            for stem in proverb:
                self._proverbs[stem].append(proverb)
        self._taught = cache(
            lambda stem: [found for line in self._lines(self._taught_in, stem) if (found := stems(line) - {stem})]
        )

    @staticmethod
    def _lines(books: Sequence[dict[str, str]], stem: str) -> set[str]:
        return {line for book in books if stem in book for line in book[stem].split("\n")}

    def _telling(self, words: Stems) -> Stems:
        """A phrase such as "a foolish man" is not glossed for the word that so many other phrases have."""
        return frozenset(stem for stem in words if len(self._lines(self._taught_in, stem)) < _COMMON) or words

    def _teaches(self, word: Stems, sense: Stems) -> bool:
        """In these words or in much the same, and in either direction."""
        for asked, answer in ((word, sense), *[(sense, word)] * (len(sense) == 1)):
            for meaning in (meaning for stem in asked for meaning in self._taught(stem)):
                if 2 * len(meaning & answer) >= min(len(meaning), len(answer)):
                    return True
        return False

    def _synonyms(self, words: Stems) -> Stems:
        lines = (line for stem in words for line in self._lines(self._all_in, stem))
        return frozenset().union(*(gist(line) for line in lines if " " not in line))

    def vetted(self, case: Case) -> Case | None:
        """None if training teaches its fact. Otherwise the case, shunning all that the books say its words can mean."""
        if case.kind == "occasion":
            proverb = stems_in(case.shown)
            like = (other for stem in proverb for other in self._proverbs.get(stem, ()))
            if any(len(proverb & other) >= _SAME_PROVERB * len(proverb | other) for other in like):
                return None
            return case._replace(shuns=case.shuns | self._synonyms(case.means))
        if case.kind not in ("sense", "word"):
            return case
        word, sense = (stems_in(case.term), case.means) if case.kind == "sense" else (case.means, stems_in(case.shown))
        heads = self._telling(word)
        if self._teaches(heads, sense):
            return None
        own = gist(plain(case.key if case.kind == "sense" else case.shown))
        senses = frozenset().union(*(gist(line) for stem in heads for line in self._lines(self._all_in, stem)))
        return case._replace(means=word | own, shuns=word | sense | senses | self._synonyms(own))
