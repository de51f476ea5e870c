"""What a reviewer's decisions do to a build."""

import json
import shutil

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
from helpers import READING, ROOT, SAMPLE_TEXT, records, turns, write
from reviewing import POEMS, build_by_rule, build_with_twins, with_poems

SPECIMENS = ROOT / "tests/data/reviews"  # each was written by its format's own review page


@pytest.fixture
def release(tmp_path):
    return build_by_rule(tmp_path)


def repacked(release):
    baligh_hamasa.build(out=release, repack=True)
    return {record["id"]: turns(record) for record in records(release)}


def decide(release, words, decision, task="qa", **more):
    desk = Desk(release)
    record = desk.records({"task": task, "q": words})["items"][0]
    claims = tuple(record["meta"]["claims"] or ()) if decision == "reject" else ()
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


def by_jarir(release):
    return [record["id"] for record in records(release) if turns(record)[1:] == ["جرير."]]


@pytest.mark.parametrize("step", ["repack", "decide, then repack", "mine again"])
def test_a_format_1_review_migrates_and_gives_back_the_twins_that_it_took(step, tmp_path):
    """Of three twins, the first was accepted and the last rejected. An audit rejected a gloss and passed another."""
    shutil.unpack_archive(SPECIMENS / "format-1.tar.xz", tmp_path)
    release = tmp_path / "out"
    assert by_jarir(release) == [] and Desk(release).records({})["counts"]["decision"]["reject"] == 2
    if step == "decide, then repack":
        decide(release, "شدة الحر", "reject", task="gloss")
    if step == "mine again":
        build_with_twins(tmp_path)
    after, desk = repacked(release), Desk(release, "a test")
    assert [name[:10] for name in by_jarir(release)] == ["own-000004", "own-000005"]
    assert not desk.records({"task": "gloss", "q": "حفيرة تجعل"})["total"]
    assert any("حفيرة تجعل" in said[1] for said in after.values()), "an old line calls no fact false"
    assert {"right": 1, "judged": 2, "by": ["a test"]}.items() <= desk.index.manifest["audit"].items()
    [passed] = desk.records({"decision": "accept", "task": "gloss"})["items"]
    desk.decide(Sent(passed["id"], passed["key"], "flag"))
    assert {"right": 0, "judged": 2}.items() <= desk.audit({})["audit"].items()


def test_a_format_2_review_applies(tmp_path):
    shutil.copy(SPECIMENS / "format-2.jsonl", tmp_path / "out.review.jsonl")
    book = write(tmp_path / "own.txt", SAMPLE_TEXT)
    built = baligh_hamasa.build(book, out=tmp_path / "out", readings={"own": READING})

    def tasks_with(words):
        return {record["task"] for record in records(built.path) if words in " ".join(turns(record)[1::2])}

    assert not tasks_with("حفيرة تجعل") & {"qa", "gloss", "gloss_context"}
    assert "gloss" not in tasks_with("ريح تهب") and "qa" in tasks_with("ريح تهب") and "gloss" in tasks_with("شدة الحر")
    assert ["ما الأوطف عند العرب؟", "السحاب الداني من الأرض"] in map(turns, records(built.path))
    assert (built.manifest["audit"]["right"], built.manifest["audit"]["judged"]) == (1, 2)


@pytest.fixture
def repeated(tmp_path):
    """The book says twice who said one verse."""
    verse, note = POEMS[0]
    return build_by_rule(tmp_path, with_poems([POEMS[0], POEMS[1], (verse, note.replace("سرت", "مشيت"))]))


def test_a_bad_question_leaves_its_twin_and_a_false_fact_takes_it(repeated):
    before, desk = by_jarir(repeated), Desk(repeated)
    first, other, twin = desk.records({"task": "qa", "q": "جرير."})["items"]
    assert first["key"] == twin["key"] != other["key"]
    desk.decide(Sent(first["id"], first["key"], "reject", kind="bad_question"))
    desk.decide(Sent(twin["id"], twin["key"], "flag"))
    assert set(before) - repacked(repeated).keys() == {first["id"]}
    [claim], desk = first["meta"]["claims"], Desk(repeated)
    assert desk.page({"record": first["id"]})["repeats"][claim]["tasks"]["qa"] == 1
    desk.decide(Sent(first["id"], first["key"], "reject", claims=(claim,)))
    assert set(before) - repacked(repeated).keys() == {first["id"], twin["id"]}


