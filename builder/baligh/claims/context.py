"""Whether a verse uses a word in the sense that a gloss gives. No context is better than a wrong one."""

from collections.abc import Mapping

from baligh.arabic.letters import cue, wordset
from baligh.arabic.words import stems
from baligh.claims.claim import Claim
from baligh.claims.excerpt import Excerpt
from baligh.claims.repeats import shared
from baligh.sources.book import Span

# In the lexicon; also; originally; in another place.
_ASIDE = cue(r"\b(?:في اللغة|أيضا|في الأصل|في غير هذا\w*|في موضع آخر)\b")
_ONLY_HERE = cue(r"\b(?:ها? ?هنا|هنا|في هذا (?:الموضع|البيت)|اسم (?:فرس|ناقت|سيف|كلب|امرأت)ه)\b")
_BEFORE_A_NAME = wordset("بن ابن بني بنو آل أبو أبي أبا أم ابنة بنت")  # son of, tribe of, father of
# The name of; a tribe; a man; a place.
_DESCRIBES_A_NAME = cue(r"\b(?:اسم|قبيلة|رجل|موضع|جبل|حي|بطن|امرأة|بلد|واد|فرس|ماء)\b")
_LEAD = 200  # characters in which a gloss brings in its verse


def states_meaning(verse: str, definition: str) -> bool:
    """Whether a verse gives away the meaning. Both are plain text."""
    meaning = stems(definition)
    return bool(meaning) and meaning <= stems(verse)


def holds_only_here(excerpt: Excerpt, term: Span, definition: Span) -> bool:
    """Whether the author ties a gloss to its place: "here it means", "the name of his horse"."""
    return bool(_ONLY_HERE.search(excerpt.text, term.end, definition.end))


def _is_a_name(excerpt: Excerpt, verse: Span, word: Span) -> bool:
    before, after = excerpt.words(verse.start, word.start)[-1:], excerpt.words(word.end, verse.end)[:1]
    return not _BEFORE_A_NAME.isdisjoint(before) or after == ["بن"]


def _was_cited_for_it(excerpt: Excerpt, term: Span, verse: Span) -> bool:
    """Whether the word is glossed just before the verse, which then bears out that sense and not the next one."""
    text, word = excerpt.text, excerpt.text[slice(*term)]
    return verse.end <= term.start and text.find(f"{word}:", max(verse.start - _LEAD, 0), verse.start) >= 0


def context_objection(excerpt: Excerpt, claim: Claim, senses: Mapping[Span, Span]) -> str | None:
    """Of a gloss that has a verse. `senses` has the definition that each word of a verse is taken to have."""
    assert claim.term and claim.definition
    text, verse = excerpt.text, excerpt.verses[claim.verses[0]].span
    if _ASIDE.search(text, claim.term.end, claim.definition.start + 9):
        return "context_is_an_aside"
    if not claim.in_verse:  # another word of its root, which may mean something else altogether
        return "term_not_in_verse"
    if shared(senses.get(claim.in_verse, claim.definition), claim.definition) <= 0 and not claim.voice:
        return "context_is_ambiguous"
    if not excerpt.layout.profile.has_base_text and _was_cited_for_it(excerpt, claim.term, verse):
        return "context_is_ambiguous"
    if " " not in text[slice(*claim.term)] and _is_a_name(excerpt, verse, claim.in_verse):
        return None if _DESCRIBES_A_NAME.search(text, *claim.definition) else "context_is_a_name"
    return None
