"""Each different word of a text, looked at once."""

import re
from dataclasses import dataclass
from typing import Self

import numpy as np

from baligh.rules.vocabulary import Ints, Vocabulary, keys_of, keys_of_bytes
from baligh.rules.word_classes import CLASSES, class_of, is_listed

# These work on all the words at once, each after a line break. A pattern that opens with one is found fastest.
_ARTICLE = re.compile(r"\n(?:[بك]?ال|لل)(?=..)")
_PREPOSITION = re.compile(r"\n(?:(?:[بك]?ال|لل)(?=..)|[وفبلك](?=...))")
_FORMATIVE = re.compile(r"\n(?:[من]?ست|[متن])(?=...)")
_WEAK = "اويءئؤ"
LETTERS, LONGEST = 44, 9


def _ending(*endings: tuple[str, int]) -> re.Pattern[str]:
    """For text that is turned round. Each group of endings comes with how many letters must stand before one."""
    forms = [(word[::-1], before) for words, before in endings for word in words.split()]
    longest_first = sorted(forms, key=lambda form: -len(form[0]))
    return re.compile("\n(?:" + "|".join(f"{form}(?={'.' * before})" for form, before in longest_first) + ")")


_PRONOUN = _ending(
    ("هما ها هم هن كم نا ني ه ك ي ا ة تهما تها تهم تهن تكم تنا تني ته تك تي", 3),
    ("ها هم ة", 2),
)
_INFLECTION = _ending(("ون ين ان ات و ت", 3))


def _lines(words: list[str]) -> str:
    return "\n".join(["", *words, ""])


def _less(ending: re.Pattern[str], lines: str) -> str:
    return ending.sub("\n", lines[::-1])[::-1]


def _keys(lines: str) -> Ints:
    return keys_of_bytes(lines.encode().split(b"\n")[1:-1])


def _roots(cores: str) -> Ints:
    """A rough frame of consonants, which most forms of a word share."""
    frames = _less(_INFLECTION, cores)
    for letter in _WEAK:
        frames = frames.replace(letter, "")
    return _keys(_FORMATIVE.sub("\n", frames))


def _is_linked(words: list[str], vocabulary: Vocabulary) -> list[bool]:
    """Whether each opens with "and". وقت (time) does not, since the books know it with the article."""
    opening = [(at, word) for at, word in enumerate(words) if word[0] in "وف" and not is_listed(word)]
    doubtful = _lines([word for _, word in opening])
    forms = (doubtful, _less(_PRONOUN, doubtful))
    with_article = np.maximum(*(vocabulary.words[_keys(form.replace("\n", "\nال"))] for form in forms))
    is_own = with_article >= vocabulary.words[keys_of(word[1:] for _, word in opening)].clip(2)
    linked = [False] * len(words)
    for (at, word), is_its_own in zip(opening, is_own.tolist(), strict=True):
        linked[at] = (
            (word[0] == "و" and len(word) > 2 and not is_its_own)
            or is_listed(word[1:])
            or (word.startswith("ال", 1) and len(word) > 4)
        )
    return linked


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
        lines = _lines(words)
        cores, peeled = (_less(_PRONOUN, prefix.sub("\n", lines)) for prefix in (_ARTICLE, _PREPOSITION))
        word, core, peeled_core = map(_keys, (lines, cores, peeled))
        codes = np.frombuffer(lines.encode("utf-16-le"), np.uint16).astype(np.int64)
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
