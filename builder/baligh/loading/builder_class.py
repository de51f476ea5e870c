"""A `datasets` builder over a release. `load_dataset` needs none, since the card lists the same configs."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
from datasets.builder import Key

from baligh.loading.loading import shards_of
from baligh.loading.location import Location
from baligh.release.manifest import FIXED_CONFIGS
from baligh.sources.config import catalogue


class BalighHamasa(datasets.ArrowBasedBuilder):  # type: ignore[misc]
    BUILDER_CONFIGS: ClassVar[list[Any]] = [datasets.BuilderConfig(name) for name in (*FIXED_CONFIGS, *catalogue())]
    DEFAULT_CONFIG_NAME = "all"

    def __init__(self, config_name: str = "all", data_dir: str | Path = "baligh-hamasa", **options: Any) -> None:
        location = Location(data_dir)
        names = {
            split: [shard["path"] for shard in shards] for split, shards in shards_of(location, config_name).items()
        }
        self._paths = {
            split: [str(path.absolute()) for path in location.paths(paths)] for split, paths in names.items()
        }
        if config_name not in self.builder_configs:  # a user's own book is a config too
            self.BUILDER_CONFIGS = []  # type: ignore[misc]
        # The hash is part of the cache's path, so a rebuilt release is never served from an earlier one's cache.
        super().__init__(config_name=config_name, hash=hashlib.sha256(repr(names).encode()).hexdigest()[:16], **options)

    def _info(self) -> datasets.DatasetInfo:
        schema = pq.read_schema(next(iter(self._paths.values()))[0])
        return datasets.DatasetInfo(features=datasets.Features.from_arrow_schema(schema))

    def _split_generators(self, dl_manager: datasets.DownloadManager) -> list[datasets.SplitGenerator]:
        return [datasets.SplitGenerator(split, gen_kwargs={"paths": paths}) for split, paths in self._paths.items()]

    def _generate_tables(self, paths: list[str]) -> Iterator[tuple[Key, pa.Table]]:
        for number, path in enumerate(paths):
            yield Key(number, 0), pq.read_table(path)
