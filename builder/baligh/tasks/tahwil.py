"""`tahwil`: a model's rewrite of a passage as the user turn, and the passage itself as the answer."""

from dataclasses import dataclass

from baligh.arabic.rewrites import similarity
from baligh.sources.book import Span
from baligh.tasks.asking import from_templates
from baligh.tasks.record import Sheet


@dataclass(frozen=True)
class Rewritten:
    span: Span
    msa: str
    dialect: str
    in_dialect: str
    granularity: str
    self_contained: bool
    repair_distance: int
    miner: str


def add_tahwil(sheet: Sheet, item: Rewritten, number: int) -> None:
    target = sheet.scene.book.slice(*item.span)
    for variant, dialect, text in (("msa", None, item.msa), ("dialect", item.dialect, item.in_dialect)):
        asked = from_templates("tahwil", text, text=text)
        sheet.add(
            "tahwil",
            [(asked.text, [item.span])],
            source="degraded",
            miner=item.miner,
            variant=variant,
            dialect=dialect,
            passage_id=f"{sheet.scene.entry.id}-p{number:02d}",
            granularity=item.granularity,
            repair_distance=item.repair_distance,
            similarity_to_target=similarity(text, target),
            self_contained=item.self_contained,
            template=asked.template,
            verdicts=["same_meaning", "right_variety"],
        )
