import shutil
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st

import baligh_hamasa
from baligh.errors import BalighError
from baligh.records import TASKS, Meta, Record
from baligh.release.schema import table_of
from helpers import ROOT, records


def record(task, claims, book="a", spans=((0, 1),), **meta):
    where = {"book": book, "book_slug": book, "entry_id": "e", "volume": 1, "page": 1, "source_line": 1}
    return task, book, Meta(**where, miner="rules", spans=spans, claims=claims and tuple(claims), **meta)


def dataset(*made):
    rows = [Record(str(at), task, "train", book, (), meta) for at, (task, book, meta) in enumerate(made)]
    return Dataset(table_of(rows), fingerprint="made")


def verse(number, book):
    """Two glosses and a parsing, in every form."""
    first, second, parsing = claims = [f"{number}-{part}" for part in "xyz"]
    subject = "verse" if book == "a" else "aya"
    kinds = {first: "gloss", second: "gloss", parsing: "grammar"}
    yield from (record("qa", [claim], book, fact_kind=kind, subject=subject) for claim, kind in kinds.items())
    for task in ("gloss", "gloss_context", "gloss_reverse")[: 2 + (number % 9 == 0)]:
        yield from (record(task, [claim], book, fact_kind="gloss", subject=subject) for claim in claims[:2])
    yield record(("hiwar", "sharh_kamil")[number % 2], claims[1:], book, subject=subject)
    if number % 3 == 0:
        yield record("sharh", claims, book, ((number, number + 9),), subject=subject)
    if number % 5 == 0:
        yield from [record("tahwil", [first], book, ((number, number + 1),))] * 2


@pytest.fixture(scope="module")
def train():
    return dataset(*(made for book in "ab" for number in range(300) for made in verse(number, book)))


def taught(mixed):
    return Counter((row["book_slug"], claim) for row in mixed.to_list() for claim in row["meta"]["claims"] or ())


@pytest.mark.parametrize("seed", range(3))
def test_the_default_teaches_each_claim_about_once_in_every_task(seed, train):
    mixed = baligh_hamasa.mix(train, seed=seed)
    claims, before, after = taught(mixed), Counter(train["task"]), Counter(mixed["task"])
    assert claims.keys() == taught(train).keys() and claims.total() <= 1.2 * len(claims) < taught(train).total() / 2
    assert all(after[task] >= 0.15 * before[task] for task in TASKS) and after["tahwil"] <= before["tahwil"] / 2


def test_the_seed_chooses_the_forms_and_the_order(train):
    first, again, other = (list(baligh_hamasa.mix(train, seed=seed)["id"]) for seed in (1, 1, 2))
    assert first == again != sorted(first, key=int) and len(set(first) - set(other)) > len(first) / 3


def test_the_samples_own_records_mix(release):
    train = baligh_hamasa.load(release=release, split="train")
    claims = taught(mixed := baligh_hamasa.mix(train))
    assert claims.total() <= 1.2 * len(claims) and len(claims) >= 0.95 * len(taught(train))
    assert set(mixed["task"]) == set(train["task"])


def test_a_sense_that_books_give_alike_is_kept_once():
    said = [
        ("a", "المهند", "السيف"),
        ("b", "مُهَنَّد", "السَّيْف."),
        ("c", "المهند", "المنسوب إلى الهند"),
        ("d", "الحسام", "السيف"),
    ]
    forms = [(record("gloss", ["1"], b, term=t, definition=d), record("qa", ["1"], b, term=t)) for b, t, d in said]
    mixes = [baligh_hamasa.mix(dataset(*sum(forms, ())), seed=seed) for seed in range(12)]
    assert {"".join(sorted(mixed["book_slug"])) for mixed in mixes} == {"acd", "bcd"}


@given(st.lists(st.tuples(st.sampled_from(TASKS), st.sets(st.sampled_from("abcdefgh"), max_size=4)), min_size=1))
def test_no_claim_is_lost_and_no_record_doubled(rows):
    train = dataset(*(record(task, sorted(claims), spans=((at, at + 1),)) for at, (task, claims) in enumerate(rows)))
    mixed = baligh_hamasa.mix(train)
    assert taught(mixed).keys() == taught(train).keys() and len(set(mixed["id"])) == len(mixed) > 0


def test_weights_name_books_subjects_and_kinds(train):
    by_book = Counter(book for book, _ in taught(baligh_hamasa.mix(train, {"a": 2, "aya": 0.5})).elements())
    assert by_book["a"] == pytest.approx(2 * 900 * 1.15, rel=0.1) and by_book["b"] == pytest.approx(520, rel=0.15)
    claims = taught(baligh_hamasa.mix(train, {"grammar": 0}))
    assert Counter(claim[-1] for _, claim in claims) == {"x": 600, "y": 600}  # not even in a dialogue
    assert {claim[-1] for _, claim in taught(baligh_hamasa.mix(train, {"kind:gloss": 0}))} == {"z"}
    times = Counter(claim[-1] for _, claim in taught(baligh_hamasa.mix(train, {"grammar": 3})).elements())
    assert times["z"] > 1.7 * times["x"]


