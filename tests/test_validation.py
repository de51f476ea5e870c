"""Each check goes red on a release that is corrupted for it."""

import hashlib
import json
import shutil

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import baligh_hamasa
from baligh.checks.tally import CHECKS
from baligh.checks.validate import validate
from baligh.repair.edits import Edit, apply
from helpers import ROOT, SAMPLE, records, run


def edit_shard(release, task, change, pick=lambda row: True):
    for path in sorted(release.glob(f"data/*/{task}/*.parquet")):
        table = pq.read_table(path)
        rows = table.to_pylist()
        if chosen := next(filter(pick, rows), None):
            change(chosen)
            return pq.write_table(pa.Table.from_pylist(rows, table.schema), path)
    raise AssertionError("nothing to corrupt")


def edit_first_line(path, change):
    first, *rest = map(json.loads, path.read_text("utf-8").splitlines())
    change(first, rest)
    path.write_text("".join(json.dumps(row) + "\n" for row in (first, *rest)))


def add_to(turn, text):
    return lambda row: row["messages"][turn].update(
        content=f"{row['messages'][turn]['content']} {text or row['meta']['definition']}"
    )


def move_boundary_into_verse(release):
    middle = (release / "books/own/text.txt").read_text("utf-8").index(" ... فلم")
    edit_first_line(
        release / "books/own/entries.jsonl",
        lambda first, rest: (first.update(end=middle), rest[0].update(start=middle)),
    )


def copy_to_another_split(release):
    path = next(release.glob("data/own/qa/train-*"))
    pq.write_table(pq.read_table(path).slice(0, 1), path.with_name("validation-0.parquet"))


def borrow_context(release):
    text = (release / "books/own/text.txt").read_text("utf-8")
    start = text.index("سمح الخليقة")
    verse = text[start : text.index("\n", start)]

    def change(row):
        row["meta"]["context_span"] = [start, start + len(verse)]
        row["messages"][1]["content"] = f"{verse}\nما معناه؟"

    edit_shard(release, "gloss_context", change, lambda row: row["meta"]["entry_id"] != "own-000003")


def replace_in(path, old, new):
    content = path.read_bytes()
    assert old.encode() in content
    path.write_bytes(content.replace(old.encode(), new.encode()))


def edit_entries(release, **changes):
    path = release / "books/own/entries.jsonl"
    path.write_text("".join(json.dumps(json.loads(line) | changes) + "\n" for line in path.read_bytes().splitlines()))


def rehash(release):
    """Make the manifest agree with the files, as a careless tool or a faulty builder would."""
    listed = json.loads((release / "manifest.json").read_bytes())
    for name, facts in listed["files"].items():
        content = (release / name).read_bytes()
        facts.update(sha256=hashlib.sha256(content).hexdigest(), bytes=len(content))
    listed["books"]["own"]["jsonl_bytes"] = (release / "all.jsonl").stat().st_size
    (release / "manifest.json").write_text(json.dumps(listed))


def failed(release, books_dir=None):
    return {name for _, name in validate(release, books_dir=books_dir).failures}


CORRUPTIONS = {
    "entries_tile": lambda r: edit_first_line(
        r / "books/own/entries.jsonl", lambda first, _: first.update(end=first["end"] - 1)
    ),
    "passages_verbatim": lambda r: edit_shard(r, "sharh", add_to(2, "زيادة")),
    "verses_whole": move_boundary_into_verse,
    "words_whole": lambda r: edit_shard(
        r, "gloss", lambda row: row["meta"]["spans"][0].append(row["meta"]["spans"][0].pop() - 1)
    ),
    "repairs_allowed": lambda r: edit_first_line(
        r / "books/own/repairs.jsonl", lambda first, _: first.update(before="سيف")
    ),
    "tahwil_identical": lambda r: edit_shard(r, "tahwil", add_to(2, ".")),
    "mined_found": lambda r: edit_shard(r, "gloss", lambda row: row["meta"].update(term="الزرافة")),
    "context_hides_answer": lambda r: edit_shard(r, "gloss_context", add_to(1, None)),
    "inverted_found": lambda r: edit_shard(
        r, "sharh", add_to(2, "زيادة"), lambda row: row["meta"]["source"] == "inverted"
    ),
    "ids_unique": lambda r: edit_shard(r, "gloss", lambda row: row.update(id="own-000000-qa-00")),
    "context_in_entry": borrow_context,
    "spans_rebuild": lambda r: edit_shard(r, "qa", add_to(2, "يقول")),
    "no_leaks": copy_to_another_split,
    "schema_uniform": lambda r: edit_shard(r, "qa", lambda row: row["messages"][1].update(role="assistant")),
    "manifest_matches": lambda r: (r / "all.jsonl").write_text(""),
    "repairs_undo": lambda r: replace_in(r / "books/own/text.txt", "باب الوصف", "باب النسب"),
    "authors_only": lambda r: edit_entries(r, editorial=True),
    "no_markup": lambda r: edit_shard(r, "qa", add_to(1, "(¬2)")),
    "splits_filed": lambda r: edit_entries(r, split="validation"),
    "jsonl_matches": lambda r: replace_in(r / "all.jsonl", '"volume":1', '"volume":2'),
    "source_matches": lambda r: replace_in(r / "books/own/text.txt", "باب الوصف", "باب النسب"),
}


def test_a_sound_release_passes_every_check(release):
    results = validate(release, books_dir=SAMPLE.parent).results
    assert {name: t["status"] for checks in results.values() for name, t in checks.items()} == dict.fromkeys(
        CHECKS, "passed"
    ) | {"ayat_match": "nothing to check"}
    assert baligh_hamasa.validate(release).results == json.loads((release / "validation.json").read_text())["results"]


