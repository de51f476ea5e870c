"""The rules on books that their scorer never saw: python benchmarks/rules.py BOOKS_DIR FOLDS_DIR [--records FILE]

FOLDS_DIR is what `scripts/scorer/train.py --folds` wrote. Each book is mined by the scorer that was trained without its
fold. It prints each rule's hits and precision, each book's yield, and the recall against the readings.
"""

import argparse
import gc
import sys
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts/scorer"))

import numpy as np
from from_labels import verdicts
from from_readings import golds, matched, reading_of
from shelf import CACHE, Volume, volumes

from baligh.book_mining import mine_book
from baligh.release import jsonl
from baligh.rules.mining import LEAST_CONFIDENCE, Policy, mine, scored_columns, scoring_of
from baligh.rules.scorer import Scorer
from baligh.rules.table import RULES


def recall(volume: Volume, scorer: Scorer, scoring) -> tuple[int, int]:
    """How many of a reader's claims start as a shipped claim of their kind does."""
    if not (reading := reading_of(volume.source.config.slug)):
        return 0, 0
    tokens, found = scoring.tokens, scoring.proposals
    mined = mine(volume.excerpts, Policy(scorer=scorer)).values()
    shipped = {(claim.rule, claim.statement.start) for entry in mined for claim in entry.claims}
    starts = zip(found.rule.tolist(), tokens.starts[found.start].tolist(), strict=True)
    found = found.take(np.array([any((RULES[r].name, at + step) in shipped for step in (0, 1)) for r, at in starts]))
    theirs = [gold for gold in golds(volume, reading, tokens) if gold.aspect != "sharh"]
    return len({*filter(None, matched(tokens, found, theirs))}), len(theirs)


def main(books_dir: Path, folds: Path, records_file: Path | None, least: float) -> None:
    proposed, hits, judged, right, everything = Counter(), Counter(), Counter(), Counter(), []
    print("| Book | Records | Facts | Recall against a reading |\n|---|---:|---:|---|")
    for slug, volume in volumes(books_dir, CACHE).items():
        scorer = Scorer.load(*(folds / f"{slug}.{part}.npz" for part in ("scorer", "vocabulary")))
        records = mine_book(volume.source, policy=Policy(least, scorer=scorer)).records
        everything += records if records_file else []
        hits.update(record.meta.rule for record in records if record.task in ("qa", "sharh"))
        scoring = scoring_of(volume.excerpts, scorer)
        proposed.update(RULES[rule].name for rule in scoring.proposals.rule.tolist())
        found, _, chances, _ = scored_columns(scoring)
        said = np.where(chances[:, 0] >= least, verdicts(volume, scoring.tokens, found)[:, 0], -1)
        judged.update(RULES[rule].name for rule in found.rule[said >= 0].tolist())
        right.update(RULES[rule].name for rule in found.rule[said == 1].tolist())
        facts, (taken, read) = {name for r in records for name in r.meta.claims}, recall(volume, scorer, scoring)
        share = f"{taken}/{read} ({taken / read:.0%})" if read else ""
        print(f"| `{slug}` | {len(records):,} | {len(facts):,} | {share} |", flush=True)
    print("\n| Rule | Proposals | Shipped | Right, of those judged |\n|---|---:|---:|---|")
    for name in (rule.name for rule in RULES):
        share = f"{right[name]}/{judged[name]}" if judged[name] else ""
        print(f"| `{name}` | {proposed[name]:,} | {hits[name]:,} | {share} |")
    if records_file:
        jsonl.write(records_file, everything)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books_dir", type=Path)
    parser.add_argument("folds", type=Path)
    parser.add_argument("--records", type=Path, help="write the records here, for scripts/draw_audit.py")
    parser.add_argument("--least", type=float, default=LEAST_CONFIDENCE, help="of a record's confidence")
    options = parser.parse_args()
    gc.disable()
    main(options.books_dir, options.folds, options.records, options.least)
