from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import orjson


def lines_of(rows: Iterable[object]) -> list[bytes]:
    # orjson's bytes keep the whole buffer that they were written in; adding the newline makes a copy that fits.
    return [orjson.dumps(row) + b"\n" for row in rows]


def write(path: Path, rows: Iterable[object]) -> None:
    path.write_bytes(msgspec.json.Encoder().encode_lines(rows))


def read(path: Path) -> list[Any]:
    return [orjson.loads(line) for line in path.read_bytes().splitlines()]


def write_json(path: Path, value: object) -> None:
    path.write_bytes(orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE))
