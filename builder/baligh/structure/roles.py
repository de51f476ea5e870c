"""Base verses, which the author is explaining, told from verses that he cites as evidence."""

from collections import Counter
from dataclasses import dataclass, field, replace

from baligh.arabic.letters import skeleton
from baligh.arabic.prosody.scores import Scores
from baligh.sources.book import Book
from baligh.structure.profile import COMMENTARY, MISCELLANY, Profile
from baligh.structure.runs import Lead, Run, meter_clash

_LOOK_AHEAD = 12
_UNANNOUNCED = (Lead.PROSE, Lead.VERSE, Lead.HEADING)


@dataclass(slots=True)
class Poem:
    meters: Scores
    rhymes: Counter[str] = field(default_factory=Counter)
    runs: list[Run] = field(default_factory=list)

    def add(self, run: Run) -> None:
        self.meters = self.meters + run.meters if self.runs else run.meters
        self.rhymes.update(dict.fromkeys(sorted(run.rhymes), len(run.verses)))
        self.runs.append(run)

    def rhymes_with(self, run: Run) -> bool:
        return any(3 * self.rhymes[letter] > max(self.rhymes.values(), default=0) for letter in run.rhymes)

    def agrees(self, run: Run) -> bool:
        return self.rhymes_with(run) and meter_clash(self.meters, run.meters) < 7


def _poem(run: Run) -> Poem:
    poem = Poem(run.meters)
    poem.add(run)
    return poem


def _opens_poem(run: Run, ahead: list[Run], poem: Poem | None, profile: Profile) -> bool:
    """Whether a run that does not continue the current poem starts one. The next unannounced verses decide."""
    if poem is None:
        return run.lead in _UNANNOUNCED or (run.is_whole and (run.is_explained or run.lead is Lead.ATTRIBUTION))
    if profile.marks_poems and run.lead not in _UNANNOUNCED:
        return False
    if not profile.is_punctuated and run.is_whole:  # such an edition runs its citations into the prose
        return True
    own = _poem(run)
    for other in ahead:
        if other.lead is Lead.ATTRIBUTION and run.lead in (Lead.ANNOUNCED, Lead.RESUMED):
            break
        if other.lead is Lead.PROSE and other.is_whole and (poem.agrees(other) or own.agrees(other)):
            return not poem.agrees(other) and (run.is_whole or run.is_explained)
    is_announced = run.lead in (Lead.ANNOUNCED, Lead.RESUMED)
    return not is_announced and run.is_explained and run.is_whole and (not profile.marks_poems or run.echoes > 2)


def _continues_poem(run: Run, ahead: list[Run], poem: Poem, after_citation: bool, is_repeated: bool) -> bool:
    if not run.is_whole and poem.runs[0].is_whole:
        return run.lead is Lead.PROSE and poem.agrees(run) and run.echoes > 1 and not is_repeated
    if run.lead in (Lead.ANNOUNCED, Lead.ATTRIBUTION, Lead.RESUMED):
        is_taken_up = run.is_explained and run.echoes >= (2 if run.lead is Lead.RESUMED else 4)
        return poem.agrees(run) and not is_repeated and (is_taken_up or len(run.verses) > 1)
    if poem.agrees(run):
        return True
    # A miscopied line keeps its rhyme or its meter, and the commentary takes it up.
    in_meter = meter_clash(poem.meters, run.meters) < 3
    if run.lead is Lead.VERSE:
        leads_on = bool(ahead) and ahead[0].lead is Lead.VERSE and poem.agrees(ahead[0])
        return not after_citation or (in_meter and run.echoes > 3 and not leads_on)
    return (poem.rhymes_with(run) or in_meter) and (run.is_explained or not run.has_prose_after)


def _split_announced(run: Run, poem: Poem, repeated: set[int]) -> Run | None:
    """The base verses that follow at once on a citation in their own rhyme and meter."""
    if len(run.verses) < 2 or not poem.agrees(run) or not run.is_explained or run.verses[-1].line in repeated:
        return None
    return replace(run, verses=run.verses[1:], lead=Lead.VERSE)


def _commentary_poems(book: Book, runs: list[Run], profile: Profile) -> list[Poem]:
    keys = {v.line: skeleton(book.plain[slice(*book.lines[v.line][:2])])[-18:] for run in runs for v in run.verses}
    unannounced = {keys[verse.line]: verse.line for run in runs if run.lead in _UNANNOUNCED for verse in run.verses}
    repeated = {line for line, key in keys.items() if unannounced.get(key, line) != line}
    section, sections = 0, []
    for line in book.lines:
        section += bool(line.heading)
        sections.append(section)
    poems: list[Poem] = []
    poem, was_base = None, False
    for at, run in enumerate(runs):
        here = sections[run.verses[0].line]
        if run.lead is Lead.HEADING or (at and here != sections[runs[at - 1].verses[0].line]):
            poem = None
        if profile.numbers_verses and not run.is_numbered:
            continue
        ahead = [other for other in runs[at + 1 : at + _LOOK_AHEAD] if sections[other.verses[0].line] == here]
        if poem and run.lead is Lead.ANNOUNCED and (rest := _split_announced(run, poem, repeated)):
            run = rest
        if poem and (
            run.is_numbered
            or (not profile.is_punctuated and run.is_whole and poem.agrees(run))
            or _continues_poem(run, ahead, poem, not was_base, run.verses[0].line in repeated)
        ):
            poem.add(run)
        elif run.is_numbered or _opens_poem(run, ahead, poem, profile):
            poem = _poem(run)
            poems.append(poem)
        elif poem and run.lead is Lead.PROSE and run.is_whole and run.is_explained and run.echoes > 1:
            poem.runs.append(run)  # too damaged to scan or rhyme, yet set out and explained like the rest
        was_base = poem is not None and poem.runs[-1] is run
    return poems


def find_poems(book: Book, runs: list[Run], profile: Profile) -> list[Poem]:
    """The base verses, poem by poem. In a miscellany they are the verses that the author stops to explain."""
    if profile.genre == COMMENTARY:
        return _commentary_poems(book, runs, profile)
    if profile.genre != MISCELLANY:
        return []
    poems: list[Poem] = []
    for run in runs:
        if run.lead is Lead.PROSE and poems and run.is_explained and poems[-1].agrees(run):
            poems[-1].add(run)
        elif run.is_explained and not (run.lead is Lead.RESUMED and poems and poems[-1].rhymes_with(run)):
            poems.append(_poem(run))
    return poems
