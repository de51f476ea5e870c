"""How far the exam can be passed blind, and whether its keys are right.

python benchmarks/exam.py blind RELEASE
python benchmarks/exam.py sheets RELEASE FOLDER [--count 300] [--seed 0] [--skip KIND]
python benchmarks/exam.py score RELEASE FOLDER

`sheets` writes FOLDER/with-page/ and FOLDER/without-page/. A reader of each set adds answers*.txt files to it.
"""

import argparse
import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from baligh.arabic.letters import WORD, plain
from baligh.arabic.words import stems
from baligh.choice import stable_hash
from baligh.release import manifest
from baligh.release.book_files import BookFiles
from baligh.release.decisions import wilson
from baligh.release.shards import read_shard

LIMIT, LETTERS = 0.3, "ABCD"
FOLDS, FEATURES, EPOCHS = 5, 1 << 16, 60
PER_SHEET, BEFORE, AFTER = 50, 600, 400
WITH, WITHOUT = "with-page", "without-page"
_TASK = "Each item is a question on classical Arabic, with four choices. Open no file but these sheets.\n"
INSTRUCTIONS = {
    WITH: _TASK
    + "The book's text around the matter is shown. It does not name a bayt's meter, so scan the bayt yourself.\n"
    "In answers-{n}.txt, write a line for each item: its number, the best choice, and then a second choice\n"
    "that is also a right answer to the question, or a dash if none is. For example: 7 B -   or: 8 A D\n",
    WITHOUT: _TASK
    + "In answers-{n}.txt, write a line for each item: its number and the best choice. For example: 7 B\n",
}


def items_of(release):
    shards = [shard for shard in manifest.need(release)["shards"] if shard["task"] == manifest.EXAM]
    if not shards:
        raise SystemExit(f"{release} has no exam. Build it with more books.")
    return [item for shard in shards for item in read_shard(release / shard["path"]).to_pylist()]


def _words(text):
    return set(WORD.findall(plain(text)))


def _stems(text):
    return stems(plain(text))


def _trigrams(text):
    return {f" {word} "[at : at + 3] for word in _words(text) for at in range(len(word))}


def _classifier(items):
    """Softmax over each choice's words, trigrams and length. Items with the same choices share a fold."""
    rows = [
        [stable_hash(f) % FEATURES for f in (*_words(c), *_trigrams(c), f"={c}", f"long {len(c) // 4}")]
        for item in items
        for c in item["choices"]
    ]
    owners, features = np.repeat(np.arange(len(rows)), [*map(len, rows)]), np.concatenate(rows)
    folds = np.array([stable_hash("\0".join(sorted(item["choices"]))) % FOLDS for item in items])
    keys, found = np.eye(4)[[item["answer"] for item in items]], np.zeros((len(items), 4))
    for fold in range(FOLDS):
        weights, squares = np.zeros(FEATURES), np.full(FEATURES, 1e-2)
        for _ in range(EPOCHS):
            scores = np.bincount(owners, weights[features]).reshape(-1, 4)
            odds = np.exp(scores - scores.max(1, keepdims=True))
            errors = (keys - odds / odds.sum(1, keepdims=True)) * (folds != fold)[:, None]
            slope = np.bincount(features, errors.ravel()[owners], FEATURES)
            squares += slope**2
            weights += 0.1 * slope / np.sqrt(squares)
        found[folds == fold] = scores[folds == fold]
    return found


def strategies(items):
    """For each blind strategy, the score that it gives each choice of each item."""

    def each(score):
        return np.array([[score(item, choice) for choice in item["choices"]] for item in items], float)

    def overlap(parts):
        return each(lambda item, choice: len(parts(choice) & parts(item["question"])))

    counts = Counter(choice for item in items for choice in item["choices"])
    length, frequency = each(lambda _, choice: len(choice)), each(lambda _, choice: counts[choice])
    return {
        "longest": length,
        "shortest": -length,
        "most words of the question": overlap(_words),
        "most stems of the question": overlap(_stems),
        "most letter trigrams of the question": overlap(_trigrams),
        "fewest words of the question": -overlap(_words),
        "commonest choice": frequency,
        "rarest choice": -frequency,
        **{f"always {letter}": np.tile(np.eye(4)[at], (len(items), 1)) for at, letter in enumerate(LETTERS)},
        "classifier on the choices": _classifier(items),
    }


def blind(items):
    """Each strategy's accuracy, on all the items and by kind. A tie counts as a guess among the tied."""
    kinds, answers = np.array([item["kind"] for item in items]), [item["answer"] for item in items]
    results = {}
    for name, scores in strategies(items).items():
        best = np.isclose(scores, scores.max(1, keepdims=True))
        right = best[np.arange(len(items)), answers] / best.sum(1)
        results[name] = {"all": right.mean(), **{str(kind): right[kinds == kind].mean() for kind in np.unique(kinds)}}
    return results


