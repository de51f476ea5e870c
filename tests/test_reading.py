"""What a reader and a judge say becomes a reading, and a reading becomes records. No server is needed here."""

import asyncio
import hashlib
import json
import re
import runpy
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import baligh_hamasa
from baligh import prompts
from baligh.arabic.letters import skeleton
from baligh.assist import admission, sentences, stretches
from baligh.assist.positions import Letters
from baligh.assist.reading import FORMAT, ReadClaim, Reading, dumps, load, loads, merge
from baligh.assist.stages import consult
from baligh.book_mining import read_and_lay_out
from baligh.errors import BalighError
from baligh.models.request import PROMPT_TOO_LONG, Unusable
from baligh.rules import proposals
from baligh.sources.book import Span
from baligh.sources.config import catalogue
from baligh.structure.layout import lay_out
from helpers import READING, ROOT, SAMPLE, SAMPLE_TEXT, book_from, mine_book, records, turns, write
from servers.reader import is_judging, lines_of, plausible_answer, proposals_of

BOOK, STORED = book_from(SAMPLE_TEXT), load(READING)
VERSE = "سريت وجنح الليل داج وصاحبي ... حسام صقيل من سيوف بني ذهل"
MEANING = "يقول: سرت في ظلمة الليل وليس معي صاحب إلا سيف مصقول من سيوفهم."


class Model:
    """`read(user)` and `judge(user)` give some keys of a reply, or an `Unusable`; the rest is mechanical."""

    def __init__(self, read=None, judge=None, name="test:model"):
        self.read, self.judge, self.name, self.asked = read, judge, name, []

    async def __call__(self, request):
        self.asked.append(request)
        own = self.judge if is_judging(request.system) else self.read
        said = own(request.user) if own else {}
        if isinstance(said, Unusable):
            return said
        return request.shape.model_validate(plausible_answer(request.system, request.user) | said)

    def answered_by(self, _):
        return self.name

    def reading(self, book=BOOK, limit=None, **options):
        return asyncio.run(consult(self, self.name, book, lay_out(book), limit, sha256="0" * 64, **options))


def line(user, words):
    return next(number for number, (_, text) in reversed(lines_of(user).items()) if words in text)


def read_with(*paragraphs, judge=None, **lists):
    """The sample and one more poem, of which a reader confirms nothing and says this. Strings stand for their lines."""
    book = book_from(SAMPLE_TEXT + "### || وقال زهير بن عمرو\n" + "".join(f"# {text}\n" for text in paragraphs))

    def numbered(item, user):
        named = {key: [line(user, words) for words in item[key]] for key in ("lines", "verses") if key in item}
        return item | named | ({"line": line(user, item["before"])} if "before" in item else {})

    def read(user):
        return {"keep": [], "veto": [], "rewrites": []} | {
            key: [numbered(item, user) for item in items] for key, items in lists.items()
        }

    worked = mine_book(book, loads(dumps(Model(read, judge).reading(book))))
    return worked, [r.reason for r in worked.refusals if r.reason != "not_confirmed"]


def claim(aspect, words, number=501, **more):
    asked = {"persona": "student", "q": "ما الذي يقال في هذا الموضع؟"}
    return {"id": number, "aspect": aspect, "lines": [words], "verses": ["سريت"], **asked, **more}


def answers(worked, task="qa"):
    return [turns(record)[-1] for record in worked.records if record["task"] == task]


def essence(worked):
    return [(r["task"], r["meta"]["claims"], *map(skeleton, turns(r)[1::2])) for r in worked.records]


def test_the_stored_sample_gives_all_eight_tasks_and_ships_every_written_question():
    worked = mine_book(BOOK, STORED)
    written = [i.question for i in STORED.stretches[0].items if isinstance(i, ReadClaim) and i.verdict == "right"]
    asked = [turns(record)[0].rpartition("\n")[2] for record in worked.records if record["task"] == "qa"]
    assert len({record["task"] for record in worked.records}) == 8 and asked == written
    assert {refusal.reason for refusal in worked.refusals} == {"vetoed", "judged_faulty"}


