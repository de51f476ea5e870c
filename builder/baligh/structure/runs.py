"""Runs: neighbouring verse lines that share a rhyme and a meter, with the evidence for their role."""

from dataclasses import dataclass
from enum import Enum

from baligh.arabic.letters import cue
from baligh.arabic.prosody.scores import Scores
from baligh.sources.book import Book, Span
from baligh.structure.echoes import echoes
from baligh.structure.lines import VerseLine, announces

# A line of its own that names a poet: وقال تأبط شرا (and Taʾabbaṭa Sharran said).
ATTRIBUTION = cue(r"(?:[وف]?قالت?|وأنشد\w*|وله|فأجاب\w+)\b[^.]{0,150}\.?$|آخر:?$")
# An editor's note of the meter: (الأول من الطويل والقافية من المتواتر).
METER_NOTE = cue(
    r"[(\[].{0,40}(?:الطويل|المديد|البسيط|الوافر|الكامل|الهزج|الرجز|الرمل|السريع|المنسرح|الخفيف|المتقارب|القافية)"
    r".{0,90}$"
)
# Prose that opens by explaining: يقول (he says), قوله (his words), يصف (he describes).
_EXPLAINS = cue(r"(?:قال [^:]{3,20}: )?(?:و?قوله|ف?يقول|يصف|يريد|يعني|أي|أراد|و?يروى|و?المعنى|معناه|أما قوله)\b")
_NOT_ANNOUNCING = cue(r"(?:ثم قال|فقال|و?قوله|و?المعنى|[وف]?يقول)\W{0,2}$")


class Lead(Enum):
    HEADING = "a heading"
    ATTRIBUTION = "a line that names a poet"
    ANNOUNCED = "prose that announces a quotation"
    RESUMED = "prose that announces the same poet: then he said"
    PROSE = "prose that has ended"
    VERSE = "a verse of another rhyme or meter"


@dataclass(slots=True)
class Run:
    verses: list[VerseLine]
    lead: Lead
    meters: Scores
    rhymes: set[str]
    echoes: int = 0  # how many of its words the next prose takes up
    is_explained: bool = False
    is_numbered: bool = False
    has_prose_after: bool = False

    @property
    def is_whole(self) -> bool:
        return self.verses[-1].is_whole


def meter_clash(first: Scores, second: Scores) -> float:
    """What it costs, in log-likelihood, to read both in one meter."""
    both = first + second  # on so few numbers, `argmax` is several times as fast as `max`
    return float(first[first.argmax()] + second[second.argmax()] - both[both.argmax()])


def _lead(book: Book, index: int, verse_lines: set[int]) -> Lead:
    text, before = book.plain, book.lines[index - 1]
    if index == 0 or before.heading or METER_NOTE.match(text, before.start, before.end):
        return Lead.HEADING
    if index - 1 in verse_lines:
        return Lead.VERSE
    if ATTRIBUTION.match(text, before.start, before.end) and (
        text[before.end - 1] != "." or before.end - before.start < 40
    ):
        return Lead.ATTRIBUTION
    if announces(text, before.start, before.end):
        tail = max(before.start, before.end - 70)
        return Lead.RESUMED if _NOT_ANNOUNCING.search(text, tail, before.end) else Lead.ANNOUNCED
    return Lead.PROSE


def _prose_after(book: Book, run: Run, verse_lines: set[int]) -> Span | None:
    lines, after = book.lines, run.verses[-1].line + 1
    end = None
    for index in range(after, min(after + 3, len(lines))):
        if index in verse_lines or lines[index].heading or lines[index].numbered:
            break
        end = lines[index].end
    return None if end is None else Span(lines[after].start, min(end, lines[after].start + 450))


def _weigh(book: Book, runs: list[Run], verse_lines: set[int]) -> None:
    text, lines = book.plain, book.lines
    followed = [(run, *prose) for run in runs if (prose := _prose_after(book, run, verse_lines))]
    counts = echoes(book, [(lines[run.verses[0].line].start, start, end) for run, start, end in followed])
    for (run, start, end), in_prose, in_opening in zip(followed, *counts, strict=True):
        run.has_prose_after, run.echoes = True, in_prose
        is_taken_up = in_opening or in_prose >= 3 + len(run.verses) // 2 or _EXPLAINS.match(text, start, end)
        run.is_explained = bool(is_taken_up) and not ATTRIBUTION.match(text, start, lines[run.verses[-1].line + 1].end)


def find_runs(book: Book, verses: list[VerseLine]) -> list[Run]:
    verse_lines = {verse.line for verse in verses}
    runs: list[Run] = []
    for verse in verses:
        numbered = book.lines[verse.line].numbered
        if verse.line - 1 in verse_lines:
            run = runs[-1]
            shared, clash = run.rhymes.intersection(verse.rhymes), meter_clash(run.meters, verse.meters)
            if shared and clash < 6 and numbered == run.is_numbered and verse.is_whole <= run.is_whole:
                run.verses.append(verse)
                run.meters, run.rhymes = run.meters + verse.meters, shared
                continue
        lead = _lead(book, verse.line, verse_lines)
        runs.append(Run([verse], lead, verse.meters, set(verse.rhymes), is_numbered=numbered))
    _weigh(book, runs, verse_lines)
    return runs
