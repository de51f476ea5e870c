"""From where a claim may start, to its boundaries, its verses and the chance that it is right."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np

from baligh.rules.counts import Counts
from baligh.rules.cuts import answer_ends, best_cuts, caution, definition_ends
from baligh.rules.evidence import Doubts, doubts_of, evidence
from baligh.rules.links import link_inputs, pairs_of, with_verses
from baligh.rules.network import Facets, Floats, Network, Weights, chance, embedded
from baligh.rules.proposals import Proposals, propose
from baligh.rules.table import follow_a_gloss, have_shape
from baligh.rules.tokens import Tokens
from baligh.rules.topics import is_in_its_proverb, with_subjects
from baligh.rules.trees import votes_on
from baligh.rules.vocabulary import Vocabulary
from baligh.subjects.finding import Subject

WEIGHTS, WORD_LIST = (Path(__file__).with_name(name) for name in ("scorer.npz", "vocabulary.npz"))
# What the last network gives a chance for: each record of a claim, and that a reader would take the claim as it is.
VERDICTS = ("qa", "gloss_context", "gloss", "gloss_reverse", "taken")


@dataclass(frozen=True)
class Scorer:
    weights: Weights
    vocabulary: Vocabulary

    @classmethod
    def load(cls, weights: Path, vocabulary: Path) -> Self:
        with np.load(weights) as learned, np.load(vocabulary) as words:
            return cls({name: array.astype(np.float32) for name, array in learned.items()}, Vocabulary.of(words))


@cache
def shipped() -> Scorer:
    return Scorer.load(WEIGHTS, WORD_LIST)


class Scoring:
    """One run of entries."""

    def __init__(self, tokens: Tokens, weights: Weights) -> None:
        self.tokens, self._weights = tokens, weights
        self.proposals = propose(tokens)
        self.counts = Counts(tokens, self.proposals)
        self.subjects: list[Subject] = []  # of the proposals last shaped

    @cached_property
    def _shaping(self) -> Floats:
        return embedded(self._weights["shaping"], self._facets)

    def _network(self, name: str) -> Network:
        return Network(self._weights, name, self._shaping)

    def cut(self, found: Proposals) -> tuple[Proposals, Floats, Floats]:
        """With the chances of the definition's end and the answer's. One that has no end stays empty."""
        counts = self.counts
        ends, definition = best_cuts(self._network("definition"), counts, found, definition_ends(counts, found))
        found = found._replace(definition_end=np.where(definition > 0, ends, found.body))
        options = answer_ends(counts, found)
        ends, answer = best_cuts(self._network("answer"), counts, found, options, caution(self.tokens, found, options))
        ends = np.where(answer > 0, ends, found.start)
        return (
            found._replace(end=np.where(have_shape(found.rule, "name"), found.definition_end, ends)),
            definition,
            answer,
        )

    def shaped(self, found: Proposals) -> tuple[Proposals, Doubts]:
        """Those that have an end, and a verse or another subject if they need one. A parsing is no gloss."""
        found, definition, answer = self.cut(found)
        pairs = pairs_of(self.counts, found)
        chances = chance(self._network("link")(link_inputs(self.counts, found, pairs))[:, 0])
        chances = np.maximum(chances, 0.6 * is_in_its_proverb(self.tokens, found, pairs), dtype=np.float32)
        found = with_verses(self.tokens, found, pairs, chances)
        found, self.subjects = with_subjects(self.tokens, found)
        needs_no_verse = have_shape(found.rule, "gloss", "alone") | follow_a_gloss(found.rule) | (found.subject > 0)
        opening = found.body, np.minimum(found.body + 2, found.definition_end)
        parses = have_shape(found.rule, "gloss") & (self.counts.of("grammar_term", "takes_case")(*opening) > 0)
        rows = np.flatnonzero((found.end > found.start) & ~parses & (needs_no_verse | (found.verse_end > found.verse)))
        return found.take(rows), doubts_of(found, definition, answer, pairs, chances).take(rows)

    @cached_property
    def _judge(self) -> Network:
        return Network(self._weights, "judge", embedded(self._weights["judging"], self._facets))

    @cached_property
    def _facets(self) -> Facets:
        return Facets.of(self.tokens)

    def chances(self, found: Proposals, doubts: Doubts) -> Floats:
        """A row for each proposal, and a column for each of VERDICTS."""
        inputs = evidence(self.counts, found, doubts, self.subjects)
        logits = self._judge(inputs)
        is_likely = logits[:, :-1] > 0
        is_likely[found.definition_end <= found.body, 1:] = False  # it makes no gloss record
        rows, task = np.nonzero(is_likely)
        of_the_trees = votes_on(self._weights, self._facets, inputs, rows, task)
        of_network, of_trees, shift = self._weights["trees.blend"][:, task]
        logits[rows, task] = of_network * logits[rows, task] + of_trees * of_the_trees + shift
        logits[:, :-1] = logits[:, :-1] * self._weights["audited"][0] + self._weights["audited"][1]
        return chance(logits)
