"""Parts, splits, held-out books and poets."""

import json
import random
import shutil
from collections import Counter, defaultdict

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import baligh_hamasa
from baligh import book_mining
from baligh.checks import leaks
from baligh.partition import partition
from baligh.poems.table import open_table
from baligh.records import whole_entry
from baligh.structure.splits import split_of
from helpers import SAMPLE, SAMPLE_TEXT, book_from, mine_book, records, worked_with, write

VERSE = "سرينا ونجم الليل في الأفق حائر ... على كل مفتول الذراعين ضامر"
NOTE = "الضامر: القليل اللحم. يقول: سرنا في الليل على إبل قوية قد ذهب السفر بلحمها."
LETTERS = "بثجحخدذرزسشصضطظعغقكمن"


def ode(verses, remark=""):
    """One poem, and so one entry. Its made-up words differ from verse to verse."""
    lines, draw = ["######OpenITI#", "#META#Header#End#", "### | معلقة امرئ القيس"], random.Random(0)
    for _ in range(verses):
        verb, noun, sense, more = ("".join(draw.sample(LETTERS, 3)) for _ in range(4))
        noun = f"{noun[0]}ا{noun[1:]}"
        lines += [
            f"# {verb}نا وضوء ال{noun} اليوم حائر ... على كل م{sense} ال{more}ين ضامر",
            f"# ال{noun}: الكوكب ال{sense} في السماء. {remark}يقول: {verb}نا ليلا وال{noun} يضيء ال{more} الطويل.",
        ]
    return "\n".join(lines) + "\n"


def build(folder, **books):
    paths = [write(folder / name, text) for name, text in books.items()]
    return baligh_hamasa.build(paths, out=folder / "out").path


def held_out(folder, text):
    write(folder / "text/held.txt", text)
    return write(folder / "held.toml", 'hold_out = true\n[source]\nfile = "text/held.txt"\n')


@pytest.fixture(scope="module")
def long_ode(tmp_path_factory):
    return build(tmp_path_factory.mktemp("ode"), **{"ode.txt": ode(80)})


def test_a_book_of_one_long_poem_has_its_share_in_each_split(long_ode):
    found, splits_of = records(long_ode), defaultdict(set)
    counts = Counter(record["split"] for record in found)
    assert all(0.03 <= counts[split] / len(found) <= 0.08 for split in ("validation", "test"))
    for record in found:
        splits_of[record["meta"]["entry_id"]].add(record["split"])
        assert record["id"].startswith(record["meta"]["entry_id"] + "-")
    assert {*map(len, splits_of.values())} == {1} and {*map(whole_entry, splits_of)} == {"ode-000000"}


def test_a_cut_never_parts_a_note_from_the_earlier_verse_that_it_explains(tmp_path):
    lines = ode(80).splitlines()
    for at in range(6, len(lines), 4):
        lines[at] += f" وقوله «{' '.join(lines[at - 3].split()[1:4])}» في موضع الحال."
    text = "\n".join(lines)
    mined = mine_book(book_from(text))
    starts = [mined.repaired.book.lines[line].start for line in mined.layout.verses]
    spans = [(m["context_span"][1], m["spans"][0][0]) for r in mined.records if (m := r["meta"])["context_span"]]
    assert sum(any(verse < start < note for start in starts) for verse, note in spans) > 30
    release = build(tmp_path, **{"ode.txt": text})
    left_out = json.loads((release / "manifest.json").read_bytes())["books"]["ode"]["left_out"]
    assert set(left_out) <= {"in_two_splits"}
    assert len(records(release)) + sum(left_out.values()) == len(mined.records)


def test_two_commentaries_on_one_poem_hold_out_the_same_verses(long_ode, tmp_path):
    other = ode(80, remark="ويروى بالرفع والنصب جميعا. ").splitlines()
    release = shutil.copytree(long_ode, tmp_path / "out")
    baligh_hamasa.build(write(tmp_path / "other.txt", "\n".join(other[:3] + other[9:])), out=release)
    before = {record["id"]: record["split"] for record in records(long_ode)}
    after = {record["id"]: record["split"] for record in records(release) if record["book_slug"] == "ode"}
    assert after.items() <= before.items()
    assert Counter(after.values())["test"] >= 0.7 * Counter(before.values())["test"]


def test_a_poem_that_was_cut_for_the_splits_is_still_one_poem_and_so_in_no_split(long_ode, tmp_path):
    assert len(list(open_table(str(long_ode)).rows)) == 1
    with pytest.raises(baligh_hamasa.BalighError, match="in at most one split"):
        baligh_hamasa.poems(long_ode, out=tmp_path / "poems", min_meter_rows=1, max_bayts=200)


def test_a_small_book_keeps_the_splits_that_its_entries_hash_to():
    mined = book_mining.mine_book(book_from(SAMPLE_TEXT))
    dealt, _ = partition(
        mined.repaired.book, mined.layout, mined.records, leaks.exposed_by(mined.records, mined.repaired.book.text)
    )
    assert dealt == {entry: split_of(entry) for entry in mined.layout.entries}


