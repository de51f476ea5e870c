"""Requests and answers as JSON Lines, in the format of OpenAI's and vLLM's batch runners."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import orjson

from baligh.errors import BalighError
from baligh.models.backends import Endpoint
from baligh.models.openai_style import Dialect, chat_body, chat_reply, error_reply
from baligh.models.request import BLOCKED, OVERFLOW, Attempt, Failed, Reply, Request, Stop, Unusable, model_name, parse
from baligh.models.store import Store

MOST_REQUESTS, MOST_BYTES = 50_000, 200_000_000  # in one of OpenAI's batch files
# A file cannot be adapted to its runner's complaints, so effort is set only where the name shows that it is known.
_REASONING_MODEL = re.compile(r"(?:^|/)(?:o\d|gpt-(?:[5-9]|oss))(?!.*(?:chat|pro))")
_REQUEST_ROW = re.compile(rb'\{"custom_id":"[0-9a-f]{64}","method":"POST"')


def _part(path: Path, number: int) -> Path:
    return path if number == 1 else path.with_name(f"{path.stem}.part{number}{path.suffix}")


def _is_export(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_REQUEST_ROW.match(file.read(200)))


def export_requests(path: Path, model: str, attempts: Iterable[Attempt]) -> list[Path]:
    """Returns the files written: `path`, and further parts if one file may not hold them all."""
    reasons = bool(_REASONING_MODEL.search(model))
    dialect = Dialect("max_completion_tokens", sets_effort=reasons, sets_temperature=not reasons)
    for stale in list(takewhile(_is_export, (_part(path, number) for number in count(2)))):
        stale.unlink()  # it would be answered, and paid for, again
    paths: list[Path] = []
    rows = size = 0
    with ExitStack() as files:
        for attempt in attempts:
            row = {"custom_id": attempt.request.key, "method": "POST", "url": "/v1/chat/completions"}
            line = orjson.dumps({**row, "body": chat_body(model, attempt, dialect)}) + b"\n"
            if not paths or rows == MOST_REQUESTS or size + len(line) > MOST_BYTES:
                paths.append(_part(path, len(paths) + 1))
                file, rows, size = files.enter_context(paths[-1].open("wb")), 0, 0
            file.write(line)
            rows, size = rows + 1, size + len(line)
    return paths


def _reply(endpoint: Endpoint, row: dict[str, Any]) -> Reply:
    if (answer := row.get("answer")) is not None:
        text = answer if isinstance(answer, str) else orjson.dumps(answer).decode()
        return Reply(text, answered_by=model_name(row.get("model")))
    if row.get("refusal"):
        return Reply(endpoint.without_secrets(str(row["refusal"])), BLOCKED)
    if not row.keys() & {"answer", "response", "error"}:
        raise KeyError("answer")
    response = row.get("response") or {}
    body, status = response.get("body", response), response.get("status_code") or 200
    if row.get("error") or status != 200 or not body:
        error = row.get("error") or (body or {}).get("error") or body or "no answer"
        reply = error_reply(endpoint, error, status if status != 200 else 500)
        # The runner's id tells a second refusal in the same words from the same file imported twice.
        return reply._replace(text=f"{reply.text} {endpoint.without_secrets(str(row.get('id', '')))}".strip())
    return chat_reply(endpoint, body)


def _rows(endpoint: Endpoint, path: Path) -> Iterator[tuple[str, Reply | str]]:
    """Each row's key, with its reply or its error."""
    for number, line in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        if not line.strip():
            continue
        try:
            row = orjson.loads(line)
            key = str(row["custom_id"])
            yield key, _reply(endpoint, row)
        except (Failed, Stop) as error:
            yield key, f"{path.name}, line {number}: {error}"
        except (ValueError, KeyError, TypeError, AttributeError):
            raise BalighError(
                f"{path}, line {number}: each line needs `custom_id`, and `answer` or `response`. Nothing was imported."
            ) from None


@dataclass
class Import:
    """What became of the rows of some files."""

    files: int
    stored: dict[str, list[Reply]] = field(default_factory=dict)
    known: int = 0
    errors: list[str] = field(default_factory=list)
    _fates: Counter[str] = field(default_factory=Counter)
    _met: set[str] = field(default_factory=set)

    def meet(self, request: Request[Any], result: object) -> None:
        """Told of each request that the run makes, and of what the store now gives for it."""
        for key in {request.key, request.prompt_key} & self.stored.keys() - self._met:
            self._met.add(key)
            for reply in self.stored[key]:
                answer = parse(reply, request.shape)
                if reply.finish == OVERFLOW and isinstance(result, Attempt):
                    self._fates["to be asked with a lower cap"] += 1
                elif isinstance(answer, Unusable):
                    self._fates[f"unusable ({answer.reason})"] += 1
                else:
                    self._fates["usable" if answer == result else "unused, as an earlier answer stands"] += 1

    def summary(self) -> str:
        unmet = sum(len(replies) for key, replies in self.stored.items() if key not in self._met)
        fates = self._fates + Counter({"for no request of this run": unmet})
        parts = ", ".join(f"{number:,} {fate}" for fate, number in sorted(fates.items(), key=lambda pair: -pair[1]))
        first = f", which stay unanswered. The first is in {self.errors[0].rstrip('.')}" if self.errors else ""
        return (
            f"Files imported: {self.files:,}. Replies stored: {fates.total():,}{f' ({parts})' if parts else ''}. "
            f"Already stored: {self.known:,}. Error rows: {len(self.errors):,}{first}."
        )


def import_answers(endpoint: Endpoint, path: Path, store: Store) -> Import:
    """From a file, or from every .jsonl file in a folder but our own exports."""
    if _is_export(path):
        raise BalighError(f"{path} holds requests. Give --import-answers the file of their answers.")
    files = [file for file in sorted(path.glob("*.jsonl")) if not _is_export(file)] if path.is_dir() else [path]
    report = Import(len(files))
    errors: dict[str, str] = {}
    for key, reply in (row for file in files for row in _rows(endpoint, file)):
        if isinstance(reply, str):
            errors.setdefault(key, reply)
        elif reply[:2] in [old[:2] for old in (*store.replies(key), *report.stored.get(key, ()))]:
            report.known += 1
        else:
            report.stored.setdefault(key, []).append(reply)
    store.add_all((key, reply) for key, replies in report.stored.items() for reply in replies)
    report.errors = [error for key, error in errors.items() if not store.replies(key)]
    return report
