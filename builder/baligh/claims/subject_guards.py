"""What text alone can prove against a claim on a proverb, an āya or a pair of words."""

from baligh.arabic.letters import cue, plain, wordset
from baligh.arabic.words import readings
from baligh.claims.claim import Claim
from baligh.claims.excerpt import Excerpt
from baligh.sources.book import Span
from baligh.structure.titles import MORE_THAN

# "It is said as «…» is"; and "that is," with one word, which explains only the proverb's last.
_NAMES_ANOTHER_PROVERB = cue(r"[^«]{0,12}(?:في موضع|يضرب له|في معنى|مثل قولهم|كقولهم):? «")
# For; in; at; when; as a proverb. Before any other word, "it is coined" may well be "he strikes".
_OPENS_AN_OCCASION = cue(r"[لب]|في|عند|على|إذا|مثلا|هذا|أيضا")
_OF_ONE_WORD = cue(r"(?:أي|يعني):? \w+(?:\W*$|\W+(?:يضرب|قاله)\b)")
_THAT_IS, _THE_PROVERB = cue(r"أي\b"), "المثل"
# "And it is recited", before the note on other words: one that is on its own recitation, or opens with "His words".
_RECITED_OTHERWISE = cue(r"(و(?:يقرأ|قرئ))|\):? (?:يقرأ|الجمهور|ب(?:ال)?(?:فتح|كسر|ضم))|(?:قال|قوله) تعالى: \(")
_NOTE_REACH = 250  # characters
_SAYS_WHICH = cue(r"الموضعين|المواضع|الأولى?\b|الثانية?\b")  # in both places; the first; the second
# "And the second:", "the first two estimates"; and what starts such a count: one of them, two ways, views.
_COUNTS_ON = cue(r"\bو(?:الثاني|الثالث|الرابع):|(?:القول|الوجه|التقدير)(?:ان|ين)? (?:الأول|الثاني)")
_STARTS_A_COUNT = cue(r"أحده[ام]|وجه[اي]ن|أوجه|قول[اي]ن|أقوال|\b(?:يقرأ|قيل|يجوز)\b.*\bو(?:يقرأ|قيل|يجوز)\b")
_DENIES = cue(r"قيل:? (?:ليست?|لا)\b")  # "it is said: it is not", of a view that is not shown
# The next words of the āya, set out for a note of their own. Their being the predicate belongs to this one.
_NEXT_NOTE = cue(r"(?:\. (?:و ?)?\(|» \(|\w \(و)[^()]+\): (?!خبر|الخبر)")
# "As for «…»", "«…» has three ways", "and most recite": where a run of views has passed to other words.
_TURNS_TO = cue(r"\b[وف]أما [(«]([^)»]+)|[.:] «([^»]+)» فيه? (?:\w+ )?(?:أوجه|وجهان)|\.\sوالجمهور على")
# "And the third:", right after an answer; "two ways: one of them", and what may bring in the other.
_NEXT_WAY = cue(r"\W*و(?:الوجه |القول )?(?:الثاني|الثالث|الرابع|الخامس|السادس|السابع)(?::| أن| تقديره)")
_FIRST_OF_TWO, _SECOND = cue(r"وجهان\W+أحدهما"), cue(r"الثاني|الآخر|قيل|يجوز أن|وقال")
_CITES_A_POET = cue(r"ق[وا]ل الشاعر\W*$")  # "the poet said", with no verse
# "The yāʾ stands for a wāw"; and a case or a role, which makes such a note a parsing after all.
_OF_A_LETTER = cue(r"[^.]{0,60}\b(?:الياء|الواو|الألف|التاء|الهمزة)(?: فيه)? بدل من (?:ال)?(?:ياء|واو|ألف|همزة)\b")
_OF_SYNTAX = cue(r"نصب|رفع|صفة|نعت|خبر|مفعول|\bحال")
_TWO_CIRCUMSTANCES, _ITS_ANSWER_IS_UNSAID = cue(r"\W*حالان\b"), cue(r"\W*جوابه محذوف")
_ADDS_NO_SENSE = wordset("هو هي هم أي")  # he, she, they; that is
_FRAMES_A_WORD = wordset("و قولك وقولك قولنا وقولنا وبين")  # and; your saying; and between
_SAID_BEFORE = cue(r"ما (?:ذكرنا|قلنا|تقدم)")
_GOES_ON_BELOW = cue(r"\n(?![وف]|الفرق|الباب)")  # a new line that opens no new matter


