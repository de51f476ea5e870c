"""The book's own vocabulary, which stands in for a dictionary."""

import re
from collections import Counter

import numpy as np

from baligh.arabic.letters import WORD, bare, fold
from baligh.arabic.words import is_function_word, readings
from baligh.sources.vocabulary import vocabulary_of

_IMPOSSIBLE = re.compile(r"اا|ىى|ة[ء-ي]|([^ل])\1\1")
_PREFIXES = re.compile("[وف]?(?:[بك]?ال|لل|[بلك])?")  # never words by themselves
_ARTICLE_ON_LAM = re.compile("[وف]?[بك]?الل")


class Lexicon:
    def __init__(self, bare_text: str) -> None:
        self.vocabulary = words, numbers, _, _ = vocabulary_of(bare_text)
        self.counts = Counter(dict(zip(words, np.bincount(numbers).tolist(), strict=True)))

    def is_word(self, word: str) -> bool:
        """Whether the book gives any reason to think that this spelling is meant."""
        if _IMPOSSIBLE.search(word):
            return False
        others = (readings(word) | {"ال" + word, "و" + word}) - {word}
        return self.counts[word] > 2 or any(len(other) > 2 and other in self.counts for other in others)

    def _is_common(self, word: str) -> bool:
        return self.counts[word] > 2 and not _IMPOSSIBLE.search(word) and not _PREFIXES.fullmatch(word)

    def spoils_a_word(self, before: str, after: str) -> bool:
        """Whether an allowed edit would plainly turn a real word into another. A judge weighs the rest."""
        old, new = WORD.findall(bare(before)), WORD.findall(bare(after))
        gone, made = [word for word in old if word not in new], [word for word in new if word not in old]
        if not gone or any(map(_IMPOSSIBLE.search, gone)):
            return False
        if len(new) > len(old):  # لاعب (a player) is not لا عب
            scraps = [word for word in made if len(word) < 3 and not is_function_word(fold(word))]
            return any(self.counts[word] < 10 or _PREFIXES.fullmatch(word) for word in scraps)
        if len(new) < len(old):  # إن ما is not إنما
            return all(map(self._is_common, gone)) and all(is_function_word(fold(word)) for word in gone)
        if len("".join(old)) == len("".join(new)):
            return False
        # A doubled letter may be the root's (مدد), or the article's before a root's (اللبن).
        lost_lam = any(_ARTICLE_ON_LAM.match(word) for word in gone) and not any(map(_ARTICLE_ON_LAM.match, made))
        is_sound = all(self._is_common(word) or len(word) < 4 for word in gone)
        return is_sound or (lost_lam and not all(self.counts[word] > 10 for word in made))
