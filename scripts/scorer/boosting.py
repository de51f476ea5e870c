"""The trees of baligh/rules/trees.py, grown by CatBoost."""

import json
import tempfile
from pathlib import Path

import numpy as np
from catboost import CatBoostClassifier
from fitting import Cases

from baligh.rules.trees import columns, votes

_DEPTH, _FEWEST = 6, 40  # cases that a name needs, to be asked about


def judged(cases: Cases) -> tuple[np.ndarray, np.ndarray]:
    """The row and the task of each verdict."""
    return np.nonzero(cases.targets[:, :-1] >= 0)


def table(cases: Cases) -> tuple[np.ndarray, int]:
    rows, task = judged(cases)
    return columns(cases.facets[rows], cases.rule[rows], cases.numbers[rows], task)


def _grown(features: np.ndarray, targets: np.ndarray) -> tuple[CatBoostClassifier, dict]:
    model = CatBoostClassifier(
        iterations=1000, depth=_DEPTH, learning_rate=0.08, rsm=0.25, border_count=24, l2_leaf_reg=10, thread_count=1
    )
    model.set_params(verbose=0, allow_writing_files=False).fit(features, targets)
    with tempfile.TemporaryDirectory() as folder:
        model.save_model(f"{folder}/trees", format="json")
        return model, json.loads(Path(folder, "trees").read_text())


def trained(cases: Cases) -> dict[str, np.ndarray]:
    values, amounts = table(cases)
    names = [
        (column, name)
        for column in range(amounts, values.shape[1])
        for name, count in zip(*np.unique(values[:, column], return_counts=True), strict=True)
        if count > _FEWEST
    ]
    features = np.column_stack([values[:, :amounts], *(values[:, column] == name for column, name in names)])
    model, saved = _grown(features, cases.targets[judged(cases)])

    def question(split: dict) -> tuple[float, float, float]:
        if (at := split["float_feature_index"]) < amounts:
            return at, split["border"], np.inf
        return names[at - amounts][0], names[at - amounts][1] - 0.5, names[at - amounts][1] + 0.5

    never, trees = [(0, np.inf, np.inf)] * _DEPTH, saved["oblivious_trees"]
    asked = [[*map(question, tree["splits"]), *never][:_DEPTH] for tree in trees]
    different, questions = np.unique(np.reshape(asked, (-1, 3)), axis=0, return_inverse=True)
    arrays = dict(zip(("column", "low", "high"), different.T, strict=True)) | {
        "questions": questions.reshape(-1, _DEPTH),
        "leaves": np.array([np.resize(tree["leaf_values"], 1 << _DEPTH) for tree in trees]),
    }
    weights = {f"trees.{name}": array.astype(np.float32) for name, array in arrays.items()}
    assert np.allclose(votes(weights, values), model.predict(features, prediction_type="RawFormulaVal"), atol=1e-3)
    return weights
