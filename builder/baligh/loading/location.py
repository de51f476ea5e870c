"""A release's files, from a folder or from the Hub."""

import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from baligh.errors import BalighError
from baligh.hub import HUB_ID
from baligh.release import folder, manifest


class Location:
    def __init__(self, release: str | Path, revision: str | None = None, local_dir: Path | None = None) -> None:
        self.name, self.folder = str(release), Path(release).expanduser()
        self.is_on_hub = isinstance(release, str) and not self.folder.exists() and bool(HUB_ID.fullmatch(release))
        self._revision, self._local_dir = revision, local_dir
        if not self.is_on_hub:
            folder.settle(self.folder)
            self.manifest = manifest.need(self.folder)
            return
        from huggingface_hub import HfApi

        from baligh.hub.calls import patiently, plain_errors

        with plain_errors(self.name):  # pinned to one commit, so that a push meanwhile cannot mix two releases
            info = patiently(3)(HfApi().dataset_info, self.name, revision=revision)
        self._revision, names = info.sha, {file.rfilename for file in info.siblings or ()}
        found = manifest.parse(self._download(manifest.MANIFEST).read_bytes(), self.name, names)
        if found is None:
            raise BalighError(f"{self.name} is a dataset that Balīgh did not make. Check the name.")
        self.manifest = found

    def _download(self, name: str, missing_ok: bool = False) -> Path:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import RemoteEntryNotFoundError

        from baligh.hub.calls import patiently, plain_errors

        with plain_errors(self.name), suppress(*[RemoteEntryNotFoundError] * missing_ok):
            where = {"repo_type": "dataset", "revision": self._revision, "local_dir": self._local_dir}
            return Path(str(patiently()(hf_hub_download, self.name, name, **where)))
        return Path(name)

    def paths(self, names: Iterable[str], missing_ok: bool = False) -> list[Path]:
        if not self.is_on_hub:
            return [self.folder / name for name in names]
        with ThreadPoolExecutor(8) as threads:
            return list(threads.map(lambda name: self._download(name, missing_ok), names))


@contextmanager
def whole_release(release: str | Path, revision: str | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        location = Location(release, revision, Path(scratch))
        location.paths(location.manifest["files"], missing_ok=True)  # validation will name a missing file
        yield Path(scratch) if location.is_on_hub else location.folder.resolve()