def report_blind(items):
    results, counts = blind(items), Counter(item["kind"] for item in items)
    columns = ["all", *sorted(counts)]
    print(f"| | {' | '.join(columns)} |\n|---|{'---:|' * len(columns)}")
    print(f"| items | {' | '.join(f'{counts.get(column, len(items)):,}' for column in columns)} |")
    for name, shares in results.items():
        print(f"| {name} | {' | '.join(f'{shares[column]:.1%}' for column in columns)} |")
    if over := [name for name, shares in results.items() if shares["all"] > LIMIT]:
        raise SystemExit(f"Over {LIMIT:.0%}: {', '.join(over)}.")


def _page(item, files):
    """With no mark on the key."""
    start, end = item["span"]
    return files.text[max(start - BEFORE, 0) : end + AFTER].partition(" ")[2].rpartition(" ")[0]


def write_sheets(release, folder, count, seed, skip=None):
    items = sorted((item for item in items_of(release) if item["kind"] != skip), key=lambda item: item["id"])
    drawn = random.Random(seed).sample(items, min(count, len(items)))
    books = {slug: BookFiles(release, slug) for slug in {item["book_slug"] for item in drawn}}
    for name, instructions in INSTRUCTIONS.items():
        (folder / name).mkdir(parents=True)  # never over another draw, whose answers would be scored against this one
        for sheet, first in enumerate(range(0, len(drawn), PER_SHEET), 1):
            parts = [instructions.format(n=sheet)]
            for number, item in enumerate(drawn[first : first + PER_SHEET], first + 1):
                page = [f"[book]\n{_page(item, books[item['book_slug']])}\n[question]"] * (name == WITH)
                choices = (f"{letter}. {choice}" for letter, choice in zip(LETTERS, item["choices"], strict=True))
                parts.append("\n".join([f"## {number}", *page, item["question"], *choices, ""]))
            (folder / name / f"sheet-{sheet}.txt").write_text("\n".join(parts), "utf-8")
    (folder / "drawn.txt").write_text("".join(f"{item['id']}\n" for item in drawn), "utf-8")


def score(release, folder):
    """By set and measure, each drawn item with whether it counts. One that is left unanswered is wrong."""
    by_id, names = {item["id"]: item for item in items_of(release)}, (folder / "drawn.txt").read_text("utf-8").split()
    if not by_id.keys() >= set(names):
        raise SystemExit(f"The sheets in {folder} were drawn from another exam. Give the release that they came from.")
    results = defaultdict(list)
    for name in INSTRUCTIONS:
        text = "\n".join(path.read_text("utf-8") for path in sorted((folder / name).glob("answers*.txt")))
        lines = re.findall(r"^\W*(\d+)\W+([A-D])\b(?:[ ,]+([A-D])\b)?", text, re.MULTILINE)
        answers = {int(number): chosen for number, *chosen in lines}
        for number, item in enumerate(map(by_id.get, names), 1) if answers else ():
            first, second = answers.get(number, ("", ""))
            results[name, "agrees with the key"].append((item, first == LETTERS[item["answer"]]))
            results[name, "unanswered"].append((item, not first))
            if name == WITH:
                results[name, "a second right choice"].append((item, second not in ("", first)))
    return results


def report_score(results):
    if not results:
        raise SystemExit("There are no answers*.txt files beside the sheets yet.")
    for (name, measure), marks in results.items():
        count, kinds = sum(counts for _, counts in marks), Counter(item["kind"] for item, _ in marks)
        low, high = wilson(count, len(marks))
        counted = Counter(item["kind"] for item, counts in marks if counts)
        print(f"{name}, {measure}: {count}/{len(marks)} = {count / len(marks):.1%} ({low:.1%} to {high:.1%})")
        print("  " + ", ".join(f"{kind} {counted[kind]}/{total}" for kind, total in sorted(kinds.items())))
        if name == WITH:
            is_fault = measure != "agrees with the key"
            print("  to read:", *(f"{n}:{item['id']}" for n, (item, c) in enumerate(marks, 1) if c == is_fault))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("action", choices=["blind", "sheets", "score"])
    parser.add_argument("release", type=Path)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--skip", metavar="KIND", help="draw no item of this kind")
    given = parser.parse_args()
    if given.action == "blind":
        report_blind(items_of(given.release))
    elif not given.folder or (given.action == "sheets" and (given.folder / "drawn.txt").exists()):
        parser.error("give the sheets' FOLDER, and a new one for each draw")
    elif given.action == "sheets":
        write_sheets(given.release, given.folder, given.count, given.seed, given.skip)
    else:
        report_score(score(given.release, given.folder))


if __name__ == "__main__":
    main()