def _of_a_proverb(excerpt: Excerpt, claim: Claim, proverb: Span) -> str | None:
    text, (start, end) = excerpt.text, claim.statement
    if claim.term and text[slice(*claim.term)] == _THE_PROVERB:
        return "not_a_definition"
    if claim.aspect == "phrase" and not claim.in_verse:  # a variant, or the author's own rewording
        return "term_not_in_verse"
    if claim.aspect == "byword":
        return None if MORE_THAN.match(text, *proverb) else "not_a_definition"
    if claim.aspect == "occasion" and claim.meaning and not _OPENS_AN_OCCASION.match(text, *claim.meaning):
        return "not_a_definition"
    if claim.aspect in ("occasion", "meaning") and _NAMES_ANOTHER_PROVERB.match(text, start, end):
        return "leans_on_unseen_text"
    lead = text[max(proverb.end, start - 6) : start].rstrip(" ،")
    is_on_a_word = _OF_ONE_WORD.match(text, start, end) or (_THAT_IS.match(text, start) and lead[-1:] not in ".؟!\n")
    return "not_a_definition" if claim.aspect == "meaning" and is_on_a_word else None


def _of_a_difference(excerpt: Excerpt, answer: Span, title: Span) -> str | None:
    """A word of the title that the answer lacks is misprinted, or was left out."""
    asked = [word for word in excerpt.words(*title) if word not in _FRAMES_A_WORD]
    said = {form for word in excerpt.words(*answer) for form in readings(word)}
    if len({word.removeprefix("و") for word in asked}) == 1:
        return "needs_vowels"
    if any(said.isdisjoint(readings(word)) for word in asked) or _GOES_ON_BELOW.match(excerpt.text, answer.end):
        return "cut_short"
    return "leans_on_unseen_text" if _SAID_BEFORE.search(excerpt.text, *answer) else None


def _leaves_out_a_recitation(excerpt: Excerpt, end: int) -> bool:
    later = _RECITED_OTHERWISE.search(excerpt.text, end, min(end + _NOTE_REACH, excerpt.span.end))
    return bool(later and later[1])


def names_all_it_parses(excerpt: Excerpt, claim: Claim, term: Span) -> bool:
    """Whether "two circumstances" or "its answer" is said of the āya's quoted words, and of no earlier ones."""
    text = excerpt.text
    is_of_a_pair = " و" in text[slice(*term)] and _TWO_CIRCUMSTANCES.match(text, term.end)
    return claim.about.name == "aya" and bool(is_of_a_pair or _ITS_ANSWER_IS_UNSAID.match(text, term.end))


def _leaves_out_a_way(text: str, start: int, end: int) -> bool:
    if (first := _FIRST_OF_TWO.search(text, start, end)) and not _SECOND.search(text, first.end(), end):
        return True
    return bool(_STARTS_A_COUNT.search(text, start, end) and _NEXT_WAY.match(text, end))


def _of_a_parsing(text: str, claim: Claim, term: Span, asked: str) -> str | None:
    end = claim.statement.end
    if _CITES_A_POET.search(text, term.end, end):
        return "cut_short"
    if _OF_A_LETTER.match(text, term.end, end) and not _OF_SYNTAX.search(text, term.end, end):
        return "not_a_parsing"
    # The scorer ends other parsings, and this one only stops where no more views follow.
    turns = _TURNS_TO.finditer(text, term.end, end) if claim.rule == "words_then_views" else iter(())
    return "runs_on" if any(not turn.lastindex or turn[turn.lastindex] not in plain(asked) for turn in turns) else None


def _of_an_aya(excerpt: Excerpt, claim: Claim, aya: str, asked: str) -> str | None:
    text, (start, end) = excerpt.text, claim.statement
    if _NEXT_NOTE.search(text, start, end):
        return "runs_on"
    later_view = _COUNTS_ON.search(text, start, end)
    if _DENIES.match(text, start, end) or (later_view and not _STARTS_A_COUNT.search(text, start, later_view.start())):
        return "leans_on_unseen_text"
    if claim.aspect in ("syntax", "remark") and _leaves_out_a_way(text, start, end):
        return "cut_short"
    if claim.aspect == "syntax" and claim.term and (reason := _of_a_parsing(text, claim, claim.term, asked)):
        return reason
    if claim.kind == "grammar" and f" {asked} " in f" {aya} ".replace(f" {asked} ", " ", 1):
        return None if _SAYS_WHICH.search(text, start, end) else "needs_context"
    if claim.meaning and {*excerpt.words(*claim.meaning)} <= {*plain(asked).split(), *_ADDS_NO_SENSE}:
        return "not_a_definition"
    return None


def subject_objection(excerpt: Excerpt, claim: Claim) -> str | None:
    title = claim.subject and claim.subject.span
    if claim.aspect in ("recitation", "recited_case") and _leaves_out_a_recitation(excerpt, claim.statement.end):
        return "cut_short"
    if claim.subject and claim.subject.quoted:
        return _of_an_aya(excerpt, claim, claim.subject.text, claim.subject.quoted)
    if title and claim.aspect == "difference":
        return _of_a_difference(excerpt, claim.statement, title)
    return _of_a_proverb(excerpt, claim, title) if title and claim.about.name == "proverb" else None
