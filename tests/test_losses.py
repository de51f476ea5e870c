"""A build loses nothing that it was not told to: no book, no paid work, no decision."""

import dataclasses
import json
import shutil

import pytest
from huggingface_hub import snapshot_download
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

import baligh_hamasa
from baligh import book_output, pipeline, resources
from baligh.errors import BalighError
from baligh.planning import Job
from baligh.records import Message
from baligh.release import decisions, likeness
from baligh.review.desk import Desk, Sent
from baligh.sources import config
from baligh.sources.config import BookConfig, Source
from baligh.sources.files import sha256
from helpers import READING, SAMPLE_TEXT, contents, records, run, write
from servers.hub import WRITE

CORRECTED = SAMPLE_TEXT.replace("الجلد", "الإهاب")
HEAD, *POEMS = SAMPLE_TEXT.split("### || ")
FIRST_HALF, SECOND_HALF = ("### || ".join([HEAD, *poems]) for poems in (POEMS[:2], POEMS[2:]))
NEWS = "قال الوزير: الأسعار مستقرة. والخطة: توسيع الميناء هذا العام.\n" * 200
WORDS = SAMPLE_TEXT.split()
REPO = "someone/baligh-hamasa"


def ids(release):
    return {record["id"] for record in records(release)}


def refused(release, cause, *books, **options):
    before = contents(release)
    with pytest.raises(BalighError, match=cause):
        baligh_hamasa.build(books, out=release, **options)
    assert contents(release) == before


@pytest.fixture
def stock(tmp_path, monkeypatch):
    """Puts these texts in the catalogue, in place of its own books."""

    def put(**texts):
        paths = {slug: write(tmp_path / f"books/0291Author.{slug}", text) for slug, text in texts.items()}
        sources = {slug: Source(file=p.name, sha256=sha256(p), repository="a/b") for slug, p in paths.items()}
        known = {slug: BookConfig(slug=slug, licence="cc-by-4.0", source=sources[slug]) for slug in texts}
        for module in (config, pipeline):
            monkeypatch.setattr(module, "catalogue", lambda: known)
        return tmp_path / "books"

    return put


@pytest.mark.parametrize(
    ("first", "second", "why"),
    [
        (("a/sharh1.txt", FIRST_HALF), ("b/sharh1.txt", SECOND_HALF), "much of its text"),
        (("sharh1.txt", SAMPLE_TEXT), ("sharh1.txt", FIRST_HALF), "much of its text"),
        (("0486Author.Work.Shamela01-ara1", SAMPLE_TEXT), ("0486Author.Work.JK02-ara1", CORRECTED), "not .*JK02"),
    ],
    ids=["another folder", "cut short", "another edition"],
)
def test_another_book_with_the_same_slug_needs_a_flag(first, second, why, tmp_path):
    out = baligh_hamasa.build(write(tmp_path / first[0], first[1]), out=tmp_path / "out").path
    other = write(tmp_path / second[0], second[1])
    refused(out, f"{why}.* {len(records(out))} records would go.*--replace", other)
    assert run("build", other, "--out", out, "--replace").returncode == 0
    assert contents(out) == contents(baligh_hamasa.build(other, out=tmp_path / "alone").path)


@pytest.mark.parametrize("text", [SAMPLE_TEXT, CORRECTED, FIRST_HALF], ids=["a copy", "corrected", "another"])
def test_a_users_file_does_not_replace_a_catalogue_book(text, stock, tmp_path):
    out = baligh_hamasa.build("thalab", books_dir=stock(thalab=SAMPLE_TEXT), out=tmp_path / "out").path
    refused(out, "another book called thalab", write(tmp_path / "thalab.txt", text))


def test_slugs_that_differ_only_in_case_do_not_share_a_release(release, tmp_path):
    refused(release, "differ only in case", write(tmp_path / "Own.txt", FIRST_HALF))