def test_a_reading_replays_alike_after_a_change_of_prompt_rule_and_sentence_cut(monkeypatch):
    before, unread = mine_book(BOOK, STORED), mine_book(BOOK)
    monkeypatch.setattr(prompts, "render", lambda *_: "another prompt")
    monkeypatch.setattr(proposals, "RULES", proposals.RULES[:5])
    for name in ("_BREAK", "_BARE_BREAK"):
        monkeypatch.setattr(sentences, name, re.compile("([،:] )"))
    assert essence(mine_book(BOOK)) != essence(unread)
    assert mine_book(BOOK, STORED).records == before.records


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("# يقول", "# * يقول").replace("والنؤي:", "والنُّؤْي :").replace('" ', "«"),
        lambda text: text.replace("\n~~", " "),  # a paragraph has only its first line's number
        lambda text: text.replace("# الربع: ", "# هذه حاشية قد أبقاها القارئ. الربع: "),
        lambda text: text.replace("### || وقال آخر\n# أعاذل", "\n# أعاذل"),  # two entries become one
    ],
)
def test_positions_outlive_a_change_of_reader_and_of_entries(change):
    def facts(book):
        return sorted(skeleton(turns(r)[1]) for r in mine_book(book, STORED).records if r["task"] != "sharh_kamil")

    text = change(SAMPLE_TEXT)
    book = book_from(text)
    if text.count("\n") < SAMPLE_TEXT.count("\n"):
        starts = [BOOK.place(old.start) for old in BOOK.lines]
        book = replace(book, place_starts=[new.start for new in book.lines], places=starts)
    assert text != SAMPLE_TEXT and facts(book) == facts(BOOK)


def test_words_that_are_gone_are_a_counted_refusal():
    worked = mine_book(book_from(SAMPLE_TEXT.replace("الإعياء", "التعب")), STORED)
    assert [r.reason for r in worked.refusals].count("words_gone") == 2  # the gloss, and the sharh that holds it
    assert not any("التعب" in answer for record in worked.records for answer in turns(record))


@given(st.integers(0, len(BOOK.plain) - 1), st.integers(1, 300))
def test_a_position_leads_back_to_its_letters(start, length):
    letters, text = Letters(BOOK), BOOK.letters[start : start + length]
    position = letters.position(Span(start, start + len(text)))
    inner = Span(start + len(text) - len(text.lstrip()), start + len(text.rstrip()))
    assert letters.locate(position) == inner if text.strip() else position is None


def test_a_reading_is_refused_for_a_file_with_another_hash(tmp_path):
    assert STORED.source_sha256 == hashlib.sha256(SAMPLE.read_bytes()).hexdigest()
    with pytest.raises(BalighError, match="another file"):
        baligh_hamasa.build(write(tmp_path / "b.txt", SAMPLE_TEXT + "\n"), out=tmp_path / "o", readings={"b": READING})
    with pytest.raises(BalighError, match="another file"):
        Model().reading(earlier=STORED)
    assert not (tmp_path / "o").exists()


def test_the_release_keeps_the_reading_which_holds_no_passage(release):
    kept = (release / "books/own/reading.jsonl").read_bytes()
    long_answers = [answer for record in records(release) for answer in turns(record)[1::2] if len(answer) > 25]
    assert kept == READING.read_bytes() and long_answers
    assert not any(skeleton(answer) in skeleton(kept.decode()) for answer in long_answers)


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_reading_in_any_format_opens_whole(number):
    data = (ROOT / f"tests/data/reading-{number}.jsonl").read_bytes()
    kinds = {json.loads(row)["is"] for row in data.splitlines()}
    assert len(kinds) == 10 and dumps(loads(data)) == data.replace(b'"format":%d' % number, b'"format":%d' % FORMAT)
    assert len({record["task"] for record in mine_book(BOOK, loads(data)).records}) == 8


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: data.rpartition(b'{"is"')[0], "header says"),
        (lambda data: data[:-9], "line 98"),
        (lambda data: data.replace(b'"format":%d' % FORMAT, b'"format":%d,"more":1' % (FORMAT + 1)), "newer"),
        (lambda data: data.replace(b'"aspect":"word"', b'"aspect":"mood"'), "line 4: `aspect`"),
        (lambda data: data.replace(b'"at":[7,0,212', b'"at":[7,-1,212'), "line 3: `at`"),
        (lambda data: data.partition(b"\n")[2], "header first"),
    ],
)
def test_a_damaged_reading_gets_one_plain_line(change, cause):
    with pytest.raises(BalighError, match=cause) as error:
        loads(change(READING.read_bytes()))
    assert "\n" not in str(error.value)


_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 2**63 - 1) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4),
)


