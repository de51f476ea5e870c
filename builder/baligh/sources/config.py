"""Facts about a book: what it is called, who wrote it, and where its text comes from."""

import re
import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from baligh.arabic.letters import bare, normalise
from baligh.errors import BalighError
from baligh.licences import check_licence
from baligh.resources import CONFIGS

DEFAULT_BOOKS = ("hamasa", "kamil")
# A slug is also a config's name, so it cannot be one of these.
_RESERVED = {"all", "default", "qa", "tahwil", "sharh", "sharh_kamil", "hiwar", "gloss", "poems", "verses", "exam"}


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Source(_Strict):
    file: str | None = None
    sha256: str | None = None
    repository: str | None = None
    commit: str | None = None
    path: str | None = None
    dataset: str | None = None
    revision: str | None = None
    split: str = "train"
    where: dict[str, str | int] = Field(default_factory=dict)
    text_column: str | None = None
    page_column: str | None = None
    volume_column: str | None = None


class BookConfig(_Strict):
    slug: str
    title: str | None = None
    author: str | None = None
    died_ah: int | None = None
    poet: str | None = None  # of every poem that the book explains
    known_as: list[str] = Field(default_factory=list)
    transmitters: list[str] = Field(default_factory=list)
    genre: Literal["commentary", "miscellany", "other"] | None = None
    starts_at: int | str | None = None  # the author's first line: its number in the file, or its first words
    ends_at: int | str | None = None
    licence: str = "unknown"
    credit: str | None = None
    model_written: bool = False
    hold_out: bool = False  # the whole book goes to the test split
    min_confidence: float | None = Field(default=None, gt=0, le=1)  # of a record that rules alone make
    source: Source
    # Where this machine keeps the muṣḥaf, or may put it. They are no facts of the book, so no digest has them.
    mushaf_folders: tuple[Path, ...] = Field(default=(), exclude=True)
    cache_dir: Path | None = Field(default=None, exclude=True)


def catalogue() -> dict[str, BookConfig]:
    return {path.stem: _from_toml(path) for path in sorted((CONFIGS / "books").glob("*.toml"))}


def _slug(path: Path) -> str:
    name = bare(normalise(path.name if path.is_dir() else path.stem))
    slug = re.sub(r"[^\w.-]+|__+", "-", name).strip("-._")[:80] or "book"
    return f"{slug}-book" if slug.lower() in _RESERVED else slug


def _from_toml(path: Path) -> BookConfig:
    try:
        config = BookConfig.model_validate({**tomllib.loads(path.read_text("utf-8-sig")), "slug": _slug(path)})
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        raise BalighError(f"{path}: `{key}`: {first['msg']}. docs/books.md lists a config's keys.") from None
    except ValueError as error:
        raise BalighError(f"{path} is not valid TOML ({error}). Mend that line.") from None
    check_licence(config.licence, path)
    source = config.source
    if (source.file is None) == (source.dataset is None):
        raise BalighError(f"{path}: give either `file` or `dataset` under [source].")
    if source.file and not source.repository:
        source = source.model_copy(update={"file": str((path.parent / source.file).resolve())})
    return config.model_copy(update={"source": source})


def resolve(book: str | Path) -> BookConfig:
    """A catalogue slug, the path of a config, or the path of a text or of a folder of volumes."""
    known = catalogue()
    if isinstance(book, str) and book.lower() in known:
        return known[book.lower()]
    path = Path(book).expanduser()
    if not path.exists():
        raise BalighError(f"{book} is neither a file nor a known book. Check the path, or use: {', '.join(known)}.")
    if path.suffix.lower() == ".toml":
        return _from_toml(path)
    return BookConfig(slug=_slug(path.resolve() if path.is_dir() else path), source=Source(file=str(path.resolve())))
