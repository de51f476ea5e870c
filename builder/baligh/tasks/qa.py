"""`qa`: one fact, asked once, in one persona's voice."""

from baligh.claims.claim import Claim, Refusal
from baligh.tasks.asking import as_written, ask, in_voice, key_of, persona_for, voice
from baligh.tasks.glossary import Glossary
from baligh.tasks.record import EntryRecords, made_of, statement


def add_qa(output: EntryRecords, claim: Claim, glossary: Glossary) -> None:
    excerpt, about = output.excerpt, claim.about
    if claim.definition and not about.name and (reason := glossary.bare_objection(claim)):
        output.refusals.append(Refusal(reason, claim.statement, claim.miner, "qa"))
        return
    if claim.written:
        asked, persona = as_written(excerpt, claim.written.text, about), claim.written.persona
    else:
        persona = persona_for([claim], key := "qa" + key_of(claim))
        asked = in_voice(excerpt, persona, ask(excerpt, claim, key, about), key, about)
    output.add(
        "qa",
        [(asked.text, statement(excerpt, claim))],
        about,
        source="composed",
        term=excerpt.book.slice(*claim.term) if claim.term and claim.aspect != "occasion" else None,
        fact_kind=claim.kind,
        template=asked.template,
        **made_of(excerpt, [claim], claim.confidence()),
        **voice(persona),
    )
