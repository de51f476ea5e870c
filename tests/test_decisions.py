"""What a reviewer's decisions do to a build."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import baligh_hamasa
from baligh.arabic.letters import plain
from baligh.errors import BalighError
from baligh.release import decisions, migration
from baligh.release.verdicts import format_1_key
from baligh.review.desk import Desk, Sent
from baligh.review.search import Haystack
from helpers import SAMPLE_TEXT, records, turns, write
from reviewing import build_with_twins


@pytest.fixture
def book(tmp_path):
    return write(tmp_path / "own.txt", SAMPLE_TEXT)


@pytest.fixture
def release(book, tmp_path):
    return baligh_hamasa.build(book, out=tmp_path / "out").path


def repacked(release):
    baligh_hamasa.build(out=release, repack=True)
    return {record["id"]: turns(record) for record in records(release)}


def decide(release, words, decision, task="qa", **more):
    desk = Desk(release)
    record = desk.records({"task": task, "q": words})["items"][0]
    claims = tuple(record["meta"]["claims"]) if decision == "reject" else ()
    desk.decide(Sent(record["id"], record["key"], decision, claims=claims, **more))
    return record["id"]


def test_an_old_line_is_about_the_record_that_it_names(tmp_path):
    release = build_with_twins(tmp_path)
    twins = [record for record in records(release) if turns(record)[1:] == ["جرير."]]
    [key] = {format_1_key(migration.stored_record("own", record)) for record in twins}
    said = zip(twins, ["reject", "accept", "flag"], strict=True)
    old = [{"key": key, "decision": verdict, "id": record["id"], "book": "own"} for record, verdict in said]
    write(decisions.path_for(release), "".join(json.dumps(line) + "\n" for line in old))
    assert [record["id"] in repacked(release) for record in twins] == [False, True, True]
    rejected = Desk(release).records({"decision": "reject"})["items"]
    assert [record["id"] for record in rejected] == [twins[0]["id"]]
    Desk(release).decide(Sent(rejected[0]["id"], rejected[0]["key"], "clear"))
    assert twins[0]["id"] in repacked(release)


def test_a_rejected_fact_stays_out_of_a_corrected_edition_whose_lines_have_moved(release, book):
    decide(release, "حفيرة تجعل", "reject")
    baligh_hamasa.build(write(book, SAMPLE_TEXT.replace("### | باب", "\n\n### | باب")), out=release)
    assert not any("حفيرة تجعل" in " ".join(turns(record)) for record in records(release))


def test_a_record_that_was_accepted_outlives_its_facts_rejection(release):
    kept = decide(release, "حفيرة تجعل", "accept", task="gloss")
    decide(release, "حفيرة تجعل", "reject")
    assert [name for name, said in repacked(release).items() if "حفيرة تجعل" in " ".join(said)] == [kept]


def test_a_mend_outlives_rebuilds_and_can_be_undone(release, book, tmp_path):
    before = repacked(release)
    name = decide(release, "حفيرة تجعل", "mend", answer="النؤي: حفيرة تجعل حول الخباء")
    mended = before | {name: [before[name][0], "النؤي: حفيرة تجعل حول الخباء"]}
    assert repacked(release) == mended != before
    baligh_hamasa.build(write(book, SAMPLE_TEXT + "\n"), out=release)
    assert repacked(release) == mended and baligh_hamasa.validate(release).ok
    assert decide(release, "حفيرة تجعل", "clear") == name
    assert repacked(release) == before


@pytest.mark.parametrize(
    ("mend", "reason"),
    [
        ({"answer": "النؤي: حفيرة من صنعي"}, "outside_entry"),
        ({"answer": "ذريني: اتركيني"}, "outside_entry"),
        ({"answer": "النؤي: حفي"}, "mid_word"),
        ({"answer": "وقفت على ربع محت"}, "cuts_a_verse"),
        ({"answer": "ريح تهب من"}, "cut_short"),
        ({"question": "ما معنى النؤي؟"}, "subject_left_out"),
        ({"question": "{verse}\nما معنى النؤي"}, "question_has_no_mark"),
        ({"question": "{verse}\nهل النؤي حفيرة تجعل حول الخباء تدفع عنه ماء المطر؟"}, "question_gives_answer"),
    ],
)
def test_a_mend_passes_the_guards(mend, reason, release):
    verse = "وقفت على ربع محت رسمه الصبا ... فلم يبق منه غير نؤي وأحجار"
    with pytest.raises(ValueError, match=reason):
        decide(release, "حفيرة تجعل", "mend", **{key: text.format(verse=verse) for key, text in mend.items()})
    assert not decisions.read(release)


def test_a_later_review_format_asks_for_an_upgrade(release):
    write(decisions.path_for(release), json.dumps({"format": 99, "key": "k", "book": "own", "decision": "reject"}))
    with pytest.raises(BalighError, match="Upgrade"):
        repacked(release)


TEXT = st.text("مائءأ اَ1aB", max_size=8)


@given(st.lists(TEXT, max_size=5), TEXT)
def test_search_is_a_substring_search_less_vowels_and_case(texts, query):
    wanted = plain(" ".join(query.split())).lower()
    assert Haystack(texts).holding(query).tolist() == [bool(wanted) and wanted in plain(text).lower() for text in texts]
