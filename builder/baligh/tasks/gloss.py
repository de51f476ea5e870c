"""`gloss`, `gloss_context` and `gloss_reverse`."""

from baligh.arabic.letters import cue
from baligh.arabic.verse import SEPARATOR
from baligh.claims.claim import Claim, Refusal
from baligh.claims.context import states_meaning
from baligh.claims.question import contains_words
from baligh.claims.scene import Scene
from baligh.sources.book import Span
from baligh.tasks.asking import Asked, as_spelled, ask, from_templates, key_of, quoting
from baligh.tasks.glossary import Glossary
from baligh.tasks.record import Sheet, said_by, with_voice

_LEANS_ON_VERSE = cue(r"\w+ (?:منها|منه|منهم|فيها|فيه)|(?!ال)\w{3,}(?:ها|هم)")  # الفتى منها (the young of them)
_LONGEST_PHRASE = 5  # words


def _hemistich(scene: Scene, claim: Claim) -> str:
    assert claim.in_verse
    start, end = scene.verses[claim.verses[0]].span
    middle = scene.text.find(SEPARATOR, start, end)
    before, after = scene.words(start, max(middle, start)), scene.words(max(middle, start), end)
    if before and after and min(len(before[-1]), len(after[0])) > 2:  # or a word may be split between the halves
        start, end = (start, middle) if claim.in_verse.end <= middle else (start, end)
        start = middle + len(SEPARATOR) if claim.in_verse.start > middle else start
    return scene.book.slice(start, end).replace("«", "").replace("»", "")


def _leans_on_verse(scene: Scene, claim: Claim) -> bool:
    assert claim.term and claim.definition
    return scene.text.startswith("ال", claim.term.start) and bool(
        _LEANS_ON_VERSE.fullmatch(scene.text, *claim.definition)
    )


def without_verse(scene: Scene, claim: Claim, glossary: Glossary, key: str) -> Asked | str:
    """A question on a word that has no context, saying which sense it wants; or the reason why there is none."""
    assert claim.term
    if claim.is_bound or _leans_on_verse(scene, claim):
        return "needs_context"
    others = glossary.other_senses(claim) if glossary.is_first(claim) else None
    if others is None:
        return "repeats_a_fact"
    if others and claim.aspect != "plural":
        listed = "، و".join(f"«{other}»" for other in others)
        return from_templates("other_sense", key, term=scene.book.slice(*claim.term), others=listed)
    return ask(scene, claim, key, ())


def _add(sheet: Sheet, task: str, claim: Claim, asked: Asked, term: str, definition: Span) -> None:
    assert claim.term
    sheet.add(
        task,
        [(asked.text, with_voice(claim, [claim.term if task == "gloss_reverse" else definition]))],
        claim.verses if task == "gloss_context" else (),
        source="composed" if claim.voice else "mined",
        miner=claim.miner,
        term=term,
        definition=sheet.scene.book.slice(*definition),
        fact_kind=claim.kind,
        said_by=said_by(sheet.scene, [claim]),
        template=asked.template,
    )


def add_glosses(sheet: Sheet, claims: list[Claim], glossary: Glossary) -> None:
    scene = sheet.scene
    for claim in claims:
        if not (claim.term and claim.definition):
            add_phrase_in_context(sheet, claim)
            continue
        key = key_of(scene, claim)
        term, definition = scene.book.slice(*claim.term), scene.book.slice(*claim.definition)
        is_lemma = scene.text.startswith("ال", claim.term.start) and not claim.is_bound
        questions: dict[str, Asked | str] = {}
        if not claim.in_verse:
            questions["gloss"] = without_verse(scene, claim, glossary, key)
        elif glossary.is_first(claim):
            is_clear = claim.aspect == "plural" or (
                is_lemma and not glossary.has_rivals(claim) and not _leans_on_verse(scene, claim)
            )
            hinted = from_templates("in_phrase", key, term=term, phrase=_hemistich(scene, claim))
            questions["gloss"] = ask(scene, claim, key, ()) if is_clear else hinted
        if claim.in_verse and claim.aspect == "word":
            question = ask(scene, claim, "context" + key, claim.verses).text
            questions["gloss_context"] = from_templates(
                "gloss_context", key, ask=question, **quoting(scene, claim.verses)
            )
        if claim.aspect == "word" and is_lemma and not (claim.voice or claim.is_restated) and glossary.is_first(claim):
            reverse = from_templates("gloss_reverse", key, definition=definition.replace("«", "").replace("»", ""))
            questions["gloss_reverse"] = glossary.reverse_objection(claim) or reverse
        for task, asked in questions.items():
            answer = claim.term if task == "gloss_reverse" else claim.definition
            if not isinstance(asked, str) and contains_words(asked.text, scene.text[slice(*answer)]):
                asked = "question_gives_answer"
            if isinstance(asked, str):
                sheet.refusals.append(Refusal(asked, claim.statement, claim.miner))
                continue
            _add(
                sheet,
                task,
                claim,
                asked,
                as_spelled(scene, claim) if task == "gloss_context" else term,
                claim.definition,
            )


def add_phrase_in_context(sheet: Sheet, claim: Claim) -> None:
    """A short phrase with a short paraphrase is a gloss that holds only in its verse."""
    scene = sheet.scene
    if not (claim.term and claim.paraphrase) or len(scene.words(*claim.term)) > _LONGEST_PHRASE:
        return
    key, meaning = key_of(scene, claim), scene.text[slice(*claim.paraphrase)]
    verse, words = scene.verses[claim.verses[0]], scene.words(*claim.term)
    question = ask(scene, claim, "context" + key, claim.verses).text
    asked = from_templates("gloss_context", key, ask=question, **quoting(scene, claim.verses))
    is_spelled_so = contains_words(" ".join(verse.words), " ".join(words))
    if is_spelled_so and not states_meaning(" ".join(verse.words), meaning) and not contains_words(asked.text, meaning):
        _add(sheet, "gloss_context", claim, asked, scene.book.slice(*claim.term), claim.paraphrase)
