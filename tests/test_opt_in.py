"""Slow tests that download packages or a model. Set BALIGH_OPT_IN to any of `install`, `train` and `harness`."""

import json
import os
import subprocess
import sys

import pytest

from baligh.assembly.harness import write_task_files
from baligh.release import manifest
from conftest import OUTER_ENVIRONMENT
from exams import ITEMS, KINDS, with_exam
from helpers import ROOT, SAMPLE_TEXT, write


def opt_in(name):
    return pytest.mark.skipif(
        name not in os.environ.get("BALIGH_OPT_IN", ""), reason=f"needs downloads; set BALIGH_OPT_IN={name}"
    )


@opt_in("install")
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_works_beside_a_users_own_packages(source, tmp_path):
    target, tools, work = f"git+file://{ROOT}", tmp_path / "venv/bin", tmp_path / "work"
    subprocess.run([sys.executable, "-m", "venv", tools.parent], check=True)
    if source == "wheel":
        subprocess.run([tools / "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", tmp_path, target], check=True)
        target = next(tmp_path.glob("*.whl"))
    subprocess.run([tools / "pip", "install", "--quiet", target], check=True)
    for package in ("configs", "builder", "dataset_card"):
        write(work / package / "__init__.py", "raise ImportError('not ours')")
    subprocess.run([tools / "baligh", "build", write(work / "mine.txt", SAMPLE_TEXT)], cwd=work, check=True)
    script = "import baligh_hamasa, datasets; baligh_hamasa.build('sample', out='s')\n"
    script += "print(len(datasets.load_dataset('baligh-hamasa', 'qa', split='all')))"
    assert int(subprocess.check_output([tools / "python", "-c", script], cwd=work)) > 40
    installed = next(tools.parent.glob("lib/*/site-packages/baligh_hamasa-*/top_level.txt")).read_text().split()
    assert all(name.startswith("baligh") for name in installed)


@opt_in("train")
def test_the_training_example_takes_real_steps(release, tmp_path):
    command = [
        sys.executable,
        ROOT / "docs/train_sft.py",
        "--release",
        release,
        "--steps",
        "3",
        "--out",
        tmp_path / "model",
    ]
    output = subprocess.check_output(command, text=True, env=OUTER_ENVIRONMENT)
    assert "3 steps" in output and list((tmp_path / "model").glob("*.safetensors"))


@opt_in("harness")
def test_lm_evaluation_harness_runs_the_task_files(release, tmp_path):
    """Needs `lm_eval` on the PATH, from `pip install 'lm-eval[hf]'` in any environment."""
    write_task_files(release, manifest.need(with_exam(release)))
    command = ["lm_eval", "--include_path", release / "harness", "--tasks", "baligh_exam", "--limit", "4"]
    command += ["--model", "hf", "--model_args", "pretrained=HuggingFaceTB/SmolLM2-135M-Instruct,dtype=float32"]
    command += ["--device", "cpu", "--log_samples", "--output_path", "results"]
    subprocess.run(command, check=True, cwd=tmp_path, env=OUTER_ENVIRONMENT)
    right = []
    for kind in KINDS:
        lines = next(tmp_path.glob(f"results/*/samples_baligh_exam_{kind}_*.jsonl")).read_bytes().splitlines()
        for sample, item in zip(map(json.loads, lines), [i for i in ITEMS if i["kind"] == kind][:4], strict=True):
            asked = [tuple(request.values()) for request in sample["arguments"].values()]
            assert asked == [(item["question"], f"\n{choice}") for choice in item["choices"]]
            likelihoods = [float(response[0]) for response in sample["filtered_resps"]]
            right.append(likelihoods.index(max(likelihoods)) == item["answer"])
    results = json.loads(next(tmp_path.glob("results/*/results_*.json")).read_bytes())["results"]
    assert results["baligh_exam"]["acc,none"] == pytest.approx(sum(right) / 12)
