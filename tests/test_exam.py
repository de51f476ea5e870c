"""The exam, on records that the tests construct, so that nothing depends on what the rules accept."""

import importlib.util
import random
import re
import shutil
from collections import Counter
from dataclasses import replace
from itertools import combinations

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from datasets import load_dataset
from hypothesis import given
from hypothesis import strategies as st

import baligh_hamasa
from baligh import book_output
from baligh.arabic.letters import inside_word, plain
from baligh.checks.tally import EXAM_CHECKS, THE_EXAM
from baligh.exam import fours, glosses, meanings, meters, parsing
from baligh.exam.case import Case, Passage, stems_in, subjects_of
from baligh.exam.lexicon import Glosses, Lexicon
from baligh.exam.making import make_exam, start_on_cases, undisputed
from baligh.exam.statements import Statement
from baligh.executors import executor_for
from baligh.records import Message, Meta, Record
from baligh.release import manifest
from baligh.release.shards import write_shard
from baligh.review.desk import Desk, Sent
from helpers import ROOT, SAMPLE_TEXT, contents, write

_spec = importlib.util.spec_from_file_location("exam_benchmark", ROOT / "benchmarks/exam.py")
benchmark = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(benchmark)

VERSE = "سريت وجنح الليل داج وصاحبي ... حسام صقيل من سيوف بني ذهل"
_ROOTS = ["".join(letters) for letters in combinations("جحخدذرزسشصضطظعغق", 4)]
WORDS = ["ال" + root for root in random.Random(0).sample(_ROOTS, 240)]  # coined, so no two have a stem in common
GLOSSES = [(WORDS[at], f"{WORDS[at + 1]} {WORDS[at + 2]}") for at in range(0, 180, 3)]
TAUGHT, DOUBTFUL, SYNONYMS = GLOSSES[0], GLOSSES[1], GLOSSES[2:6]
_GLOSS_LINE = re.compile(r"^(ال\w{4}): (ال\w{4} ال\w{4})\.$", re.MULTILINE)


def _records(mined):
    book = mined.repaired.book
    for number, found in enumerate(_GLOSS_LINE.finditer(book.text)):
        entry = [entry for entry in mined.layout.entries if book.lines[entry.first_line].start <= found.start()][-1]
        place, slug = book.place(found.start(2)), book.config.slug
        meta = Meta(
            book=slug, book_slug=slug, entry_id=entry.id, miner="rules", term=found[1], definition=found[2],
            fact_kind="gloss", volume=place.volume, page=place.page, source_line=place.source_line,
            spans=(found.span(2),), claims=(f"{number}-{slug}",), subject="headword",
            confidence=0.5 if found.groups() == DOUBTFUL else 0.95,
        )  # fmt: skip
        turns = (("system", "فسر"), ("user", f"{'ما معنى' if slug == 'asked' else 'بم يفسر'} «{found[1]}»؟"))
        messages = tuple(Message(*turn) for turn in (*turns, ("assistant", found[2])))
        yield Record(f"{entry.id}-gloss-{number:02d}", "gloss", "train", slug, messages, meta)


def _text(pairs):
    return "".join(f"# {term}: {meaning}.\n# PageV01P{page:03d}\n" for page, (term, meaning) in enumerate(pairs, 4))


@pytest.fixture(scope="module")
def _examined(tmp_path_factory):
    """One book is held out. The other teaches one of its glosses, and makes four of its words synonyms."""
    folder, mine = tmp_path_factory.mktemp("exam"), book_output.mine_book
    taught = [TAUGHT, *((term, f"{other} {WORDS[-1]}") for (term, _), (other, _) in combinations(SYNONYMS, 2))]
    books = [
        write(folder / "asked.txt", f"{SAMPLE_TEXT}### | باب الغريب\n{_text(GLOSSES)}"),
        write(folder / "other.txt", f"{SAMPLE_TEXT.partition('### ')[0]}### | باب الغريب\n{_text(taught)}"),
    ]

    def constructed(*arguments):
        mined = mine(*arguments)
        return replace(mined, records=list(_records(mined)))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(book_output, "mine_book", constructed)
        patch.setattr("baligh.partition.split_of", lambda entry: "test" if entry.id.startswith("asked") else "train")
        return baligh_hamasa.build(books, out=folder / "release", workers=1).path


@pytest.fixture
def examined(_examined, tmp_path):
    return shutil.copytree(_examined, tmp_path / "baligh-hamasa")


