"""The shipped readings against labels, by kind and book: accuracy.py BOOKS_DIR [--errors]

labels.jsonl is model-labelled. Its offsets count characters from the start of each stretch's first line.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from rapidfuzz import fuzz
from rapidfuzz.distance import LCSseq

from baligh.arabic.letters import skeleton
from baligh.assist.positions import Letters
from baligh.assist.reading import RIGHT, ReadClaim, load
from baligh.claims.aspects import KINDS
from baligh.resources import CONFIGS
from baligh.sources.config import catalogue
from baligh.sources.read import read_book


def labelled(stretch, lines):
    text = "\n".join(lines[stretch["first_line"] - 1 : stretch["last_line"]])
    glosses = [("gloss", text[slice(*g["term"])], text[slice(*g["definition"])]) for g in stretch["glosses"]]
    return glosses + [(claim["kind"], "", text[slice(*claim["span"])]) for claim in stretch["claims"]]


def confirmed(book, reading):
    """Each claim that the judge passed, with its source line."""
    letters = Letters(book)

    def text(position):
        return book.slice(*letters.about(position))

    for item in (item for stretch in reading.stretches for item in stretch.items):
        if isinstance(item, ReadClaim) and item.verdict == RIGHT:
            if item.term and item.definition:
                yield item.definition.line, ("gloss", text(item.term), text(item.definition))
            if KINDS[item.aspect] != "gloss":
                yield item.at.line, (KINDS[item.aspect], "", text(item.at))


def same(ours, label):
    """A gloss has the label's word and its whole definition. Another claim has its kind and 85% of its letters."""
    (kind, *ours), (labelled_kind, *label) = ours, label
    ours, label = [*map(skeleton, ours)], [*map(skeleton, label)]
    if kind != labelled_kind:
        return False
    if kind == "gloss":
        return fuzz.partial_ratio(ours[0], label[0]) >= 85 and fuzz.ratio(ours[1], label[1]) >= 85
    return LCSseq.similarity(ours[1], label[1]) >= 0.85 * len(label[1]) and fuzz.partial_ratio(ours[1], label[1]) >= 85


def claims_by_stretch(slug, path, stretches):
    claims = list(confirmed(read_book(catalogue()[slug], path), load(CONFIGS / "readings" / f"{slug}.jsonl")))
    return [(s, [claim for line, claim in claims if s["first_line"] <= line <= s["last_line"]]) for s in stretches]


def measure(books_dir, show_errors=False):
    stretches = [json.loads(line) for line in Path(__file__).with_name("labels.jsonl").read_text().splitlines()]
    counts = Counter()
    for slug in dict.fromkeys(stretch["book"] for stretch in stretches):
        if not (CONFIGS / "readings" / f"{slug}.jsonl").exists():
            continue
        path = books_dir / catalogue()[slug].source.file
        lines = path.read_text("utf-8").split("\n")
        for stretch, ours in claims_by_stretch(slug, path, [s for s in stretches if s["book"] == slug]):
            labels = labelled(stretch, lines)
            pairs = [(claim, label) for claim in ours for label in labels if same(claim, label)]
            for side, (name, items) in enumerate((("precision", ours), ("recall", labels))):
                for item in items:
                    is_hit, family = (
                        any(pair[side] == item for pair in pairs),
                        "gloss" if item[0] == "gloss" else "other",
                    )
                    for row in {"all", item[0], family, f"{slug}: {family}"}:
                        counts[row, name, "all"] += 1
                        counts[row, name, "hits"] += is_hit
                    if show_errors and not is_hit:
                        print(
                            slug, stretch["first_line"], "WRONG" if name == "precision" else "missed", *item, sep=" | "
                        )
    return counts


if __name__ == "__main__":
    found = measure(Path(sys.argv[1]), "--errors" in sys.argv)
    print("| Claims | Precision | Recall |\n|---|---|---|")
    for label in sorted(
        {key[0] for key in found}, key=lambda row: (":" in row, row not in ("all", "gloss", "other"), row)
    ):
        pairs = [(found[label, name, "hits"], found[label, name, "all"]) for name in ("precision", "recall")]
        print(f"| {label} |", " | ".join(f"{a}/{b} ({a / b:.0%})" if b else "none" for a, b in pairs), "|")
