"""`gloss`, `gloss_context` and `gloss_reverse`."""

from baligh.arabic.letters import plain
from baligh.arabic.verse import SEPARATOR
from baligh.claims.claim import About, Claim, Refusal
from baligh.claims.context import states_meaning
from baligh.claims.excerpt import Excerpt
from baligh.claims.question import contains_words
from baligh.sources.book import Span
from baligh.tasks.asking import Asked, as_spelled, ask, from_templates, key_of, quoting, unquoted
from baligh.tasks.glossary import Glossary
from baligh.tasks.record import EntryRecords, made_of, with_voice


def _verse_of(excerpt: Excerpt, claim: Claim) -> int:
    """Of a claim's verses, the one that has its word."""
    at = claim.in_verse.start if claim.in_verse else 0
    return next(line for line in claim.verses if at < excerpt.book.lines[line].end)


def _hemistich(excerpt: Excerpt, claim: Claim) -> str:
    assert claim.in_verse
    start, end = excerpt.verses[_verse_of(excerpt, claim)].span
    middle = excerpt.text.find(SEPARATOR, start, end)
    before, after = excerpt.words(start, max(middle, start)), excerpt.words(max(middle, start), end)
    if before and after and min(len(before[-1]), len(after[0])) > 2:  # or a word may be split between the halves
        start, end = (start, middle) if claim.in_verse.end <= middle else (start, end)
        start = middle + len(SEPARATOR) if claim.in_verse.start > middle else start
    return unquoted(excerpt, Span(start, end))


def _alone(excerpt: Excerpt, claim: Claim, glossary: Glossary) -> Asked | str:
    return glossary.bare_objection(claim) or ask(excerpt, claim, key_of(claim), About())


def _in_phrase(excerpt: Excerpt, claim: Claim, glossary: Glossary) -> Asked | str:
    if not glossary.is_first(claim):
        return "repeats_a_fact"
    term, phrase = unquoted(excerpt, claim.term), _hemistich(excerpt, claim)
    return from_templates("gloss", key_of(claim), "in_phrase", term=term, phrase=phrase)


def _context_of(excerpt: Excerpt, claim: Claim) -> About:
    return About((_verse_of(excerpt, claim),)) if claim.verses else claim.about


def _in_context(excerpt: Excerpt, claim: Claim, _: Glossary) -> Asked | str:
    assert claim.meaning
    about, key = _context_of(excerpt, claim), key_of(claim)
    values = quoting(excerpt, about)
    if states_meaning(
        plain(about.subject.text if about.subject else values["verse"]), excerpt.text[slice(*claim.meaning)]
    ):
        return "context_states_meaning"
    question = ask(excerpt, claim, "context" + key, about).text
    return from_templates("gloss_context", key, on=about.name, ask=question, **values)


def _in_reverse(excerpt: Excerpt, claim: Claim, glossary: Glossary) -> Asked | str:
    on, definition = "proverb" if claim.aspect == "occasion" else None, unquoted(excerpt, claim.meaning)
    return glossary.reverse_objection(claim) or from_templates(
        "gloss_reverse", key_of(claim), on=on, definition=definition
    )


_QUESTIONS = {"gloss": _alone, "gloss_context": _in_context, "gloss_reverse": _in_reverse}


def _add(output: EntryRecords, claim: Claim, task: str, asked: Asked | str, confidence: float) -> bool:
    assert claim.term and claim.meaning
    excerpt, in_context = output.excerpt, task == "gloss_context"
    answer = claim.term if task == "gloss_reverse" else claim.meaning
    if not isinstance(asked, str) and contains_words(asked.text, excerpt.text[slice(*answer)]):
        asked = "question_gives_answer"
    if isinstance(asked, str):
        output.refusals.append(Refusal(asked, claim.statement, claim.miner, task))
        return False
    is_its_own = claim.aspect == "occasion" or claim.about.name == "headword"
    output.add(
        task,
        [(asked.text, with_voice(claim, [answer]))],
        _context_of(excerpt, claim) if in_context else claim.about if is_its_own else About(),
        source="composed" if claim.voice else "mined",
        term=as_spelled(excerpt, claim)
        if in_context and claim.definition and claim.in_verse
        else excerpt.book.slice(*claim.term),
        definition=excerpt.book.slice(*claim.meaning),
        fact_kind=claim.kind,
        template=asked.template,
        **made_of(excerpt, [claim], confidence),
    )
    return True


def add_glosses(output: EntryRecords, claim: Claim, glossary: Glossary) -> None:
    """A rule's gloss that needs its verse is still a `gloss`, asked with the hemistich."""
    excerpt, made = output.excerpt, set()
    for task, confidence in claim.uses:
        if task in _QUESTIONS and _add(output, claim, task, _QUESTIONS[task](excerpt, claim, glossary), confidence):
            made.add(task)
    if "gloss_context" in made and "gloss" not in made and claim.definition and claim.verses and not claim.written:
        _add(output, claim, "gloss", _in_phrase(excerpt, claim, glossary), claim.confidence("gloss_context"))
