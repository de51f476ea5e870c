"""The networks of baligh/rules/network.py, in PyTorch."""

from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from baligh.rules.network import FACETS, Facets, Inputs
from baligh.rules.table import RULES
from baligh.rules.tokens import Tokens


class Cases(NamedTuple):
    """Rows for a network. A target is 0 or 1, or -1 where nothing is known."""

    facets: np.ndarray
    rule: np.ndarray
    numbers: np.ndarray
    targets: np.ndarray
    group: np.ndarray  # rows of one group are rivals, of which one is right

    @classmethod
    def of(cls, tokens: Tokens, inputs: Inputs, targets: np.ndarray, group: np.ndarray | None = None) -> "Cases":
        rows = Facets.of(tokens).at(inputs.tokens)
        group = np.arange(len(rows)) if group is None else np.unique(group, return_inverse=True)[1]
        return cls(rows, inputs.rule, inputs.numbers, np.column_stack([targets]).astype(np.float32), group)

    @classmethod
    def joined(cls, parts: list["Cases"]) -> "Cases":
        firsts = np.cumsum([0, *(part.group.max(initial=-1) + 1 for part in parts)])
        groups = [part.group + first for part, first in zip(parts, firsts, strict=False)]
        return cls(*(np.concatenate(columns) for columns in [*zip(*parts, strict=True)][:-1]), np.concatenate(groups))

    def batches(self, count: int, random: np.random.Generator):
        """Whole groups, in a random order."""
        lots = random.integers(count, size=self.group.max() + 1)[self.group]
        order = np.argsort(lots, kind="stable")
        for rows in np.split(order, np.searchsorted(lots[order], np.arange(1, count))):
            yield Cases(*(torch.from_numpy(column[rows]) for column in self))


class Head(nn.Module):
    def __init__(self, cases: Cases, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.tokens = nn.Linear(cases.facets.shape[1] * width, hidden, bias=False)
        self.numbers = nn.Linear(cases.numbers.shape[1], hidden, bias=False)
        self.rule = nn.Parameter(torch.zeros(len(RULES), hidden))
        self.inner, self.outer = nn.Linear(hidden, hidden // 2), nn.Linear(hidden // 2, cases.targets.shape[1])
        self.dropout = nn.Dropout(dropout)
        self.mean, self.spread = torch.tensor(cases.numbers.mean(0)), torch.tensor(cases.numbers.std(0) + 0.1)

    def forward(self, table: torch.Tensor, cases: Cases) -> torch.Tensor:
        rows = cases.facets.long()
        if self.training:  # so that it does not lean on words that one book is fond of
            rows[..., 0] *= torch.rand(rows.shape[:2]) > 0.15
        vectors = nn.functional.embedding_bag(rows.flatten(0, 1), table, mode="sum").view(len(rows), -1)
        hidden = self.tokens(self.dropout(vectors)) + self.numbers((cases.numbers - self.mean) / self.spread)
        return self.outer(self.inner(self.dropout((hidden + self.rule[cases.rule]).relu())).relu())

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        numbers = (self.numbers.weight / self.spread).T
        parts = {
            "tokens": self.tokens.weight.T,
            "rule": self.rule - self.mean @ numbers,
            "numbers": numbers,
            "inner": self.inner.weight.T,
            "inner_bias": self.inner.bias,
            "outer": self.outer.weight.T,
            "outer_bias": self.outer.bias,
        }
        return {f"{name}.{part}": np.ascontiguousarray(array.detach().numpy()) for part, array in parts.items()}


def one_of_each_group(logits: torch.Tensor, cases: Cases) -> torch.Tensor:
    group = torch.unique(cases.group, return_inverse=True)[1]
    odds = logits[:, 0].clamp(-20, 20).exp()
    total, right = (torch.zeros(group.max() + 1).index_add(0, group, x) for x in (odds, odds * cases.targets[:, 0]))
    return (total.log() - right.log()).mean()


def each_alone(logits: torch.Tensor, cases: Cases) -> torch.Tensor:
    losses = nn.functional.binary_cross_entropy_with_logits(logits, cases.targets.clamp(0), reduction="none")
    return (losses * (cases.targets >= 0)).sum() / len(losses)


def fit(
    table_name: str, lessons: list[tuple], width: int, hidden: int, dropout: float, epochs: int, seed: int = 0
) -> dict:
    """Each lesson is a network's name, its cases, its loss and its weight. All share one table of embeddings."""
    torch.manual_seed(seed)
    random, table = np.random.default_rng(seed), nn.Parameter(torch.randn(FACETS, width) * 0.1)
    heads = nn.ModuleDict({name: Head(cases, width, hidden, dropout) for name, cases, _, _ in lessons})
    optimiser = torch.optim.AdamW([table, *heads.parameters()], weight_decay=0.1)
    steps = 120
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=epochs * steps, pct_start=0.1)
    for _ in range(epochs):
        for batches in zip(*(cases.batches(steps, random) for _, cases, _, _ in lessons), strict=True):
            pairs = zip(lessons, batches, strict=True)
            total = sum(weight * loss(heads[name](table, batch), batch) for (name, _, loss, weight), batch in pairs)
            optimiser.zero_grad()
            total.backward()
            optimiser.step()
            schedule.step()
    arrays = {table_name: table.detach().numpy()}
    for name, head in heads.items():
        arrays |= head.arrays(name)
    return arrays