@given(st.data())
def test_any_line_gives_a_reading_that_replays_or_a_plain_error(data):
    rows = [json.loads(row) for row in READING.read_bytes().splitlines()]
    row = rows[data.draw(st.integers(0, len(rows) - 1))]
    key, other = data.draw(st.sampled_from(sorted(row))), data.draw(st.sampled_from(rows))
    near = st.tuples(st.integers(-2, 99), st.integers(0, 999), st.integers(1, 9999), st.just("0"))
    row[key] = data.draw(_VALUES | near | st.just(other.get(key)) | st.just([]))
    try:
        reading = loads("\n".join(map(json.dumps, rows)).encode())
    except BalighError as error:
        assert "\n" not in str(error)
    else:
        assert loads(dumps(reading)) == reading and mine_book(BOOK, reading).layout


_NUMBERS = st.lists(st.integers(-1, 75), max_size=3)
_WORDS = st.sampled_from(["", "الربع", "يقول", "قوله", "الليل", "ماء المطر", "وقال", "و", "x", ":", "الزرافة"])
_CUT = {"lines": _NUMBERS | st.integers(1, 70).map(lambda at: [at, at + 1]), "opens": _WORDS, "ends": _WORDS}
_ASKED = {"id": st.integers(0, 70), "verses": _NUMBERS, "persona": st.just("reader"), "q": st.just("ما معنى الليل؟")}
_ASKED["aspect"] = st.sampled_from(["word", "phrase", "meaning", "poet", "sharh", "passage", "mood"])


@given(
    st.fixed_dictionaries(
        {
            "keep": st.lists(st.fixed_dictionaries(_ASKED), max_size=6),
            "add": st.lists(
                st.fixed_dictionaries(_CUT | _ASKED | dict.fromkeys(["term", "definition", "speaker"], _WORDS)),
                max_size=12,
            ),
            "edits": st.lists(st.fixed_dictionaries({"line": st.integers(0, 75), "before": _WORDS, "after": _WORDS})),
        }
    )
)
def test_whatever_a_reader_says_the_answers_are_the_books_own_words(said):
    worked = mine_book(BOOK, loads(dumps(Model(lambda _: said).reading())))
    assert skeleton(worked.repaired.book.text) == skeleton(BOOK.text)
    assert all(start < end for record in worked.records for start, end in record["meta"]["spans"])


def test_a_claim_that_nobody_confirmed_makes_no_record_and_stays_as_a_label():
    def read(user):
        number = {text.rpartition("= ")[2]: at for at, text in proposals_of(user).items()}
        keep = [{"id": number[said], "persona": "learner", "q": "ما معنى هذه الكلمة؟"} for said in ("الجلد", "هلك")]
        return {"keep": keep, "veto": [{"id": number["هلك"], "kind": "debris"}], "rewrites": []}

    reading = Model(read).reading()
    worked = mine_book(BOOK, reading)
    assert [(r["task"], turns(r)[1]) for r in worked.records] == [("qa", "الأديم: الجلد."), ("gloss_context", "الجلد")]
    assert [r.detail for r in worked.refusals if r.reason == "vetoed"] == ["debris"]
    by_rule = {name for record in mine_book(BOOK).records for name in record["meta"]["claims"]}
    assert by_rule <= {item.id for item in reading.stretches[0].items if isinstance(item, ReadClaim)}


def test_a_reader_cuts_inside_a_line_and_sees_headings():
    worked, refused = read_with(
        VERSE,
        'الحسام السيف القاطع ومنه " الحسم " وسمى السيف صاحبا لأنه لايفارقه فى سفره. ' + MEANING,
        add=[
            claim("word", "الحسام السيف", term="الحسام", definition="السيف القاطع", ends="الحسم", alone="yes"),
            claim("reason", "الحسام السيف", 502, opens="سمّى السيف", ends="لا يفارقه في سفره"),
            claim("poet", "زهير بن عمرو", 503, q="من قائل هذا البيت؟"),
        ],
    )
    assert not refused and answers(worked, "gloss") == ["السيف القاطع"]
    assert answers(worked) == [
        "زهير بن عمرو.",
        "الحسام السيف القاطع ومنه «الحسم».",
        "سمى السيف صاحبا لأنه لايفارقه في سفره.",
    ]


