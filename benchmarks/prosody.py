"""The scanner's accuracy and speed on what it was neither trained nor tuned on.

Usage: python benchmarks/prosody.py POEMS.parquet METREC.parquet BOOKS_DIR [--tuning]
"""

import os
import random
import sys
import time
from collections import Counter
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(Path(__file__).parents[1] / "scripts/judges"))

import held_out
import pyarrow.parquet as pq
from corpus import paragraphs

from baligh.arabic.letters import MARK, bare, letter_count
from baligh.arabic.prosody.scan import scan_many
from baligh.sources.config import catalogue
from baligh.sources.read import read_book

chance = random.Random(0)


def measure(examples):
    started = time.process_time()
    scans = list(scan_many(verses for verses, _ in examples))
    rate = sum(len(verses) // 2 for verses, _ in examples) / (time.process_time() - started)
    right = Counter(meter for found, (_, meter) in zip(scans, examples, strict=True) if found.meter == meter)
    return right, Counter(meter for _, meter in examples), rate, sum(found.meter is None for found in scans)


def table(columns):
    results = [*map(measure, columns.values())]
    print("\n| Meter |", " | ".join(columns), "|\n|---|" + "---|" * len(columns))
    for meter, _ in results[0][1].most_common():
        print(f"| {meter} |", " | ".join(f"{right[meter]}/{total[meter]}" for right, total, *_ in results), "|")
    print("| all |", " | ".join(f"{right.total() / total.total():.2%}" for right, total, *_ in results), "|")
    print("| given no meter |", " | ".join(str(none) for *_, none in results), "|")
    print("| bayts a second, one core |", " | ".join(f"{rate:,.0f}" for _, _, rate, _ in results), "|")


def metrec(rows):
    views = {
        "Bare": bare,
        "As printed": str,
        "Half the vowels": lambda text: MARK.sub(lambda mark: mark[0] * (chance.random() < 0.5), text),
        "One in 20 wrong": lambda text: MARK.sub(lambda m: m[0] if chance.random() > 0.05 else chance.choice("َُِّْ"), text),
    }
    table({name: [([*map(view, r["poem verses"])], r["poem meter"]) for r in rows] for name, view in views.items()})


def prose(books_dir, slugs):
    """Runs of words from the books' long paragraphs, cut like verse."""
    configs = [catalogue()[slug] for slug in sorted(slugs)]
    texts = [text.split() for c in configs for text in paragraphs(read_book(c, books_dir / c.source.file))]
    texts = [words for words in texts if len(words) > 50]
    for halves in (1, 2, 8):
        samples = []
        for words in chance.choices(texts, k=2000):
            size = chance.randint(4, 6)
            start = chance.randrange(len(words) - size * halves)
            samples.append([" ".join(words[start + at * size :][:size]) for at in range(halves)])
        refused = sum(found.meter is None for found in scan_many(samples))
        print(f"Prose as {halves} hemistichs gets no meter: {refused / len(samples):.1%}")


def breaks(poems):
    """A short word is put into one hemistich of every second poem, or taken out of it."""
    poems = [verses[:8] for verses, _ in poems if len(verses) >= 8]
    whole = [half for found in scan_many(poems) for half in found.hemistichs]
    print(f"Hemistichs called broken as printed: {sum(half.is_broken for half in whole) / len(whole):.1%}")
    damaged, places = [], []
    chance.seed(0)
    for verses in poems[::2]:
        words = verses[3].split()
        at = chance.randrange(len(words))
        words[at : at + 1] = chance.choice([[chance.choice(["قد", "لقد", "ثم", "كل"]), words[at]], []])
        damaged.append([*verses[:3], " ".join(words), *verses[4:]])
        places.append(letter_count("".join([verses[2], *words[:at]])))
    noticed = placed = 0
    for found, place in zip(scan_many(damaged), places, strict=True):
        bayt, end, distances = found.hemistichs[2:4], 0, []
        for foot in (foot for half in bayt for foot in half.feet):
            start, end = end, end + letter_count(foot.text)
            distances += [max(start - place, place - end)] * foot.is_broken
        noticed += any(half.is_broken for half in bayt)
        placed += min(distances, default=99) <= 3
    print(f"Damage in {len(damaged)} poems")
    print(f"Damage noticed: {noticed / len(damaged):.1%}; of that, within three letters: {placed / noticed:.1%}")


def main(poems_table, metrec_table, books_dir, tuning=None):
    poets = held_out.TUNING_POETS if tuning else held_out.TEST_POETS
    rows = [row for row in pq.read_table(poems_table).to_pylist() if row["poet name"] in poets]
    poems = [(row["poem verses"], row["poem meter"]) for row in rows]
    bayts = [(verses[at : at + 2], meter) for verses, meter in poems for at in range(0, len(verses) - 1, 2)]
    table({"Poems": poems, "Single bayts": bayts})
    metrec(held_out.metrec_parts(metrec_table)["tuning" if tuning else "final"])
    prose(Path(books_dir), held_out.TUNING_PROSE if tuning else held_out.TEST_PROSE)
    breaks(poems)


if __name__ == "__main__":
    main(*sys.argv[1:])
