"""The rhyme letter (الروي): the last consonant that every line of a poem repeats."""

from collections import Counter
from collections.abc import Sequence

from baligh.arabic.letters import WORD, bare

_HAMZAS = str.maketrans("أإآؤئة", "ءءءءءه")


def rhyme_candidates(line: str) -> tuple[str, ...]:
    """The letters that could be this line's rhyme, likeliest first.

    A final long vowel or pronoun may only carry the rhyme: منازلها rhymes in ل, and so does منازلي.
    """
    word = "".join(WORD.findall(bare(line[-40:]))[-1:]).translate(_HAMZAS)
    if len(word) < 2:
        return tuple(word)
    if word[-1] == "ى":  # either a short alif, or a yāʾ printed without its dots
        return word[-2], "ا"
    stem = word.removesuffix("وا") if len(word) > 3 else word
    if stem == word and word[-1] in "اوي":
        stem = word[:-1]
    if len(stem) > 2 and stem[-1] in "هك" and stem[-2] not in "اوي":
        return (stem[-2], "ه") if stem[-1] == "ه" else ("ك", stem[-2])
    if len(stem) > 2 and stem[-1] == "ه" and stem[-2] == "ي":
        return "ه", "ي"
    if line.rstrip(" .").endswith("ة"):
        return "ت", "ه"
    return (stem[-1] if stem[-1] != "ا" else word[-1],)


def rhyme_letter(lines: Sequence[str]) -> str | None:
    votes: Counter[str] = Counter()
    for line in lines:
        for rank, letter in enumerate(rhyme_candidates(line)):
            votes[letter] += 10 - rank
    if len(lines) > 2 and votes and max(votes.values()) < 5 * len(lines):
        endings = ["".join(WORD.findall(bare(line)))[-1:] for line in lines]
        if all(ending in ("ا", "ى") for ending in endings):  # a مقصورة rhymes in the alif itself
            return "ا"
    return votes.most_common(1)[0][0] if votes else None


def all_rhyme(lines: Sequence[str]) -> bool:
    letter = rhyme_letter(lines)
    return sum(letter in rhyme_candidates(line) for line in lines) >= 0.9 * len(lines)
