"""The book's own vocabulary, which stands in for a dictionary."""

import re
from collections import Counter

from baligh.arabic.letters import WORD, letters_only
from baligh.arabic.words import readings

_IMPOSSIBLE = re.compile(r"اا|ىى|ة[ء-ي]|([^ل])\1\1")
_UNJOINED = "اأإآدذرزوؤةىء"
_MEETING_LETTERS = "لنتكهيو"  # an affix and its stem can meet in two of these: تتبع, اللبن, أمكننا


class Lexicon:
    def __init__(self, bare_text: str) -> None:
        self.letters = letters_only(bare_text)
        self.words = self.letters.split()
        self.counts = Counter(self.words)

    def is_word(self, word: str) -> bool:
        """Whether the book gives any reason to think that this spelling is meant."""
        if _IMPOSSIBLE.search(word):
            return False
        others = (readings(word) | {"ال" + word, "و" + word}) - {word}
        return self.counts[word] > 2 or any(len(other) > 2 and other in self.counts for other in others)

    def spoils_a_word(self, before: str, after: str) -> bool:
        """Whether an edit that the guard allows would still turn one real word into another."""
        old, new = WORD.findall(before), WORD.findall(after)
        gone, made = [word for word in old if word not in new], [word for word in new if word not in old]
        if not gone or all(map(self.is_word, gone)):
            return bool(gone)
        known = [word in self.counts or self.is_word(word) for word in made]
        if len(made) > len(gone):
            # Words fuse where the first ends in a letter that does not join. A short word that is rare here may be
            # sound all the same: لاعب is not لا عب, nor الكتابان الكتاب ان.
            is_plausible = made[0][-1] in _UNJOINED and min(map(len, gone)) > 6 and len(made[-1]) > 2
            return not (is_plausible and any(known))
        if not all(known):
            return True
        if any(map(_IMPOSSIBLE.search, gone)) or len(made) < len(gone) or [*map(len, old)] == [*map(len, new)]:
            return False
        doubles = [double for word in gone for double in re.finditer(r"(.)\1", word)]
        return any(len(d.string) < 6 or d.start() < 2 or d[1] in _MEETING_LETTERS for d in doubles)
