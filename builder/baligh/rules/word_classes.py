"""The class of each token: a mark, a row of configs/word_classes.toml, or else what its shape shows."""

from baligh.arabic.letters import fold
from baligh.arabic.words import FUNCTION_WORDS
from baligh.resources import settings

MARKS = {"stop": ".!", "question_mark": "?", "comma": ",", "semicolon": ";", "colon": ":", "open": "(", "close": ")"}
# Tokens that are no words. A line of verse or a heading is all one class, so that no rule looks inside it.
NOT_WORDS = (*MARKS, "dots", "newline", "debris", "verse", "heading")
# "And" standing alone; a function word; with the article; with "by the"; with "by"; with "for"; any other.
SHAPES = ("and_alone", "particle", "noun", "by_noun", "by_word", "for_word", "plain_word")
LISTED = tuple(settings("word_classes"))
CLASSES = {name: number for number, name in enumerate((*NOT_WORDS, *SHAPES, *LISTED))}

_SO_AND_SO = "فلان"  # which is not "so, because"
_OF_WORD = dict.fromkeys((*FUNCTION_WORDS, _SO_AND_SO), CLASSES["particle"]) | {"و": CLASSES["and_alone"]}
_OF_WORD |= {
    word: CLASSES[name] for name, (_, words) in settings("word_classes").items() for word in fold(words).split()
}
_OF_WORD |= {mark: CLASSES[name] for name, marks in MARKS.items() for mark in marks} | {"|": CLASSES["newline"]}


def is_listed(word: str) -> bool:
    return word in _OF_WORD


def class_of(word: str) -> int:
    if word in _OF_WORD:
        return _OF_WORD[word]
    if word[0] < "ء":
        return CLASSES["dots" if word[0] == "." else "debris"]
    if word[0] == "ب":
        return CLASSES["by_noun" if word.startswith("بال") and len(word) > 4 else "by_word"]
    if word[0] == "ل":
        return CLASSES["for_word"]
    return CLASSES["noun" if word.startswith("ال") and len(word) > 3 else "plain_word"]
