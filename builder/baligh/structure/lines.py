"""Which lines are verse, and what the prose around each says of it."""

from typing import NamedTuple

import numpy as np

from baligh.arabic.letters import cue, letter_count
from baligh.arabic.prosody.network import spell
from baligh.arabic.prosody.rhyme import rhyme_candidates
from baligh.arabic.prosody.scores import Scores, bayt_scores, by_meter, uncut_scores, weights
from baligh.arabic.verse import SEPARATOR, last_word
from baligh.sources.book import Book

# Prose that announces a verse: ومثله قول الآخر (and like it another's words), وأنشد (and he recited).
ANNOUNCES = cue(
    r"(?::|\b(?:[وفكل]?(?:قال|قالت|قوله|قولها|يقول|انشد|انشدني|انشدنا|مثله|نحوه|بعده|قبله)"
    r"|[وفكلب]{0,2}(?:قال|قالت|قول|انشد|انشدني|انشدنا)(?: [^ .،:]+){1,7}(?!\.)))\W{0,2}$"
)
_OPENS_PROSE = cue(
    r"[وف]?(?:يقول|يريد|يعني|أي|أراد|يصف|قوله|يروى|المعنى|معناه|يقال|مثله|أنشد\w*|كقوله|قول|تمت"
    r"|يضرب (?:في|لمن|لل\w+)|الفرق بين|باب|بسم)\b"
    r"|[وف]?قالت? (?:آخر|الآخر|الشاعر|الراجز|أيضا|أبو|ابن|رجل|بعض|\w+ بن)\b|\((?:ال|من )"
)
# A mark of prose, or a closing "and he said".
_PUNCTUATED = cue(r"[:؛\d{]|\. \w|^-|\b(?:[وف]قال|الآية)\W*$| أي ال")
# A verb of speech or a poet: قال الراجز (the rajaz poet said). A colon alone may introduce anything.
_ANNOUNCES_VERSE = cue(
    r"قال|قول|نشد|شاعر|راجز|بيت|شعر|يروى|رواية|\b[وف]?(?:مثله|نحوه|بعده|قبله|صدره|عجزه|أوله|فيها|منها|آخر)\b"
)
# What introduces an āya, a ḥadīth or a saying: تعالى (exalted is He), قولهم (their saying).
_ANNOUNCES_PROSE = cue(
    r"\b(?:تعالى|عز وجل|جل وعز|جل ثناؤه|سبحانه|[وف]?(?:قولهم|يقولون|يقال|قرئ|قرأ)|المثل|أمثالهم|الحديث|القرآن"
    r"|التنزيل):? ?$"
)
_SAYS = cue(r"[وف]?قالت? ")
_NEVER = 1.0
_NEVER_IN_VERSE = cue(r"(?=[\d{}ا])(?:[\d{}]|\b(?:إلخ|الآية)\b)")
_PROSE_MARKS = cue(r"[()]|\. \w|^(?:[^ ]+ )?[وف]?(?:يقول|أي|يريد|قوله|يروى):|: *$")
_SCANS, _HALF_SCANS = -20.0, -35.0  # both hemistichs fit a meter; one does
_LONGEST_HEMISTICH = 34  # letters


class VerseLine(NamedTuple):
    line: int
    is_whole: bool  # a bayt, not a lone hemistich
    rhymes: tuple[str, ...]
    meters: Scores  # log-likelihood by meter, the best being 0
    fit: float


def announces(text: str, start: int, end: int) -> bool:
    return text.endswith(":", start, end) or bool(ANNOUNCES.search(text, max(start, end - 70), end))


def _announced_bar(text: str, start: int, end: int) -> float | None:
    """How well a line must scan after this one, if this one introduces a quotation."""
    tail = max(start, end - 70)
    if _ANNOUNCES_PROSE.search(text, tail, end):
        return _NEVER
    if not announces(text, start, end):
        return None
    return -19.0 if _ANNOUNCES_VERSE.search(text, tail, end) else -6.0


class _Setting(NamedTuple):
    """What stands round a line that has no separator."""

    last: VerseLine | None  # the latest verse found
    next_bayt: VerseLine | None  # one that is printed as such, on the next line
    ahead: list[VerseLine]  # the next few lines that may be verse
    is_usual: bool  # the edition prints its verses so


def _rhymes(verse: VerseLine, other: VerseLine | None) -> bool:
    return other is not None and not set(other.rhymes).isdisjoint(verse.rhymes)