def key(item):
    return item["choices"][item["answer"]]


def keys(release):
    return {key(item) for item in benchmark.items_of(release)}


def test_the_exam_loads_and_the_card_counts_it(examined):
    [(split, items)] = load_dataset(str(examined), "exam").items()
    assert split == "test" and len(items) >= 48
    assert {"id", "kind", "question", "choices", "answer", "book_slug", "entry_id", "volume", "page"} <= {*items[0]}
    for item in items.filter(lambda item: item["kind"] == "word"):
        page, (_, meaning) = next(found for found in enumerate(GLOSSES, 4) if found[1][0] == key(item))
        assert f"«{meaning}»" in item["question"] and (item["volume"], item["page"]) == (1, page)
    card = (examined / "README.md").read_text("utf-8")
    assert f"| `exam` | 0 | 0 | {len(items)} |" in card and f"has {len(items)} four-choice" in card
    assert "choices" not in load_dataset(str(examined), "asked", split="test").column_names


def test_no_key_is_taught_or_doubtful_and_no_choice_is_another_books_synonym(examined):
    assert keys(examined).isdisjoint([TAUGHT[0], DOUBTFUL[0]])
    shared = [len({term for term, _ in SYNONYMS} & set(item["choices"])) for item in benchmark.items_of(examined)]
    assert max(shared) == 1


def test_a_small_release_has_no_exam(release):
    assert not list(release.glob("data/*/exam")) and "exam" not in (release / "README.md").read_text("utf-8").split()
    assert THE_EXAM not in baligh_hamasa.validate(release).results


def test_workers_make_the_same_exam(examined, monkeypatch):

    listed, before = manifest.need(examined), contents(examined)
    shutil.rmtree(examined / "data/asked/exam")
    monkeypatch.setenv("PYTHONHASHSEED", "7")
    with executor_for(2, 2) as executor:
        make_exam(examined, listed, start_on_cases(examined, listed, executor), ())
    assert contents(examined) == before


def test_a_rejected_record_leaves_the_exam_as_key_and_as_choice(examined):
    term = next(item for item in map(key, benchmark.items_of(examined)) if item in WORDS)
    desk = Desk(examined)
    record = next(r for r in desk.records({"book": "asked", "q": term})["items"] if r["meta"]["term"] == term)
    desk.decide(Sent(record["id"], record["key"], "reject"))
    baligh_hamasa.build(out=examined, repack=True)
    assert not any(term in item["choices"] for item in benchmark.items_of(examined))
    assert baligh_hamasa.validate(examined).ok


def _corrupt(release, change):
    [path] = release.glob("data/asked/exam/*")
    table = pq.read_table(path)
    rows = table.to_pylist()
    change(next(row for row in rows if row["kind"] == "word"))
    pq.write_table(pa.Table.from_pylist(rows, table.schema), path)


def _ask_what_is_taught(item):
    item["choices"][item["answer"]], item["question"] = TAUGHT[0], f"«{TAUGHT[1]}»"


@pytest.mark.parametrize(
    ("check", "change"),
    [
        ("exam_keys", lambda item: item.update(answer=(item["answer"] + 1) % 4)),
        ("exam_keys", lambda item: item.update(answer=9)),
        ("exam_keys", lambda item: item.update(page=999)),
        ("exam_keys", lambda item: item.update(entry_id="asked-000000")),
        ("exam_choices", lambda item: item["choices"].__setitem__(item["answer"] - 1, "الزرافة")),
        ("exam_choices", lambda item: item["choices"].__setitem__(item["answer"] - 1, key(item))),
        ("exam_unseen", lambda item: item.update(claim="0-other")),
        ("exam_unseen", _ask_what_is_taught),
    ],
)
def test_a_corrupted_exam_fails_its_check(examined, check, change):
    results = baligh_hamasa.validate(examined).results[THE_EXAM]
    assert {name: result["status"] for name, result in results.items()} == dict.fromkeys(EXAM_CHECKS, "passed")
    _corrupt(examined, change)
    assert (THE_EXAM, check) in baligh_hamasa.validate(examined).failures


