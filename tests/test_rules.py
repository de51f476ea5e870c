"""Each rule's example and counterexample, the pattern language, and the tokens that it reads."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from baligh.arabic.letters import WORD
from baligh.claims.aspects import ASPECTS
from baligh.claims.excerpt import excerpts_of
from baligh.explaining import explain
from baligh.resources import settings
from baligh.rules import mining
from baligh.rules.mining import LEAST_CONFIDENCE
from baligh.rules.patterns import compiled, symbols
from baligh.rules.scorer import shipped
from baligh.rules.table import RULES
from baligh.rules.tokens import Sightings, Tokens
from baligh.structure.layout import lay_out
from helpers import SAMPLE, SAMPLE_TEXT, book_from, mine_book, run

VERSE = settings("rules")["verse"][0]


def with_note(note):
    lines = [VERSE, *note.split("\n")]
    return book_from(SAMPLE_TEXT + "### || وقال آخر\n" + "".join(f"# {line}\n" for line in lines if line))


def tokens_of(note):
    book = with_note(note)
    layout = lay_out(book)
    return Tokens(excerpts_of(book, layout, layout.entries[-1:]), shipped().vocabulary)


def matched(pattern, note, group=0):
    """The words of the first match after the verse."""
    tokens = tokens_of(note)
    found = compiled(pattern).search(symbols(tokens), tokens.line_starts[2])
    return found and tokens.book.text[tokens.starts[found.start(group)] : tokens.ends[found.end(group) - 1]]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_matches_its_example_and_not_its_counterexample(rule):
    assert matched(rule.pattern, rule.example[0])
    assert not matched(rule.pattern, rule.counter[0])
    assert all(meaning.isascii() or not WORD.search(meaning) for _, meaning in (rule.example, rule.counter))


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule.shape != "commentary"], ids=lambda rule: rule.name)
def test_a_rule_has_questions_for_its_subject(rule):
    asks = ASPECTS[rule.aspect].asks
    assert asks[rule.subject] if rule.subject else asks.get("verse") or asks["alone"]


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        ("noun&linked", "والصقيل"),
        ("noun&!quoted", "القاطع"),
        ("he_says|colon noun", ": القاطع"),
        ("( said / that_is ) noun", "أي المجلو"),
        ("word&quoted follows_in_verse+", "جنح الليل"),
    ],
)
def test_the_pattern_language(pattern, words):
    assert matched(pattern, "الحسام: القاطع، والصقيل أي المجلو. ويعجبني جنح الليل.") == words


@given(st.text("والحسم ي.،:«»(\n1-", max_size=60))
def test_tokens_tile_the_text_and_keep_words_whole(note):
    tokens = tokens_of(f"يقول: {note}")
    text = tokens.book.plain + "\n"
    pieces = [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    whole = text[tokens.starts[0] :]
    assert "".join(pieces) == whole.replace(" ", "")
    assert [piece for piece, is_word in zip(pieces, tokens.is_word, strict=True) if is_word] == WORD.findall(whole)


@given(st.lists(st.integers(0, 5), min_size=1, max_size=30), st.integers(0, 6), st.integers(0, 31))
def test_sightings_give_the_last_place_of_a_key(keys, key, at):
    found = Sightings(np.arange(len(keys)), np.array(keys)).before(np.array([key]), np.array([at]))
    assert found.tolist() == [max((place for place, other in enumerate(keys[:at]) if other == key), default=-1)]


def test_records_hardly_depend_on_how_entries_are_gathered_into_runs(monkeypatch):
    """The scorer sees a token or two past an entry's edge."""
    book = book_from(SAMPLE_TEXT)
    whole = mine_book(book).records
    monkeypatch.setattr(mining, "_RUN", 1)
    together, apart = (
        {str(record["messages"]) for record in found if record["task"] == "qa"}
        for found in (whole, mine_book(book).records)
    )
    assert len(together & apart) > 0.95 * len(together | apart)


def test_every_record_names_its_rules_and_is_confident_enough():
    names, book = {rule.name for rule in RULES}, book_from(SAMPLE_TEXT)
    usual, strict = mine_book(book).records, mine_book(book_from(SAMPLE_TEXT, min_confidence=0.95)).records
    assert all(names.issuperset(record["meta"]["rule"].split("+")) for record in usual)
    assert LEAST_CONFIDENCE <= min(record["meta"]["confidence"] for record in usual) < 0.95
    assert min(record["meta"]["confidence"] for record in strict) >= 0.95


def test_inspect_says_what_became_of_a_line():
    lines, book = SAMPLE_TEXT.splitlines(), book_from(SAMPLE_TEXT)

    def about(words):
        return explain(book, next(number for number, line in enumerate(lines, 1) if words in line))

    assert any(one.rule == "word_colon_sense" and "made qa" in one.outcome for one in about("الربع: المنزل").proposals)
    assert [
        one.outcome for one in about("وزعم بعضهم").proposals if "الحية" in one.answer and "made" in one.outcome
    ] == []
    assert any("الحية" in one.answer for one in about("وزعم بعضهم").proposals)
    assert "is verse" in about("وقفت على ربع").summary and "no text" in about("#META# NOTE").summary
    assert "word_colon_sense" in run("inspect", SAMPLE, "--line", 7).stdout
