"""The poems that a release already has: what a new build keeps of them, and when it must stop."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from baligh import prompts
from baligh.arabic.letters import normalise
from baligh.assembly import carrying, withheld_poems
from baligh.errors import BalighError
from baligh.poems.descriptions import Description, Said
from baligh.poems.filters import Poem, key_of
from baligh.poems.table import DESCRIPTION, VERSES, Table
from baligh.release import likeness, manifest
from baligh.release.facts import Manifest
from baligh.sources.tables import Row


def author(model: str | None) -> dict[str, Any]:
    """What the manifest says of who wrote the descriptions."""
    return {"model": model, "describe_prompt": prompts.version("describe")}


@dataclass(frozen=True)
class EarlierPoems:
    out: Path
    listed: Manifest | None  # None if it has no poems
    keys: set[bytes] = field(default_factory=set)
    paid: dict[bytes, str] = field(default_factory=dict)  # a model's descriptions
    seen: set[bytes] = field(default_factory=set)  # the new table's poems

    @property
    def author(self) -> dict[str, Any]:
        return {key: manifest.poems_of(self.listed)[key] for key in author(None)} if self.listed else author(None)

    def compared_with(self, rows: Iterable[Row]) -> Iterator[Row]:
        for row in rows:
            if self.keys:
                self.seen.add(key_of([normalise("".join(row[VERSES]))]))
            yield row

    def _is_from(self, facts: Mapping[str, Any], table: Table, rows: int) -> bool:
        """From this table, corrected or under another name; or from these books, with more added."""
        if facts["source"] == table.name or set(facts["source"].split(", ")) <= set(table.books):
            return likeness.keeps_most(self.keys, self.seen)
        return self.keys <= self.seen and rows == facts["lineage"][0][1]

    def terms_for(self, table: Table, rows: int, may_replace: bool) -> dict[str, Any]:
        """The licence and credit that were given for this table before. Its rows must have been compared."""
        if self.listed is None:
            return {}
        if self._is_from(facts := manifest.poems_of(self.listed), table, rows):
            return carrying.stated_terms(self.listed)
        if not may_replace:
            raise BalighError(
                f"{self.out} has {facts['rows']:,} poems from {facts['source']}, and these are others. "
                "To keep both, join the tables; to let the earlier ones go, add --replace."
            )
        return {}

    def refuse_to_drop_descriptions(self, poems: list[Poem]) -> None:
        if self.paid and (lost := self.paid.keys() - {key_of(poem.verses) for poem in poems}):
            raise BalighError(
                f"{len(lost):,} poems in {self.out} that {self.author['model']} described would go, being changed or "
                "filtered out. Use the earlier table and filters, or to let them go, add --replace."
            )

    def descriptions_of(self, poems: list[Poem]) -> list[Said]:
        texts = (self.paid and self.paid.get(key_of(poem.verses)) for poem in poems)
        return [Description(new_description=text) if text else None for text in texts]


def read(out: Path, listed: Manifest | None) -> EarlierPoems:
    """What is left of damaged poems is still kept."""
    found = EarlierPoems(out, listed if listed and listed["poems"] else None)
    if not found.listed:
        return found
    damaged = manifest.damaged(out, found.listed, [manifest.POEMS])
    for _, name in withheld_poems.stored_files(found.listed):
        if name not in damaged:
            wanted = [VERSES, DESCRIPTION, "enhanced_description"]
            for row in pq.ParquetFile(out / name).read(wanted).to_pylist():
                found.keys.add(key := key_of(row[VERSES]))
                text = row["enhanced_description"]
                if found.author["model"] and text and text != str(row.get(DESCRIPTION)).strip():
                    found.paid[key] = text
    return found