def test_decisions_follow_their_records_when_ids_move(release, tmp_path):
    name = decide(release, "شدة الحر", "reject", task="gloss", audit=True)
    poem = "### || وقال جرير\n# {}\n# {}\n".format(*POEMS[0])
    build_by_rule(tmp_path, SAMPLE_TEXT.replace("### || وقال أعرابي", f"{poem}### || وقال أعرابي"))
    desk = Desk(release)
    [moved] = desk.records({"decision": "reject"})["items"]
    assert moved["id"] != name and "شدة الحر" in turns(moved)[1] and moved["id"] not in repacked(release)
    desk.decide(Sent(moved["id"], moved["key"], "accept"))
    assert moved["id"] in repacked(release)
    assert {"right": 1, "judged": 1}.items() <= Desk(release).audit({})["audit"].items()


def test_accepting_a_record_that_went_with_its_fact_brings_it_back(release):
    decide(release, "حفيرة تجعل", "reject")
    repacked(release)
    desk = Desk(release)
    [gone] = desk.records({"decision": "removed", "task": "gloss"})["items"]
    desk.decide(Sent(gone["id"], gone["key"], "accept"))
    assert gone["id"] in repacked(release)


def test_a_rejected_fact_stays_out_of_a_corrected_edition_whose_lines_have_moved(release, tmp_path):
    decide(release, "حفيرة تجعل", "reject")
    build_by_rule(tmp_path, SAMPLE_TEXT.replace("### | باب", "\n\n### | باب"))
    assert not any("حفيرة تجعل" in " ".join(turns(record)) for record in records(release))


def test_a_record_that_was_accepted_outlives_its_facts_rejection(release):
    kept = decide(release, "حفيرة تجعل", "accept", task="gloss")
    decide(release, "حفيرة تجعل", "reject")
    assert [name for name, said in repacked(release).items() if "حفيرة تجعل" in " ".join(said)] == [kept]


def test_a_mend_outlives_rebuilds_and_can_be_undone(release, tmp_path):
    before = repacked(release)
    name = decide(release, "حفيرة تجعل", "mend", answer="النؤي: حفيرة تجعل حول الخباء")
    mended = before | {name: [before[name][0], "النؤي: حفيرة تجعل حول الخباء"]}
    assert repacked(release) == mended != before
    build_by_rule(tmp_path, SAMPLE_TEXT + "\n")
    assert repacked(release) == mended and baligh_hamasa.validate(release).ok
    assert decide(release, "حفيرة تجعل", "clear") == name
    assert repacked(release) == before


@pytest.mark.parametrize(
    ("mend", "reason"),
    [
        ({"answer": "النؤي: حفيرة من صنعي"}, "outside_entry"),
        ({"answer": "ذريني: اتركيني"}, "outside_entry"),
        ({}, "nothing_mended"),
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


@pytest.mark.parametrize("more", [{"claims": "7-abc"}, {"id": 7}, {"answer_hash": [1]}, {"decision": "maybe"}])
def test_a_line_that_is_no_decision_is_named(more, tmp_path):
    line = {"format": 2, "key": "k", "book": "own", "decision": "reject", "answer_hash": "0"} | more
    with pytest.raises(BalighError, match="line 1, is not a decision"):
        decisions.read_file(write(tmp_path / "log", json.dumps(line)))


TEXT = st.text("مائءأ اَ1aB", max_size=8)


@given(st.lists(TEXT, max_size=5), TEXT)
def test_search_is_a_substring_search_less_vowels_and_case(texts, query):
    wanted = plain(" ".join(query.split())).lower()
    assert Haystack(texts).holding(query).tolist() == [bool(wanted) and wanted in plain(text).lower() for text in texts]
