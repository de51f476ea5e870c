"""Matching a word with its other forms, without a dictionary. Everything here takes plain text."""

import re
from collections.abc import Iterable
from functools import lru_cache

from baligh.arabic.letters import CODEC, WORD, wordset

FUNCTION_WORDS = wordset("""
من في على عن إلى حتى إذا إذ إن أن كأن لكن لو لولا لما لم لن لا ما قد ثم أو أم بل هل يا أي كل بعض غير مثل بين عند مع
هو هي هم هن هما أنا أنت نحن هذا هذه ذلك تلك ذاك هؤلاء الذي التي الذين كان كانت يكون تكون ليس له لها لهم لنا لي لك به
بها بهم بنا بي بك فيه فيها فيهم منه منها منهم منا مني منك عليه عليها عليهم علينا عليك عنه عنها عنهم إليه إليها إليهم
إليك أنه أنها أنهم أني إنما كأنه كأنها لأن لأنه لأنها كما بما مما فيما إلا بعد قبل قال قالت يقول قوله يقال كذا كذلك
أيضا بن ابن لقد أما ذو ذا ذي كيف أين متى هنا ههنا هاهنا ها
""")
_JOINED_FUNCTION_WORDS = frozenset(particle + word for word in FUNCTION_WORDS for particle in ("", "و", "ف"))
_PREFIX = re.compile("[وف]?(?:[بك]?ال|لل|[بلك])|[وف]")
_PRONOUNS = ("هما", "كما", "ها", "هم", "هن", "كم", "نا", "ني", "ه", "ك", "ي")
_ENDING = re.compile("(?:هما|ها|هم|هن|كم|نا|ني|ون|ين|ان|ات|وا|[هكيةات])$")
# A list, since `translate` is slow over a letter that its table lacks.
_WEAK = [None if chr(code) in "اويءئؤة" else code for code in range(0x700)]


def is_function_word(word: str) -> bool:
    return word in _JOINED_FUNCTION_WORDS


def without_article(word: str) -> str:
    return word[2:] if word.startswith("ال") and len(word) > 3 else word


@lru_cache(1 << 17)
def readings(token: str) -> frozenset[str]:
    """The bare words that a token could be, once particles and pronouns are peeled: وبسيوفهم → سيوف."""
    heads = {token, token[1:]} if token[0] in "وف" else {token}
    heads |= {head[1:] for head in heads if head[:1] in ("ب", "ل", "ك")}
    found = {head[2:] for head in heads if head.startswith("ال")}
    for head in (token, token[1:] if token[0] in "وف" else ""):
        if head.startswith("لل"):
            found |= {head[2:], head[1:]}
    for head in heads:
        found.add(head)
        if head.startswith("ال"):
            if head.endswith("ا"):  # the rhyme's long vowel
                found.add(head[2:-1])
            continue
        for ending in (*_PRONOUNS, "ا"):
            if head.endswith(ending) and len(stem := head[: -len(ending)]) > 1:
                found.add(stem)
                if stem[-1] == "ت":
                    found.add(stem[:-1] + "ة")
    return frozenset(word for word in found if len(word) > 1) | {token}


def _stem(word: str) -> str:
    """A rough consonant frame that most forms of a word share. Good for counting echoes, too loose to identify one."""
    core = word[prefix.end() :] if (prefix := _PREFIX.match(word)) else word
    core = core if len(core) > 2 else without_article(word)
    if (ending := _ENDING.search(core, len(core) - 3)) and ending.start() > 2:
        core = core[: ending.start()]
    frame = core.translate(_WEAK)
    if len(frame) > 3 and frame[0] in "متن":
        frame = frame[1:]
    return frame if len(frame) > 1 else core


stem = lru_cache(1 << 17)(_stem)


def content_stem(word: str) -> str:
    """Empty for a word that is no content word. Over a list of distinct words, a cache costs more than it saves."""
    return "" if len(word) < 3 or is_function_word(word) else _stem(word)


class _ContentStems(dict[str, str]):
    """A dictionary is the quickest cache, and a language's vocabulary bounds it."""

    def __missing__(self, word: str) -> str:
        if len(self) > 1 << 20:
            self.clear()
        found = self[word] = content_stem(word)
        return found


_cached_content_stem = _ContentStems().__getitem__


def stems_of(words: Iterable[str]) -> set[str]:
    """The stems of the content words."""
    found = set(map(_cached_content_stem, words))
    found.discard("")
    return found


def stems(text: str) -> set[str]:
    return stems_of(WORD.findall(text))


@lru_cache(64)
def _words_of(root: str) -> re.Pattern[bytes]:
    """As bytes, which compile twenty times as fast."""
    strong = "".join(dict.fromkeys(root.translate(_WEAK).replace(" ", "")))
    inside = f"[اويءئؤتطدن{strong}]*".join(strong) or "(?!)"
    return re.compile(f"[وفبكلاسمتنيءئؤ]*{inside}[اويءئؤةتن{strong}]*(?:ه[ام]?|كم?)?".encode(CODEC))


def has_root(words: str, root: str) -> bool:
    """Whether a word has the root's strong letters in order, and only affixes besides. Both are plain text."""
    return any(map(_words_of(root).fullmatch, words.encode(CODEC, "replace").split()))
