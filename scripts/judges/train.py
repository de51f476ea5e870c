"""Train the judges: python scripts/judges/train.py CORPUS.json.gz OUT_DIR

Needs torch 2.9 or later, Linux, and a GPU to finish in minutes. Both judges learn from a teacher that is too large
to ship, as well as from the labels. Copy quick.npz and careful.npz to builder/baligh/arabic/prosody.
"""

import argparse
import gc
import gzip
import json
import random
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import torch
from examples import NO_VERSE, UNHEARD, Examples, Mix
from model import CLASSES, Judge, Shape
from supply import DEVICE, LABELS, blur, supply
from torch import nn
from torch.nn import functional

from baligh.arabic.prosody import judges
from baligh.arabic.prosody.meters import METERS, PATTERNS

TEACHER = "teacher"
SHAPES = {
    TEACHER: Shape(32, 8, 10, (512, 384), 320, 2, 0.15),
    judges.CAREFUL: Shape(24, 8, 10, (320, 160), 160, 2, 0.05),
    judges.QUICK: Shape(16, 8, 6, (96,), 64, 1, 0),
}
MIX = Mix(real=0.08, grafted=0.45)
COINED = 0.1
MISLABELLED = 0.01  # caps the pull of a bayt whose label is wrong
SCALE = 256  # of the loss, so that small gradients survive 16 bits. Neither optimiser minds the scale.
WANTED = torch.tensor(
    [[label in (pattern, (pattern[0], None)) for pattern in PATTERNS] + [label is None] for label in LABELS],
    device=DEVICE,
)


def loss(outputs, sounds, wanted, taught=None):
    classes, heard = outputs
    surprise = -((classes.exp() * wanted).sum(1) + MISLABELLED * (1 / CLASSES)).log().mean()
    if taught is not None:
        surprise = 0.3 * surprise - 0.7 * (taught.detach().exp() * classes).sum(1).mean()
    is_heard = sounds != int(UNHEARD)
    right = heard.gather(2, (sounds * is_heard)[..., None])[..., 0]
    return surprise - 3 * (right * is_heard).sum() / is_heard.sum().clamp(min=1)


def add_gradients(models: nn.ModuleDict, batch: torch.Tensor) -> None:
    *inputs, sounds, labels = batch
    inputs, wanted = blur(*inputs, COINED), WANTED[labels[0]]
    with torch.autocast(DEVICE, cache_enabled=False):
        outputs = {name: model(*inputs) for name, model in models.items()}
    teacher = outputs.pop(TEACHER)
    total = loss(teacher, sounds, wanted) + sum(loss(one, sounds, wanted, teacher[0]) for one in outputs.values())
    (total * SCALE).backward()


def recorded(work: Callable[[torch.Tensor], None]) -> Callable[[torch.Tensor], None]:
    """The same work, replayed from a CUDA graph for each shape of batch, since it is thousands of small kernels."""
    graphs, stream, pool = {}, torch.cuda.Stream(), torch.cuda.graph_pool_handle()

    def replay(batch: torch.Tensor) -> None:
        if batch.shape in graphs:
            graph, slot = graphs[batch.shape]
            slot.copy_(batch)
            graph.replay()
            return
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            work(batch)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool, stream, capture_error_mode="thread_local"):  # records, and does not run
            work(batch)
        graphs[batch.shape] = graph, batch

    return replay


@torch.no_grad()
def report(models: nn.ModuleDict, tuning: list[dict]) -> None:
    """Each model's share of right meters, and its mean surprise at the label, which is the steadier measure."""
    meter_of = functional.one_hot(torch.tensor([METERS.index(meter) for meter, _ in PATTERNS])).float()
    for name, model in models.eval().items():
        figures = []
        for source, keep in (("metrec", 0), ("metrec", 1), ("poems", 0)):
            bayts = [bayt for bayt in tuning if bayt["source"] == source]
            odds = torch.zeros(len(bayts), len(METERS))
            for batch in judges.batches([bayt["halves"] for bayt in bayts], len(bayts)):
                arrays = (torch.tensor(a, device=DEVICE) for a in (batch.tokens, batch.markings * keep, batch.words))
                with torch.autocast(DEVICE):
                    classes = model(*arrays)[0]
                odds[batch.indexes] = classes[:, :-1].softmax(1).cpu() @ meter_of
            labels = torch.tensor([METERS.index(bayt["meter"]) for bayt in bayts])
            right = (odds.argmax(1) == labels).float().mean()
            surprise = functional.nll_loss((odds + MISLABELLED).log(), labels)
            figures.append(f"{source}{' with vowels' * keep} {right:.2%} {surprise:.4f}")
        print(f"  {name}:", ", ".join(figures), flush=True)
    models.train()


def make_optimisers(models: nn.ModuleDict) -> list[torch.optim.Optimizer]:
    """Muon for the inner matrices, which learn in far fewer steps by it, and AdamW for the rest."""
    inner, rest = [], []
    for name, value in models.named_parameters():
        (inner if value.ndim == 2 and name.split(".")[1] in ("dense", "lstm", "summary") else rest).append(value)
    return [
        torch.optim.Muon([{"params": inner, "peak": 0.003}], weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([{"params": rest, "peak": 0.006}], betas=(0.9, 0.98), weight_decay=0.02, fused=True),
    ]


def learn(models: nn.ModuleDict, optimisers: list[torch.optim.Optimizer], pace: float) -> None:
    for model in models.values():
        nn.utils.clip_grad_norm_(model.parameters(), SCALE)
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = pace * group["peak"]
        optimiser.step()
        optimiser.zero_grad(set_to_none=False)  # the graphs write to these very tensors


def main(corpus_path: Path, out: Path, steps: int, batch_size: int) -> None:
    started = time.monotonic()
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    gc.disable()  # the stocks hold millions of tuples, and no cycles
    with gzip.open(corpus_path, "rt", encoding="utf-8") as file:
        corpus = json.load(file)
    examples = Examples(corpus)
    gc.freeze()
    models = nn.ModuleDict({name: Judge(shape) for name, shape in SHAPES.items()}).to(DEVICE)
    optimisers, study = make_optimisers(models), partial(add_gradients, models)
    if DEVICE == "cuda":
        study = recorded(study)
    for step, batch in enumerate(islice(supply(examples, MIX, batch_size), steps), 1):
        study(batch)
        learn(models, optimisers, min(step / 100, 1, (1 - step / steps) / 0.85))
        if step % 4000 == 0 or step == steps:
            print(f"step {step} of {steps}, {time.monotonic() - started:.0f} s")
            report(models, corpus["tuning"])
    out.mkdir(parents=True, exist_ok=True)
    for name, model in models.items():
        model.save([*(share * (1 - NO_VERSE) for share in examples.shares), NO_VERSE], out / f"{name}.npz")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus_path", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=15_000)
    parser.add_argument("--batch-size", type=int, default=2048)
    main(**vars(parser.parse_args()))
