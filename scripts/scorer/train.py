"""Train the scorer: python scripts/scorer/train.py BOOKS_DIR [--folds FOLDER]

It needs the `scorer` extra, and takes about ten minutes on one core. Each book's features use a word list that the
other books made. The books are dealt into folds, and a scorer is trained without each; their scores on the books that
they never saw calibrate the shipped one. --folds keeps those scorers, for benchmarks/rules.py.
"""

import argparse
import gc
from pathlib import Path

import boosting
import judging
import numpy as np
import shaping
import torch
from fitting import Cases
from from_readings import reading_of
from shelf import CACHE, FOLDS, PEERLESS, Volume, WordLists, volumes

from baligh.rules.scorer import VERDICTS, WEIGHTS, WORD_LIST, Scorer
from baligh.rules.trees import votes


def _shaping_lessons(shelf: dict[str, Volume], words: WordLists) -> dict[str, list[dict[str, Cases]]]:
    lessons = {}
    for slug, volume in shelf.items():
        if reading := reading_of(slug):
            editions = [volume, *[volume.unpunctuated()] * volume.layout.profile.is_punctuated]
            lessons[slug] = [shaping.lessons(edition, reading, words.without(slug)) for edition in editions]
    return lessons


def _trained(shelf: dict[str, Volume], words: WordLists, taught: dict, left_out: tuple[str, ...]) -> tuple[dict, list]:
    """The weights, and the cases of the books that were left out and have peers."""
    weights = shaping.trained([one for slug, lessons in taught.items() if slug not in left_out for one in lessons])
    cases = {
        s: judging.lesson(volume, Scorer(weights, words.without(s))) for s, volume in shelf.items() if volume.excerpts
    }
    lessons = [lesson for slug, lesson in cases.items() if slug not in left_out]
    weights |= judging.trained(lessons) | boosting.trained(Cases.joined(lessons))
    return weights, [cases[slug] for slug in left_out if slug in cases and slug not in PEERLESS]


def _unseen(weights: dict, cases: Cases) -> np.ndarray:
    """The network's logits, the trees', and the targets."""
    of_trees = np.zeros_like(cases.targets)
    of_trees[boosting.judged(cases)] = votes(weights, boosting.table(cases)[0])
    return np.stack([judging.logits(weights, cases), of_trees, cases.targets])


def _calibration(of_network: np.ndarray, of_trees: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each verdict: the network's line, and the blend with the trees of what that finds likely."""
    lines, blends = [], []
    for name, network, trees, truth in zip(VERDICTS, of_network.T, of_trees.T, targets.T, strict=True):
        rows = (truth >= 0) & (network > 0)
        lines.append(line := judging.regression(network[rows, None], truth[rows]))
        both = np.column_stack([network * line[0] + line[1], trees])
        rows = (truth >= 0) & (both[:, 0] > 0)
        blends.append(blend := judging.regression(both[rows], truth[rows]))
        alone, blended = (judging.auc(scores[truth >= 0], truth[truth >= 0]) for scores in (network, both @ blend[:2]))
        print(f"{name}: {(truth >= 0).sum()} cases of unseen books; AUC {alone:.3f}, and {blended:.3f} with the trees")
    return np.transpose(lines), np.transpose(blends)


def _save(path: Path, weights: dict, line: np.ndarray, blend: np.ndarray) -> None:
    weights = weights | {
        "judge.outer": weights["judge.outer"] * line[0],
        "judge.outer_bias": weights["judge.outer_bias"] * line[0] + line[1],
        "trees.blend": blend,
        "audited": judging.audited_line(),
    }
    exact = ("trees.low", "trees.high", "trees.questions")
    np.savez_compressed(path, **{name: a if name in exact else a.astype(np.float16) for name, a in weights.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("books_dir", type=Path)
    parser.add_argument("--folds", type=Path)
    options = parser.parse_args()
    gc.disable()
    torch.set_num_threads(1)
    shelf = volumes(options.books_dir, CACHE)
    words = WordLists(shelf)
    taught = _shaping_lessons(shelf, words)
    folds = [_trained(shelf, words, taught, fold) for fold in FOLDS]
    unseen = [_unseen(weights, cases) for weights, left_out in folds for cases in left_out]
    calibration = _calibration(*np.concatenate(unseen, 1))
    _save(WEIGHTS, _trained(shelf, words, taught, ())[0], *calibration)
    np.savez_compressed(WORD_LIST, **words.without(None).arrays())
    if options.folds:
        options.folds.mkdir(parents=True, exist_ok=True)
        for fold, (weights, _) in zip(FOLDS, folds, strict=True):
            for slug in fold:
                _save(options.folds / f"{slug}.scorer.npz", weights, *calibration)
                np.savez_compressed(options.folds / f"{slug}.vocabulary.npz", **words.without(slug).arrays())


if __name__ == "__main__":
    main()
