"""Replacing a release folder whole, or not at all."""

import ctypes
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from glob import escape
from pathlib import Path

from filelock import FileLock

from baligh.errors import BalighError
from baligh.release import manifest
from baligh.release.manifest import Manifest


def _beside(out: Path, suffix: str) -> Path:
    return out.with_name(f".{out.name}.{suffix}")


def check_replaceable(out: Path) -> Manifest | None:
    earlier = manifest.find(out) if out.is_dir() else None
    if earlier is None and out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise BalighError(f"{out} exists and is not a release, so it is left alone. Choose another --out.")
    return earlier


@contextmanager
def locked(out: Path) -> Iterator[Manifest | None]:
    """Wait for any other build of `out`, clear up after a killed one, and give the release that is there."""
    check_replaceable(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(_beside(out, "lock")):
        if _beside(out, "old").exists() and not out.exists():
            _beside(out, "old").rename(out)
        for left in [_beside(out, "old"), *out.parent.glob(escape(_beside(out, "staging-").name) + "*")]:
            shutil.rmtree(left, ignore_errors=True)
        yield check_replaceable(out)


def unchanging(release: Path) -> AbstractContextManager[object]:
    """Keep builds from replacing a release while it is read. None can, where nobody may write."""
    return FileLock(_beside(release, "lock")) if os.access(release.parent, os.W_OK) else nullcontext()


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    parent = Path(tempfile.mkdtemp(prefix=_beside(out, "staging-").name, dir=out.parent))
    try:
        (parent / "release").mkdir()  # not the temporary folder itself, which only its owner may read
        yield parent / "release"
    finally:
        shutil.rmtree(parent, ignore_errors=True)


def copy(name: str, source: Path, target: Path) -> None:
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(source / name, target / name, follow_symlinks=False)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, which Python's own rename cannot."""
    swap = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    here, exchange = -100, 2  # AT_FDCWD, RENAME_EXCHANGE
    return swap is not None and swap(here, os.fsencode(first), here, os.fsencode(second), exchange) == 0


def install(staged: Path, out: Path, earlier: Manifest | None) -> None:
    """Files that the user put in the release, such as .git, come along."""
    ours = {*earlier["files"], manifest.MANIFEST} if earlier else set()
    for path in out.rglob("*") if earlier else ():
        name = path.relative_to(out).as_posix()
        is_stray_shard = name.startswith("data/") and name.count("/") == 3 and name.endswith(".parquet")
        if name in ours or is_stray_shard or (staged / name).exists():
            continue
        if path.is_symlink() or path.is_file():
            copy(name, out, staged)
        elif not name.startswith(("data/", "books/")) and name not in ("data", "books"):
            (staged / name).mkdir(parents=True)
    if out.exists() and _exchange(staged, out):
        return
    if out.exists():
        out.rename(_beside(out, "old"))
    staged.rename(out)
    shutil.rmtree(_beside(out, "old"), ignore_errors=True)
