"""The rows of configs/rules.toml."""

from dataclasses import dataclass

import numpy as np

from baligh.claims.aspects import ASPECTS, Shape
from baligh.resources import settings
from baligh.rules.tokens import Flags
from baligh.rules.vocabulary import Ints


@dataclass(frozen=True)
class Rule:
    name: str
    aspect: str
    pattern: str
    example: tuple[str, str]  # with what it means
    counter: tuple[str, str]
    follows_a_gloss: bool  # it takes its word from the gloss before it
    has_views: bool  # its answer runs through the other views that follow
    subject: str | None  # it is tried only in books that have this subject

    @property
    def shape(self) -> Shape:
        return ASPECTS[self.aspect].shape


def _with_parts(pattern: str) -> str:
    for name, part in settings("rules")["parts"].items():
        pattern = pattern.replace(f"{{{name}}}", part)
    return pattern


RULES = tuple(
    Rule(
        name,
        row["aspect"],
        _with_parts(row["pattern"]),
        tuple(row["example"]),
        tuple(row["counter"]),
        row.get("follows_a_gloss", ASPECTS[row["aspect"]].shape == "sequel"),
        row.get("has_views", False),
        row.get("subject"),
    )
    for name, row in settings("rules")["rules"].items()
)


def have_shape(rules: Ints, *shapes: Shape) -> Flags:
    return np.array([rule.shape in shapes for rule in RULES])[rules]


def have_aspect(rules: Ints, *aspects: str) -> Flags:
    return np.array([rule.aspect in aspects for rule in RULES])[rules]


def have_views(rules: Ints) -> Flags:
    return np.array([rule.has_views for rule in RULES])[rules]


def follow_a_gloss(rules: Ints) -> Flags:
    return np.array([rule.follows_a_gloss for rule in RULES])[rules]
