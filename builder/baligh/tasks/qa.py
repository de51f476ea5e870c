"""`qa`: one fact, asked once, in one persona's voice."""

from baligh.tasks.asking import JUDGED, as_written, ask, in_voice, key_of, persona_for, term_of, voice
from baligh.tasks.facts import Fact, answer
from baligh.tasks.gloss import without_verse
from baligh.tasks.glossary import Glossary
from baligh.tasks.record import Sheet, said_by


def add_qa(sheet: Sheet, facts: list[Fact], glossary: Glossary) -> None:
    scene = sheet.scene
    for fact in facts:
        claim = fact[0]
        key, lines, written = "qa" + key_of(scene, claim), claim.verses, claim.written
        question = ask(scene, claim, key, lines) if lines or claim.sense else without_verse(scene, claim, glossary, key)
        if isinstance(question, str):  # the gloss task has counted this refusal
            continue
        if written and not lines and glossary.has_rivals(claim):
            written = None  # only the template says which sense is meant
        persona = written.persona if written else persona_for(fact, key)
        asked = as_written(scene, written.text, lines) if written else in_voice(scene, persona, question, key, lines)
        sheet.add(
            "qa",
            [(asked.text, answer(scene, fact))],
            lines,
            source="composed",
            miner=claim.miner,
            term=term_of(scene, claim),
            fact_kind=claim.kind,
            said_by=said_by(scene, fact),
            template=asked.template,
            verdicts=JUDGED if written else None,
            **voice(persona),
        )
