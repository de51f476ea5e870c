"""Gather what the judges learn from: python scripts/judges/corpus.py OUT.json.gz POEMS METREC BOOKS_DIR [BOOK...]

Each further BOOK is the path of a vocalised edition. Every verse is read in its meter with the first network's help,
which gives each letter a sound and each hemistich a rhythm.
"""

import gzip
import json
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import held_out
import numpy as np
import pyarrow.parquet as pq

from baligh.arabic.letters import bare, letter_count, normalise, skeleton
from baligh.arabic.prosody.meters import METERS, PATTERNS
from baligh.arabic.prosody.network import spell
from baligh.arabic.prosody.parsing import parse
from baligh.arabic.prosody.scores import letter_sounds
from baligh.arabic.verse import SEPARATOR
from baligh.sources.book import Book
from baligh.sources.config import catalogue, resolve
from baligh.sources.read import read_book
from baligh.structure.lines import find_verses

WELL_READ = -11.0  # a hemistich that scores less is miscopied, mislabelled or misread
PROSE_KEPT = 0.3
INTRODUCTION = 80  # characters before a run of verses, in which its poet may be named


def table_bayts(rows: list[dict], source: str) -> Iterator[dict]:
    for row in rows:
        halves = [spell(normalise(half)) for half in row["poem verses"]]
        for pair in zip(halves[::2], halves[1::2], strict=False):
            yield {"halves": pair, "meter": row["poem meter"], "source": source}


def book_bayts(book: Book) -> Iterator[dict]:
    """Those whose meter is clear, with the help of the neighbours that rhyme with them."""
    verses = find_verses(book)
    for at, verse in enumerate(verses):
        if not at or verses[at - 1].line != verse.line - 1:
            start = book.lines[verse.line][0]
            introduction = book.slice(max(0, start - INTRODUCTION), start)
        halves = [spell(half) for half in book.slice(*book.lines[verse.line][:2]).split(SEPARATOR)]
        poem = [other.meters for other in verses[max(0, at - 3) : at + 4] if other.rhymes[:1] == verse.rhymes[:1]]
        votes = verse.meters + np.mean(poem, 0)
        if held_out.names_a_test_poet(introduction):
            yield {"halves": halves, "source": "test poets"}
        elif len(halves) == 2 and np.diff(np.sort(votes))[-1] > 4:
            yield {"halves": halves, "meter": METERS[votes.argmax()], "source": "books"}


def paragraphs(book: Book) -> list[str]:
    texts = (book.slice(start, end) for start, end, *_ in book.lines if end - start > 130)
    return [spell(text) for text in texts if SEPARATOR not in text]


def read_aloud(bayts: list[dict], view: Callable[[str], str]) -> None:
    """Give each bayt the form in which it reads best, and each hemistich that reads well the sounds of its letters."""
    for meter in METERS:
        alike = [bayt for bayt in bayts if bayt["meter"] == meter]
        forms = [form for name, form in PATTERNS if name == meter]
        readings: dict[tuple[int, str], list] = defaultdict(list)
        for side in (0, 1):
            for indexes, sounds in letter_sounds([view(bayt["halves"][side]) for bayt in alike]):
                logs = np.log(sounds + np.float32(1e-9))
                for form in forms:
                    for index, found in zip(indexes, parse(logs, meter, form, bool(side)), strict=True):
                        readings[index, form].append(found if found and found.score > WELL_READ else None)
        for index, bayt in enumerate(alike):
            form = max(forms, key=lambda form: sum(r.score if r else 2 * WELL_READ for r in readings[index, form]))
            pairs = zip(bayt["halves"], readings[index, form], strict=True)
            bayt["sounds"] = [
                found and "".join(map(str, found.outputs[-letter_count(half) :])) for half, found in pairs
            ]
            bayt["form"] = form if all(bayt["sounds"]) else None


def main(out: str, poems_table: str, metrec_table: str, books_dir: str, *vocalised: str) -> None:
    poems, metrec = pq.read_table(poems_table).to_pylist(), held_out.metrec_parts(metrec_table)
    held_poets = held_out.TEST_POETS | held_out.TUNING_POETS
    held = [row for row in poems if row["poet name"] in held_poets] + metrec["final"] + metrec["tuning"]
    forbidden = held_out.traces(half for row in held for half in row["poem verses"])
    found = [*table_bayts(metrec["train"], "metrec")]
    found += table_bayts([row for row in poems if row["poet name"] not in held_poets], "poems")
    sources = [(config, Path(path)) for path in vocalised for config in [resolve(path)]]
    sources += [(c, Path(books_dir, str(c.source.file))) for c in catalogue().values() if not c.model_written]
    prose, chance = [], random.Random(0)
    for number, (config, path) in enumerate(sources):
        book = read_book(config, path)
        found += book_bayts(book)
        if config.slug not in held_out.TEST_PROSE | held_out.TUNING_PROSE:
            prose += [text for text in paragraphs(book) if number < len(vocalised) or chance.random() < PROSE_KEPT]
    forbidden |= held_out.traces(half for bayt in found if bayt["source"] == "test poets" for half in bayt["halves"])
    prose = [text for text in prose if forbidden.isdisjoint(held_out.traces([text]))]
    unique = {skeleton("".join(bayt["halves"])): bayt for bayt in reversed(found)}.values()
    whole = [bayt for bayt in unique if all(6 <= letter_count(half) <= 40 for half in bayt["halves"])]
    bayts = [bayt for bayt in whole if forbidden.isdisjoint(held_out.traces(bayt["halves"]))]
    read_aloud(bayts, str)
    read_aloud([bayt for bayt in bayts if not bayt["form"]], bare)  # its vowels may be at fault
    bayts = [bayt for bayt in bayts if bayt["form"] or bayt["source"] != "books"]
    print(Counter((bayt["source"], "read" if bayt["form"] else "unread") for bayt in bayts), len(prose), "paragraphs")
    tuning = [*table_bayts(metrec["tuning"], "metrec")]
    tuning += table_bayts([row for row in poems if row["poet name"] in held_out.TUNING_POETS], "poems")
    with gzip.open(out, "wt", encoding="utf-8") as file:
        json.dump({"bayts": bayts, "prose": prose, "tuning": tuning}, file, ensure_ascii=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
