"""A book from an earlier release, brought to today's columns so that all shards of a release share one schema."""

from typing import Any

import msgspec
import pyarrow as pa

from baligh.errors import BalighError
from baligh.records import Meta, Record


def _refuse_unknown(slug: str, unknown: set[str]) -> None:
    if unknown:
        raise BalighError(f"{slug} has `{min(unknown)}`, which is unknown here and would be lost. Upgrade Balīgh.")


def stored_record(slug: str, row: dict[str, Any]) -> Record:
    """With null for the keys of `meta` that it lacks."""
    _refuse_unknown(slug, row["meta"].keys() - Meta.__struct_fields__)
    return msgspec.convert(row, Record)


def upgraded_table(slug: str, table: pa.Table, schema: pa.Schema) -> pa.Table:
    """With null in the columns that it lacks."""
    _refuse_unknown(slug, set(table.column_names) - set(schema.names))
    columns = [table[f.name] if f.name in table.column_names else pa.nulls(len(table), f.type) for f in schema]
    return pa.table(columns, schema=schema)
