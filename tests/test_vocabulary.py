"""Whole-book searches give what a regex would."""

import re

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from baligh.arabic.letters import WORD, letters_only
from baligh.sources import apparatus
from baligh.sources.signs import holders_of, offsets_of
from baligh.sources.vocabulary import vocabulary_of

TEXTS = st.lists(st.sampled_from(["ا", "ب", "استخرجنا", " ", "\n", "(", "\0", "ـ", "٣", "𝟑"])).map("".join)
DIGIT = re.compile(r"\d")


@given(TEXTS)
@example("استخرجنا استخرجناا استخرجناب استخرجناا")
def test_a_vocabulary_has_each_word_once_and_every_occurrence(text):
    words, numbers, starts, ends = vocabulary_of(text)
    assert sorted(words) == sorted(set(letters_only(text).split()))
    found = [(words[number], start, end) for number, start, end in zip(numbers, starts, ends, strict=True)]
    assert found == [(word[0], *word.span()) for word in WORD.finditer(text)]


@given(TEXTS)
def test_a_span_that_ends_inside_a_word_has_its_first_letters(text):
    ends = np.arange(len(text) + 1)
    words, numbers, owners = vocabulary_of(text).within(text, np.zeros_like(ends), ends)
    for end in ends:
        assert [words[number] for number in numbers[owners == end]] == WORD.findall(text, 0, end)


@given(st.lists(TEXTS))
def test_signs_are_found_where_a_regex_finds_them(texts):
    assert offsets_of(DIGIT, "".join(texts)).tolist() == [found.start() for found in DIGIT.finditer("".join(texts))]
    holders = {index for index, text in enumerate(texts) if DIGIT.search(text) or text.startswith("ب")}
    assert holders_of(texts, DIGIT, re.compile("-ب"), lead="-") == holders


PIECES = [*'0123 /()[]{}«».:-*²¬$_\\"<>&أبكم', "12", " أ", "قال", "من", "الطويل", "ديوانه", "ينظر: ", "...", "ms", "\0"]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
@example("قال: من الطويل")
@example("قال. ك: يروى")
@example("12 أ/ قال")
def test_no_shortcut_hides_a_piece_of_apparatus(text):
    for search in apparatus._SEARCHES:
        found = [match.span() for match in re.finditer(search.of.pattern, text)]
        assert found == [match.span() for match in search.pattern.finditer(text)]
        if found and search.signs.search(text):
            assert search.clue.search(apparatus._CLUE_LEAD + text) and apparatus.with_apparatus(["", text]) == {1}
