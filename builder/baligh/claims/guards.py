"""What text alone can prove against a rule's proposal. A guard gives a reason or nothing, and changes nothing."""

import re

from baligh.arabic.letters import WORD, cue, plain, wordset
from baligh.arabic.words import without_article
from baligh.claims.aspects import ASPECTS
from baligh.claims.bounds import (
    breaks_its_promise,
    ends_in_mid_air,
    points_at_nothing,
    refers_outside,
    stops_short,
    sums_up_more,
    unclosed,
)
from baligh.claims.claim import Claim, Commentary
from baligh.claims.excerpt import Excerpt
from baligh.claims.stance import is_rejected, may_be_anothers, quotes_a_transmitter
from baligh.claims.subject_guards import names_all_it_parses, subject_objection
from baligh.sources.book import Span
from baligh.structure.poets import is_a_name_alone, is_of_a_name
from baligh.structure.verse import BASE

_PLURAL_OF, _ALSO, _ANOTHER = "جمع", cue("أيضا"), cue("غيره|آخرون")
# From X, and no more; like the last; a case; its plural is; for emphasis; how; perhaps; the subject of kāna;
# two kinds, of one word. Or it has "here" or a second gloss in it, or ends on "she means", "when" or "also".
# Or it only points: "that which" and no more, "the known one", "if it is so", "a noun from it", "God knows best".
# Or it is a fragment: "in his voice", "that she", "either" with no "or".
_NO_SENSE = cue(
    r"^(?:من(?: \w+){1,2}$|مثله|بال(?:رفع|نصب|خفض|جر)|[يت]جمع|للمبالغة|كيف|لعل\w*|اسم (?:كان|ليس|إن)"
    r"|متقاربان|ضربان|لغتان)\b"
    r"|\bها? ?هنا\b|[\w»]: \w|(?:^| )(?:[يت]ريد|حين|أيضا)$"
    r"|^(?:ال(?:ذي|تي|ذين|لواتي|لاتي)|(?:اسم )?(?:ال|لل)\w+ المعروفة?|إذا \w+ كذلك|اسم منه)$|والله أعلم"
    r"|^(?:(?:في|على|عن|إلى) \w+|[أإ]ن(?:ه|ها|هم)?)$|^إما (?!.* (?:وإما|أو) )"
)
# It is recited; most readers; with a doubled letter; it has been mentioned; in the accusative's place; it is a diptote;
# doubled or not; a rhyming filler; in a passive sense; the word's origin is.
_ON_SOMETHING_ELSE = cue(
    r"(?:[يت]قرأ|قرئ|الجمهور على|بتخفيف|بتشديد|و?قد (?:ذكر|تقدم|مضى)|في موضع (?:نصب|رفع|جر|الحال)|لا ينصرف"
    r"|[يت]ثقل و[يت]خفف|[يت]خفف و[يت]ثقل|إتباع"
    r"|(?:في معنى|بمعنى) (?:مفعول|فاعل)ة?|أصل الكلمة)\b"
)
# A term that has taken in the note's own words: also, that is, not, it is said, its sense, dotted, his words, plural,
# "is a variant", "likewise", "the true sense of", "of a man", "in the place of".
_LOOSE_END = cue(
    r"(?:^| )(?:أيضا|أي|لم|لا|يقال|قيل|معناه|معجمة|مثقل|مخفف)$| (?:لغة|كذلك)$"
    r"|^(?:قوله|شذ عنه|حقيقة|للرجل|للمرأة|في موضع) | جمع "
)
_DENIES = cue(r"\b[وف]?(?:ما|لا|لم|ليس\w*|غير)\b")  # not; other than
_FEW_WORDS, _WHEN = 3, wordset("إذا")
# "Its adjective", "joined to it": a parsing that hangs on a word which it does not name.
_OF_AN_UNNAMED_WORD = cue(
    r"\W*(?:هو )?(?:(?:صفة|نعت|حال|بدل|معطوف|خبر|متعلق)\w* (?:ل|من|علي|ب)ها?|صفته|خبره|جوابه|حالان)\b"
)
# Its origin; its pattern; with a letter single or doubled; its wording is; changed from.
_ON_ITS_FORM = cue(r"\W*(?:أصله|الأصل|أصل ال\w+|وزنه|بتخفيف|بتشديد|لفظه)\b|[^.]{0,30}\bمنقلبة")
_A_SPEAKER = cue(r"(?<!ي)قالت? ال\w+:$")  # "the emir said:", where the emir would be the term
_DIGIT = re.compile(r"\d")  # the old authors wrote numbers in words, so a digit is an edition's