def test_a_fact_has_one_id_whether_a_rule_or_a_reader_found_it():
    paragraphs = VERSE, f"والحسام: السيف القاطع. {MEANING}"
    worked, _ = read_with(
        *paragraphs, add=[claim("word", "والحسام:", term="الحسام", definition="السيف القاطع"), claim("phrase", "سرت")]
    )
    by_rule = [r for r in mine_book(worked.repaired.book).records if r["task"] == "qa"][-2:]
    assert [r["meta"]["claims"] for r in worked.records if r["task"] == "qa"] == [r["meta"]["claims"] for r in by_rule]


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        (claim("word", "وزعم قوم", term="الجنح", definition="الطائر"), "rejected_by_author"),
        (claim("word", "سرت في", term="الزرافة", definition="دابة"), "not_in_book"),
        (claim("meaning", "سرت في", opens="كلام ليس في الكتاب"), "not_in_book"),
        (claim("meaning", "سرت في", ends="مصقول من"), "cut_short"),
        (claim("meaning", "سرت في", verses=["وزعم قوم"]), "wrong_line_numbers"),
        (claim("meaning", "سرت في", verses=["وقفت على ربع"]), "outside_entry"),
        (claim("meaning", "سرت في", q="اشرح"), "question_has_no_mark"),
        (claim("meaning", "سرت في", persona="king"), "reply_malformed"),
        (claim("sharh", "سرت في", verses=[]), "no_verse"),
    ],
)
def test_the_guards_hold_against_a_reader_and_the_judge_never_sees_what_they_refuse(said, reason):
    report = "وزعم قوم أن الجنح هو الطائر، وليس بشيء."
    worked, refused = read_with(VERSE, f"{MEANING} {report}", add=[said], judge=pytest.fail)
    assert refused == [reason] and not worked.records


def test_the_authors_own_objection_and_a_quoted_view_stand():
    objection = "فإن قيل: كيف سمى السيف صاحبا وهو جماد؟ قلت: لأنه يلازمه كما يلازم الرجل صاحبه."
    worked, refused = read_with(
        VERSE,
        f"{objection} وروي عن شيخنا: الصقيل المجلو.",
        add=[
            claim("objection", "", lines=["فإن قيل", "قلت:"], q="كيف يكون السيف صاحبا؟"),
            claim("passage", "", 502, lines=["فإن قيل", "قلت:"], q="لم جعل السيف صاحبا؟"),
            claim("word", "شيخنا", 503, opens="الصقيل", term="الصقيل", definition="المجلو", speaker="روي عن شيخنا"),
        ],
    )
    assert not refused and answers(worked) == [objection, "روي عن شيخنا: الصقيل المجلو."]
    assert answers(worked, "sharh") == [objection]


def faulting(*patterns):
    def judge(user):
        numbers = [int(number) for pattern in patterns for number in re.findall(pattern, user)]
        return {"faults": [{"id": number, "kind": "debris"} for number in numbers]}

    return judge


def test_the_judge_sees_each_answer_as_it_ships_and_its_verdicts_fall_one_by_one():
    whole = mine_book(BOOK, (model := Model()).reading())
    assert all(f"\nA {answer}\n" in model.asked[1].user for answer in answers(whole))
    judge = faulting(r"#(\d+) (?:gulf|iraqi|egyptian|levantine|moroccan)", r"#(\d+) alone", r"#(\d+) V1 sharh")
    worked = mine_book(BOOK, Model(judge=judge).reading())
    assert [r["meta"]["variant"] for r in worked.records if r["task"] == "tahwil"] == ["msa"] * 3
    assert answers(whole, "gloss") and not answers(worked, "gloss") and answers(worked) == answers(whole)
    assert answers(worked, "sharh") == answers(whole, "sharh")[1:]
    assert not mine_book(BOOK, Model(judge=lambda _: {"right": []}).reading()).records


