"""data/rewrites.jsonl is model-written and model-labelled: 100 sound rewrites, and 100 that drift."""

import json

from hypothesis import given
from hypothesis import strategies as st

from baligh.arabic.rewrites import rewrite_objection
from helpers import ROOT

LABELLED = [json.loads(line) for line in (ROOT / "tests/data/rewrites.jsonl").read_text("utf-8").splitlines()]
SOUND = [row for row in LABELLED if not row["drift"]]


def refused(rows):
    return [row for row in rows if rewrite_objection(row["passage"], row["rewrite"], row["variety"])]


def test_most_drift_is_caught_with_no_judge():
    drifted = [row for row in LABELLED if row["drift"]]
    assert len(drifted) == 100 and len(refused(drifted)) >= 70


def test_sound_rewrites_pass():
    assert len(SOUND) == 100 and len(refused(SOUND)) <= 5, refused(SOUND)


@given(st.sampled_from(SOUND))
def test_a_passage_is_no_rewrite_of_itself(row):
    assert rewrite_objection(row["passage"], row["passage"], "msa") == "rewrite_too_similar"


@given(st.sampled_from(SOUND), st.text(max_size=80))
def test_arbitrary_text_is_refused(row, text):
    assert rewrite_objection(row["passage"], text, row["variety"])
