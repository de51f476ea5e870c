"""Rules for damaged words: fusions, stray spaces, undotted yāʾ and impossible doubles."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from baligh.arabic.letters import MARKS
from baligh.repair.edits import Edit
from baligh.repair.lexicon import Lexicon
from baligh.sources.book import Book

# Words that are no words when they end in ى.
_UNDOTTED = re.compile(r"[وف]?(?:[بلك]?(?:الذى|التى|(?:ال)?شىء)|فى|هى|أى|لى|بى|إنى|كأنى|لأنى)")
# A particle, and what must follow for the pair to be no single word: لايسألون (they do not ask), but not لاعب.
_PARTICLE = re.compile(r"[وف]?(?:لا(?=[يت]...)|(?:إذا|هذا|إلا|إلى|على|حتى)(?=...)|(?:ما|لا|قد|لو|أو|يا)(?=[أإ]...))")
# A word on a line of its own, with what any sure spelling needs.
_SUSPECT = re.compile(rf"\n((?:{_PARTICLE.pattern}|[^ىة\n]*+(?:ى|ة..)|.*اا).*)")
_LETTER = re.compile(f".[{MARKS}]*")
_SPLIT_PREFIX = re.compile(r" ([وف]|[وب]?ال) ([ء-ي]{3,})")


def respell(marked: str, spelling: str) -> str:
    """`spelling`, which differs from `marked` in spaces or letter forms, with the diacritics of `marked`."""
    letters = [letter for letter in _LETTER.findall(marked) if letter != " "]
    if len(letters) != len(spelling.replace(" ", "")):
        return spelling
    marks = (letter[1:] for letter in letters)
    return "".join(char if char == " " else char + next(marks) for char in spelling)


def _sure_spelling(word: str, lexicon: Lexicon) -> str | None:
    counts = lexicon.counts
    if "ى" in word and _UNDOTTED.fullmatch(word):
        return word.replace("ى", "ي")
    if "اا" in word and counts[single := word.replace("اا", "ا")] > 2:
        return single
    final = re.search("[ةى](?=[^ء].)", word) if "ة" in word[:-2] or "ى" in word[:-2] else None  # these end a word
    particle = final or _PARTICLE.match(word)
    if particle and particle.end() > 1 and counts[word[: particle.end()]] > 1 and counts[word[particle.end() :]] > 1:
        return f"{word[: particle.end()]} {word[particle.end() :]}"
    return None


def _likely_halves(lexicon: Lexicon) -> list[tuple[str, str]]:
    counts = lexicon.counts
    common = {word for word, count in counts.items() if count > 4}
    return [
        (word[:cut], word[cut:])
        for word, count in counts.items()
        if count < 3 and 6 < len(word) < 24
        for cut in range(2, len(word) - 3)
        if word[:cut] in common and counts.get(word[cut:], 0) > 1 and not lexicon.is_word(word)
    ]


def _neighbours(lexicon: Lexicon, pairs: list[tuple[str, str]]) -> Counter[tuple[str, str]]:
    """How often each of these pairs of words occurs."""
    words, numbers, _, _ = vocabulary = lexicon.vocabulary
    firsts, seconds = (vocabulary.are_among({pair[side] for pair in pairs}) for side in (0, 1))
    at = np.flatnonzero(firsts[:-1] & seconds[1:])
    found = zip(numbers[at].tolist(), numbers[at + 1].tolist(), strict=True)
    return Counter((words[first], words[second]) for first, second in found)


def _fusions(lexicon: Lexicon) -> dict[str, str]:
    """A long word that occurs once is two, if the book has that pair elsewhere or the join is un-Arabic."""
    candidates = _likely_halves(lexicon)
    pairs = _neighbours(lexicon, candidates)
    return {
        first + second: f"{first} {second}"
        for first, second in candidates
        if pairs[first, second] > 1
        or (len(first) > 2 and second.startswith("ال") and len(second) > 4)
        or (len(first) > 3 and second[0] in "أإ" and lexicon.counts[first] > 20)
    }


def spelling_edits(book: Book, lexicon: Lexicon) -> Iterator[Edit]:
    text = book.bare
    spellings = _fusions(lexicon)
    suspects = _SUSPECT.findall("\n".join(["", *lexicon.counts]))
    spellings |= {word: sure for word in suspects if (sure := _sure_spelling(word, lexicon))}
    vocabulary = lexicon.vocabulary
    misspelt = vocabulary.are_among(spellings)
    for start, end in zip(vocabulary.starts[misspelt].tolist(), vocabulary.ends[misspelt].tolist(), strict=True):
        yield Edit(start, end, respell(book.slice(start, end), spellings[text[start:end]]))
    for split in _SPLIT_PREFIX.finditer(text):
        # A lone letter among lone letters is a root being spelled out: ح و ل.
        if text[split.start() - 2 : split.start() - 1] != " " and lexicon.counts[split[1] + split[2]] > 1:
            span = split.start(1), split.end()
            yield Edit(*span, book.slice(*span).replace(" ", ""))
