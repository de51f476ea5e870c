"""Training the network that gives a finished proposal its confidence."""

import tomllib

import numpy as np
import torch
from fitting import Cases, each_alone, fit
from from_labels import verdicts
from from_readings import are_taken, golds, read_text, reading_of
from shelf import HERE, Volume

from baligh.rules.evidence import evidence
from baligh.rules.mining import scoring_of, with_their_glosses
from baligh.rules.network import Inputs, Network
from baligh.rules.scorer import Scorer
from baligh.rules.table import follow_a_gloss, have_shape
from baligh.sources.book import Span

_MOST_READ = 9000  # proposals of one book, so that the two that were read whole do not drown the rest


def lesson(volume: Volume, scorer: Scorer) -> Cases:
    """The proposals that were judged, and those in text that was read."""
    scoring, reading = scoring_of(volume.excerpts, scorer), reading_of(volume.source.config.slug)
    tokens = scoring.tokens
    found, doubts = scoring.shaped(scoring.proposals)
    is_gloss = have_shape(found.rule, "gloss") & ~follow_a_gloss(found.rule)
    found, gloss = with_their_glosses(found, np.flatnonzero(is_gloss))
    taken = np.full(found.size, -1, np.float32)
    if reading:
        read = read_text(volume, reading)
        rows = np.flatnonzero([read.touches(Span(at, at + 1)) for at in tokens.starts[found.start].tolist()])
        rows = np.sort(np.random.default_rng(0).permutation(rows)[:_MOST_READ])
        taken[rows] = are_taken(tokens, found.take(rows), [*golds(volume, reading, tokens)])
    targets = np.column_stack([verdicts(volume, tokens, found), taken])
    rows = np.flatnonzero((targets >= 0).any(1) & (~follow_a_gloss(found.rule) | (gloss >= 0)))
    return Cases.of(
        tokens, evidence(scoring.counts, found.take(rows), doubts.take(rows), scoring.subjects), targets[rows]
    )


def _loss(logits: torch.Tensor, cases: Cases) -> torch.Tensor:
    """What a reader took teaches the network what claims look like, but the verdicts are what it is for."""
    judged, taken = (cases._replace(targets=targets) for targets in cases.targets.split([4, 1], 1))
    return 2 * each_alone(logits[:, :-1], judged) + 0.5 * each_alone(logits[:, -1:], taken)


def trained(lessons: list[Cases], seed: int = 0) -> dict[str, np.ndarray]:
    cases = Cases.joined(lessons)
    return fit("judging", [("judge", cases, _loss, 1)], width=12, hidden=96, dropout=0.3, epochs=7, seed=seed)


def logits(weights: dict, cases: Cases) -> np.ndarray:
    vectors = weights["judging"][cases.facets].sum(2)
    at = np.arange(vectors.shape[0] * vectors.shape[1]).reshape(vectors.shape[:2])
    return Network(weights, "judge", vectors.reshape(-1, vectors.shape[2]))(Inputs(at, cases.rule, cases.numbers))


def auc(scores: np.ndarray, targets: np.ndarray) -> float:
    """The chance that a right record outscores one that is not."""
    return float(np.searchsorted(np.sort(scores[targets == 0]), scores[targets == 1]).mean() / (targets == 0).sum())


def audited_line() -> np.ndarray:
    """The slope and shift that bring a logit to what audits found."""
    confidence, right, judged = np.transpose(tomllib.loads((HERE / "audited.toml").read_text())["counts"])
    counts = np.concatenate([right, judged - right]).astype(int)
    scores = np.repeat(np.tile(np.log(confidence / (1 - confidence)), 2), counts)
    return regression(scores[:, None], np.repeat(np.repeat(np.float32([1, 0]), len(right)), counts))


def regression(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A weight for each column of scores, and then a shift, that make them a calibrated logit (Platt's method)."""
    line, known = torch.zeros(scores.shape[1] + 1, requires_grad=True), torch.tensor(scores, dtype=torch.float32)
    optimiser = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = torch.nn.functional.binary_cross_entropy_with_logits(
            known @ line[:-1] + line[-1], torch.tensor(targets)
        )
        value.backward()
        return value

    optimiser.step(loss)
    return line.detach().numpy()
