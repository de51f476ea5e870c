"""Which lines are verse, and what the prose around each says of it."""

from dataclasses import dataclass

import numpy as np

from baligh.arabic.letters import cue, letter_count
from baligh.arabic.prosody.network import spell
from baligh.arabic.prosody.rhyme import rhyme_candidates
from baligh.arabic.prosody.scores import Scores, bayt_scores, by_meter, uncut_scores, weights
from baligh.arabic.verse import SEPARATOR
from baligh.sources.book import Book

# Prose that announces a verse: ومثله قول الآخر (and like it another's words), وأنشد (and he recited).
ANNOUNCES = cue(
    r"(?::|\b[وفكل]?(?:قال|قالت|قوله|قولها|يقول|انشد|انشدني|انشدنا|مثله|نحوه|بعده|قبله)"
    r"|\b[وفكلب]{0,2}(?:قال|قالت|قول|انشد|انشدني|انشدنا)(?: [^ .،:]+){1,7}(?!\.))\W{0,2}$"
)
_OPENS_PROSE = cue(
    r"[وف]?(?:يقول|يريد|يعني|أي|أراد|يصف|قوله|يروى|المعنى|معناه|يقال|مثله|أنشد\w*|كقوله|قول|تمت|باب|بسم)\b"
    r"|[وف]?قالت? (?:آخر|الآخر|الشاعر|الراجز|أيضا|أبو|ابن|رجل|بعض|\w+ بن)\b|\((?:ال|من )"
)
_PUNCTUATED = cue(r"[:؛\d]|\. \w")
_LONGEST_HEMISTICH = 34  # letters


@dataclass(frozen=True, slots=True)
class VerseLine:
    line: int
    is_whole: bool  # a bayt, not a lone hemistich
    rhymes: tuple[str, ...]
    meters: Scores  # log-likelihood by meter, the best being 0
    fit: float


def announces(text: str, start: int, end: int) -> bool:
    return bool(ANNOUNCES.search(text, max(start, end - 70), end))


def _bare_verse_bar(book: Book, index: int, is_verse: set[int], marks_are_rare: bool) -> float:
    """How well a line without a separator must scan. Prose of the right length often scans passably."""
    lines, text = book.lines, book.plain
    before = lines[index - 1]
    if index and announces(text, before.start, before.end):
        return -19.0
    if text[lines[index].end - 1] == "." or text.find("،", lines[index].start, lines[index].end) > 0:
        return -5.0
    return -16.0 if marks_are_rare or before.heading else -11.0 if index - 1 in is_verse else -9.0


def find_verses(book: Book) -> list[VerseLine]:
    text = book.plain
    marked: dict[int, tuple[str, str]] = {}
    unmarked: dict[int, str] = {}
    for index, line in enumerate(book.lines):
        if line.heading or not 9 < line.end - line.start < 130:
            continue
        printed = book.bare[line.start : line.end]  # diacritics are left out, so that all editions are cut alike
        first, separator, second = printed.partition(SEPARATOR)
        if separator and spell(first) and spell(second):
            marked[index] = spell(first), spell(second)
        elif not (_OPENS_PROSE.match(text, line.start, line.end) or _PUNCTUATED.search(printed)):
            unmarked[index] = spell(printed)
    sizes = {index: letter_count(line) for index, line in unmarked.items()}
    lone = [index for index, size in sizes.items() if 9 < size <= _LONGEST_HEMISTICH]
    uncut = [index for index, size in sizes.items() if 24 < size < 70]
    readings = [
        (marked, True, bayt_scores(list(marked.values()))),
        (lone, False, bayt_scores([(unmarked[index], "") for index in lone]) - 1),
        (uncut, True, uncut_scores([unmarked[index] for index in uncut], inside_words=False)),
    ]
    best: dict[int, VerseLine] = {}
    for indexes, is_whole, scores in readings:
        meters = by_meter(scores + weights()["pattern_bias"] + weights()["pattern_prior"] / np.float32(2))
        meters = np.maximum(meters - meters.max(1, keepdims=True), -10)
        for index, row, fit in zip(indexes, meters, scores.max(1).tolist(), strict=True):
            if index not in best or fit > best[index].fit:
                rhymes = rhyme_candidates(marked[index][1] if index in marked else unmarked[index])
                best[index] = VerseLine(index, is_whole, rhymes, row, fit)
    found = set(marked)
    marks_are_rare = sum(best[index].fit > -8 for index in uncut) > len(marked) / 2
    for index in sorted(best.keys() - found):
        if best[index].fit > _bare_verse_bar(book, index, found, marks_are_rare and best[index].is_whole):
            found.add(index)
    return [best[index] for index in sorted(found)]
