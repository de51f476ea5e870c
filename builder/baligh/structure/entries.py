"""Entries: the poems or sections that tile a book."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

from baligh.arabic.letters import cue, skeleton
from baligh.sources.book import Book
from baligh.structure.profile import Profile
from baligh.structure.runs import ATTRIBUTION, METER_NOTE
from baligh.structure.verse import BASE, Verse

_LONG_ENTRY = 12_000  # characters; past this, an entry ends at the next verse that is explained
_LONGEST_ENTRY = 30_000  # and past this, at the next paragraph
_CHAPTER = cue(r"(?:باب|كتاب|فصل|مجلس|الجزء)\b[^.]{0,60}$")

_QUOTES_AGAIN = cue(
    r"و?(?:أما )?قول(?:ه|ها):?"
)  # "and his words:" takes up a verse of the poem that is being explained


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    first_line: int
    end_line: int
    poet: str | None  # in a commentary, of the poem that it explains
    is_editorial: bool
    split_key: str | None  # what two books on one poem agree on; None in a book that is held out


def _opening(book: Book, line: int, verses: Mapping[int, Verse]) -> int:
    """The line at which a poem's own introduction starts."""
    for before in range(line - 1, max(line - 3, -1), -1):
        start, end = book.lines[before][:2]
        if before in verses or not (
            ATTRIBUTION.match(book.plain, start, end) or METER_NOTE.match(book.plain, start, end)
        ):
            break
        line = before
    return line


def _entry_starts(book: Book, found: Profile, verses: Mapping[int, Verse], editorial: set[int]) -> list[int]:
    lines = book.lines
    firsts = (line for line, verse in verses.items() if verse.poem == line)
    openings = {
        _opening(book, at, verses) for at in firsts if not _QUOTES_AGAIN.fullmatch(book.plain, *lines[at - 1].span)
    }
    starts, has_body, has_base = [0], False, False
    for index, line in enumerate(lines):
        size = line.start - lines[starts[-1]].start
        verse = verses.get(index)
        is_title = bool(line.heading or (not verse and _CHAPTER.match(book.plain, line.start, line.end)))
        follows_verse = index - 1 in verses
        if index and (
            (index in editorial) != (index - 1 in editorial)
            or (is_title and has_body)
            or (index in openings and has_base and (found.has_base_text or size > _LONG_ENTRY / 2))
            or (size > _LONG_ENTRY and verse and verse.role == BASE and not follows_verse and found.has_base_text)
            or (size > _LONGEST_ENTRY and not follows_verse)
        ):
            starts.append(index)
            has_body = has_base = False
        has_body |= not is_title
        has_base |= bool(verse and verse.role == BASE)
    return starts


def find_entries(book: Book, found: Profile, verses: Mapping[int, Verse], editorial: set[int]) -> list[Entry]:
    entries: list[Entry] = []
    base_lines = sorted(line for line, verse in verses.items() if verse.role == BASE)
    for first, end in pairwise([*_entry_starts(book, found, verses, editorial), len(book.lines)]):
        entry_id = f"{book.config.slug}-{len(entries):06d}"
        base = base_lines[bisect_left(base_lines, first) : bisect_left(base_lines, end)]
        poet, key = None, skeleton(book.plain[book.lines[first].start : book.lines[end - 1].end][:200])
        if base:
            key = f"{skeleton(book.plain[slice(*book.lines[base[0]][:2])]).lstrip('وف')[:5]} {verses[base[0]].rhyme}"
            poets = {verses[line].poet for line in base}
            poet = poets.pop() if found.has_base_text and len(poets) == 1 else None
        entries.append(Entry(entry_id, first, end, poet, first in editorial, None if book.config.hold_out else key))
    return entries
