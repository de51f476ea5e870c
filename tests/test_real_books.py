"""On the OpenITI books and their labels, where they are at hand."""

import ast
import subprocess
import sys
from collections import Counter

import pyarrow.parquet as pq
import pytest

import baligh_hamasa
from baligh.assist.reading import load
from baligh.records import TASKS
from baligh.resources import CONFIGS, settings
from baligh.sources.config import DEFAULT_BOOKS, catalogue
from baligh.sources.files import sha256
from helpers import SHARED, records


@pytest.fixture(scope="module")
def two_books(books_dir, tmp_path_factory):
    return baligh_hamasa.build(books_dir=books_dir, out=tmp_path_factory.mktemp("real") / "release", rules_only=True)


def test_yield_and_variety(two_books):
    qa = [record for record in records(two_books.path) if record["task"] == "qa"]
    assert sum(two_books.counts.values()) >= 17_000 and len(qa) >= 8_000
    assert len({record["meta"]["persona"] for record in qa}) == 7
    assert len({(record["book_slug"], str(record["meta"]["spans"]), record["meta"]["term"]) for record in qa}) == len(
        qa
    )
    for part in (0, -1):  # the persona's frame, and the question inside it
        assert max(Counter(record["meta"]["template"].split("+")[part] for record in qa).values()) <= 0.03 * len(qa)


def test_the_independent_scorer(two_books):
    output = subprocess.check_output(
        [sys.executable, SHARED / "tools/score.py", two_books.path], text=True
    ).splitlines()
    found, total = output[1].split()[1].split("/")
    assert found == total and output[2] == "in two splits 0"
    assert min(ast.literal_eval(output[3].removeprefix("verse roles ")).values()) >= 0.99


def test_the_view_that_al_marzuqi_rejects_and_his_aside(two_books):
    early = [r for r in records(two_books.path) if r["book_slug"] == "hamasa" and r["meta"]["source_line"] < 160]
    assert not any(r["meta"]["definition"] == "القوة" for r in early)
    assert not any(r["meta"]["context_span"] for r in early if r["meta"]["definition"] == "بيض النمل")


def test_prompts_stay_within_four_times_the_books(books_dir, two_books, tmp_path):
    unread = [books_dir / catalogue()[slug].source.file for slug in DEFAULT_BOOKS]  # by path, they have no reading
    stages = baligh_hamasa.build(
        unread, out=tmp_path, cache_dir=tmp_path / ".." / "cache", model="gemini:x", dry_run=True
    ).estimate
    characters = sum(len(path.read_text("utf-8")) for path in two_books.path.glob("books/*/text.txt"))
    assert (
        sum(s.characters for s in stages.values()) <= 4 * characters
        and sum(s.requests for s in stages.values()) <= 8000
    )


def test_meters_of_unseen_poets():
    if not (path := SHARED / "poems/poems.parquet").exists():
        pytest.skip("the labelled poems are not in ../shared/poems")
    rows = pq.read_table(
        path, filters=[("poet name", "in", ["أبو تمام", "ابن الخياط", "كشاجم", "ابن الرومي"])]
    ).to_pylist()
    scans = baligh_hamasa.scan_many(row["poem verses"] for row in rows)
    assert sum(found.meter == row["poem meter"] for found, row in zip(scans, rows, strict=True)) >= 0.98 * len(rows)


@pytest.mark.parametrize("path", sorted((CONFIGS / "readings").glob("*.jsonl")), ids=lambda path: path.stem)
def test_a_shipped_reading_is_of_its_book_and_is_the_one_that_was_audited(path):
    load(path).check_source(catalogue()[path.stem].source.sha256)
    assert settings("audit")["books"][path.stem]["reading_sha256"] == sha256(path)


def test_the_default_build_has_all_eight_tasks_and_loses_no_item_of_its_readings(books_dir, tmp_path):
    built = baligh_hamasa.build(books_dir=books_dir, out=tmp_path / "release")
    assert set(built.counts) == set(TASKS) and built.counts["tahwil"] >= 4000 and built.counts["qa"] >= 15_000
    assert not any("words_gone" in facts["refusals"] for facts in built.manifest["books"].values())
    assert "In an audit of what a model read of hamasa" in (built.path / "README.md").read_text("utf-8")
