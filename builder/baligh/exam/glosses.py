"""`sense` asks what a word means in its verse, āya or proverb. `word` asks which word has a definition."""

from collections.abc import Iterator

from baligh.arabic.letters import WORD, cue, cuts_word, plain, wordset
from baligh.arabic.words import is_function_word, stems_of
from baligh.exam.case import Case, offers_another, shares_a_root, stems_in, times_in, traces
from baligh.exam.statements import Statement

_MOST_ASKED_WORDS, _MOST_TERM_WORDS, _MOST_DEFINING_WORDS = 5, 3, 12
_DIGRESSION = 150  # characters
_NEAR = 40  # characters between a word and its definition
# It is about the word's form or its grammar, points at something outside itself, or is two glosses.
_NO_SENSE = cue(
    r"^(?:جمع|جميع|واحد\w*|مصدر|اسم|تصغير|لغة|فعل|فعيل|أفعل|مفعول|فاعل|نعت|صفة|معروف\w*|مثله|كذلك|نحوه|من|مثل|أصله?|خطاب|لأن\w*|أنها?|حتى|إلى|لل\w+|بال\w+)\b"
    r"|\b(?:يقرأ|يروى|قوله|هذا|هذه|ذلك|هاهنا|ههنا|أيضا|أي|يعني|يريد|يقال|بالضم|بالفتح|بالكسر)\b|[:«»()\[\]\n\d]"
    r"|، وال\w+ ال|^(?:موضع|اسم|بلد|جبل|قبيلة|رجل|نبت|شجر|طائر)$"
)
_ANOTHER_READING = cue(r"\b[وف]?(?:يروى|روي|بعضهم|قيل)\b[^.]{0,40}$")
_OPENERS = wordset("الذي التي ما أن إذا لا لم")
_HAS_PRONOUN = cue(r"\w\w(?:ه|ها|هم|هن|كم)$")


def _look(words: str) -> tuple[str, str]:
    """A gloss mirrors its word's article, tense and pronoun, so the wrong choices must do the same."""
    first = plain(words).split()[0]
    if first in _OPENERS:
        return "clause", first
    if first.startswith("ال"):
        return "ال", "ة" * first.endswith("ة")
    return "pronoun" * bool(_HAS_PRONOUN.search(first)), first[0] * (first[0] in "يتم") + "ة" * first.endswith("ة")


def _look_of_sense(definition: str) -> tuple[str, str]:
    """A description of several words no longer mirrors the word."""
    broad, fine = _look(definition)
    return ("phrase", broad) if broad == "clause" or len(definition.split()) > 2 else (broad, fine)


def _is_plain_gloss(said: Statement, text: str) -> bool:
    words = WORD.findall(definition := plain(said.definition))
    return (
        0 < len(words) <= _MOST_DEFINING_WORDS
        and not _NO_SENSE.search(definition)
        and not offers_another(text, *said.span)
    )


def _is_digression(said: Statement, text: str) -> bool:
    """A note that gives a variant, or keeps returning to a root to list its senses, has left the verse's own."""
    before = text[max(said.span[0] - _DIGRESSION, 0) : said.span[0]].rpartition("\n")[2]
    if _ANOTHER_READING.search(plain(before)):
        return True
    own = stems_in(said.term)
    return len(own) == 1 and sum(own == stems_of([word]) for word in WORD.findall(plain(before))) > 2


def senses(said: Statement, text: str) -> Iterator[Case]:
    if said.task != "gloss_context" or text[slice(*said.span)] != said.definition:
        return
    means = stems_in(said.definition)
    case = said.case("sense", said.shown, said.term, said.definition, said.span, means)
    is_fit = (
        said.confidence
        and means
        and stems_in(said.term)
        and len(said.term.split()) <= _MOST_ASKED_WORDS
        and traces(said.definition).isdisjoint(traces(said.shown))
        and not shares_a_root(said.term, said.definition)
        and not _is_digression(said, text)
        and times_in(said.shown, said.term) == 1
        and _is_plain_gloss(said, text)
    )
    yield case._replace(form=_look_of_sense(case.key)) if is_fit else case._replace(confidence=0)


def words(said: Statement, text: str) -> Iterator[Case]:
    """From a gloss that needs no verse."""
    if said.task != "gloss" or said.fact_kind != "gloss" or said.needs_verse or not said.confidence:
        return
    start = text.rfind(said.term, max(said.span[0] - len(said.term) - _NEAR, 0), said.span[0])
    span, parts = (start, start + len(said.term)), plain(said.term).split()
    means, defined = stems_in(said.term), stems_in(said.definition)
    if (
        start >= 0
        and means
        and defined
        and not shares_a_root(said.term, said.definition)
        and len(parts) <= _MOST_TERM_WORDS
        and all(WORD.fullmatch(part) and not is_function_word(part) for part in parts)
        and parts[0][0] not in "وف"  # it may be "and", and no part of the word
        and not cuts_word(text, *span)
        and _is_plain_gloss(said, text)
    ):
        broad, fine = _look(said.term)
        # "When he does so" defines a verb, and so would rule out a noun by its look.
        form = f"{len(parts) > 1} {broad} {plain(said.definition).startswith('اذا ')}", fine
        yield said.case("word", said.definition, "", said.term, span, means)._replace(form=form, subjects=frozenset())