def test_a_task_that_is_left_out_gives_its_facts_to_the_others(train):
    mixed = baligh_hamasa.mix(train, {"gloss": 0, "hiwar": 0}, once=True)
    claims = taught(mixed)
    assert len(claims) == 1800 >= claims.total() / 1.2 and not {"gloss", "hiwar"} & set(mixed["task"])
    assert len(baligh_hamasa.mix(train, once=False)) == len(train)
    assert len(baligh_hamasa.mix(train, {"a": 0, "b": 0})) == 0


@pytest.mark.parametrize("number", [1, 2])
def test_older_formats_mix(number, tmp_path):
    shutil.unpack_archive(ROOT / f"tests/data/format-{number}/whole.tar.xz", tmp_path)
    loaded = max(baligh_hamasa.load(release=tmp_path / "release").values(), key=len)
    mixed = baligh_hamasa.mix(loaded, {"verse": 2})  # they name no subject
    assert len(loaded) / 4 < len(mixed) < len(loaded) and {"qa", "sharh", "tahwil"} <= set(mixed["task"])
    with pytest.raises(BalighError, match=r"older than `meta\.confidence`"):
        baligh_hamasa.load(release=tmp_path / "release", min_confidence=0.9)


def test_a_selection_of_rows_or_columns_mixes(train):
    part = train.select(range(len(train) - 1, 0, -2))
    assert taught(baligh_hamasa.mix(part)).keys() == taught(part).keys()
    assert len(baligh_hamasa.mix(train.select_columns(["task", "id"]))) == len(train)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({"poetry": 1}, "no task, book, subject or kind of fact `poetry`"),
        ({"book:verse": 1}, "no book `verse`"),
        ({"poet:x": 1}, "no sort of weight `poet`"),
        ({"proverb": 1}, "Write `book:proverb` or `subject:proverb`"),
        *(({"qa": weight}, "must be a number") for weight in (-1, float("nan"), float("inf"), "2")),
    ],
)
def test_a_bad_weight_is_named(weights, message):
    with pytest.raises(BalighError, match=message):
        baligh_hamasa.mix(dataset(record("qa", ["1"], "proverb")), weights)


def test_only_one_split_of_records_mixes(release):
    for loaded in (baligh_hamasa.load(release=release), baligh_hamasa.load("verses", release=release, split="train")):
        with pytest.raises(BalighError, match="one split of records"):
            baligh_hamasa.mix(loaded)


def ids(release, **filters):
    return sorted(name for split in baligh_hamasa.load(release=release, **filters).values() for name in split["id"])


def test_load_filters_by_subject_kind_poet_and_confidence(release):
    metas = {row["id"]: row["meta"] for row in records(release)}
    poet, shard = "الأعشى", next(release.glob("data/own/qa/train-*"))
    rows = pq.read_table(shard).to_pylist()
    for row, name in zip(rows, (poet, "الاعشي", "زهير"), strict=False):
        row["meta"]["poet"] = metas[row["id"]]["poet"] = name
    pq.write_table(pa.Table.from_pylist(rows, pq.read_schema(shard)), shard)
    best = max(meta["confidence"] for meta in metas.values())
    for filters, passes in [
        ({"subjects": "verse"}, lambda meta: meta["subject"] == "verse"),
        ({"kinds": ["grammar", "meaning"]}, lambda meta: meta["fact_kind"] in ("grammar", "meaning")),
        ({"poets": poet[0] + "َ" + poet[1:]}, lambda meta: meta["poet"] in (poet, "الاعشي")),
    ]:
        assert sorted(metas) != ids(release, **filters) == sorted(name for name in metas if passes(metas[name]))
    assert ids(release, min_confidence=best) == sorted(name for name in metas if metas[name]["confidence"] == best)
    for filters, message in [
        ({"poets": "فلان"}, f"no poet `فلان`.*{poet}"),
        ({"kinds": "syntax"}, "no kind of fact"),
        ({"subjects": "poem"}, "no subject"),
        ({"min_confidence": best + 0.001}, "passes these filters"),
        ({"config": "verses", "kinds": "gloss"}, "only by book"),
    ]:
        with pytest.raises(BalighError, match=message):
            ids(release, **filters)


def test_load_can_leave_out_the_system_turn(release):
    whole, bare = (baligh_hamasa.load(release=release, split="train", system=system) for system in (True, False))
    assert bare.to_list() == [{**row, "messages": row["messages"][1:]} for row in whole]
    assert bare.features == whole.features and {row[0]["role"] for row in bare["messages"]} == {"user"}
