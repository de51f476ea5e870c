"""Every task that needs only an entry's claims."""

from baligh.claims.mining import Mined
from baligh.tasks.facts import facts, topics
from baligh.tasks.gloss import add_glosses
from baligh.tasks.glossary import Glossary
from baligh.tasks.hiwar import add_dialogues
from baligh.tasks.qa import add_qa
from baligh.tasks.record import Sheet
from baligh.tasks.sharh import add_mined
from baligh.tasks.sharh_kamil import add_full_commentary


def sheet_for(mined: Mined, glossary: Glossary) -> Sheet:
    sheet = Sheet(mined.scene, refusals=list(mined.refusals))
    gathered = facts(mined.scene, mined.claims)
    add_qa(sheet, gathered, glossary)
    add_glosses(sheet, mined.claims, glossary)
    for topic in topics(gathered):
        add_dialogues(sheet, topic)
        add_full_commentary(sheet, topic)
    for commentary in mined.commentaries:
        add_mined(sheet, commentary)
    return sheet