def test_blind_strategies_get_chance_and_would_find_a_bias(examined):
    items = benchmark.items_of(examined)
    shares = {name: result["all"] for name, result in benchmark.blind(items).items()}
    assert all(share == pytest.approx(0.25) for name, share in shares.items() if "question" not in name)
    for at, item in enumerate(items):
        item["choices"][item["answer"]] += f" {item['question']} {at}"
    shares = {name: result["all"] for name, result in benchmark.blind(items).items()}
    assert min(shares[name] for name in ("longest", "rarest choice", "classifier on the choices")) > 0.9
    assert min(share for name, share in shares.items() if name.startswith("most")) > 0.9


def test_sheets_are_drawn_and_scored(examined, tmp_path):
    benchmark.write_sheets(examined, tmp_path / "sheets", 10, seed=1)
    by_id = {item["id"]: item for item in benchmark.items_of(examined)}
    drawn = [by_id[name] for name in (tmp_path / "sheets/drawn.txt").read_text().split()]
    shown, hidden = ((tmp_path / "sheets" / name / "sheet-1.txt").read_text("utf-8") for name in benchmark.INSTRUCTIONS)
    assert shown.count("[book]") == hidden.count("\n## ") == 10 and "[book]" not in hidden
    lines = [f"{number} {'ABCD'[item['answer']]} -" for number, item in enumerate(drawn, 1)]
    lines[0] = f"1 {'ABCD'[drawn[0]['answer'] - 1]} {'ABCD'[drawn[0]['answer']]}"
    write(tmp_path / "sheets/with-page/answers-1.txt", "\n".join(lines[:-1]))
    results = benchmark.score(examined, tmp_path / "sheets")
    counts = {measure: sum(counts for _, counts in marks) for (_, measure), marks in results.items()}
    assert counts == {"agrees with the key": 8, "unanswered": 1, "a second right choice": 1}


def read(reader, text, task="qa", fact_kind="meaning", subject="verse", shown=VERSE, term="", definition=""):
    """The cases that can be keys. A bar in the text ends the statement."""
    start = text.index(definition)
    span = (start, start + len(definition or text.partition("|")[0]))
    said = Statement(
        "b",
        task,
        "b-1",
        "1-a",
        subject,
        fact_kind,
        term,
        definition,
        span,
        shown,
        subjects_of(shown),
        False,
        True,
        0.95,
    )
    return [case for case in reader(said, text.replace("|", "")) if case.confidence]


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ("وانتصب صقيل على الحال.", [("صقيل", "الحال")]),
        ("وانْتَصَبَ صَقِيلٌ عَلَى الحَالِ.", [("صَقِيلٌ", "الحَالِ")]),
        ("صاحبي: مبتدأ، وصقيل صفة له.", [("صاحبي", "مبتدأ"), ("صقيل", "صفة")]),
        ("(من سيوف): في موضع رفع صفة لحسام.", [("من سيوف", "صفة")]),
        ("داج فاعل من الدجى.", []),  # a word's pattern
        ("حسام: مصدر.", []),
        ("(حسام صقيل): خبر.", []),  # which of the two?
        ("وانتصب ليلا على الظرف.", []),  # another verse's word
        ("يجوز أن يكون الكلام تاما، وصقيل صفة له.", []),
        ("صقيل: صفة لحسام.| وقيل: خبر ثان.", []),
    ],
)
def test_a_parsing_is_taken_only_where_the_author_gives_one_outright(text, parsed):
    assert [(case.term, case.key) for case in read(parsing.parsings, text, fact_kind="grammar")] == parsed


def test_a_role_that_the_author_also_allows_is_no_wrong_choice():
    [case] = read(parsing.parsings, "صقيل: صفة لحسام.| ويجوز أن يكون خبرا.", fact_kind="grammar")
    assert {"predicate", "apposition"} <= case.shuns and "agent" not in case.shuns


