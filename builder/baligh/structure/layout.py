"""A book's verses and entries, by line number, so that repairs do not disturb them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from baligh.arabic.prosody.meters import METERS
from baligh.arabic.prosody.rhyme import rhyme_letter
from baligh.arabic.prosody.scores import Scores
from baligh.arabic.verse import last_word
from baligh.sources.book import Book
from baligh.structure.editor import editorial_lines
from baligh.structure.entries import Entry, find_entries
from baligh.structure.lines import find_verses
from baligh.structure.poets import with_poets
from baligh.structure.profile import GENRES, Profile, profile
from baligh.structure.roles import Poem, find_poems
from baligh.structure.runs import Run, find_runs
from baligh.structure.verse import BASE, CITED, Verse


@dataclass(frozen=True)
class Layout:
    profile: Profile
    verses: dict[int, Verse]
    entries: list[Entry]


def _sure_meter(meters: Scores, fit: float) -> str | None:
    second, best = meters.argsort(kind="stable").tolist()[-2:]
    return METERS[best] if fit > -18 and meters[best] - meters[second] > 1 else None


def _described(book: Book, runs: list[Run], meters: Scores, role: str) -> dict[int, Verse]:
    """The verses of one poem, or of one citation."""
    lines = [verse for run in runs for verse in run.verses]
    meter = _sure_meter(meters, max(verse.fit for verse in lines))
    rhyme = rhyme_letter([last_word(book.bare[slice(*book.lines[verse.line][:2])]) for verse in lines])
    poem = lines[0].line if role == BASE else None
    return {
        verse.line: Verse(role, meter, rhyme, verse.is_whole, run.verses[0].line, poem)
        for run in runs
        for verse in run.verses
    }


def _verses(book: Book, runs: list[Run], poems: list[Poem]) -> dict[int, Verse]:
    verses: dict[int, Verse] = {}
    for poem in poems:
        verses |= _described(book, poem.runs, poem.meters, BASE)
    for run in runs:
        if run.verses[0].line not in verses:  # a poem may have taken all but its first verse
            verses |= {at: one for at, one in _described(book, [run], run.meters, CITED).items() if at not in verses}
    return dict(sorted(verses.items()))


def lay_out(book: Book, corrections: Mapping[int, str] | None = None) -> Layout:
    """`corrections` gives roles, by line, that overrule the rules."""
    runs = find_runs(book, find_verses(book))
    found = profile(book, runs)
    numbered = [run.verses[0].line for run in runs if run.is_numbered and found.numbers_verses]
    editorial = editorial_lines(book, {verse.line for run in runs for verse in run.verses}, numbered)
    poems = find_poems(book, [run for run in runs if run.verses[0].line not in editorial], found)
    verses = _verses(book, runs, poems)
    poem = None
    for line in sorted(verses) if corrections and GENRES[found.genre].is_mined else ():
        role = (corrections or {}).get(line, verses[line].role)
        if role != verses[line].role and line not in editorial:
            verses[line] = replace(verses[line], role=role, poem=(poem or line) if role == BASE else None)
        poem = verses[line].poem or poem
    verses = with_poets(book, found, verses)
    return Layout(found, verses, find_entries(book, found, verses, editorial))


def chosen_entries(layout: Layout, limit: int | None) -> list[Entry]:
    """The entries to mine. With a limit, the first few that explain something."""
    entries = [entry for entry in layout.entries if not entry.is_editorial and GENRES[layout.profile.genre].is_mined]
    if limit is None:
        return entries
    base = {line for line, verse in layout.verses.items() if verse.role == BASE}
    if set(layout.profile.subjects) - {"verse"}:
        return [entry for entry in entries if entry.end_line - entry.first_line > 1][:limit]
    return [entry for entry in entries if not base.isdisjoint(range(entry.first_line, entry.end_line))][:limit]


def with_roles(book: Book, roles: dict[int, str], limit: int | None) -> tuple[Layout, list[Entry]]:
    """A limit picks from the rules' entries, so that it picks the same with a reading and without."""
    layout = lay_out(book, roles)
    by_rule = lay_out(book) if roles and limit is not None else layout
    return replace(layout, entries=by_rule.entries), chosen_entries(by_rule, limit)
