"""The columns of a shard."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

import pyarrow as pa
from msgspec import inspect, structs

from baligh.records import Record

_SCALARS = {
    inspect.StrType: pa.string(),
    inspect.IntType: pa.int32(),
    inspect.FloatType: pa.float64(),
    inspect.BoolType: pa.bool_(),
}


def _arrow(kind: inspect.Type) -> pa.DataType:
    if isinstance(kind, inspect.StructType):
        return pa.struct([(field.name, _arrow(field.type)) for field in kind.fields])
    if isinstance(kind, inspect.UnionType):  # with None, which every column allows
        return _arrow(next(one for one in kind.types if not isinstance(one, inspect.NoneType)))
    if isinstance(kind, inspect.VarTupleType | inspect.TupleType):
        return pa.list_(_arrow(kind.item_type if isinstance(kind, inspect.VarTupleType) else kind.item_types[0]))
    return _SCALARS[type(kind)]


RECORDS = pa.schema(_arrow(inspect.type_info(Record)))
MESSAGES, META = RECORDS.field("messages").type, RECORDS.field("meta").type
VERSES = pa.schema(
    (name, pa.int32() if name == "source_line" else pa.string())
    for name in ("book_slug", "entry_id", "source_line", "text", "role", "poet", "meter", "rhyme")
)
EXAM = pa.schema(
    {
        **dict.fromkeys(("id", "kind", "question"), pa.string()),
        "choices": pa.list_(pa.string()),
        "answer": pa.int32(),
        **dict.fromkeys(("book_slug", "entry_id"), pa.string()),
        **dict.fromkeys(("volume", "page", "source_line"), pa.int32()),
        "span": pa.list_(pa.int32()),
        "claim": pa.string(),
    }
)


def _array(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    if pa.types.is_struct(kind):
        columns = zip(*map(structs.astuple, values), strict=True) if values else [()] * kind.num_fields
        arrays = [_array(column, field.type) for column, field in zip(columns, kind, strict=True)]
        return pa.StructArray.from_arrays(arrays, fields=list(kind))
    if kind == MESSAGES:
        offsets = pa.array(accumulate(map(len, values), initial=0), pa.int32())
        return pa.ListArray.from_arrays(offsets, _array([*chain.from_iterable(values)], kind.value_type))
    return pa.array(values, kind, from_pandas=False)


def table_of(records: Sequence[Record]) -> pa.Table:
    """Column by column."""
    return pa.Table.from_arrays(_array(records, pa.struct(RECORDS)).flatten(), schema=RECORDS)
