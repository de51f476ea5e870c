"""`tahwil`: a model's rewrite of a passage as the user turn, and the passage itself as the answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from baligh.arabic.dialects import MSA
from baligh.arabic.rewrites import similarity
from baligh.sources.book import Span
from baligh.tasks.asking import from_templates
from baligh.tasks.record import EntryRecords, found_by


@dataclass(frozen=True)
class Rewritten:
    span: Span
    variety: str
    text: str
    granularity: str
    self_contained: bool
    repair_distance: int
    miner: str

    @property
    def dialect(self) -> str | None:
        return None if self.variety == MSA else self.variety


def add_tahwil(output: EntryRecords, rewrites: Sequence[Rewritten]) -> None:
    passages = sorted({item.span for item in rewrites})
    for item in rewrites:
        asked = from_templates("tahwil", item.text, text=item.text)
        output.add(
            "tahwil",
            [(asked.text, [item.span])],
            source="degraded",
            variant="dialect" if item.dialect else MSA,
            dialect=item.dialect,
            passage_id=f"{output.excerpt.entry.id}-p{passages.index(item.span):02d}",
            granularity=item.granularity,
            repair_distance=item.repair_distance,
            similarity_to_target=similarity(item.text, output.excerpt.book.slice(*item.span)),
            self_contained=item.self_contained,
            template=asked.template,
            claims=output.claims_in(item.span),
            **found_by(item.miner),
        )
