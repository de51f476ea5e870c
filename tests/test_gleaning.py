"""A second reader adds what the first missed, and a newer judge may reconsider an older one's faults."""

import asyncio
import re
from dataclasses import replace

from baligh.assist.judging import reopened
from baligh.assist.reading import Lost, ReadClaim, Reading, merge
from baligh.assist.stages import read_on
from baligh.structure.layout import lay_out
from helpers import SAMPLE_TEXT, book_from, mine_book, turns
from servers.reader import lines_of, plausible_answer

POEM = [
    "سريت وجنح الليل داج وصاحبي ... حسام صقيل من سيوف بني ذهل",
    "الحسام: السيف القاطع. يقول: سرت في ظلمة الليل وليس معي صاحب إلا سيف مصقول من سيوفهم. وقد ولدهم ثعلبة بن عكابة.",
]
BOOK = book_from(SAMPLE_TEXT + "### || وقال زهير بن عمرو\n" + "".join(f"# {text}\n" for text in POEM))
ASKED = {"persona": "student", "q": "ما الذي يقال في هذا الموضع؟"}


class Readers:
    def __init__(self, *claims):
        self.claims, self.stages, self.gleaned = claims, [], []

    async def __call__(self, request):
        self.stages.append(request.stage)
        if request.stage != "glean":
            return request.shape.model_validate(plausible_answer(request.system, request.user))
        assert "الحسام = السيف القاطع" in request.user.partition("FOUND")[2]
        self.gleaned.append(request.user)
        lines = lines_of(request.user).items()

        def number(words):
            return [next(at for at, (_, text) in reversed(lines) if words in text)]

        add = [{**ASKED, **said, "lines": number(said["lines"]), "verses": number("سريت")} for said in self.claims]
        return request.shape.model_validate({"add": add})

    def answered_by(self, _):
        return "test:model"

    def read(self, earlier=None, glean=False):
        earlier = earlier or Reading("0" * 64)
        return asyncio.run(read_on(self, "test:model", BOOK, lay_out(BOOK), None, earlier, glean=glean)).reading


def answers(reading):
    return [turns(record)[-1] for record in mine_book(BOOK, reading).records if record["task"] == "qa"]


MISSED = {"aspect": "background", "lines": "ولدهم"}
FOUND_AGAIN = {"aspect": "word", "lines": "السيف القاطع", "term": "الحسام", "definition": "السيف"}
FIRST = Readers().read()


def test_a_missed_fact_is_added_and_a_found_one_is_not_taken_twice():
    gleaned = Readers(MISSED, FOUND_AGAIN).read(FIRST, glean=True)
    assert [answer for answer in answers(gleaned) if answer not in answers(FIRST)] == ["قد ولدهم ثعلبة بن عكابة."]
    assert len(answers(gleaned)) == len(answers(FIRST)) + 1
    assert [item.reason for item in gleaned.stretches[0].items if isinstance(item, Lost)] == ["repeats_a_fact"]


def test_a_stretch_is_gleaned_once():
    again = Readers(MISSED)
    gleaned = Readers(MISSED).read(FIRST, glean=True)
    assert again.read(gleaned, glean=True) == gleaned and again.stages == []


def test_a_release_that_kept_the_first_reading_gets_the_gleaned_one():
    gleaned = Readers(MISSED).read(FIRST, glean=True)
    assert merge(gleaned, FIRST) == merge(FIRST, gleaned) == gleaned


def test_only_an_older_prompts_faults_of_the_named_kind_are_reopened():
    stretch = FIRST.stretches[0]
    one, other = [item for item in stretch.items if isinstance(item, ReadClaim) and item.verdict][:2]
    faulted = replace(stretch, items=(replace(one, verdict="debris"), replace(other, verdict="dangling")))
    older = replace(faulted, prompts=("read.v1", "judge.v1"))
    assert reopened(faulted, ["debris"]) == faulted
    assert [item.verdict for item in reopened(older, ["debris"]).items] == [None, "dangling"]


def test_a_tasks_passes_can_be_reopened_and_its_claims_stay_passed():
    stretch = FIRST.stretches[0]
    claim = next(item for item in stretch.items if isinstance(item, ReadClaim) and item.verdict == "right")
    older = replace(stretch, prompts=(), items=(replace(claim, glosses={"gloss": "right", "gloss_context": "right"}),))
    [item] = reopened(older, ["gloss_context"]).items
    assert (item.verdict, item.glosses) == ("right", {"gloss": "right", "gloss_context": None})


def test_a_gleaner_is_shown_the_words_that_no_claim_has():
    readers = Readers(MISSED)
    readers.read(FIRST, glean=True)
    marked = re.findall("⟦([^⟧]*)⟧", readers.gleaned[-1])
    assert "وقد ولدهم ثعلبة بن عكابة." in marked and not any("السيف القاطع" in words for words in marked)