@pytest.mark.parametrize("check", [name for name in CHECKS if name != "ayat_match"])  # test_subjects.py spoils āyāt
def test_a_corrupted_release_fails_its_check(check, release):
    CORRUPTIONS[check](release)
    assert check in failed(release, SAMPLE.parent)


def test_an_invented_answer_in_all_jsonl_fails_under_a_rehashed_manifest(release):
    answer = next(record for record in records(release) if record["task"] == "gloss")["messages"][2]["content"]
    replace_in(release / "all.jsonl", f'"content":"{answer}"', '"content":"جواب لم يقله أحد"')
    rehash(release)
    assert failed(release) == {"jsonl_matches"}


def test_a_shard_moved_to_another_split_fails_under_a_rehashed_manifest(release):
    listed = json.loads((release / "manifest.json").read_bytes())
    next(shard for shard in listed["shards"] if shard["task"] == "qa")["split"] = "validation"
    (release / "manifest.json").write_text(json.dumps(listed))
    assert failed(release) == {"manifest_matches"}


def test_a_card_that_loads_a_shard_as_another_split_fails(release):
    card = (release / "README.md").read_text("utf-8")
    swapped = card.replace("data/own/qa/train-", "data/own/qa/test-")
    (release / "README.md").write_text(swapped, "utf-8")
    rehash(release)
    assert swapped != card and failed(release) == {"manifest_matches"}


def test_records_that_all_change_split_fail_against_their_entries(release):
    for path in release.glob("data/own/*/train-*"):
        if path.parent.name != "verses":
            table = pq.read_table(path)
            pq.write_table(table.set_column(2, "split", pa.array(["test"] * len(table))), path)
            path.rename(path.with_name(path.name.replace("train", "test")))
    assert "splits_filed" in failed(release) and "schema_uniform" not in failed(release)


def test_a_repair_that_changes_a_word_and_logs_nothing_stops_the_build(tmp_path, monkeypatch):
    def apply_quietly(book, edits):
        repaired = apply(book, edits)
        object.__setattr__(repaired.book, "text", repaired.book.text.replace("الجلد", "الحجر"))
        return repaired

    monkeypatch.setattr("baligh.repair.mend.apply", apply_quietly)
    with pytest.raises(baligh_hamasa.BalighError, match="undoing the logged repairs"):
        baligh_hamasa.build(SAMPLE, out=tmp_path / "out")


def test_a_guard_that_lets_a_changed_word_through_is_not_trusted(tmp_path, monkeypatch):
    def lax(book, edits):
        at = book.bare.index("الجلد")
        return apply(book, [*edits, Edit(at, at + 5, "الحجر")])

    monkeypatch.setattr("baligh.repair.edits._differences", lambda *_: ["letter_fold"])
    monkeypatch.setattr("baligh.repair.mend.apply", lax)
    with pytest.raises(baligh_hamasa.BalighError, match="every repair passes"):
        baligh_hamasa.build(SAMPLE, out=tmp_path / "out")


def test_an_editors_section_is_known_though_the_builder_did_not_mark_it(release):
    replace_in(release / "books/own/text.txt", "باب الوصف والكرم", "مقدمة المحقق هنا")
    assert "authors_only" in failed(release)


def test_a_modern_sentence_in_an_answer_fails(release):
    edit_shard(release, "qa", add_to(2, "وطبع بمصر سنة 1951 م"))
    assert "authors_only" in failed(release)


def test_format_1_has_nothing_for_the_checks_that_it_cannot_serve(tmp_path):
    old = shutil.copytree(ROOT / "tests/data/format-1/release", tmp_path / "old")
    for release in (old, baligh_hamasa.build(SAMPLE, out=shutil.copytree(old, tmp_path / "new")).path):
        result = validate(release)
        statuses = {name: checked["status"] for name, checked in result.results["stored"].items()}
        assert result.ok and statuses["repairs_undo"] == statuses["no_markup"] == "nothing to check"
        assert statuses["authors_only"] == statuses["splits_filed"] == statuses["jsonl_matches"] == "passed"


@pytest.mark.parametrize("key", ["fidelity", "page", "source_line"])
def test_a_false_score_or_place_is_caught(key, release):
    edit_shard(release, "qa", lambda row: row["meta"].update({key: 0}))
    assert ("own", "spans_rebuild") in baligh_hamasa.validate(release).failures


def test_the_cards_counts_are_checked_apart_from_its_hash(release):
    card, listed = release / "README.md", json.loads((release / "manifest.json").read_text())
    card.write_text(
        card.read_text()
        .replace("| `tahwil` | 6 | 0 | 0 | 6 |", "| `tahwil` | 6 | 0 | 0 | 7 |")
        .replace("| 6 |\n", "| 7 |\n")
    )
    del listed["files"]["README.md"]
    (release / "manifest.json").write_text(json.dumps(listed))
    assert (
        "the card's table of tasks"
        in baligh_hamasa.validate(release).results["(release)"]["manifest_matches"]["failures"]
    )


def test_an_unreadable_shard_fails_without_a_crash(release):
    next(release.glob("data/own/qa/*")).write_bytes(b"junk")
    result = run("validate", release)
    assert result.returncode == 1 and "Not valid" in result.stdout and "Traceback" not in result.stderr


def test_nothing_to_check_is_not_shown_as_a_pass(tmp_path):
    release = baligh_hamasa.build(SAMPLE, out=tmp_path / "out").path
    assert baligh_hamasa.validate(release).results["sample"]["tahwil_identical"]["status"] == "nothing to check"
    assert "byte-identical to the source | nothing to check |" in (release / "README.md").read_text("utf-8")
