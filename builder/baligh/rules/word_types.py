"""Each different word of a text, looked at once."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from baligh.rules.vocabulary import Ints, Vocabulary, keys_of
from baligh.rules.word_classes import CLASSES, class_of, is_listed

# These work on all the words at once, a word a line.
_ARTICLE = re.compile(r"^(?:[بك]?ال|لل)(?=..)", re.MULTILINE)
_PREPOSITION = re.compile(r"^(?:[بك]?ال|لل)(?=..)|^[وفبلك](?=...)", re.MULTILINE)
_PRONOUN = re.compile(r"(?:(?<=...)(?:ت?(?:هما|ها|هم|هن|كم|نا|ني|[هكي])|[اة])|(?<=..)(?:ها|هم|ة))$", re.MULTILINE)
_INFLECTION = re.compile(r"(?<=...)(?:ون|ين|ان|ات|و|ت)$", re.MULTILINE)
_WEAK = re.compile(r"[اويءئؤ]")
_FORMATIVE = re.compile(r"^(?:[من]?ست|[متن])(?=...)", re.MULTILINE)
LETTERS, LONGEST = 44, 9


def _roots(cores: str) -> Ints:
    """A rough frame of consonants, which most forms of a word share."""
    return keys_of(_FORMATIVE.sub("", _WEAK.sub("", _INFLECTION.sub("", cores))).split("\n"))


def _is_linked(words: list[str], vocabulary: Vocabulary) -> list[bool]:
    """Whether each opens with "and". وقت (time) does not, since the books know it with the article."""
    doubtful = [word for word in words if word[0] == "و" and len(word) > 2]
    cores = _PRONOUN.sub("", "\n".join(doubtful)).split()
    with_article = np.maximum(
        *(vocabulary.words[keys_of("ال" + word for word in forms)] for forms in (doubtful, cores))
    )
    without = vocabulary.words[keys_of(word[1:] for word in doubtful)]
    linked = {word for word, is_own in zip(doubtful, with_article >= without.clip(2), strict=True) if not is_own}
    return [
        word[0] in "وف"
        and not is_listed(word)
        and (word in linked or is_listed(word[1:]) or (word.startswith("ال", 1) and len(word) > 4))
        for word in words
    ]


@dataclass(frozen=True)
class WordTypes:
    """A column for each fact, and a row for each word. All but `linked` are of the word less its "and"."""

    linked: Ints
    word_class: Ints
    word: Ints
    core: Ints  # less its article and pronoun
    peeled: Ints  # less a first letter that may be a preposition
    root: Ints
    peeled_root: Ints
    books: Ints  # how many of the catalogue's books have it
    core_books: Ints
    rank: Ints
    spelling: Ints  # its first two letters, its last two and its length

    @classmethod
    def of(cls, printed: list[str], vocabulary: Vocabulary) -> Self:
        linked = _is_linked(printed, vocabulary)
        words = [word[1:] if is_linked else word for word, is_linked in zip(printed, linked, strict=True)]
        lines = "\n".join(words)
        cores, peeled = (_PRONOUN.sub("", prefix.sub("", lines)) for prefix in (_ARTICLE, _PREPOSITION))
        word, core, peeled_core = keys_of(words), keys_of(cores.split("\n")), keys_of(peeled.split("\n"))
        codes = np.frombuffer(f"\n{lines}\n".encode("utf-16-le"), np.uint16).astype(np.int64)
        edges, letters = np.flatnonzero(codes == ord("\n")), (codes - 0x620).clip(0, LETTERS - 1)
        first, end = edges[:-1] + 1, edges[1:]
        return cls(
            linked=np.array(linked, np.int64),
            word_class=np.array([*map(class_of, words)], np.int64),
            word=word,
            core=core,
            peeled=peeled_core,
            root=_roots(cores),
            peeled_root=_roots(peeled),
            books=vocabulary.words[word],
            core_books=np.maximum(vocabulary.cores[core], vocabulary.cores[peeled_core]),
            rank=vocabulary.common[word],
            spelling=np.stack([*letters[[first, first + 1, end - 2, end - 1]], (end - first).clip(max=LONGEST)], 1),
        )

    @property
    def is_content(self) -> np.ndarray:
        """A word that is no cue and no function word."""
        is_shape = (self.word_class >= CLASSES["noun"]) & (self.word_class <= CLASSES["plain_word"])
        return np.asarray(is_shape | (self.word_class == CLASSES["kind_of"]))
