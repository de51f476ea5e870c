"""Examples as batches of tensors, made on all spare cores, and blurred on the device that learns from them."""

import os
from collections.abc import Iterator

import numpy as np
import torch
from examples import UNHEARD, Examples, Mix
from torch.utils.data import DataLoader, IterableDataset

from baligh.arabic.prosody import judges
from baligh.arabic.prosody.meters import METERS, PATTERNS

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
LABELS = [None, *PATTERNS, *((meter, None) for meter in METERS)]
_DRAWN_AT_ONCE = 4096
_ROOT_LETTERS = ("ثدذرزشصضطظ", "جحخعغق")  # never affixes. After ال, the first kind is doubled and the second is not.


def _swaps() -> torch.Tensor:
    """By token: 30 tokens, of which any could stand in its place and leave the word's rhythm as it is."""
    swaps = torch.arange(judges.TOKENS).view(-1, 8, 1).repeat(1, 1, 30)
    for kind in _ROOT_LETTERS:
        letters = torch.tensor([ord(letter) - 0x620 for letter in kind])
        swaps[letters] = letters.repeat(30 // len(kind)) * 8 + torch.arange(8)[:, None]
    return swaps.flatten(0, 1)


class _Batches(IterableDataset):
    def __init__(self, examples: Examples, mix: Mix, size: int) -> None:
        self.examples, self.mix, self.size = examples, mix, size

    def __iter__(self) -> Iterator[torch.Tensor]:
        numbers = {label: number for number, label in enumerate(LABELS)}
        waiting: dict[int, np.ndarray] = {}
        while True:
            drawn = [self.examples.draw(self.mix) for _ in range(_DRAWN_AT_ONCE)]
            for batch in judges.batches([example[:2] for example in drawn], len(drawn)):
                height, chosen = len(batch.tokens), [drawn[index] for index in batch.indexes]
                digits = "".join([example.sounds.ljust(height, UNHEARD) for example in chosen]).encode()
                sounds = np.frombuffer(digits, np.uint8).reshape(-1, height).T - ord("0")
                labels = np.broadcast_to([numbers[example.label] for example in chosen], sounds.shape)
                new = np.stack([batch.tokens, batch.markings, batch.words, sounds, labels]).astype(np.int32)
                waiting[height] = np.concatenate([waiting.get(height, new[..., :0]), new], 2)
                while waiting[height].shape[2] >= self.size:
                    full, waiting[height] = np.split(waiting[height], [self.size], 2)
                    yield torch.tensor(full)


def supply(examples: Examples, mix: Mix, size: int) -> Iterator[torch.Tensor]:
    """Tokens, markings, words, sounds and labels, by letter and bayt. A batch's bayts are of one padded length."""
    workers = max(0, len(os.sched_getaffinity(0)) - 3)
    loader = DataLoader(_Batches(examples, mix, size), None, num_workers=workers, pin_memory=DEVICE == "cuda")
    return (batch.to(DEVICE, non_blocking=True).long() for batch in loader)


_SWAPS = _swaps().to(DEVICE)


def blur(tokens, markings, words, coined: float):
    """As texts come: bare, or with some of their vowels, a few of them wrong; and with words that are new.

    A share of root letters, `coined`, is swapped for others. That makes words which only their shape says how to read.
    """

    def chance(*shape):
        return torch.rand(shape or tokens.shape, device=DEVICE)

    kept = (chance(tokens.shape[1]) * 5 - 3).clamp(0, 1)  # three in five are bare; one in five keeps all
    misprinted = (chance() < chance(tokens.shape[1]) ** 6 * 0.12) & (markings > 0)
    markings = torch.where(misprinted, torch.randint_like(markings, judges.MARKINGS), markings) * (chance() < kept)
    word = ((tokens & 4) > 0).cumsum(0).clamp(max=len(tokens) - 1)
    swapped = torch.where(chance() < coined, _SWAPS[tokens, torch.randint_like(tokens, _SWAPS.shape[1])], tokens)
    is_new = torch.zeros_like(tokens).scatter_add(0, word, (swapped != tokens).long()).gather(0, word) * words > 0
    words = torch.where(is_new, torch.randint_like(words, 1, judges.WORD_BUCKETS), words)
    return swapped, markings, words * (chance().gather(0, word) > 1 - judges.WORDS_KEPT)
