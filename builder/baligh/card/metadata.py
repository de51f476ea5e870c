"""The card's YAML header, from which `datasets` and the Hub learn the configs."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from baligh.licences import combined_licence
from baligh.release import manifest
from baligh.release.facts import Manifest

_SIZES = ((10**3, "n<1K"), (10**4, "1K<n<10K"), (10**5, "10K<n<100K"), (10**6, "100K<n<1M"), (10**7, "1M<n<10M"))


def _feature(kind: pa.DataType) -> dict[str, Any]:
    if pa.types.is_struct(kind):
        return {"struct": _features(kind)}
    if pa.types.is_list(kind):
        inner = _feature(kind.value_type)
        return {"list": inner.get("dtype") or inner.get("struct") or inner}
    return {"dtype": {"double": "float64", "float": "float32", "date32[day]": "date32"}.get(str(kind), str(kind))}


def _features(fields: Iterable[pa.Field]) -> list[dict[str, Any]]:
    return [{"name": field.name, **_feature(field.type)} for field in fields]


def metadata(release: Path, listed: Manifest) -> dict[str, Any]:
    configs: list[dict[str, Any]] = []
    infos = []
    for name, splits in manifest.configs(listed).items():
        files = [{"split": split, "path": [shard["path"] for shard in shards]} for split, shards in splits.items()]
        shards = [shard for part in splits.values() for shard in part]
        configs.append({"config_name": name, "data_files": files, **({} if configs else {"default": True})})
        # No `splits` here: `datasets` would hold a load to their sizes, and so refuse `filters=`.
        infos.append(
            {
                "config_name": name,
                "features": _features(pq.read_schema(release / shards[0]["path"])),
                "download_size": sum((release / shard["path"]).stat().st_size for shard in shards),
                "dataset_size": sum(shard["bytes"] for shard in shards),
            }
        )
    rows = manifest.row_count(listed)
    sources = [*listed["books"].values(), *filter(None, [listed["poems"]])]
    return {
        "pretty_name": "Balīgh",
        "language": ["ar"],
        "license": combined_licence(source["licence"] for source in sources),
        "task_categories": ["text-generation", *["question-answering"] * bool(listed["books"])],
        "size_categories": [next((label for top, label in _SIZES if rows < top), "10M<n<100M")],
        "tags": ["arabic", "classical-arabic", "poetry", "instruction-tuning"],
        "configs": configs,
        "dataset_info": infos,
    }
