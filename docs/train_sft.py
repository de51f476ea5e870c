"""A few steps of supervised fine-tuning on the default mix. Needs: pip install '.[train]'"""

import argparse

import torch
from trl import SFTConfig, SFTTrainer

import baligh_hamasa

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--release", default="baligh-hamasa")
parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
parser.add_argument("--steps", type=int, default=10)
parser.add_argument("--seed", type=int, default=0)
parser.add_argument("--out", default="baligh-sft")
arguments = parser.parse_args()


def by_turn(batch):
    """A prompt and a completion for each answer, so that the loss falls on the author's words alone."""
    cuts = [(turns, at) for turns in batch["messages"] for at, turn in enumerate(turns) if turn["role"] == "assistant"]
    return {"prompt": [turns[:at] for turns, at in cuts], "completion": [[turns[at]] for turns, at in cuts]}


records = baligh_hamasa.mix(baligh_hamasa.load(release=arguments.release, split="train"), seed=arguments.seed)
pairs = records.map(by_turn, batched=True, remove_columns=records.column_names)
settings = SFTConfig(
    output_dir=arguments.out,
    max_steps=arguments.steps,
    per_device_train_batch_size=2,
    seed=arguments.seed,
    logging_steps=1,
    report_to="none",
    save_strategy="no",
    use_cpu=not torch.cuda.is_available(),
    bf16=torch.cuda.is_available(),
)
trainer = SFTTrainer(model=arguments.model, args=settings, train_dataset=pairs)
result = trainer.train()
trainer.save_model()
print(f"{result.global_step} steps, mean loss {result.training_loss:.3f}")
