"""What sort of book this is. Later rules and prompts follow it."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from math import ceil
from typing import NamedTuple

from baligh.arabic.letters import WORD, cue
from baligh.sources.book import Book
from baligh.structure import titles
from baligh.structure.runs import Lead, Run

COMMENTARY, MISCELLANY, OTHER = "commentary", "miscellany", "other"


class Genre(NamedTuple):
    unit: str  # what one entry is
    has_base_text: bool  # it sets out poems, and explains each verse in turn
    is_mined: bool


GENRES = {
    COMMENTARY: Genre("poem", has_base_text=True, is_mined=True),
    MISCELLANY: Genre("section", has_base_text=False, is_mined=True),
    OTHER: Genre("section", has_base_text=False, is_mined=False),
}
_LISTS_A_WORD = cue(r"[ء-ي]++(?: [ء-ي]++)?: [ء-ي]")  # a word, a colon and its sense
_SPEAKS = cue(r"[وف]?(?:قال|قلت|سأل|أجاب)")
_PHILOLOGY = cue(
    r" (?:ف?يقول:|أي:?|وال\w+:|و?يروى|و?يقال:?|و?المعنى|أنشد\w*|وأنشد\w*|يريد|أراد|يعني|قوله|وقوله|واحدها|جمع) "
)
# The labels of a commentator's notes on one verse: hard words, parsing, meaning.
_OPENS_NOTE = cue(r"(?:الغريب|الإعراب|المعنى|يقول)\b")


@dataclass(frozen=True)
class Profile:
    genre: str
    unit: str  # what one entry is
    opening_formulas: tuple[str, ...]
    has_base_text: bool
    numbers_verses: bool
    lacks_verses: bool  # it has the notes on each numbered verse, and not the verse
    marks_poems: bool  # each poem has a heading
    is_punctuated: bool
    subjects: tuple[str, ...]  # rows of configs/subjects.toml


def _other_subjects(book: Book, runs: list[Run], explains_verse: bool) -> tuple[str, ...]:
    sorts = {
        title.sort for title in titles.find_titles(book, {one.line for run in runs for one in run.verses}).values()
    }
    listed = {found[0] for found in book.openings(_LISTS_A_WORD).values()}
    # A play's lines open so too, but with the same few names. So do many notes on verses.
    is_a_word_list = sum(not _SPEAKS.match(word) for word in listed) > max(4, 0.3 * len(book.lines))
    has = {
        "aya": titles.follows_the_quran(book),
        "proverb": titles.PROVERB in sorts,
        "headword": (is_a_word_list and not explains_verse) or not sorts.isdisjoint([titles.ROOT, titles.PAIR]),
    }
    return tuple(name for name in has if has[name])


def _occurs(pattern: re.Pattern[str], text: str, times: int) -> bool:
    return len([*islice(pattern.finditer(text), times)]) == times


def profile(book: Book, runs: list[Run]) -> Profile:
    text = book.plain
    explained = [run for run in runs if run.is_explained]
    unannounced = sum(run.lead in (Lead.PROSE, Lead.HEADING) for run in explained)
    # Some files keep each verse's number and its notes, and have lost the verse. What they quote is only cited.
    bare_notes = sum(line.numbered and bool(_OPENS_NOTE.match(text, line.start)) for line in book.lines)
    numbered = sum(run.is_numbered and run.lead is not Lead.ANNOUNCED for run in runs)  # or they number citations
    numbers_verses = numbered + bare_notes > 0.4 * len(runs)
    pages = len(text) / 1500
    explains_verse = bool(explained) and len(explained) >= pages / 12 and _occurs(_PHILOLOGY, text, ceil(pages / 4))
    others = _other_subjects(book, runs, explains_verse)
    if book.config.genre:
        genre: str = book.config.genre
    elif others or not explains_verse:
        genre = MISCELLANY if others else OTHER
    else:
        genre = COMMENTARY if numbers_verses or unannounced > 0.36 * len(explained) else MISCELLANY
    headed = sum(run.lead is Lead.HEADING for run in runs)
    prose = [line for line in book.lines if line.end - line.start > 130]
    openings = Counter(word[0] for line in prose if (word := WORD.search(book.bare, line.start, line.end)))
    return Profile(
        genre=genre,
        unit=GENRES[genre].unit,
        opening_formulas=tuple(word for word, _ in openings.most_common(5)),
        has_base_text=GENRES[genre].has_base_text,
        numbers_verses=numbers_verses,
        lacks_verses=numbers_verses and bare_notes > numbered,
        marks_poems=headed > len(runs) / 9,
        is_punctuated=sum(text[line.end - 1] in ".:؟!" for line in prose) >= len(prose) / 3,
        subjects=(*["verse"] * (explains_verse or genre == COMMENTARY), *others) if GENRES[genre].is_mined else (),
    )
