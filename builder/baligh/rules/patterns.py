"""The language that rules are written in: a regular expression whose letters are classes of tokens.

    noun            a token of that class, place or echo          noun|word   either
    noun&clause     both                                          word&!noun  the first and not the second
    ( a b / c )     a group, with alternatives                    a? a* a{0,2} (?= a) (?! a)   as in `re`
    term=( … )      the words that a claim is about               lemma=( … )  those of them that the verse has
    start=( … )     where the answer starts, if not where the match does

A definition starts where the match ends. The text becomes one character a token, so `re` does the matching.
"""

import re
from functools import cache, reduce

import numpy as np

from baligh.rules.tokens import ECHOES, PLACES, Flags, Tokens
from baligh.rules.word_classes import CLASSES, NOT_WORDS

_FIRST = 0x100  # so that no token is a character which means something to `re`
_CLASS, _LINKED, _PLACE, _ECHO = np.indices((len(CLASSES), 2, len(PLACES), len(ECHOES))).reshape(4, -1)
_NAME = r"!?[a-z_]+"
_SET = re.compile(rf"(?<![a-z_<])({_NAME}(?:[&|]{_NAME})*)(?![a-z_=>])")
_BASIC: dict[str, Flags] = {
    **{name: np.equal(_CLASS, number) for name, number in CLASSES.items()},
    **{name: np.equal(_PLACE, number) for number, name in enumerate(PLACES)},
    **{name: np.equal(_ECHO, number) for number, name in enumerate(ECHOES)},
    "linked": _LINKED == 1,  # it opens with "and"
    "word": len(NOT_WORDS) <= _CLASS,
}
_SHORTHANDS = {
    "content": "noun|by_noun|by_word|for_word|plain_word|kind_of|letter_name",
    "sentence": "after_stop|opens_paragraph|after_verse",
    "clause": "linked|!mid_clause",
    "quoted": "word_in_verse|follows_in_verse",
    "echo": "root_in_verse|quoted",
    "pause": "comma|semicolon|colon",
    "in_line": "!newline&!stop&!verse&!heading",
}


@cache
def _members(expression: str) -> Flags:
    """`&` binds more tightly than `|`."""
    if "|" in expression:
        return reduce(np.logical_or, map(_members, expression.split("|")))
    if "&" in expression:
        return reduce(np.logical_and, map(_members, expression.split("&")))
    if expression.startswith("!"):
        return ~_members(expression[1:])
    return _members(_SHORTHANDS[expression]) if expression in _SHORTHANDS else _BASIC[expression]


def _character_set(found: re.Match[str]) -> str:
    edges = np.flatnonzero(np.diff(_members(found[1]), prepend=False, append=False)).reshape(-1, 2) + _FIRST
    return f"[{''.join(f'{chr(first)}-{chr(end - 1)}' for first, end in edges.tolist())}]"


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    grouped = re.sub(r"(?<!=)\((?!\?)", "(?:", _SET.sub(_character_set, pattern))
    return re.compile(re.sub(r"([a-z]+)=\(", r"(?P<\1>", grouped).replace("/", "|").replace(" ", ""))


def symbols(tokens: Tokens) -> str:
    codes = ((tokens.word_class * 2 + tokens.linked) * len(PLACES) + tokens.place) * len(ECHOES) + tokens.echo
    return str((codes + _FIRST).astype("<u2").data, "utf-16-le")
