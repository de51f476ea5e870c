"""`gloss`, `gloss_context` and `gloss_reverse`."""

from baligh.arabic.verse import SEPARATOR
from baligh.claims.claim import Claim, Refusal
from baligh.claims.question import contains_words
from baligh.claims.scene import Scene
from baligh.tasks.asking import Asked, ask, from_templates, key_of, quoting
from baligh.tasks.glossary import Glossary
from baligh.tasks.record import Sheet, said_by, with_voice


def _hemistich(scene: Scene, claim: Claim) -> str:
    assert claim.in_verse
    start, end = scene.verses[claim.verses[0]].span
    middle = scene.text.find(SEPARATOR, start, end)
    before, after = scene.words(start, max(middle, start)), scene.words(max(middle, start), end)
    if before and after and min(len(before[-1]), len(after[0])) > 2:  # or a word may be split between the halves
        start, end = (start, middle) if claim.in_verse.end <= middle else (start, end)
        start = middle + len(SEPARATOR) if claim.in_verse.start > middle else start
    return scene.book.slice(start, end).replace("«", "").replace("»", "")


def without_verse(scene: Scene, claim: Claim, glossary: Glossary, key: str) -> Asked | str:
    """A question on a word that has no context, saying which sense it wants; or the reason why there is none."""
    assert claim.term
    if claim.is_bound:
        return "needs_context"
    others = glossary.other_senses(claim) if glossary.is_first(claim) else None
    if others is None:
        return "repeats_a_fact"
    if others and claim.aspect != "plural":
        listed = "، و".join(f"«{other}»" for other in others)
        return from_templates("other_sense", key, term=scene.book.slice(*claim.term), others=listed)
    return ask(scene, claim, key, ())


def add_glosses(sheet: Sheet, claims: list[Claim], glossary: Glossary) -> None:
    scene = sheet.scene
    for claim in claims:
        if not (claim.term and claim.definition):
            continue
        key = key_of(scene, claim)
        term, definition = scene.book.slice(*claim.term), scene.book.slice(*claim.definition)
        is_lemma = scene.text.startswith("ال", claim.term.start) and not claim.is_bound
        questions: dict[str, Asked | str] = {}
        if not claim.in_verse:
            questions["gloss"] = without_verse(scene, claim, glossary, key)
        elif glossary.is_first(claim):
            is_clear = claim.aspect == "plural" or (is_lemma and not glossary.has_rivals(claim))
            hinted = from_templates("in_phrase", key, term=term, phrase=_hemistich(scene, claim))
            questions["gloss"] = ask(scene, claim, key, ()) if is_clear else hinted
        if claim.in_verse and claim.aspect == "word":
            question = ask(scene, claim, "context" + key, claim.verses).text
            questions["gloss_context"] = from_templates(
                "gloss_context", key, ask=question, **quoting(scene, claim.verses)
            )
        if claim.aspect == "word" and is_lemma and not claim.voice and glossary.is_first(claim):
            reverse = from_templates("gloss_reverse", key, definition=definition.replace("«", "").replace("»", ""))
            questions["gloss_reverse"] = glossary.reverse_objection(claim) or reverse
        for task, asked in questions.items():
            answer = claim.term if task == "gloss_reverse" else claim.definition
            if not isinstance(asked, str) and contains_words(asked.text, scene.text[slice(*answer)]):
                asked = "question_gives_answer"
            if isinstance(asked, str):
                sheet.refusals.append(Refusal(asked, claim.statement, claim.miner))
                continue
            sheet.add(
                task,
                [(asked.text, with_voice(claim, [answer]))],
                claim.verses if task == "gloss_context" else (),
                source="composed" if claim.voice else "mined",
                miner=claim.miner,
                term=term,
                definition=definition,
                fact_kind=claim.kind,
                said_by=said_by(scene, [claim]),
                template=asked.template,
            )
