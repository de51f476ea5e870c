"""What a whole book says of each word: its senses, and the definitions that could be turned round."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from baligh.arabic.letters import cue
from baligh.arabic.words import stem, stems_of, without_article
from baligh.claims.claim import Claim
from baligh.sources.book import Book, Span

# "Like a…": it says what the thing resembles, which names no word.
_LIKENS = cue(r"ك(?:ال|أن)\w*|كأن|مثل|شبه|شبيه|نحو|بمنزلة")
MIN_REVERSE = 12  # characters
_COMMON_STEM = 200  # definitions; a stem in more than this many says nothing about likeness


class Sense(NamedTuple):
    headword: str
    wording: tuple[str, ...]


def _place(claim: Claim) -> tuple[Span | None, Span | None]:
    return claim.term, claim.meaning


class Glossary:
    def __init__(self, book: Book, claims: Iterable[Claim]) -> None:
        self._book = book
        self._sense: dict[object, Sense] = {}
        self._first: dict[Sense, Claim] = {}  # where it is first given; or first given free of its verse
        self._main: dict[str, Sense] = {}  # by headword, the first sense that needs no verse
        self._stems: dict[Sense, set[str]] = {}
        for claim in claims:
            if claim.term and claim.meaning and (claim.definition or claim.aspect == "occasion"):
                self._note(claim, *(book.letters[start:end].split() for start, end in (claim.term, claim.meaning)))
        self._by_wording: dict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_stem: dict[str, list[Sense]] = defaultdict(list)
        for sense, stems in self._stems.items():
            self._by_wording[sense.wording].add(sense.headword)
            for root in stems:
                self._by_stem[root].append(sense)

    def _note(self, claim: Claim, term: list[str], definition: list[str]) -> None:
        sense = Sense(without_article(" ".join(term)), tuple(map(without_article, definition)))
        self._sense[_place(claim)], stands_alone = sense, bool(claim.confidence("gloss"))
        if sense not in self._first:
            self._first[sense], self._stems[sense] = claim, stems_of(definition)
        elif stands_alone and not self._first[sense].confidence("gloss"):
            self._first[sense] = claim
        if stands_alone or not claim.about.name:
            self._main.setdefault(sense.headword, sense)

    def is_first(self, claim: Claim) -> bool:
        return _place(self._first[self._sense[_place(claim)]]) == _place(claim)

    def bare_objection(self, claim: Claim) -> str | None:
        """Why a word cannot be asked with no verse. A bare question asks for the first sense that the author gives."""
        sense = self._sense[_place(claim)]
        if not self.is_first(claim):
            return "repeats_a_fact"
        is_judged = claim.written or claim.aspect == "plural"
        return None if is_judged or self._main.get(sense.headword) == sense else "needs_context"

    def _is_unique(self, sense: Sense) -> bool:
        words, stems = sense.wording, self._stems[sense]
        parts = (words[start:end] for start in range(len(words)) for end in range(start + 1, len(words) + 1))
        if any(self._by_wording.get(part, set()) - {sense.headword} for part in parts):
            return False
        postings = (self._by_stem[root] for root in stems)
        others = {other for found in postings if len(found) < _COMMON_STEM for other in found}
        rivals = (self._stems[other] for other in others if other.headword != sense.headword)
        return not any(stems <= theirs or len(stems & theirs) >= 0.6 * len(stems | theirs) for theirs in rivals)

    def reverse_objection(self, claim: Claim) -> str | None:
        assert claim.meaning
        sense, (start, end) = self._sense[_place(claim)], claim.meaning
        if not self.is_first(claim):
            return "repeats_a_fact"
        if len(" ".join(sense.wording)) < MIN_REVERSE - 2 or end - start < MIN_REVERSE:
            return "reverse_too_short"
        if not self._stems[sense].isdisjoint(map(stem, sense.headword.split())):
            return "reverse_gives_answer"
        is_likeness = _LIKENS.fullmatch(self._book.letters[start:end].split()[0])
        return "reverse_not_unique" if is_likeness or not self._is_unique(sense) else None
