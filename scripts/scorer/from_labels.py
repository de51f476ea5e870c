"""A model's verdicts on the rules' own claims, kept in labels/ by position."""

from collections.abc import Iterator

import numpy as np
from shelf import HERE, Volume

from baligh.assist.positions import Position
from baligh.assist.reading import RIGHT
from baligh.release import jsonl
from baligh.rules.proposals import Proposals
from baligh.rules.scorer import VERDICTS
from baligh.rules.table import RULES, have_aspect, have_shape
from baligh.rules.tokens import Tokens

LABELS = HERE / "labels"


def labels_of(slug: str) -> list[dict]:
    return jsonl.read(path) if (path := LABELS / f"{slug}.jsonl").exists() else []


def _keys(rule: str, answer: tuple, term_end: int, definition: tuple, verses: tuple) -> Iterator[tuple]:
    """What each verdict is about. Where the answer ends has no bearing on a gloss, nor its verse on a bare one."""
    yield rule, *answer, term_end, *verses
    yield term_end, *definition, *verses
    yield term_end, *definition
    yield term_end, *definition


def verdicts(volume: Volume, tokens: Tokens, found: Proposals) -> np.ndarray:
    """For each proposal and task: 1 if it was judged right, 0 if not, and -1 if that cut was never judged."""
    words, starts = np.append(0, tokens.is_word.cumsum()), tokens.starts

    def extent(position: list | None) -> tuple[int, int]:
        start, end = volume.span(Position(*position)) if position else (0, 0)
        return int(words[tokens.ends.searchsorted(start, "right")]), int(words[starts.searchsorted(end)])

    said = {}
    for label in labels_of(volume.source.config.slug):
        lines = [int(tokens.line[starts.searchsorted(volume.span(Position(*at)).end) - 1]) for at in label["verses"]]
        verses = (lines[0], lines[-1] + 1) if lines else (0, 0)
        keys = _keys(
            label["rule"],
            extent(label["at"]),
            extent(label["term"])[1] * (label["rule"] != "is_said_of"),
            extent(label["definition"]),
            verses,
        )
        for task, key in zip(VERDICTS, keys, strict=False):
            if task in label["verdicts"]:
                said[task, key] = label["verdicts"][task] == RIGHT
    has_term, has_verse = found.term_end > found.term, (found.verse_end > found.verse) & (found.subject == 0)
    has_term &= ~have_aspect(found.rule, "occasion")
    is_defined = (found.definition_end > found.body) & ~have_shape(found.rule, "name")
    columns = [
        found.rule, words[found.start], words[found.end], words[found.term_end] * has_term,
        words[found.body] * is_defined, words[found.definition_end] * is_defined,
        found.verse * has_verse, found.verse_end * has_verse,
    ]  # fmt: skip
    targets = []
    for rule, start, end, term_end, body, definition_end, *verses in np.column_stack(columns).tolist():
        keys = _keys(RULES[rule].name, (start, end), term_end, (body, definition_end), verses)
        targets.append([said.get(pair, -1) for pair in zip(VERDICTS, keys, strict=False)])
    return np.array(targets, np.float32).reshape(-1, len(VERDICTS) - 1)