def _bare_verse_bar(book: Book, verse: VerseLine, setting: _Setting) -> float:
    """How well a line without a separator must scan. Prose of the right length often scans passably."""
    text, line, before = book.plain, book.lines[verse.line], book.lines[verse.line - 1]
    last, next_bayt, ahead, is_usual = setting
    is_closed = text[line.end - 1] == "." and text[line.end - 2] != "."
    announced = _announced_bar(text, before.start, before.end) if verse.line else None
    introduces = (
        (is_closed or before.heading or _SAYS.match(text, line.start)) and next_bayt and not _rhymes(verse, next_bayt)
    )
    if announced == _NEVER or introduces or book.has_gap(line.start, line.end + 3):
        return _NEVER
    if verse.line in book.set_as_verse:
        return -24.0
    if announced is not None:
        return min(announced, -16.0) if is_usual else announced
    if is_closed or text.find("،", line.start, line.end) > 0:
        return -5.0 if is_usual or _rhymes(verse, last) else _NEVER
    in_a_poem = any(_rhymes(verse, other) for other in (last, *ahead))
    if is_usual or (before.heading and (verse.is_whole or in_a_poem)):
        return -16.0
    if last and last.line == verse.line - 1:
        return -16.0 if _rhymes(verse, last) else -11.0 if in_a_poem else -6.0
    is_led_up_to = text[before.end - 1] != "." or _ANNOUNCES_VERSE.search(text, before.end - 30, before.end)
    return -9.0 if in_a_poem or verse.is_whole or is_led_up_to else _NEVER


def _is_bayt(book: Book, index: int, fit: float) -> bool:
    """Dots also stand for words left out of prose. A line that does not scan must look wholly like a miscopied bayt."""
    halves = book.plain[slice(*book.lines[index][:2])].split(SEPARATOR)
    if len(halves) > 2 or _NEVER_IN_VERSE.search(" ".join(halves)):
        return False
    if fit > _SCANS:
        return True
    shorter, longer = sorted(map(letter_count, halves))
    is_shaped_so = longer < 1.6 * shorter and not _PROSE_MARKS.search(" ".join(halves))
    return is_shaped_so and (fit > _HALF_SCANS or (shorter > 11 and not _OPENS_PROSE.match(halves[0])))


def _scanned(book: Book, marked: dict[int, tuple[str, str]], unmarked: dict[int, str]) -> dict[int, VerseLine]:
    """Each line's best reading: as a bayt, or as a lone hemistich."""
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
                rhymes = rhyme_candidates(last_word(marked[index][1] if index in marked else unmarked[index]))
                best[index] = VerseLine(index, is_whole, rhymes, row, fit)
    return best


def _marked_verses(book: Book, marked: dict[int, tuple[str, str]], best: dict[int, VerseLine]) -> set[int]:
    found = {index for index in marked if _is_bayt(book, index, best[index].fit)}
    # Where the dots are misplaced, the line still scans when it is halved elsewhere.
    miscut = [at for at in marked if at not in found and not _NEVER_IN_VERSE.search(book.plain, *book.lines[at][:2])]
    fits = uncut_scores([" ".join(marked[index]) for index in miscut]).max(1)
    return found | {index for index, fit in zip(miscut, fits.tolist(), strict=True) if fit > _SCANS}


def _candidates(book: Book) -> tuple[dict[int, tuple[str, str]], dict[int, str]]:
    """The lines of a verse's length, spelled for the scanner: those that have a separator, and those that have none."""
    marked, unmarked = {}, {}
    for index, (start, end, heading, _) in enumerate(book.lines):
        if heading or not 9 < end - start < 130:
            continue
        printed = book.bare[start:end]  # diacritics are left out, so that all editions are cut alike
        first, separator, second = printed.partition(SEPARATOR)
        if separator and all(bayt := (spell(first), spell(second))):
            marked[index] = bayt
        elif not (_OPENS_PROSE.match(book.plain, start, end) or _PUNCTUATED.search(book.plain[start:end])):
            unmarked[index] = spell(printed)
    return marked, unmarked


def find_verses(book: Book) -> list[VerseLine]:
    marked, unmarked = _candidates(book)
    best = _scanned(book, marked, unmarked)
    found = _marked_verses(book, marked, best)
    marks_are_rare = sum(best[at].is_whole and best[at].fit > -8 for at in best.keys() - marked) > len(marked) / 2
    numbers_verses = 2 * sum(book.lines[at].numbered for at in found) > sum(line.numbered for line in book.lines)
    last = None
    for index, verse in sorted(best.items()):
        if index not in marked:
            ahead = [best[at] for at in range(index + 1, index + 5) if at in best and best[at].fit > -12]
            is_usual = (marks_are_rare and verse.is_whole) or (numbers_verses and book.lines[index].numbered)
            setting = _Setting(last, best[index + 1] if index + 1 in found else None, ahead, is_usual)
            found |= {index} if verse.fit > _bare_verse_bar(book, verse, setting) else set()
        last = verse if index in found else last
    return [best[index] for index in sorted(found)]
