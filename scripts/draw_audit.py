"""Draw records for an audit, and add up its verdicts.

draw_audit.py draw FOLDER RECORDS.jsonl... --count 600 --per-task 60 --seed SEED
draw_audit.py score FOLDER

`draw` writes sheets for a reader who has only the rubric and the books. Beside each sheet N.txt, the reader saves
N.jsonl with a line a record: {"id": ..., "verdict": "right" | "poor" | "wrong", "kind": ..., "note": ...}.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from baligh.release import jsonl
from baligh.release.decisions import wilson

_SHEET = 60_000  # characters


def drawn(records: list[dict], count: int, column: str, least: int, seed: str) -> list[dict]:
    """A simple random sample, but that a rare task or book is topped up at the cost of the common ones."""
    random.Random(seed).shuffle(records)
    taken: Counter[str] = Counter()
    floor, rest = [], []
    for record in records:
        taken[record[column]] += 1
        (floor if taken[record[column]] <= least else rest).append(record)
    chosen = floor + rest[: max(count - len(floor), 0)]
    return random.Random(seed).sample(chosen, len(chosen))


def shown(record: dict) -> str:
    meta = record["meta"]
    variety = meta["dialect"] or meta["variant"]
    head = f"### {record['id']} | {record['task']}{f' ({variety})' * bool(variety)} | source line {meta['source_line']}"
    return "\n".join([head, *(f"{turn['role'].upper()}: {turn['content']}" for turn in record["messages"][1:]), "\n"])


def is_wanted(record: dict, options: argparse.Namespace) -> bool:
    meta = record["meta"]
    return (
        record["book_slug"] in (options.books or [record["book_slug"]])
        and options.subject in (None, meta["subject"])
        and (options.near is None or abs(meta["confidence"] - options.near) < 0.015)
    )


def draw(options: argparse.Namespace) -> None:
    records = [record for path in options.records for record in jsonl.read(path) if is_wanted(record, options)]
    floor = ("book_slug", options.per_book) if options.per_book else ("task", options.per_task)
    chosen, sheets = drawn(records, options.count, *floor, options.seed), [""]
    for text in map(shown, chosen):
        sheets += [""] * (len(sheets[-1]) + len(text) > _SHEET)
        sheets[-1] += text
    options.folder.mkdir(parents=True)
    for number, sheet in enumerate(sheets, 1):
        (options.folder / f"{number}.txt").write_text(sheet, "utf-8")
    jsonl.write(options.folder / "drawn", ({"id": r["id"], "task": r["task"], "book": r["book_slug"]} for r in chosen))
    print(f"{len(chosen)} of {len(records):,} records, in {len(sheets)} sheets")


def score(folder: Path) -> None:
    verdicts = {row["id"]: row["verdict"] for path in folder.glob("*.jsonl") for row in jsonl.read(path)}
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for row in jsonl.read(folder / "drawn"):
        if row["id"] not in verdicts:
            sys.exit(f"{row['id']} has no verdict.")
        for group in ("all", row["task"], row["book"]):
            groups[group][verdicts[row["id"]]] += 1
    print("| Records | Right | Wrong | 95% interval |\n|---|---|---|---|")
    for group, said in sorted(groups.items()):
        low, high = wilson(said["right"], said.total())
        right = f"{said['right']} / {said.total()} ({said['right'] / said.total():.1%})"
        print(f"| {group} | {right} | {said['wrong']} | {low:.1%} to {high:.1%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["draw", "score"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("records", type=Path, nargs="*")
    parser.add_argument("--count", type=int, default=600)
    parser.add_argument("--per-task", type=int, default=0)
    parser.add_argument("--per-book", type=int, default=0)
    parser.add_argument("--books", nargs="*")
    parser.add_argument("--subject")
    parser.add_argument("--near", type=float, help="only records within 0.01 of this confidence")
    parser.add_argument("--seed", default="0")
    arguments = parser.parse_args()
    draw(arguments) if arguments.action == "draw" else score(arguments.folder)