def test_a_book_that_is_corrected_moved_extended_or_given_a_config_just_rebuilds(tmp_path):
    described = write(tmp_path / "b/mine.toml", 'licence = "cc0-1.0"\n[source]\nfile = "mine.txt"')
    for book in (
        lambda: write(tmp_path / "a/mine.txt", FIRST_HALF),
        lambda: write(tmp_path / "a/mine.txt", SAMPLE_TEXT),
        lambda: write(tmp_path / "b/mine.txt", CORRECTED),
        lambda: described,
    ):
        assert baligh_hamasa.build(book(), out=tmp_path / "out").built == ["mine"]


@given(st.sets(st.integers(0, len(WORDS) - 1), max_size=len(WORDS) // 20), st.integers(0, len(WORDS) * 6 // 10))
def test_a_few_mended_words_make_the_same_book_and_a_large_cut_does_not(mended, cut):
    def difference(words):
        old, new = ({"origin": {"kind": "file", "name": "b.txt"}, "source_sha256": digest} for digest in "ab")
        return likeness.difference("b", old, new, lambda: (SAMPLE_TEXT, " ".join(words)))

    assert difference("كلمة" if at in mended else word for at, word in enumerate(WORDS)) is None
    assert difference(WORDS[:cut] + WORDS[cut + len(WORDS) * 4 // 10 :])


def test_a_releases_reading_is_replayed_with_no_model(release, tmp_path):
    before, book = records(release), write(tmp_path / "own.txt", SAMPLE_TEXT)
    assert baligh_hamasa.build(book, out=release).built == []
    assert baligh_hamasa.build(book, out=release, hold_out="own").built == ["own"]
    assert [record["messages"] for record in records(release)] == [record["messages"] for record in before]
    assert (release / "books/own/reading.jsonl").read_bytes() == READING.read_bytes()


def test_a_damaged_reading_stops_the_build(release, tmp_path):
    write(release / "books/own/reading.jsonl", "")
    refused(release, "edited or lost.*--rules-only", write(tmp_path / "own.txt", SAMPLE_TEXT))


def test_a_catalogue_books_reading_is_used_unless_rules_only(tmp_path, monkeypatch):
    shipped = shutil.copytree(resources.CONFIGS, tmp_path / "configs")
    write(shipped / "readings/sample.jsonl", READING.read_bytes())
    monkeypatch.setattr(resources, "CONFIGS", shipped)
    assert "tahwil" in baligh_hamasa.build("sample", out=tmp_path / "out").counts
    assert "tahwil" not in baligh_hamasa.build("sample", out=tmp_path / "out", rules_only=True).counts


def test_a_reading_on_the_command_line(tmp_path):
    book = write(tmp_path / "own.txt", SAMPLE_TEXT)
    assert (
        "tahwil"
        in run("build", book, "--out", tmp_path / "out", "--reading", f"own={READING}").stdout.split("A model")[0]
    )
    assert "slug and a file" in run("build", book, "--out", tmp_path / "out", "--reading", READING).stderr


def test_a_config_can_give_a_kept_book_its_licence(release, tmp_path):
    before = records(release)
    write(tmp_path / "own.txt", SAMPLE_TEXT)
    described = write(tmp_path / "own.toml", 'licence = "cc0-1.0"\n[source]\nfile = "own.txt"')
    assert baligh_hamasa.build(described, out=release).manifest["books"]["own"]["licence"] == "cc0-1.0"
    assert records(release) == before


def test_only_rules_only_lets_a_models_work_go(release, tmp_path):
    book = write(tmp_path / "own.txt", SAMPLE_TEXT)
    count = sum(record["task"] == "tahwil" for record in records(release))
    write(book, CORRECTED)
    for options in ({}, {"replace": True}, {"dry_run": True}):
        refused(release, f"source has changed.* {count} tahwil.*--rules-only", book, **options)
    refused(release, "Leave out either", book, rules_only=True, model="openai:x")
    refused(release, "Leave out either", book, rules_only=True, readings={"own": READING})
    assert run("build", book, "--out", release, "--rules-only").returncode == 0
    assert not any(record["task"] == "tahwil" for record in records(release))


def test_a_held_out_book_stays_held_out(tmp_path):
    book, out = write(tmp_path / "own.txt", SAMPLE_TEXT), tmp_path / "out"
    assert "Held out" in run("build", book, "--out", out, "--hold-out", "own").stdout
    assert baligh_hamasa.build(write(book, CORRECTED), out=out).built == ["own"]
    assert {record["split"] for record in records(out)} == {"test"}
    refused(out, "other is not being built", book, hold_out="other")
    baligh_hamasa.build(book, out=out, no_hold_out="own")
    assert "train" in {record["split"] for record in records(out)}


def review(release):
    """Rejects a record in private, and passes another in an audit. Returns the first one's id."""
    bad, good = Desk(release).records({})["items"][:2]
    Desk(release, "Private Person").decide(Sent(bad["id"], bad["key"], "reject", note="a secret note"))
    Desk(release, "An Auditor").decide(Sent(good["id"], good["key"], "accept", audit=True, note="a secret note"))
    return bad["id"]


@pytest.mark.parametrize("is_applied", [False, True])
def test_decisions_follow_a_renamed_release(is_applied, release, tmp_path):
    rejected = review(release)
    if is_applied:
        baligh_hamasa.build(out=release, repack=True)
    renamed = release.rename(tmp_path / "renamed")
    listed = baligh_hamasa.build(write(tmp_path / "new.txt", FIRST_HALF), out=renamed).manifest
    assert rejected not in ids(renamed) and (listed["audit"]["right"], listed["audit"]["books"]) == (1, ["own"])
    key = next(iter(decisions.rejected(decisions.read(renamed), "own")))
    decisions.append(renamed, {"key": key, "decision": "accept", "book": "own", "audit": False})
    baligh_hamasa.build(out=renamed, repack=True)
    assert rejected in ids(renamed)


def test_rejected_records_and_private_words_never_reach_the_hub(release, hub, tmp_path):
    unreviewed, rejected = shutil.copytree(release, tmp_path / "unreviewed"), review(release)
    with pytest.raises(BalighError, match="baligh build --repack --out"):
        baligh_hamasa.publish(release, REPO, token=WRITE)
    assert not hub.repos and run("build", "--repack", "--out", release).returncode == 0
    baligh_hamasa.publish(release, REPO, token=WRITE, public=True)
    everything = b"".join(hub.repos[REPO].files.values())
    assert b"Private Person" not in everything and b"secret note" not in everything

    copy = tmp_path / "downloaded"
    snapshot_download(REPO, repo_type="dataset", local_dir=copy)
    listed = baligh_hamasa.build(write(tmp_path / "new.txt", FIRST_HALF), out=copy).manifest
    assert rejected not in ids(copy) and listed["audit"]["judged"] == 1
    with pytest.raises(BalighError, match="undo 2 review decisions on own"):
        baligh_hamasa.publish(unreviewed, REPO, token=WRITE)


def test_an_audit_does_not_pass_to_another_book(tmp_path):
    out = baligh_hamasa.build(write(tmp_path / "own.txt", FIRST_HALF), out=tmp_path / "out").path
    review(out)
    assert baligh_hamasa.build(out=out, repack=True).manifest["audit"]
    assert (
        baligh_hamasa.build(write(tmp_path / "own.txt", SECOND_HALF), out=out, replace=True).manifest["audit"] is None
    )


@pytest.fixture
def spoil(monkeypatch):
    """Makes a fault in the miners: an invented word in some of a book's answers."""

    def spoil(slug, which):
        def stage(staged, name, found, *rest):
            for at in range(len(found))[which] if name == slug else ():
                system, question, answer, *others = found[at].messages
                invented = Message("assistant", f"{answer.content} مخترع")
                found[at] = structs.replace(found[at], messages=(system, question, invented, *others))
            return real(staged, name, found, *rest)

        real = book_output.stage
        monkeypatch.setattr(book_output, "stage", stage)

    return spoil


def test_a_record_that_fails_a_check_is_refused_with_its_reason(spoil, tmp_path):
    book = write(tmp_path / "own.txt", SAMPLE_TEXT)
    whole = ids(baligh_hamasa.build(book, out=tmp_path / "whole").path)
    spoil("own", slice(1))
    built = baligh_hamasa.build(book, out=tmp_path / "out")
    (withheld,) = map(json.loads, (built.path / "books/own/withheld.jsonl").read_text("utf-8").splitlines())
    reason = withheld["withheld_as"]
    assert reason.startswith("failed_") and built.manifest["books"]["own"]["left_out"] == {reason: 1}
    assert whole - ids(built.path) == {withheld["id"]} and baligh_hamasa.validate(built.path).ok
    assert reason in (built.path / "README.md").read_text("utf-8").replace("&#95;", "_")
    assert Desk(built.path).refusals({"reason": reason})["items"][0]["detail"] == withheld["id"]
    later = baligh_hamasa.build(write(tmp_path / "new.txt", FIRST_HALF), out=built.path)
    assert later.manifest["books"]["own"]["left_out"][reason] == 1


@pytest.mark.parametrize("has_earlier_copy", [True, False])
def test_a_book_that_fails_validation_fails_alone(has_earlier_copy, spoil, tmp_path):
    bad, good = write(tmp_path / "bad.txt", FIRST_HALF), write(tmp_path / "good.txt", SECOND_HALF)
    expected, out = baligh_hamasa.build([good, *[bad] * has_earlier_copy], out=tmp_path / "expected"), tmp_path / "out"
    if has_earlier_copy:
        baligh_hamasa.build(bad, out=out)
    spoil("bad", slice(None))
    write(bad, FIRST_HALF.replace("الجلد", "الإهاب"))
    with pytest.raises(BalighError, match=r"^bad: It fails validation") as failure:
        baligh_hamasa.build([bad, good], out=out)
    assert failure.value.build.built == ["good"] and contents(out) == contents(expected.path)
    refused(out, r"^bad: It fails validation", bad)


def test_a_book_with_no_records_does_not_fail_the_catalogue(stock, tmp_path):
    built = baligh_hamasa.build(all_books=True, books_dir=stock(full=SAMPLE_TEXT, empty=NEWS), out=tmp_path / "out")
    assert built.built == ["empty", "full"] and baligh_hamasa.validate(built.path).ok
    assert baligh_hamasa.build(write(tmp_path / "new.txt", FIRST_HALF), out=built.path).built == ["new"]


def test_a_book_that_no_longer_gives_records_keeps_its_earlier_ones(tmp_path, monkeypatch):
    book = write(tmp_path / "own.txt", SAMPLE_TEXT)
    out, real = (
        baligh_hamasa.build([book, write(tmp_path / "b.txt", FIRST_HALF)], out=tmp_path / "out").path,
        book_output.mine_book,
    )
    monkeypatch.setattr(book_output, "mine_book", lambda *given: dataclasses.replace(real(*given), records=[]))
    refused(out, "now gives no records", write(book, CORRECTED))


def test_a_folder_of_volumes_is_as_large_as_its_files(tmp_path):
    for name in ("001.htm", "002.htm"):
        write(tmp_path / name, "x" * 100)
    assert Job(BookConfig(slug="b", source=Source(file="b")), {}, tmp_path, None).size == 200


def test_the_api_takes_one_name_for_a_list_and_names_a_mistyped_keyword(release, tmp_path):
    refused(release, "list of books is empty")
    refused(release, "no keyword `book_dir`. Did you mean `books_dir`", "own", book_dir=".")
    refused(release, "no keyword `budgett`. Did you mean `budget`", "own", model="openai:x", budgett=1)
    refused(release, "Nothing would be left", remove="own")
    with pytest.raises(BalighError, match=r"no keyword `license`. Did you mean `licence`"):
        baligh_hamasa.poems("table.csv", license="mit")
    with pytest.raises(BalighError, match="not a release"):
        baligh_hamasa.build(out=tmp_path / "nowhere", repack=True)
    assert baligh_hamasa.build(write(tmp_path / "new.txt", FIRST_HALF), out=release, remove="own").removed == ["own"]
