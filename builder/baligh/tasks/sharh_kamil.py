"""`sharh_kamil`: several claims on a verse, under fixed headings."""

from baligh.resources import settings
from baligh.tasks.asking import from_templates, key_of, quoting
from baligh.tasks.facts import Topic, answer
from baligh.tasks.record import Part, Sheet, miner_of, said_by

_NEED_THEIR_QUESTION = ("poet", "objection", "phrase_parallel")


def add_full_commentary(sheet: Sheet, topic: Topic) -> None:
    scene, headings = sheet.scene, settings("questions")["headings"]
    claims = [
        claim for fact in topic.facts for claim in fact if claim.aspect not in _NEED_THEIR_QUESTION and not claim.sense
    ]
    used = {headings[claim.kind] for claim in claims}
    if len(claims) < 2:
        return
    parts: list[Part] = []
    for heading in dict.fromkeys(headings.values()):
        if heading in used:
            under = [claim for claim in claims if headings[claim.kind] == heading]
            parts += ["\n\n" * bool(parts) + f"{heading}:\n", *answer(scene, under)]
    asked = from_templates("sharh_kamil", key_of(scene, claims[0]), **quoting(scene, topic.lines))
    sheet.add(
        "sharh_kamil",
        [(asked.text, parts)],
        topic.lines,
        source="composed",
        miner=miner_of(claims),
        said_by=said_by(scene, claims),
        template=asked.template,
    )