def _answer_objection(excerpt: Excerpt, span: Span, verses: tuple[int, ...]) -> str | None:
    text, lines = excerpt.text, excerpt.book.lines
    if unclosed(text[span.start : span.end]):
        return "unclosed_quotation"
    if stops_short(excerpt, span) or breaks_its_promise(excerpt, span):
        return "cut_short"
    if _DIGIT.search(text, *span) or (verses and _DIGIT.search(text, lines[verses[0]].start, lines[verses[-1]].end)):
        return "stray_number"
    return "sums_up_other_verses" if verses and sums_up_more(excerpt, span, verses) else None


def _gloss_objection(excerpt: Excerpt, term: Span | None, definition: Span) -> str | None:
    if term is None or _A_SPEAKER.search(excerpt.text, max(term.start - 6, 0), term.end + 1):
        return "not_a_definition"
    words, meaning = ([*map(without_article, excerpt.words(*span))] for span in (term, definition))
    if {*meaning} <= {*words, _PLURAL_OF} or _NO_SENSE.search(excerpt.text[slice(*definition)]):
        return "not_a_definition"
    is_circular = len(meaning) == 2 and words == meaning[:1]  # "the moon: the moon of the sky"
    if is_circular or _ON_SOMETHING_ELSE.match(excerpt.text, *definition):
        return "not_a_definition"
    if len({without_article(word.removeprefix("و")) for word in excerpt.words(*term)}) < len(words):
        return "needs_vowels"
    if _ALSO.search(excerpt.text, term.end, definition.start):
        return "needs_context"
    return (
        "unclosed_quotation"
        if unclosed(excerpt.text[slice(*term)]) + unclosed(excerpt.text[slice(*definition)])
        else None
    )


def _repeats_itself(excerpt: Excerpt, start: int, wrong: Span) -> bool:
    """Whether the wrong usage differs from the right one only in vowels, which the question would not show."""
    right, words = (excerpt.book.bare[slice(*span)] for span in ((start, wrong.start), wrong))
    return all(word in WORD.findall(right) for word in words.split())


def _drops_a_denial(excerpt: Excerpt, term: str, meaning: Span) -> bool:
    """Whether a few words gloss just one word of a saying that denies: "he has not a scrap", that is, "any food"."""
    words = excerpt.words(*meaning)
    is_short = term.count(" ") + 1 >= _FEW_WORDS >= len(words) and _WHEN.isdisjoint(words)
    return is_short and bool(_DENIES.match(term)) and not _DENIES.search(excerpt.text, *meaning)


def _term_objection(excerpt: Excerpt, claim: Claim, term: Span) -> str | None:
    words = excerpt.text[slice(*term)]
    if claim.meaning and not claim.in_verse:
        is_a_gloss = claim.aspect != "occasion"  # which is said of the whole proverb
        if _LOOSE_END.search(words) or (is_a_gloss and _drops_a_denial(excerpt, words, claim.meaning)):
            return "cut_short"
    if claim.kind == "grammar" and claim.verses and claim.aspect != "objection":
        if " " in words and ends_in_mid_air(words):  # the note's own next word was taken for the verse's
            return "cut_short"
        return None if claim.in_verse else "term_not_in_verse"
    if excerpt.text[term.start - 1] != "ب" or words.startswith("ال"):
        return None
    # The b was taken for "by", and may be the word's own first letter.
    shown = [word for line in claim.verses for word in excerpt.verses[line].words]
    return None if claim.in_verse and f"ب{words.split()[0]}" not in shown else "mid_word"


