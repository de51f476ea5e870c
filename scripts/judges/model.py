"""A judge in PyTorch. `baligh.arabic.prosody.judges` does the same sums in NumPy."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from baligh.arabic.prosody import judges

CLASSES = judges.PROSE + 1


class Shape(NamedTuple):
    embedding: int
    word: int  # the width of a word's embedding
    window: int  # letters
    dense: tuple[int, ...]
    hidden: int
    layers: int
    dropout: float


class Judge(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.tokens = nn.Embedding(judges.TOKENS, shape.embedding)
        self.markings = nn.Embedding(judges.MARKINGS, shape.embedding)
        self.words = nn.Embedding(judges.WORD_BUCKETS, shape.word)
        nn.init.zeros_(self.words.weight)
        nn.init.normal_(self.markings.weight, std=0.3)
        widths = [shape.window * (shape.embedding + shape.word), *shape.dense]
        self.dense = nn.ModuleList(map(nn.Linear, widths, widths[1:]))
        self.lstm = nn.LSTM(widths[-1], shape.hidden, shape.layers, bidirectional=True)
        self.summary = nn.Linear(2 * shape.hidden, 2 * shape.hidden)
        self.patterns = nn.Linear(2 * shape.hidden, CLASSES)
        self.sounds = nn.Linear(2 * shape.hidden + widths[-1], judges.STRIDE * 9)

    def forward(self, tokens, markings, words):
        """Log-probabilities: of each class by bayt, and of each sound by letter and bayt."""
        letters = self.tokens(tokens) + self.markings(markings)
        letters = torch.cat([letters, self.words(words) * (words > 0)[..., None]], 2)
        margin = (self.shape.window - judges.STRIDE) // 2
        padded = functional.pad(letters, (0, 0, 0, 0, margin, margin))
        near = padded.unfold(0, self.shape.window, judges.STRIDE).transpose(2, 3).flatten(2)
        for layer in self.dense:
            near = functional.dropout(layer(near).relu(), self.shape.dropout, self.training)
        states = self.lstm(near)[0]
        classes = self.patterns(self.summary(states.mean(0)).relu()).float().log_softmax(1)
        sounds = self.sounds(torch.cat([states, near], 2)).float().unflatten(2, (judges.STRIDE, 9))
        sounds = sounds.transpose(1, 2).flatten(0, 1)
        return classes, torch.cat([part.log_softmax(2) for part in sounds.split([6, 3], 2)], 2)

    def save(self, shares: list[float], path: Path) -> None:
        """Not compressed, which would save a tenth of the size and take most of the time to load."""
        arrays = {name: value.half().cpu().numpy() for name, value in self.state_dict().items()}
        np.savez(path, shares=np.array(shares, np.float32), **arrays)
