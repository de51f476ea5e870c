"""Building the `poems` config into a release."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa

from baligh import prompts
from baligh.errors import BalighError
from baligh.executors import executor_for
from baligh.models import session
from baligh.models.costs import Estimate
from baligh.poems import filters, sft
from baligh.poems.descriptions import Said, ask_for_descriptions, describe
from baligh.poems.filters import Poem
from baligh.poems.splits import split_poems
from baligh.poems.table import VERSES, checked_rows, open_table
from baligh.release import folder, manifest, schema
from baligh.release.assemble import assemble, check_carriable
from baligh.release.manifest import Manifest, Shard
from baligh.release.shards import write_shard

_SHARD_ROWS = 10_000
_ADDED = pa.schema({
    **dict.fromkeys(("base_meter", "form", "meter_source", "enhanced_description"), pa.string()),
    **dict.fromkeys(("sft_prompt", "sft_completion", "sft_full_text"), pa.string()),
    **dict.fromkeys(("sft_num_lines", "sft_total_tokens"), pa.int32()),
    "messages": schema.MESSAGES,
})  # fmt: skip


@dataclass(frozen=True)
class Settings:
    max_bayts: int
    min_meter_rows: int
    max_tokens: int
    tokenizer: str | None
    licence: str | None
    credit: str | None
    limit: int | None


def _source_type(values: list[Any]) -> pa.DataType | None:
    """None for a column of mixed types, which is then kept as JSON text."""
    try:
        kind = pa.array(values).type
    except (pa.ArrowException, OverflowError):
        return None
    return pa.string() if pa.types.is_null(kind) else kind


def _write(staged: Path, poems: list[Poem]) -> Iterator[Shard]:
    names = dict.fromkeys(name for poem in poems for name in poem.row)
    types = {n: pa.list_(pa.string()) if n == VERSES else _source_type([p.row.get(n) for p in poems]) for n in names}
    for split, members in sorted(split_poems(poems).items()):
        for start in range(0, len(members), _SHARD_ROWS):
            part = [poems[at] for at in members[start : start + _SHARD_ROWS]]
            table = pa.Table.from_pylist([*map(sft.sft_columns, part)], _ADDED)
            for at, (name, kind) in enumerate(types.items()):
                values = [poem.row.get(name) for poem in part]
                if kind is None:
                    values = [
                        v if v is None or isinstance(v, str) else orjson.dumps(v, default=str).decode() for v in values
                    ]
                table = table.add_column(
                    at, f"source_{name}" if name in _ADDED.names else name, pa.array(values, kind or pa.string())
                )
            yield write_shard(staged, manifest.POEMS, manifest.POEMS, split, table)


def _check_room(earlier: Manifest | None, limit: int | None, out: Path) -> None:
    if limit and earlier and earlier["poems"] and not earlier["poems"]["limit"]:
        raise BalighError(f"--limit would replace all the poems in {out} with a few. Use another --out.")


def build_poems(
    name: str, out: Path, settings: Settings, model: session.ModelOptions | None, dry_run: bool
) -> tuple[Manifest, Estimate | None]:
    _check_room(folder.check_replaceable(out), settings.limit, out)
    tokenizer = sft.open_tokenizer(settings.tokenizer) if settings.tokenizer else None
    table, lineage = open_table(name), filters.Lineage()
    poems = filters.well_formed(checked_rows(table), settings.max_bayts, lineage)
    poems = filters.merged(filters.with_meter(poems, lineage), lineage)
    poems, dropped = filters.of_common_meters(poems, settings.min_meter_rows, lineage)
    if settings.limit:
        poems = list(islice(poems, settings.limit))
        lineage.note(f"the first {settings.limit} rows (a trial)", len(poems), "")
    said: list[Said] | Estimate = {} if dry_run else [None] * len(poems)
    if model:
        said = session.run(lambda ask: ask_for_descriptions(ask, poems), model, dry_run)
    if isinstance(said, dict):
        return {}, said
    refusals = describe(poems, said)
    if tokenizer is not None:
        sft.count_tokens(poems, tokenizer)
        poems = [poem for poem in poems if (poem.tokens or 0) <= settings.max_tokens]
        lineage.note(f"at most {settings.max_tokens} tokens", len(poems), "Raise --max-tokens.")
    described = Counter(poem.described_by for poem in poems)
    facts = {
        "source": table.name,
        "licence": settings.licence or table.licence,
        "credit": settings.credit or table.credit,
        "rows": len(poems),
        "limit": settings.limit,
        "lineage": lineage.steps,
        "meters": dict(Counter(poem.meter for poem in poems)),
        "dropped_meters": dropped,
        "scanned": sum(poem.is_scanned for poem in poems),
        "max_bayts": settings.max_bayts,
        "max_tokens": settings.max_tokens,
        "tokenizer": settings.tokenizer
        and (Path(settings.tokenizer).name if Path(settings.tokenizer).exists() else settings.tokenizer),
        "has_chat_template": tokenizer is not None and bool(tokenizer.chat_template),
        "tatweel_before": sum(poem.tatweel for poem in poems),
        "tatweel_after": sum(map(filters.count_tatweel, poems)),
        "model": model and model.model,
        "describe_prompt": prompts.version("describe"),
        "prompts": [*map(prompts.version, sft.PROMPTS)],
        "descriptions": {origin: described[origin] for origin in ("model", "source", "none")},
        "refusals": dict(refusals),
    }
    with folder.locked(out) as earlier, folder.staging(out) as staged:
        books = [slug for slug, book in (earlier["books"] if earlier else {}).items() if not book["model_written"]]
        check_carriable(out, manifest.damaged(out, earlier) if earlier else [], books, with_poems=False)
        shards = list(_write(staged, poems))
        poems.clear()
        with executor_for(len(books)) as executor:
            return assemble(staged, out, earlier, {}, books, executor, (facts, shards)), None
