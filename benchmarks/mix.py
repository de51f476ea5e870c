"""How often the default mix teaches a claim, how many claims it keeps, and how long it takes.

Usage: python benchmarks/mix.py RELEASE [SEEDS]

It counts from `meta.claims` and `meta.spans` alone, so a sense that the mix keeps from another book counts as lost.
"""

import sys
from collections import Counter, defaultdict
from time import perf_counter

import baligh_hamasa


def rows_of(records):
    table = records.select_columns(["id", "task", "book_slug", "meta"]).with_format("arrow")[:].flatten()
    return table.select(["id", "task", "book_slug", "meta.claims", "meta.spans"]).to_pylist()


def claims(rows):
    return Counter((row["book_slug"], claim) for row in rows for claim in row["meta.claims"] or ())


def characters(rows):
    """Those in answers, with their repeats and without."""
    spans, distinct = defaultdict(list), 0
    for row in rows:
        spans[row["book_slug"]] += row["meta.spans"]
    for of_book in spans.values():
        reached = 0
        for start, end in sorted(of_book):
            distinct, reached = distinct + max(0, end - max(start, reached)), max(reached, end)
    return sum(end - start for of_book in spans.values() for start, end in of_book), distinct


def main(release, seeds="3"):
    train = baligh_hamasa.load(release=release, split="train")
    mixes, seconds = {"train": rows_of(train)}, {"train": ""}
    for seed in range(int(seeds)):
        started = perf_counter()
        mixed = baligh_hamasa.mix(train, seed=seed)
        seconds[f"seed {seed}"] = f"{perf_counter() - started:.1f}"
        mixes[f"seed {seed}"] = rows_of(mixed)
    every_claim, every_character = len(claims(mixes["train"])), characters(mixes["train"])[1]
    print("| | Records | Times a claim is taught | Claims kept | Times a character is | Characters kept | Seconds |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    for name, rows in mixes.items():
        taught, (shown, distinct) = claims(rows), characters(rows)
        of_claims = f"{taught.total() / len(taught):.2f} | {len(taught) / every_claim:.1%}" if taught else " | "
        of_text = f"{shown / distinct:.2f} | {distinct / every_character:.1%}"
        print(f"| {name} | {len(rows):,} | {of_claims} | {of_text} | {seconds[name]} |")
    tasks = {name: Counter(row["task"] for row in rows) for name, rows in mixes.items()}
    print(f"\n| Task | {' | '.join(tasks)} |\n|---|{'---:|' * len(tasks)}")
    for task, _ in tasks["train"].most_common():
        print(f"| `{task}` | {' | '.join(f'{counts[task]:,}' for counts in tasks.values())} |")
    if int(seeds) > 1:
        first, second = ({row["id"] for row in mixes[f"seed {seed}"]} for seed in (0, 1))
        print(f"\n{len(first - second) / len(first):.0%} of the records of seed 0 are not in seed 1.")


if __name__ == "__main__":
    main(*sys.argv[1:])
