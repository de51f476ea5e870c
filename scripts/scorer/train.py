"""Train the scorer: python scripts/scorer/train.py BOOKS_DIR [--folds FOLDER]

It needs the `train` extra, and takes about ten minutes on one core. Each book's features use a word list that the
other books made. The books are dealt into folds, and a scorer is trained without each; their scores on the books that
they never saw calibrate the shipped one. --folds keeps those scorers, for benchmarks/rules.py.
"""

import argparse
import gc
from pathlib import Path

import judging
import numpy as np
import shaping
import torch
from fitting import Cases
from from_readings import reading_of
from shelf import CACHE, FOLDS, PEERLESS, Volume, WordLists, volumes

from baligh.rules.scorer import VERDICTS, WEIGHTS, WORD_LIST, Scorer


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
    weights |= judging.trained([lesson for slug, lesson in cases.items() if slug not in left_out])
    return weights, [cases[slug] for slug in left_out if slug in cases and slug not in PEERLESS]


def _save(path: Path, weights: dict, calibration: np.ndarray) -> None:
    slope, shift = calibration
    calibrated = {
        "judge.outer": weights["judge.outer"] * slope,
        "judge.outer_bias": weights["judge.outer_bias"] * slope + shift,
    }
    np.savez_compressed(path, **{name: array.astype(np.float16) for name, array in (weights | calibrated).items()})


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
    unseen = [(judging.logits(weights, cases), cases.targets) for weights, left_out in folds for cases in left_out]
    logits, targets = map(np.concatenate, zip(*unseen, strict=True))
    for column, name in enumerate(VERDICTS):
        known = targets[:, column] >= 0
        auc = judging.auc(logits[known, column], targets[known, column])
        print(f"{name}: {known.sum()} cases of unseen books, AUC {auc:.3f}")
    calibration = judging.calibration(logits, targets)
    _save(WEIGHTS, _trained(shelf, words, taught, ())[0], calibration)
    np.savez_compressed(WORD_LIST, **words.without(None).arrays())
    if options.folds:
        options.folds.mkdir(parents=True, exist_ok=True)
        for fold, (weights, _) in zip(FOLDS, folds, strict=True):
            for slug in fold:
                _save(options.folds / f"{slug}.scorer.npz", weights, calibration)
                np.savez_compressed(options.folds / f"{slug}.vocabulary.npz", **words.without(slug).arrays())


if __name__ == "__main__":
    main()
