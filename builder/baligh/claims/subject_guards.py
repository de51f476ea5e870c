"""What text alone can prove against a claim on a proverb, an āya's recitations or a pair of words."""

from baligh.arabic.letters import cue, wordset
from baligh.arabic.words import readings
from baligh.claims.claim import Claim
from baligh.claims.excerpt import Excerpt
from baligh.sources.book import Span
from baligh.structure.titles import MORE_THAN

# "It is said as «…» is"; and "that is," with one word, which explains only the proverb's last.
_NAMES_ANOTHER_PROVERB = cue(r"[^«]{0,12}(?:في موضع|يضرب له|في معنى|مثل قولهم|كقولهم):? «")
_OF_ONE_WORD = cue(r"(?:أي|يعني):? \w+(?:\W*$|\W+(?:يضرب|قاله)\b)")
_THAT_IS, _THE_PROVERB = cue(r"أي\b"), "المثل"
# "And it is recited", before the note on other words: one that is on its own recitation, or opens with "His words".
_RECITED_OTHERWISE = cue(r"(و(?:يقرأ|قرئ))|\):? (?:يقرأ|الجمهور|ب(?:ال)?(?:فتح|كسر|ضم))|(?:قال|قوله) تعالى: \(")
_NOTE_REACH = 250  # characters
_FRAMES_A_WORD = wordset("و قولك وقولك قولنا وقولنا وبين")  # and; your saying; and between
_SAID_BEFORE = cue(r"ما (?:ذكرنا|قلنا|تقدم)")
_GOES_ON_BELOW = cue(r"\n(?![وف]|الفرق|الباب)")  # a new line that opens no new matter


def _of_a_proverb(excerpt: Excerpt, claim: Claim, proverb: Span) -> str | None:
    text, (start, end) = excerpt.text, claim.statement
    if claim.term and text[slice(*claim.term)] == _THE_PROVERB:
        return "not_a_definition"
    if claim.aspect == "byword":
        return None if MORE_THAN.match(text, *proverb) else "not_a_definition"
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


def subject_objection(excerpt: Excerpt, claim: Claim) -> str | None:
    title, end = claim.subject and claim.subject.span, claim.statement.end
    if claim.aspect in ("recitation", "recited_case"):
        later = _RECITED_OTHERWISE.search(excerpt.text, end, min(end + _NOTE_REACH, excerpt.span.end))
        return "cut_short" if later and later[1] else None
    if title and claim.aspect == "difference":
        return _of_a_difference(excerpt, claim.statement, title)
    return _of_a_proverb(excerpt, claim, title) if title and claim.about.name == "proverb" else None
