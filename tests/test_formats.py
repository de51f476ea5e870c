"""What users stored opens whole. tests/data/format-N holds what that format's commit wrote."""

import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import baligh_hamasa
from baligh.errors import BalighError
from baligh.records import Meta
from baligh.release import decisions, manifest, migration, schema
from helpers import ROOT, SAMPLE_TEXT, records, write
from servers.reader import Reader

NEW_BOOK = """وقال آخر
سريت وقد ألقى الظلام رداءه ... وليس أمامي في التنوفة مذهب
المذهب: الطريق الذي يسلكه المرء. يقول: خرجت في ليل مظلم وأنا لا أعرف في المفازة طريقا أسلكه.
"""


def with_todays_keys(stored):
    return [{**record, "meta": dict.fromkeys(Meta.__struct_fields__) | record["meta"]} for record in stored]


def test_a_release_in_format_1_validates_loads_and_takes_another_book(tmp_path):
    release = shutil.copytree(ROOT / "tests/data/format-1/release", tmp_path / "old")
    before, loaded = records(release), baligh_hamasa.load(release=release)
    assert baligh_hamasa.validate(release).ok
    assert sorted((row for split in loaded.values() for row in split), key=lambda row: row["id"]) == before
    shutil.copy(ROOT / "tests/data/format-1/release.review.jsonl", tmp_path / "old.review.jsonl")
    listed = baligh_hamasa.build(write(tmp_path / "new.txt", SAMPLE_TEXT), out=release).manifest
    assert listed["books"]["stored"]["left_out"] == {"rejected_in_review": 1}
    assert [r for r in records(release) if r["book_slug"] == "stored"] == with_todays_keys(before[1:])
    assert [listed["format"], listed["books"]["new"]["format"]] == [manifest.FORMAT] * 2
    assert listed["books"]["stored"]["format"] == 1 and baligh_hamasa.validate(release).ok
    assert all(pq.read_schema(release / s["path"]).equals(schema.RECORDS) for s in manifest.record_shards(listed))


def test_missing_keys_and_columns_become_null_and_unknown_ones_are_not_dropped():
    stored = records(ROOT / "tests/data/format-1/release")[0]
    meta = migration.stored_record("b", stored).meta
    assert "claims" not in stored["meta"] and (meta.claims, meta.confidence, meta.page) == (
        None,
        None,
        stored["meta"]["page"],
    )
    table = migration.upgraded_table("b", pa.table({"text": ["t"]}), schema.VERSES)
    assert table.to_pylist() == [dict.fromkeys(schema.VERSES.names) | {"text": "t"}]
    with pytest.raises(BalighError, match=r"`later`.*Upgrade"):
        migration.stored_record("b", {**stored, "meta": {**stored["meta"], "later": 1}})


def test_a_later_format_asks_for_an_upgrade(release):
    listed = json.loads((release / "manifest.json").read_text())
    write(release / "manifest.json", json.dumps({**listed, "format": manifest.FORMAT + 1}))
    with pytest.raises(BalighError, match="Upgrade"):
        baligh_hamasa.validate(release)


@pytest.fixture(params=sorted(ROOT.glob("tests/data/format-*/whole.tar.xz")), ids=lambda path: path.parent.name)
def stored(request, tmp_path):
    """See write_specimen.py."""
    shutil.unpack_archive(request.param, tmp_path / "stored")
    return tmp_path / "stored"


def poems_of(release):
    return {split: rows.to_list() for split, rows in baligh_hamasa.load("poems", release=release).items()}


@pytest.mark.parametrize("has_log", [True, False])
def test_a_whole_release_loses_nothing(has_log, stored, tmp_path):
    release = stored / "release" if has_log else (stored / "release").rename(tmp_path / "moved")
    old, before, poems = manifest.need(release), records(release), poems_of(release)
    assert baligh_hamasa.validate(release).ok and any(record["task"] == "tahwil" for record in before)
    assert sum(map(len, baligh_hamasa.load(release=release).values())) == len(before)
    for name in ("one", "two"):
        built = baligh_hamasa.build(write(tmp_path / f"{name}.txt", NEW_BOOK), out=release)
        assert built.built == [name] and baligh_hamasa.validate(release).ok
        assert [r for r in records(release) if r["book_slug"] in old["books"]] == with_todays_keys(before)
        assert all(built.manifest["books"][slug]["left_out"] == old["books"][slug]["left_out"] for slug in old["books"])
        assert old["audit"].items() <= built.manifest["audit"].items() and poems_of(release) == poems
    assert len(decisions.rejected(decisions.read_file(release / decisions.NAME), "read")) == 2
    kept = [name for name in old["files"] if name.startswith("books/") and not name.endswith("withheld.jsonl")]
    assert all(built.manifest["files"][name] == old["files"][name] for name in kept)


def test_every_format_has_a_specimen():
    assert all((ROOT / f"tests/data/format-{n + 1}/whole.tar.xz").exists() for n in range(manifest.FORMAT))


def test_a_format_1_book_that_a_model_read_has_no_reading_to_replay_and_so_is_kept(tmp_path):
    shutil.unpack_archive(ROOT / "tests/data/format-1/whole.tar.xz", tmp_path)
    release, book = tmp_path / "release", write(tmp_path / "read.txt", SAMPLE_TEXT)
    before = records(release)
    assert baligh_hamasa.build(book, out=release).spared == ["read"] and records(release) == before
    with pytest.raises(BalighError, match=r"source has changed.*--rules-only"):
        baligh_hamasa.build(write(book, SAMPLE_TEXT.replace("الجلد", "الإهاب")), out=release)


def test_stored_poems_keep_what_was_paid_for(stored):
    release = stored / "release"
    before = poems_of(release)
    facts = baligh_hamasa.poems(release, out=release, min_meter_rows=1).manifest["poems"]
    assert (facts["model"], facts["licence"], facts["credit"]) == ("openai:specimen", "cc0-1.0", "A model")
    assert poems_of(release) == before
    left = baligh_hamasa.build(remove="copy", out=release).manifest["poems"]
    assert left["rows"] + left["withheld"] == facts["rows"] - 1  # held-out records return, and their poem gives way


def test_stored_answers_are_not_paid_for_again(stored, tmp_path):
    with Reader() as server:
        model = {"model": "openai:specimen", "base_url": server.url, "cache_dir": stored / "cache"}
        again = baligh_hamasa.poems(stored / "release", out=tmp_path / "again", min_meter_rows=1, **model).path
    assert not server.asked and poems_of(again) == poems_of(stored / "release")


def test_a_stored_book_is_not_replaced_by_another(stored, tmp_path):
    with pytest.raises(BalighError, match="another book called copy"):
        baligh_hamasa.build(write(tmp_path / "copy.txt", NEW_BOOK), out=stored / "release")
