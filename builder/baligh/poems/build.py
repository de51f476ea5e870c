"""Building the `poems` config into a release."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa

from baligh import prompts
from baligh.assembly.assemble import Parts, assemble
from baligh.errors import BalighError
from baligh.executors import executor_for
from baligh.licences import check_licence
from baligh.models import session
from baligh.models.costs import Estimate
from baligh.poems import earlier_poems, filters, sft
from baligh.poems.descriptions import Said, ask_for_descriptions, describe
from baligh.poems.filters import Poem
from baligh.poems.splits import dealt
from baligh.poems.table import VERSES, checked_rows, open_table
from baligh.release import folder, manifest, schema
from baligh.release.facts import Manifest, Shard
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
    min_meter_rows: int | None
    max_tokens: int
    tokenizer: str | None
    licence: str | None
    credit: str | None
    limit: int | None
    replace: bool
    rules_only: bool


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
    for split in sorted({poem.split for poem in poems}):
        members = [poem for poem in poems if poem.split == split]
        for start in range(0, len(members), _SHARD_ROWS):
            part = members[start : start + _SHARD_ROWS]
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


def build_poems(
    name: str, out: Path, settings: Settings, model: session.ModelOptions | None, dry_run: bool
) -> tuple[Manifest | None, Estimate | None]:
    check_licence(settings.licence, "--licence")
    before = folder.check_replaceable(out)
    if settings.limit and before and before["poems"] and not before["poems"]["limit"]:
        raise BalighError(f"--limit would replace all the poems in {out} with a few. Use another --out.")
    tokenizer = sft.open_tokenizer(settings.tokenizer) if settings.tokenizer else None
    table, lineage, old = open_table(name), filters.Lineage(), earlier_poems.read(out, before)
    poems = filters.well_formed(old.compared_with(checked_rows(table)), settings.max_bayts, lineage)
    terms = old.terms_for(table, lineage.steps[0][1], settings.replace)
    terms |= {key: value for key in ("licence", "credit") if (value := getattr(settings, key))}
    poems = filters.merged(filters.with_meter(poems, lineage), lineage)
    least = filters.default_meter_rows(len(poems)) if settings.min_meter_rows is None else settings.min_meter_rows
    poems, dropped = filters.of_common_meters(poems, least, lineage)
    poems = dealt(poems, table, out, lineage)
    if settings.limit:
        poems = list(islice(poems, settings.limit))
        lineage.note(f"the first {settings.limit} rows (a trial)", len(poems), "")
    if not (settings.replace or settings.rules_only):
        old.refuse_to_drop_descriptions(poems)
    said: list[Said] | Estimate = [None] * len(poems) if settings.rules_only else old.descriptions_of(poems)
    author = old.author if any(said) else earlier_poems.author(None)
    if model:
        said = session.run(lambda ask: ask_for_descriptions(ask, poems), model, dry_run)
        author = earlier_poems.author(model.model)
    if dry_run or isinstance(said, dict):
        return None, said if isinstance(said, dict) else {}
    refusals = describe(poems, said)
    if tokenizer is not None:
        sft.count_tokens(poems, tokenizer)
        poems = [poem for poem in poems if (poem.tokens or 0) <= settings.max_tokens]
        lineage.note(f"at most {settings.max_tokens} tokens", len(poems), "Raise --max-tokens.")
        if not (settings.replace or settings.rules_only or model):
            old.refuse_to_drop_descriptions(poems)
    facts = {  # the rows are counted when the release is assembled, which may withhold some
        "source": table.name,
        "licence": table.licence,
        "credit": table.credit,
        **terms,
        "stated": terms,
        "limit": settings.limit,
        "lineage": lineage.steps,
        "dropped_meters": list(dropped),
        "dropped_rows": dropped,
        "max_bayts": settings.max_bayts,
        "max_tokens": settings.max_tokens,
        "tokenizer": settings.tokenizer
        and (Path(settings.tokenizer).name if Path(settings.tokenizer).exists() else settings.tokenizer),
        "has_chat_template": tokenizer is not None and bool(tokenizer.chat_template),
        "tatweel_before": sum(poem.tatweel for poem in poems),
        "tatweel_after": sum(map(filters.count_tatweel, poems)),
        **author,
        "prompts": [*map(prompts.version, sft.PROMPTS)],
        "refusals": dict(refusals),
    }
    return _install(out, before, facts, poems), None


def _install(out: Path, before: Manifest | None, facts: dict[str, Any], poems: list[Poem]) -> Manifest | None:
    with folder.locked(out) as earlier, folder.staging(out) as staged:
        if (earlier and earlier["poems"]) != (before and before["poems"]):
            raise BalighError(f"Another build changed the poems in {out} meanwhile, so they are kept. Run again.")
        books = {slug: book for slug, book in earlier["books"].items() if not book["model_written"]} if earlier else {}
        shards = list(_write(staged, poems))
        poems.clear()
        with executor_for(len(books)) as executor:
            return assemble(staged, out, earlier, Parts(books, poems=(facts, shards)), executor)[0]
