"""A book's verses and entries, by line number, so that repairs do not disturb them."""

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from baligh.arabic.letters import cue, skeleton
from baligh.arabic.prosody.meters import METERS
from baligh.arabic.prosody.rhyme import rhyme_letter
from baligh.arabic.prosody.scores import Scores
from baligh.sources.book import Book
from baligh.structure.editor import editorial_lines
from baligh.structure.lines import find_verses
from baligh.structure.profile import COMMENTARY, OTHER, Profile, profile
from baligh.structure.roles import Poem, find_poems
from baligh.structure.runs import ATTRIBUTION, METER_NOTE, Run, find_runs

BASE, CITED = "base", "cited"
_LONG_ENTRY = 12_000  # characters; past this, an entry ends at the next verse that is explained
_LONGEST_ENTRY = 30_000  # and past this, at the next paragraph
_CHAPTER = cue(r"(?:باب|كتاب|فصل|مجلس|الجزء)\b[^.]{0,60}$")


@dataclass(frozen=True, slots=True)
class Verse:
    role: str
    meter: str | None
    rhyme: str | None
    is_whole: bool
    run: int  # the first line of the run that it stands in
    poem: int | None  # the first line of its poem, for a base verse


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    first_line: int
    end_line: int
    poet: str | None
    is_editorial: bool
    split_key: str  # the start of its first base verse, so that two books on one poem put it in one split


@dataclass(frozen=True)
class Layout:
    profile: Profile
    verses: dict[int, Verse]
    entries: list[Entry]


def _sure_meter(meters: Scores, fit: float) -> str | None:
    second, best = meters.argsort(kind="stable")[-2:]
    return METERS[best] if fit > -18 and meters[best] - meters[second] > 1 else None


def _verses(book: Book, runs: list[Run], poems: list[Poem]) -> dict[int, Verse]:
    verses = {}
    groups = [([run], run.meters, CITED) for run in runs] + [(poem.runs, poem.meters, BASE) for poem in poems]
    for group, meters, role in groups:
        lines = [verse for run in group for verse in run.verses]
        meter = _sure_meter(meters, max(verse.fit for verse in lines))
        rhyme = rhyme_letter([book.bare[slice(*book.lines[verse.line][:2])] for verse in lines])
        for run in group:
            for verse in run.verses:
                poem = lines[0].line if role == BASE else None
                verses[verse.line] = Verse(role, meter, rhyme, verse.is_whole, run.verses[0].line, poem)
    return verses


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
    openings = {_opening(book, line, verses) for line, verse in verses.items() if verse.poem == line}
    starts, has_body, has_base = [0], False, False
    for index, line in enumerate(lines):
        size = line.start - lines[starts[-1]].start
        verse = verses.get(index)
        is_title = bool(line.heading or (not verse and _CHAPTER.match(book.plain, line.start, line.end)))
        follows_verse = index - 1 in verses
        if index and (
            (index in editorial) != (index - 1 in editorial)
            or (is_title and has_body)
            or (index in openings and has_base and (found.genre == COMMENTARY or size > _LONG_ENTRY / 2))
            or (size > _LONG_ENTRY and verse and verse.role == BASE and not follows_verse and found.has_base_text)
            or (size > _LONGEST_ENTRY and not follows_verse)
        ):
            starts.append(index)
            has_body = has_base = False
        has_body |= not is_title
        has_base |= bool(verse and verse.role == BASE)
    return starts


def _entries(book: Book, found: Profile, verses: Mapping[int, Verse], editorial: set[int]) -> list[Entry]:
    entries: list[Entry] = []
    base_lines = sorted(line for line, verse in verses.items() if verse.role == BASE)
    for first, end in pairwise([*_entry_starts(book, found, verses, editorial), len(book.lines)]):
        entry_id = f"{book.config.slug}-{len(entries):06d}"
        base = base_lines[bisect_left(base_lines, first) : bisect_left(base_lines, end)]
        poet, key = None, skeleton(book.plain[book.lines[first].start : book.lines[end - 1].end][:200])
        if base:
            key = f"{skeleton(book.plain[slice(*book.lines[base[0]][:2])]).lstrip('وف')[:5]} {verses[base[0]].rhyme}"
            leads = (book.lines[line] for line in reversed(range(max(first, base[0] - 12), base[0])))
            names = (line for line in leads if (line.heading or book.lines[base[0] - 3].start <= line.start))
            name = next((line for line in names if ATTRIBUTION.match(book.plain, line.start, line.end)), None)
            if verses[base[0]].poem != base[0] and entries:
                poet = entries[-1].poet
            elif name and found.has_base_text:
                poet = book.slice(name.start, name.end).strip(" :.")
        entries.append(Entry(entry_id, first, end, poet, first in editorial, key))
    return entries


def lay_out(book: Book, corrections: Mapping[int, str] | None = None) -> Layout:
    """`corrections` gives roles, by line, that overrule the rules."""
    runs = find_runs(book, find_verses(book))
    found = profile(book, runs)
    numbered = {run.verses[0].line for run in runs if run.is_numbered} if found.numbers_verses else None
    editorial = editorial_lines(book, numbered)
    poems = find_poems(book, [run for run in runs if run.verses[0].line not in editorial], found)
    verses = _verses(book, runs, poems)
    poem = None
    for line in sorted(verses) if corrections and found.genre != OTHER else ():
        role = (corrections or {}).get(line, verses[line].role)
        if role != verses[line].role and line not in editorial:
            verses[line] = replace(verses[line], role=role, poem=(poem or line) if role == BASE else None)
        poem = verses[line].poem or poem
    return Layout(found, verses, _entries(book, found, verses, editorial))


def chosen_entries(layout: Layout, limit: int | None) -> list[Entry]:
    """The entries to mine. With a limit, the first few that explain a verse."""
    entries = [entry for entry in layout.entries if not entry.is_editorial and layout.profile.genre != OTHER]
    if limit is None:
        return entries
    base = {line for line, verse in layout.verses.items() if verse.role == BASE}
    return [entry for entry in entries if not base.isdisjoint(range(entry.first_line, entry.end_line))][:limit]
