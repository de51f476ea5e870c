"""Training the networks that find a proposal's boundaries and verses."""

import numpy as np
from fitting import Cases, each_alone, fit, one_of_each_group
from from_readings import golds, matched, read_text, same_end
from shelf import Volume

from baligh.assist.reading import Reading
from baligh.rules.cuts import Options, answer_ends, cut_inputs, definition_ends
from baligh.rules.links import link_inputs, pairs_of
from baligh.rules.mining import scoring_of
from baligh.rules.proposals import Proposals
from baligh.rules.scorer import Scorer, Scoring
from baligh.rules.vocabulary import Vocabulary

NETWORKS = {"definition": one_of_each_group, "answer": one_of_each_group, "link": each_alone}


def scoring_where_read(volume: Volume, reading: Reading, scorer: Scorer) -> Scoring:
    read = read_text(volume, reading)
    return scoring_of([excerpt for excerpt in volume.excerpts if read.touches(excerpt.span)], scorer)


def _cuts(scoring: Scoring, found: Proposals, options: Options, ends: np.ndarray) -> tuple[Cases, np.ndarray]:
    """And the option that is the reader's, where one is."""
    is_theirs = options.is_open & same_end(scoring.tokens, options.ends, ends[:, None])
    useful = options._replace(is_open=options.is_open & (is_theirs.any(1) & (options.is_open.sum(1) > 1))[:, None])
    inputs = cut_inputs(scoring.counts, found, useful)
    cases = Cases.of(scoring.tokens, inputs, is_theirs[useful.is_open], np.nonzero(useful.is_open)[0])
    return cases, (options.ends * is_theirs).max(1)


def lessons(volume: Volume, reading: Reading, vocabulary: Vocabulary) -> dict[str, Cases]:
    scoring = scoring_where_read(volume, reading, Scorer({}, vocabulary))
    tokens, counts = scoring.tokens, scoring.counts
    theirs = matched(tokens, scoring.proposals, [*golds(volume, reading, tokens)])
    found = scoring.proposals.take(np.array([gold is not None for gold in theirs]))
    definition_end, end, verse, verse_end = np.array(
        [(gold.definition.stop, gold.end, gold.verses.start, gold.verses.stop) for gold in theirs if gold]
    ).T
    definitions, ends = _cuts(scoring, found, definition_ends(counts, found), definition_end)
    found = found._replace(definition_end=np.maximum(ends, found.body))
    answers, _ = _cuts(scoring, found, answer_ends(counts, found), end)
    found = found._replace(end=end)
    pairs = pairs_of(counts, found)
    is_theirs = (verse[pairs.owner] <= pairs.line) & (pairs.line < verse_end[pairs.owner])
    return {
        "definition": definitions,
        "answer": answers,
        "link": Cases.of(tokens, link_inputs(counts, found, pairs), is_theirs),
    }


def trained(taught: list[dict[str, Cases]]) -> dict[str, np.ndarray]:
    joined = [(name, Cases.joined([one[name] for one in taught]), loss, 1) for name, loss in NETWORKS.items()]
    return fit("shaping", joined, width=12, hidden=48, dropout=0.1, epochs=10)
