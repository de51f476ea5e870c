"""Requests and answers as JSON Lines, in the format of OpenAI's and vLLM's batch runners."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import orjson

from baligh.errors import BalighError
from baligh.models.openai_style import chat_body, chat_reply
from baligh.models.request import Failed, Reply, Request
from baligh.models.store import Store


def export_requests(path: Path, model: str, requests: Iterable[Request[Any]]) -> None:
    with path.open("wb") as file:
        for request in requests:
            line = {"custom_id": request.key, "method": "POST", "url": "/v1/chat/completions"}
            file.write(orjson.dumps({**line, "body": chat_body(model, request, is_openai=False)}) + b"\n")


def _reply(row: dict[str, Any]) -> Reply | None:
    if "answer" in row:
        return Reply(row["answer"] if isinstance(row["answer"], str) else orjson.dumps(row["answer"]).decode())
    response = row["response"]
    try:
        return chat_reply(response.get("body", response)) if response else None
    except Failed:  # the runner reports an error for this request, so it stays unanswered
        return None


def import_answers(path: Path, store: Store) -> None:
    found = []
    for number, line in enumerate(path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
        try:
            if line.strip() and (reply := _reply(row := orjson.loads(line))):
                found.append((str(row["custom_id"]), reply))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise BalighError(
                f"{path}, line {number}: each line needs `custom_id`, and `answer` or `response`."
            ) from None
    for key, reply in found:
        if reply not in store.replies(key):
            store.add(key, reply)
