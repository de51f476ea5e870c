"""The back ends, one row each, and the address that one is reached at."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import SplitResult, unquote, urlsplit

from baligh.errors import BalighError


@dataclass(frozen=True)
class Backend:
    """`live` and `batches` name async context managers that take an Endpoint. They are imported only when used."""

    live: str | None = None
    batches: str | None = None
    key_variables: tuple[str, ...] = ()
    vendor: str | None = None  # whose prices apply, by genai-prices' id, unless the address says otherwise
    may_be_local: bool = False


BACKENDS = {
    "gemini": Backend(
        live="baligh.models.gemini:connect",
        batches="baligh.models.gemini_batch:connect",
        key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        vendor="google",
    ),
    "openai": Backend(
        live="baligh.models.openai_style:connect", key_variables=("OPENAI_API_KEY",), vendor="openai", may_be_local=True
    ),
    "file": Backend(),  # answers only ever come from --import-answers
}


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        is_plain = url.isprintable() and " " not in url and "@" not in parts.path + parts.fragment
        has_host = bool((parts.hostname or "").encode("idna")) and parts.port != 0
        return is_plain and has_host and parts.scheme in ("http", "https")
    except ValueError:
        return False


@dataclass(frozen=True)
class Endpoint:
    model: str  # as in --model
    base_url: str | None = field(default=None, repr=False)
    timeout: float = 600

    def __post_init__(self) -> None:
        if self.provider not in BACKENDS or not self.name:
            forms = ", ".join(f"{provider}:NAME" for provider in BACKENDS)
            raise BalighError(f"--model {self.model} is not understood. Write one of {forms}.")
        if self.base_url and not _is_address(self.base_url):  # not shown, as it may hold a password
            raise BalighError(
                "--base-url must start with http:// or https:// and name a host. Percent-encode any password in it."
            )

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]

    @property
    def name(self) -> str:
        return self.model.partition(":")[2]

    @property
    def backend(self) -> Backend:
        return BACKENDS[self.provider]

    @property
    def address(self) -> SplitResult:
        """--base-url without its credentials."""
        parts = urlsplit(self.base_url or "")
        return parts._replace(netloc=parts.netloc.rpartition("@")[2])

    @property
    def is_local(self) -> bool:
        return self.backend.may_be_local and self.address.hostname in ("localhost", "127.0.0.1", "::1")

    @property
    def basic_credentials(self) -> str | None:
        """The user and password of --base-url, as HTTP Basic authentication sends them."""
        parts = urlsplit(self.base_url or "")
        if not (parts.username or parts.password):
            return None
        return b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()

    def read_key(self) -> str:
        keys = {variable: os.environ.get(variable, "").strip() for variable in self.backend.key_variables}
        for variable, key in keys.items():
            if not (key.isascii() and key.isprintable()):
                raise BalighError(f"{variable} holds characters that no API key has. Set it again.")
        return next(filter(None, keys.values()), "")

    def is_named(self, reported: str) -> bool:
        """Whether this is the model asked for, or a dated or numbered snapshot of it."""
        return bool(re.fullmatch(rf"{re.escape(self.name)}(?:-[\d-]+|:latest|@main)?", reported))

    @property
    def key_source(self) -> str:
        sources = [*self.backend.key_variables[:1], *["the credentials in --base-url"] * bool(self.basic_credentials)]
        return " and ".join(sources) or "the runner's key"

    def without_secrets(self, text: str, longest: int = 300) -> str:
        """One short line that is safe to print and to store."""
        parts = urlsplit(self.base_url or "")
        keys = [os.environ.get(name, "").strip() for backend in BACKENDS.values() for name in backend.key_variables]
        keys += [pair.partition("=")[2] for pair in parts.query.split("&")]
        password = parts.password or parts.username or ""
        secrets = [key for key in keys if len(key) > 5] + [self.basic_credentials, password, unquote(password)]
        for secret in filter(None, secrets):
            text = text.replace(secret, "[key]")
        return "".join(filter(str.isprintable, " ".join(text.split())))[:longest]