def test_composed_records_lose_what_the_judge_faults():
    def composed(*patterns, order=(501, 502, 503)):
        worked, refused = read_with(
            VERSE,
            f"الصقيل: المجلو. {MEANING} وارتفع حسام على أنه خبر.",
            add=[
                claim("word", "الصقيل:", term="الصقيل", definition="المجلو"),
                claim("meaning", "سرت في", 502),
                claim("syntax", "وارتفع حسام", 503, term="حسام"),
            ],
            dialogues=[{"persona": "student", "turns": [{"id": number, "q": "وماذا بعد؟"} for number in order]}],
            judge=faulting(*(rf"#(\d+) .*\nA {words}" for words in patterns)),
        )
        headings = [re.findall(r"^(.*):$", text, re.MULTILINE) for text in answers(worked, "sharh_kamil")]
        return [len(turns(r)) // 2 for r in worked.records if r["task"] == "hiwar"], headings, refused

    assert composed() == ([3], [["المفردات", "النحو والصرف", "المعنى"]], [])
    assert composed("ارتفع") == ([2], [["المفردات", "المعنى"]], ["judged_faulty"])
    assert composed("يقول") == ([], [], ["judged_faulty", "needs_its_claims", "needs_its_claims"])
    assert composed(order=(502, 501))[::2] == ([], ["turns_out_of_order"])


@pytest.mark.parametrize(
    ("printed", "before", "after", "mended", "reasons"),
    [
        ("فانقادله الأمر", "فانقادله الأمر", "فانقاد له الأمر", "فانقاد له الأمر", []),
        ("الطريقق واضح", "الطريقق", "الطريق", "الطريق واضح", []),
        ("عيبة القوم", "عيبة", "عَيْبة", "عَيْبة القوم", []),
        ("انْقَادَلَهُ الأمر", "انْقَادَلَهُ", "انقاد له", "انْقَادَ لَهُ الأمر", []),
        ("عَيْبة القوم", "عَيْبة", "عيبة", "عَيْبة القوم", ["repair_drops_vowels"]),
        ("ضرب بالسيف", "بالسيف", "بالرمح", "ضرب بالسيف", ["repair_changes_a_word"]),
        ("ضرب بالسيف", "ضرب بالسيف", "ضرب", "ضرب بالسيف", ["repair_changes_a_word"]),
    ],
)
def test_edits(printed, before, after, mended, reasons):
    worked, refused = read_with(VERSE, f"{MEANING} {printed}.", edits=[{"before": before, "after": after}])
    assert worked.repaired.book.text.endswith(f" {mended}.") and refused == reasons


def test_what_a_guard_refused_is_judged_once_the_guard_is_mended(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(admission, "rewrite_objection", lambda *_: "rewrite_length")
        first = Model().reading()
    assert [r.reason for r in mine_book(BOOK, first).refusals].count("not_judged") == 6
    second = (model := Model(name="test:judge")).reading(earlier=first)
    assert [request.stage for request in model.asked] == ["judge"] and "Q " not in model.asked[0].user
    assert len(answers(mine_book(BOOK, second), "tahwil")) == 6 and second.judges == ["test:judge", "test:model"]
    assert merge(first, second) == merge(second, first) == second


@pytest.fixture
def short_stretches(monkeypatch):
    monkeypatch.setattr(stretches, "STRETCH", 800)


def miners(reading):
    return {(r["meta"]["claims"][0], r["meta"]["miner"]) for r in mine_book(BOOK, reading).records if r["task"] == "qa"}


@pytest.mark.usefixtures("short_stretches")
def test_instalments_add_up_and_the_rules_keep_what_was_never_put_to_a_reader():
    whole, first = Model().reading(), Model().reading(choice=stretches.sample(2, seed=1))
    assert len(first.stretches) == 2 < len(whole.stretches) and {m for _, m in miners(first)} == {"rules", "test:model"}
    assert len(dict(miners(first))) == len(miners(first))
    assert (model := Model()).reading(earlier=first) == whole
    assert len(model.asked) == 2 * (len(whole.stretches) - 2)


@pytest.mark.usefixtures("short_stretches")
def test_a_blocked_stretch_makes_no_record_and_can_be_read_later():
    blocked = Model(lambda user: Unusable("reply_blocked") if "الأوطف" in user else {}).reading()
    worked = mine_book(BOOK, blocked)
    assert [r.reason for r in worked.refusals].count("reply_blocked") == 1 and worked.records
    assert not any("الأوطف" in answer for answer in answers(worked))
    assert Model().reading(earlier=blocked) == Model().reading() == merge(Model().reading(), blocked)


def test_a_second_reading_of_the_same_text_speaks_and_the_first_is_kept(monkeypatch):
    old = Model(name="test:old").reading()
    monkeypatch.setattr(stretches, "STRETCH", 800)
    new = Model(name="test:new").reading(choice=lambda _: [0])
    merged = loads(dumps(merge(old, new)))
    assert merged.readers == ["test:new", "test:old"] and merge(merged, new) == merged == merge(
        merged, Reading("0" * 64)
    )
    assert sorted(name for name, _ in miners(merged)) == sorted(name for name, _ in miners(old))
    assert {pair for pair in miners(new) if pair[1] != "rules"} < miners(merged)


def test_a_prompt_that_is_too_long_is_split():
    def small_context(user):
        return PROMPT_TOO_LONG if len(user) > 1800 else {}

    reading = Model(small_context, small_context).reading()
    assert len(reading.stretches) > 2 and miners(reading) == miners(Model().reading())
    hopeless = (model := Model(lambda _: PROMPT_TOO_LONG)).reading()
    assert {stretch.failure for stretch in hopeless.stretches} == {"prompt_too_long"} and len(model.asked) < 30


def test_one_flagged_record_does_not_cost_a_stretch_all_its_verdicts():
    reading = Model(judge=lambda user: Unusable("reply_blocked") if "الأوطف" in user else {}).reading()
    worked = mine_book(BOOK, reading)
    assert "أودى: هلك." in answers(worked) and "not_judged" in {refusal.reason for refusal in worked.refusals}


def test_a_loose_value_does_not_cost_the_reply():
    def read(user):
        asked = {"aspect": "word", "persona": "reader", "q": "ما الأديم؟", "term": "الأديم", "definition": "الجلد"}
        loose = {"lines": line(user, "الأديم:"), "verses": None, "opens": None, "alone": True}
        return {"keep": [], "veto": None, "rewrites": None, "add": [asked | loose]}

    assert answers(mine_book(BOOK, Model(read).reading()), "gloss") == ["الجلد"]


def test_a_limit_picks_the_same_entries_with_a_model_as_without():
    reading = Model(lambda user: {"cited": [n for n, (mark, _) in lines_of(user).items() if mark == "V"][:3]}).reading()
    read, unread = mine_book(BOOK, reading, limit=2), mine_book(BOOK, limit=2)
    assert [verse.role for verse in read.layout.verses.values()][:4] == ["cited"] * 4
    assert {r["meta"]["entry_id"] for r in read.records} == {r["meta"]["entry_id"] for r in unread.records}


def test_books_are_read_through_a_folder_of_files(tmp_path, capsys):
    main = runpy.run_path(str(ROOT / "scripts/read_books.py"))["main"]
    arguments = [str(tmp_path), "sample", "--sample", "1", "--reader", "one", "--judge", "another", "--audit"]
    for stage in ("read", "judge"):
        main(arguments)
        (file,) = (tmp_path / "requests").iterdir()
        system, name, user = re.split(r"\n=== REQUEST (\S+) ===\n", file.read_text("utf-8"))
        write(tmp_path / "answers" / f"{name}.json", "{}")
        main(arguments)
        assert f"1 to {stage}" in (said := capsys.readouterr().out) and "Field required" in said
        write(tmp_path / "answers" / f"{name}.json", json.dumps(plausible_answer(system, user.strip())))
    main(arguments)
    reading = load(tmp_path / "readings/sample.jsonl")
    assert "Nothing is open" in capsys.readouterr().out and not any((tmp_path / "requests").iterdir())
    assert (reading.readers, reading.judges) == (["one"], ["another"])
    assert (tmp_path / "audit/sample.records.jsonl").read_text("utf-8").count('"task":"tahwil"') == 6


def test_prompts_stay_within_four_times_the_two_books(books_dir):
    """On a sample of each. The reader confirms every proposal that has a verse, adds nothing and rewrites little."""
    asked = read = 0
    for config in (catalogue()["hamasa"], catalogue()["kamil"]):
        book, layout = read_and_lay_out(config, books_dir / config.source.file)
        model, size = Model(), len(book.text) // 100_000
        reading = asyncio.run(consult(model, "", book, layout, None, sha256=None, choice=stretches.sample(size)))
        letters = Letters(book)
        read += sum(letters.about(b).end - letters.about(a).start for one in reading.stretches for a, b in one.ranges)
        asked += sum(request.size.characters for request in model.asked)
    assert 2 < asked / read < 4


def test_a_claim_that_only_the_readers_verse_roles_admit_is_judged():
    other = "منازل أقفرت إلا أثافي ... تعاورها الرياح مع السحاب"
    notes = "يقول: هذه منازل أقفرت تعاورها الرياح والسحاب إلا الأثافي.", "والصقيل: المجلو."
    book = book_from(SAMPLE_TEXT + "### || وقال آخر\n" + "".join(f"# {p}\n" for p in (VERSE, MEANING, other, *notes)))

    def read(user):
        gloss = {"aspect": "word", "persona": "reader", "q": "ما الصقيل هنا؟", "term": "الصقيل", "definition": "المجلو"}
        where = {"lines": [line(user, "المجلو")], "verses": [line(user, VERSE)]}
        return {"keep": [], "veto": [], "rewrites": [], "cited": [line(user, other)], "add": [gloss | where]}

    worked = mine_book(book, Model(read).reading(book))
    assert len(worked.layout.entries) < len(lay_out(book).entries) and answers(worked, "qa") == ["الصقيل: المجلو."]
