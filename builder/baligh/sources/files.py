"""Getting a source file's bytes, and its text."""

import hashlib
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_cache_path

from baligh.errors import BalighError
from baligh.sources.config import BookConfig
from baligh.sources.volumes import volumes_in

MAX_BOOK_BYTES = 128 << 20
MAX_UNPACKED_BYTES, MAX_PARTS = 256 << 20, 50_000
_UNREAD = {
    "a PDF": (b"%PDF",),
    "a DjVu scan": (b"AT&TFORM",),
    "a picture": (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*"),
    "an RTF document": (b"{\\rtf",),
    "an old or password-protected Office file": (b"\xd0\xcf\x11\xe0",),
    "a database, such as al-Shāmila's .bok": (b"\0\1\0\0Standard", b"SQLite format"),
    "an archive or a zipped document": (b"PK\3\4", b"Rar!", b"7z\xbc\xaf", b"\x1f\x8b"),
}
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


def decoded(content: bytes, where: object) -> str:
    from charset_normalizer import from_bytes

    best = from_bytes(content, cp_isolation=["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1256"]).best()
    if best is None or "\0" in (text := str(best)):
        raise BalighError(f"{where} is binary, damaged, or not UTF-8, UTF-16 or Windows-1256. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    content = path.read_bytes()
    if kind := next((kind for kind, signs in _UNREAD.items() if content.startswith(signs)), None):
        raise BalighError(
            f"{path} is {kind}, which Balīgh does not read. Save its text as .txt, .docx, .html or .epub."
        )
    if not (text := decoded(content, path)).strip():
        raise BalighError(f"{path} is empty. Check that it was saved or copied whole.")
    return text


@contextmanager
def unpacking(path: Path, kind: str) -> Iterator[None]:
    """Around a library's reading of a zipped format: refuse one that unpacks too large, and name any fault."""
    try:
        with zipfile.ZipFile(path) as archive:
            parts = archive.infolist()
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES or len(parts) > MAX_PARTS:
            limits = f"{MAX_UNPACKED_BYTES >> 20} MB or {MAX_PARTS:,} files"
            raise BalighError(f"{path} unpacks to more than the limit of {limits}. Split it into parts.")
        yield
    except (BalighError, PermissionError):
        raise
    except Exception as error:  # each library lets its zip and XML layers' errors through
        reason = " ".join(str(error).split())[:80] or type(error).__name__
        raise BalighError(f"{path} is not readable as {kind} ({reason}). Save it again, without a password.") from None


def source_digest(path: Path) -> str:
    """A file's SHA-256. A folder's is that of its volumes' numbers and hashes, in order."""
    if not path.is_dir():
        check_size(path, MAX_BOOK_BYTES)
        return sha256(path)
    volumes = volumes_in(path)
    if sum(file.stat().st_size for _, file in volumes) > MAX_BOOK_BYTES:
        raise BalighError(f"{path} is larger than the limit of {MAX_BOOK_BYTES >> 20} MB. Split it into parts.")
    return hashlib.sha256("".join(f"{number} {sha256(file)}\n" for number, file in volumes).encode()).hexdigest()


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
    """The book's file or folder on this machine, and its SHA-256."""
    source = config.source
    path = Path(str(source.file))
    if source.repository:
        path = (books_dir or cache_dir / "books") / path.name
        if not path.exists() and books_dir:
            raise BalighError(f"{path} is missing. Put it there, or leave out --books-dir to download it.")
        if not path.exists():
            _download(config, path)
    digest = source_digest(path)
    if source.sha256 and digest != source.sha256.lower():
        raise BalighError(f"{path} has the wrong SHA-256 for {config.slug}. Replace it, or build it by its path.")
    return path, digest


def with_folders(config: BookConfig, books_dir: Path | None, cache_dir: Path) -> BookConfig:
    """So that whoever mines the book can find the muṣḥaf, if it turns out to need it."""
    return config.model_copy(update={"mushaf_folders": (books_dir,) if books_dir else (), "cache_dir": cache_dir})
