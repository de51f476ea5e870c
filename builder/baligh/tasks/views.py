"""An entry's records, in every task."""

from collections.abc import Sequence

from baligh.claims.claim import Claim, Commentary, Mined
from baligh.claims.excerpt import Excerpt
from baligh.tasks.gloss import add_glosses
from baligh.tasks.glossary import Glossary
from baligh.tasks.hiwar import Talk, add_talk, templated_talks
from baligh.tasks.qa import add_qa
from baligh.tasks.record import EntryRecords
from baligh.tasks.sharh import Inverted, add_inverted, add_mined
from baligh.tasks.sharh_kamil import add_full_commentary, confident_outlines
from baligh.tasks.tahwil import Rewritten, add_tahwil

Made = Claim | Commentary | Inverted | Rewritten | Talk | list[Claim]  # a list is the claims of a `sharh_kamil`


def records_of(
    excerpt: Excerpt, mined: Mined, confirmed: Sequence[Made], glossary: Glossary, least: float
) -> EntryRecords:
    """No record mixes what a reader confirmed with what the rules found elsewhere in the entry."""
    claims = [*(made for made in confirmed if isinstance(made, Claim)), *mined.claims]
    output = EntryRecords(excerpt, claims, least, refusals=list(mined.refusals))
    by_rule = (*mined.commentaries, *templated_talks(output, mined.claims), *confident_outlines(mined.claims, least))
    for claim in claims:
        if claim.confidence():
            add_qa(output, claim, glossary)
        add_glosses(output, claim, glossary)
    for made in (*confirmed, *by_rule):
        if isinstance(made, Commentary):
            add_mined(output, made)
        elif isinstance(made, Inverted):
            add_inverted(output, made)
        elif isinstance(made, Talk):
            add_talk(output, made)
        elif isinstance(made, list):
            add_full_commentary(output, made)
    add_tahwil(output, [made for made in confirmed if isinstance(made, Rewritten)])
    return output