def test_a_held_out_book_is_whole_in_test_and_training_gives_way_to_it(tmp_path):
    own = shutil.copy(SAMPLE, tmp_path / "own.txt")
    release = baligh_hamasa.build(own, out=tmp_path / "out").path
    before = records(release)
    head, _, poem, *_ = SAMPLE_TEXT.split("### || ")
    alone = baligh_hamasa.build(held_out(tmp_path, f"{head}### || {poem}"), out=tmp_path / "alone").path
    result = baligh_hamasa.build(tmp_path / "held.toml", out=release)
    held = [record for record in records(release) if record["book_slug"] == "held"]
    assert held == records(alone) and {record["split"] for record in held} == {"test"}
    assert result.manifest["books"]["held"]["hold_out"]
    kept = [record for record in records(release) if record["book_slug"] == "own"]
    assert kept == [record for record in before if record["meta"]["entry_id"] != "own-000001"] != before
    assert result.manifest["books"]["own"]["left_out"] == {"in_two_splits": len(before) - len(kept)}
    baligh_hamasa.build(remove=["held"], out=release)
    assert records(release) == before


@pytest.mark.parametrize(
    ("heading", "poet"),
    [
        ("وقال آخر:", None),
        ("وقال رجل من بني أسد", None),
        ("وقالت امرأة ترثي أخاها", None),
        ("وقال يصف ناقته", None),
        ("وقال في ذلك", None),
        ("وقالت أخت المقصص", None),
        ("باب السير والنعاس", None),
        ("وقال تأبط شرا", "تأبط شرا"),
        ("وقال يزيد بن الحكم يعاتب أخاه:", "يزيد بن الحكم"),
        ("وقال أبي بن حمام العبسي، جاهلي", "أبي بن حمام العبسي"),
        ("وقالت ليلى الأخيلية في توبة", "ليلى الأخيلية"),
        ("وقال عبد الله بن الزبير وقد سافر", "عبد الله بن الزبير"),
        ("وقال آخر، وهو مزاحم العقيلي:", "مزاحم العقيلي"),
        ("فأجابه ابن زيابة", "ابن زيابة"),
        ("الحارث بن همام الشيباني", "الحارث بن همام الشيباني"),
        ("معلقة امرئ القيس", "امرؤ القيس"),
        ("قصيدة أبي ذؤيب", "أبو ذؤيب"),
    ],
)
def test_the_poet_is_a_name_or_null(heading, poet):
    mined = mine_book(book_from(f"{SAMPLE_TEXT}### || {heading}\n# {VERSE}\n# {NOTE}\n"))
    assert mined.layout.entries[-1].poet == mined.records[-1]["meta"]["poet"] == poet


def test_he_also_said_is_the_poet_before_and_a_cited_verse_is_not_his(tmp_path):
    cited = "# ومثله قول الآخر:\n# منازل أوحشت إلا أثافي ... تعاورها الرياح مع الرباب\n# الرباب: السحاب الأبيض.\n"
    text = SAMPLE_TEXT.replace("وقالت امرأة ترثي", "وقالت الخنساء ترثي")
    release = build(tmp_path, **{"own.txt": f"{text}### || وقالت أيضا\n# {VERSE}\n# {NOTE}\n{cited}"})
    poets = {(r["meta"]["term"], r["meta"]["poet"]) for r in records(release) if r["task"] == "gloss_context"}
    assert {("ضامر", "الخنساء"), ("الرباب", None), ("أديم", None)} <= poets
    verses = pq.read_table(next(release.glob("data/own/verses/*"))).to_pylist()
    assert [verse["poet"] for verse in verses] == [None] * 10 + ["الخنساء"] * 3 + [None]


@pytest.mark.parametrize(
    ("facts", "poet"),
    [
        ({"title": "شرح ديوان ذي الرمة"}, "ذو الرمة"),
        ({"title": "شرح ديوان الحماسة"}, None),
        ({"title": "معجز أحمد", "poet": "المتنبي"}, "المتنبي"),
    ],
)
def test_every_poem_of_a_diwan_is_its_owners(facts, poet):
    assert {record["meta"]["poet"] for record in worked_with(VERSE, NOTE, **facts)[0].records} == {poet}


@given(st.permutations(range(5)))
def test_marks_follow_their_records_into_any_order(order):
    questions = [f"سؤال {word}" for word in ("قلم", "سيف", "رمح", "درع", "قوس")]

    def marked(order):
        asked = [questions[at] for at in order]
        shown = leaks.exposed(asked, [[question * 9] for question in asked], asked, [""] * 5)
        splits = ["test" if at % 2 else "train" for at in order]
        return leaks.marks(shown, [*map(str, order)], splits, [("3", "قفا نبك ... من ذكرى")])

    moved, made = marked(range(5)).reordered(order), marked(order)
    assert sorted(zip(*moved, strict=True)) == sorted(zip(*made, strict=True)) and ~order.index(3) in moved.records