@pytest.mark.parametrize(
    ("term", "definition", "after", "is_asked"),
    [
        ("داج", "مظلم", ".", True),
        ("داج", "مظلم", "، وقيل: ساكن.", False),
        ("حسام", "السيف القاطع", ".", False),  # the verse has سيوف
        ("صقيل", "مصقول", ".", False),
        ("داج", "أصله الهمز", ".", False),
        ("الرمح", "القناة", ".", False),
    ],
)
def test_a_sense_is_asked_only_if_it_is_one_and_does_not_show(term, definition, after, is_asked):
    text = f"{term}: {definition}{after}"
    assert not read(glosses.senses, f"ويروى {text}", "gloss_context", "gloss", term=term, definition=definition)
    assert bool(read(glosses.senses, text, "gloss_context", "gloss", term=term, definition=definition)) == is_asked


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("يقول: سرت في الليل، ومضيت وحدي لا يؤنسني رفيق.", ["ومضيت وحدي لا يؤنسني رفيق"]),
        ("يقول: سرت في الليل وليس معي إلا سيوف قومي.", []),
        ("يقول: سرت في الليل. وهذا معنى أكثر الشعراء فيه قديما وحديثا.", []),
    ],
)
def test_a_paraphrase_keeps_only_clauses_without_the_verses_words(text, keys):
    assert [case.key for case in read(meanings.paraphrases, text)] == keys


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("يضرب لمن يطلب ما لا يدرك، قال الشاعر:", ["لمن يطلب ما لا يدرك"]),
        ("أي اصبر يضرب هذا المثل للخائف يهرب منه صديقه.", ["للخائف يهرب منه صديقه"]),
        ("يضرب في حمد العاقبة.", []),
    ],
)
def test_an_occasion_is_cut_whole_and_repeats_no_word_of_its_proverb(text, keys):
    found = read(meanings.occasions, text, subject="proverb", shown="«عند الصباح يحمد القوم السرى»")
    assert [case.key for case in found] == keys


def case_of(term, meaning, shown=VERSE, kind="sense", book="b", confidence=0.95):
    means = stems_in(meaning)
    return Case(
        kind, book, "e", term + meaning, confidence, shown, term, meaning, (0, 1), subjects_of(shown), means, means
    )


def test_where_books_disagree_there_is_no_item_and_where_they_agree_there_is_one():
    own, edition = case_of("داج", "مظلم"), VERSE.replace("ذهل", "بكر")
    assert not list(undisputed([own, case_of("داج", "ساكن", edition, book="c", confidence=0)]))
    assert len(list(undisputed([own, case_of("داج", "المظلم", edition, book="c")]))) == 1


def test_a_synonym_is_followed_through_another_books_glosses():
    [word], [sense] = stems_in("حسام"), stems_in("القاطع")
    lexicon = Lexicon([Glosses({sense: "الباتر"}, {word: "المرهف"}, [])])
    assert stems_in("الباتر المرهف") <= lexicon.vetted(case_of("حسام", "القاطع")).shuns
    assert Lexicon([Glosses({word: "السيف القاطع"}, {}, [])]).vetted(case_of("حسام", "القاطع")) is None


def test_a_meter_needs_the_scanners_word_too_and_a_bayt_that_training_lacks(tmp_path):
    right, wrong = (case_of("", meter, kind="meter") for meter in ("الطويل", "البسيط"))
    assert meters.confirmed([right, wrong], []) == [right]
    for split, kept in (("train", []), ("test", [right])):
        poems = write_shard(tmp_path, "poems", "poems", split, pa.table({"poem verses": [[VERSE.split(" ... ")[1]]]}))
        assert meters.confirmed([right], meters.in_training_poems(tmp_path, [poems])) == kept


def test_no_four_is_made_whose_keys_echo_their_questions_small_words():
    cases = [
        case_of("", f"{WORDS[at]} {word}", f"{word} {WORDS[at + 9]}")
        for at, word in enumerate(["لم", "إذا", "قد", "لو"])
    ]
    assert not fours.of_like_keys(cases)
    assert fours.of_like_keys([case_of("", case.key, case.shown.split()[1]) for case in cases])


@given(st.lists(st.tuples(st.sampled_from(WORDS[:12]), st.sampled_from(WORDS[:12])), max_size=40))
def test_no_four_has_a_case_twice_or_a_choice_that_another_shuns(pairs):
    cases = [
        case_of("", meaning, WORDS[20 + at])._replace(shuns=stems_in(f"{meaning} {shunned}"))
        for at, (meaning, shunned) in enumerate(pairs)
    ]
    for made in (fours.of_like_keys(cases), fours.of_labels(cases)):
        assert max(Counter(case for four in made for case in four).values(), default=1) == 1
        for one, other in (pair for four in made for pair in combinations(four, 2)):
            assert not one.means & other.shuns and not other.means & one.shuns


@given(st.text("بتَُّ أ،.", max_size=30))
def test_a_passage_finds_its_words_again_among_the_vowels(text):
    passage = Passage(text, 0, len(text))
    for word in re.finditer(r"\w+", passage.plain):
        start, end = passage.span(*word.span())
        assert plain(text[start:end]) == word[0] and not inside_word(text, end)
