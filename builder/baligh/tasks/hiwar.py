"""`hiwar`: one persona's short dialogue on a verse, one fact a turn."""

from baligh.tasks.asking import JUDGED, as_written, ask, from_templates, in_voice, key_of, persona_for, voice
from baligh.tasks.facts import Topic, answer
from baligh.tasks.record import Sheet, miner_of, said_by

_MOST_TURNS = 3


def add_dialogues(sheet: Sheet, topic: Topic) -> None:
    scene, facts = sheet.scene, topic.facts
    count = -(-len(facts) // _MOST_TURNS) if len(facts) > 1 else 0
    for part in range(count):
        chosen = facts[part * len(facts) // count : (part + 1) * len(facts) // count]
        claims = [fact[0] for fact in chosen]
        key, opening = "hiwar" + key_of(scene, claims[0]), claims[0].written
        persona = opening.persona if opening else persona_for(claims, key)
        if opening and claims[0].verses:
            questions = [as_written(scene, opening.text, topic.lines).text]
        else:
            questions = [in_voice(scene, persona, ask(scene, claims[0], key, topic.lines), key, topic.lines).text]
        for claim in claims[1:]:
            key = "hiwar" + key_of(scene, claim)
            templated = from_templates("follow_up", key, ask=ask(scene, claim, key, topic.lines).text).text
            questions.append((claim.written and claim.written.follow_up) or templated)
        sheet.add(
            "hiwar",
            [(question, answer(scene, fact)) for question, fact in zip(questions, chosen, strict=True)],
            topic.lines,
            source="composed",
            miner=miner_of(claims),
            said_by=said_by(scene, [claim for fact in chosen for claim in fact]),
            verdicts=JUDGED if any(claim.written for claim in claims) else None,
            **voice(persona),
        )