def _parsing_objection(excerpt: Excerpt, claim: Claim, term: Span) -> str | None:
    end = claim.statement.end
    if _OF_AN_UNNAMED_WORD.match(excerpt.text, term.end, end) and not names_all_it_parses(excerpt, claim, term):
        return "leans_on_unseen_text"
    return "not_a_parsing" if _ON_ITS_FORM.match(excerpt.text, term.end, end) else None


def _poet_objection(excerpt: Excerpt, claim: Claim) -> str | None:
    """Where an edition has lost a cited verse, its poet's name runs on to the next verse of the poem explained."""
    name, verse = " ".join(excerpt.words(*claim.statement)), excerpt.layout.verses[claim.verses[0]]
    if not (is_a_name_alone(name) if claim.aspect == "poet" else is_of_a_name(name)):
        return "not_a_name"
    is_set_out = verse.role == BASE and excerpt.layout.profile.has_base_text
    return "another_poet" if is_set_out and not (verse.poet and name.startswith(plain(verse.poet))) else None


def _opens_another_gloss(excerpt: Excerpt, start: int, end: int) -> bool:
    """Whether a line ends on a colon, and prose follows."""
    colon = excerpt.text.find(":\n", start, end)
    return colon >= 0 and colon + 2 not in excerpt.verse_starts


def _aspect_objection(excerpt: Excerpt, claim: Claim) -> str | None:
    if claim.definition and _opens_another_gloss(excerpt, claim.definition.end, claim.statement.end):
        return "runs_on"
    if claim.meaning and claim.aspect != "occasion":  # whose term is a whole proverb
        return _gloss_objection(excerpt, claim.term, claim.meaning)
    is_a_parsing = claim.aspect == "syntax"
    return _parsing_objection(excerpt, claim, claim.term) if claim.term and is_a_parsing else None


def objection(excerpt: Excerpt, claim: Claim) -> str | None:
    if reason := _answer_objection(excerpt, claim.statement, claim.verses):
        return reason
    if excerpt.text.find("[", *claim.statement) >= 0:
        return "editor_inside"
    if reason := subject_objection(excerpt, claim) or _aspect_objection(excerpt, claim):
        return reason
    if claim.sense and _NO_SENSE.search(excerpt.text[slice(*claim.sense)]):
        return "not_a_definition"
    if claim.term and claim.about.name != "aya" and (reason := _term_objection(excerpt, claim, claim.term)):
        return reason
    if claim.aspect == "correctness" and claim.term and _repeats_itself(excerpt, claim.statement.start, claim.term):
        return "needs_context"
    if ASPECTS[claim.aspect].shape == "name":  # the name stands inside "X said:", which is no speaker's cue
        return _poet_objection(excerpt, claim)
    if refers_outside(excerpt, claim.statement) or (claim.voice and _ANOTHER.search(excerpt.text, *claim.voice.cue)):
        return "leans_on_unseen_text"
    if may_be_anothers(excerpt, claim):
        return "unsure_speaker"
    opens_on_its_term = claim.term is not None and claim.term.start == claim.statement.start
    if points_at_nothing(excerpt, claim.statement) and not (
        opens_on_its_term
        or claim.sense
        or claim.aspect in ("story", "correctness", "ground", "byword")
        or claim.kind == "parallel"
    ):
        return "dangling_start"
    return "rejected_by_author" if is_rejected(excerpt, claim) else None


def commentary_objection(excerpt: Excerpt, commentary: Commentary) -> str | None:
    if refers_outside(excerpt, commentary.span):
        return "leans_on_unseen_text"
    if excerpt.book.has_gap(*commentary.span):
        return "editor_inside"
    if quotes_a_transmitter(excerpt, commentary.span):
        return "transmitter_inside"
    return _answer_objection(excerpt, commentary.span, commentary.verses)
