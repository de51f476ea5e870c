"""Rows from Parquet, JSON Lines, CSV or a Hub dataset."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from baligh.errors import BalighError
from baligh.sources.files import read_text, text_lines

Row = dict[str, Any]
TABLE_SUFFIXES = {".parquet", ".jsonl", ".ndjson", ".json", ".csv", ".tsv"}
_HEADER_SEARCH = 30  # rows


def _column_key(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip().lower()


def find_column(columns: Iterable[str], names: Sequence[str]) -> str | None:
    """The first of `names` that is there, whatever its case and spacing."""
    present = {_column_key(column): column for column in columns}
    return next((present[key] for key in map(_column_key, names) if key in present), None)


def need_column(columns: Iterable[str], names: Sequence[str], where: object) -> str:
    columns = list(columns)
    if found := find_column(columns, names):
        return found
    shown = ", ".join(" ".join(column.split())[:30] for column in columns[:12]) or "none"
    raise BalighError(f"{where} has no `{names[0]}` column (it has: {shown}). Rename the right one to `{names[0]}`.")


def _parquet(path: Path) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        for batch in pq.ParquetFile(path).iter_batches(2048):
            yield from batch.to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise BalighError(f"{path} is not readable as Parquet ({str(error)[:80]}). Export it again.") from None


def _json_lines(path: Path) -> Iterator[Row]:
    is_array = next(line for line in text_lines(path) if line.strip()).lstrip()[0] == "["
    for number, line in enumerate([read_text(path)] if is_array else text_lines(path), 1):
        try:
            value = orjson.loads(line) if line.strip() else {}
        except orjson.JSONDecodeError as error:
            raise BalighError(f"{path}, line {number}, is not JSON ({error.msg}). Put one object a line.") from None
        for row in value if is_array else [value]:
            if not isinstance(row, dict):
                raise BalighError(f"{path}, line {number}, is not a JSON object. Put one object a line.")
            yield row


def _csv(path: Path, key_names: Sequence[str]) -> Iterator[Row]:
    """The header is the first row, under any usual separator, that names the key column."""
    head = "".join(islice(text_lines(path), _HEADER_SEARCH))
    csv.field_size_limit(min(path.stat().st_size + 1, 2**31 - 1))
    for delimiter in sorted(",;\t|", key=lambda sign: -head.count(sign)):
        rows = csv.reader(text_lines(path), delimiter=delimiter, skipinitialspace=True)
        header = next((row for row in islice(rows, _HEADER_SEARCH) if find_column(row, key_names)), None)
        if header is None:
            continue
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                raise BalighError(f"{path}, line {rows.line_num}, has more cells than its header. Quote its text.")
            if row != header:
                yield {name.strip(): cell for name, cell in zip(header, row, strict=False) if name.strip()}
        return
    need_column(re.split("[,;\t|]", head.strip().split("\n", 1)[0]), key_names, path)
    raise BalighError(f"{path} mixes separators in its header. Use one of comma, semicolon or tab.")


def file_rows(path: Path, key_names: Sequence[str]) -> Iterator[Row]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return _parquet(path)
    return _json_lines(path) if "json" in suffix else _csv(path, key_names)


def hub_rows(dataset: str, split: str = "train", revision: str | None = None) -> Iterator[Row]:
    from datasets import load_dataset

    try:
        yield from load_dataset(dataset, split=split, revision=revision, streaming=True)
    except Exception as error:  # datasets passes on whatever its HTTP and file layers raise
        reason = " ".join(str(error).split())[:160]
        raise BalighError(f"Could not read the dataset {dataset} ({reason}). Check its name and the network.") from None


def is_blank(row: Row) -> bool:
    return all(value is None or (isinstance(value, str) and not value.strip()) for value in row.values())
