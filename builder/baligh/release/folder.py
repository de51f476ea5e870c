"""Replacing a release whole, or not at all."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape
from pathlib import Path

from filelock import FileLock

from baligh.errors import BalighError
from baligh.release import jsonl, manifest, swap
from baligh.release.facts import Manifest
from baligh.sources.files import sha256

_STAGED, _STALE = "release", "stale.jsonl"
_SYSTEM_NAMES = {"lost+found", "Thumbs.db", "desktop.ini", "System Volume Information", "$RECYCLE.BIN"}
_BLANK_CARD = re.compile(rb"\s*(---\s+license: \S+\s+---\s*)?")  # what the Hub puts in a new repository
_SHARD = re.compile(r"(?:train|validation|test)-([0-9a-f]{16})\.parquet")


def _aside(out: Path, suffix: str) -> Path:
    """A build's own files stand beside the release, or inside it where that is another disk or not ours."""
    if out.is_dir() and (os.path.ismount(out) or not os.access(out.parent, os.W_OK)):
        return out / f".baligh.{suffix}"
    return out.with_name(f".{out.name}.{suffix}")


def _is_clutter(path: Path) -> bool:
    if path.name == manifest.CARD and path.is_file():
        return bool(_BLANK_CARD.fullmatch(path.read_bytes()))
    return path.name.startswith(".") or path.name in _SYSTEM_NAMES


def _release_in(out: Path) -> Manifest | None:
    earlier = manifest.find(out) if out.is_dir() else None
    if earlier is None and out.exists() and not (out.is_dir() and all(map(_is_clutter, out.iterdir()))):
        raise BalighError(f"{out} exists and is not a release, so it is left alone. Choose another --out.")
    return earlier


def _finish_move(out: Path) -> None:
    if (ready := _aside(out, "ready")).exists():
        swap.move_in(ready / _STAGED, out, jsonl.read(ready / _STALE))
        shutil.rmtree(ready.rename(_aside(out, "staging-done")), ignore_errors=True)


@contextmanager
def unchanging(release: Path) -> Iterator[None]:
    """Wait for any build of a release, finish a move that was killed, and keep other builds out."""
    if not os.access((lock := _aside(release, "lock")).parent, os.W_OK):  # then none can build
        yield
        return
    with FileLock(lock):
        if _aside(release, "old").exists() and not release.exists():  # left by a killed build of format 1
            _aside(release, "old").rename(release)
        for left in [_aside(release, "old"), *lock.parent.glob(escape(_aside(release, "staging-").name) + "*")]:
            shutil.rmtree(left, ignore_errors=True)
        _finish_move(release)
        yield


def settle(release: Path) -> None:
    """Before reading a release: let a move into it finish."""
    if (release := release.resolve()).name and _aside(release, "ready").exists():
        with unchanging(release):
            pass


def check_replaceable(out: Path) -> Manifest | None:
    settle(out)
    return _release_in(out)


@contextmanager
def locked(out: Path) -> Iterator[Manifest | None]:
    """The release that is in `out`, which no other build changes meanwhile."""
    check_replaceable(out)
    out.parent.mkdir(parents=True, exist_ok=True)
    with unchanging(out):
        yield _release_in(out)


@contextmanager
def staging(out: Path) -> Iterator[Path]:
    prefix = _aside(out, "staging-")
    parent = Path(tempfile.mkdtemp(prefix=prefix.name, dir=prefix.parent))
    try:
        (parent / _STAGED).mkdir()  # not the temporary folder itself, which only its owner may read
        yield parent / _STAGED
    finally:
        shutil.rmtree(parent, ignore_errors=True)


def copy(name: str, source: Path, target: Path) -> None:
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source / name, target / name)


def _is_superseded(shard: Path) -> bool:
    """A download over an older copy leaves that copy's shards, which are known by the hash in their names."""
    found = _SHARD.fullmatch(shard.name)
    return bool(found and sha256(shard).startswith(found[1]))


def _in_the_way(staged: Path, out: Path, ours: set[str], unlisted: list[str]) -> Iterator[Path]:
    for name in swap.names_in(staged):
        path = out / name
        if path.is_dir() or (name not in ours and path.is_file() and sha256(path) != sha256(staged / name)):
            yield path
        yield from (out / parent for parent in Path(name).parents if (out / parent).is_file())
    # Among a book's own shards, it would be taken for one of them.
    yield from (out / name for name in unlisted if name not in ours and (staged / name).parents[1].exists())


def install(staged: Path, out: Path, earlier: Manifest | None) -> None:
    """Only the files that Balīgh wrote are replaced or deleted."""
    if not out.exists():
        staged.rename(out)
        return
    ours = {*earlier["files"], manifest.MANIFEST} if earlier else {manifest.CARD}
    shards = (path.relative_to(out).as_posix() for path in out.glob("data/*/*/*.parquet"))
    unlisted, parts = (
        [name for name in shards if name not in ours],
        [*(earlier["books"] if earlier else ()), manifest.POEMS],
    )
    ours |= {name for name in unlisted if name.split("/")[1] in parts and _is_superseded(out / name)}
    if path := next(_in_the_way(staged, out, ours, unlisted), None):
        raise BalighError(f"{path} is yours, and stands where the release keeps its own files. Move it, and run again.")
    stale = sorted(ours.difference(swap.names_in(staged)))
    if not swap.move_in_at_once(staged, out, stale):
        jsonl.write(staged.with_name(_STALE), stale)
        staged.parent.rename(_aside(out, "ready"))  # from here on, whoever opens the release finishes the move
        _finish_move(out)
