"""Getting a source file's bytes, and its text."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_cache_path

from baligh.errors import BalighError
from baligh.sources.config import BookConfig

MAX_BOOK_BYTES = 128 << 20
GITHUB = "https://raw.githubusercontent.com"


def cache_folder(given: str | Path | None) -> Path:
    return (Path(given).expanduser() if given else user_cache_path("baligh")).resolve()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_size(path: Path, limit: int) -> None:
    if not path.is_file():
        raise BalighError(f"{path} is not a file. Check the path.")
    if path.stat().st_size > limit:
        raise BalighError(f"{path} is larger than the limit of {limit >> 20} MB. Split it into parts.")


def text_lines(path: Path) -> Iterator[str]:
    is_blank = True
    try:
        with path.open(encoding="utf-8-sig") as file:
            for line in file:
                if "\0" in line:
                    raise BalighError(f"{path} is binary or UTF-16, not UTF-8 text. Save it as UTF-8.")
                is_blank = is_blank and not line.strip()
                yield line
    except UnicodeDecodeError:
        raise BalighError(f"{path} is binary, or text that is not UTF-8. Save it as UTF-8 text.") from None
    if is_blank:
        raise BalighError(f"{path} is empty. Check that it was saved or copied whole.")


def read_text(path: Path) -> str:
    return "".join(text_lines(path))


def _download(config: BookConfig, target: Path) -> None:
    import urllib.request
    from http.client import HTTPException

    source = config.source
    url = f"{GITHUB}/{quote(f'{source.repository}/{source.commit}/{source.path}')}"
    try:
        with urllib.request.urlopen(url, timeout=30) as reply:
            content = reply.read(MAX_BOOK_BYTES)
    except (OSError, HTTPException) as error:
        raise BalighError(
            f"Could not download {config.slug} ({error}). Connect, or pass --books-dir with {target.name} in it."
        ) from None
    if hashlib.sha256(content).hexdigest() != source.sha256:
        raise BalighError(f"The download of {config.slug} has the wrong SHA-256. Try again, or pass --books-dir.")
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{os.getpid()}.part")
    partial.write_bytes(content)
    partial.replace(target)


def fetch(config: BookConfig, books_dir: Path | None, cache_dir: Path) -> tuple[Path, str]:
    """The book's file on this machine, and its SHA-256."""
    source = config.source
    path = Path(str(source.file))
    if source.repository:
        path = (books_dir or cache_dir / "books") / path.name
        if not path.exists() and books_dir:
            raise BalighError(f"{path} is missing. Put it there, or leave out --books-dir to download it.")
        if not path.exists():
            _download(config, path)
    check_size(path, MAX_BOOK_BYTES)
    digest = sha256(path)
    if source.sha256 and digest != source.sha256.lower():
        raise BalighError(f"{path} has the wrong SHA-256 for {config.slug}. Replace it, or build it by its path.")
    return path, digest
