"""Talking to the Hub: retries, and its errors in plain words."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx2
from huggingface_hub import constants, get_token
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from baligh.errors import BalighError

_ATTEMPTS = 5
_LONGEST_WAIT = 300


def status_of(error: BaseException | None) -> int | None:
    """The client wraps some HTTP errors in others."""
    while error is not None:
        if isinstance(error, HfHubHTTPError | httpx2.HTTPStatusError):
            return int(error.response.status_code)
        error = error.__cause__
    return None


def is_network_error(error: BaseException | None) -> bool:
    kinds = (httpx2.TransportError, ConnectionError, TimeoutError, LocalEntryNotFoundError, OfflineModeIsEnabled)
    return error is not None and (isinstance(error, kinds) or is_network_error(error.__cause__))


def _may_pass(error: BaseException) -> bool:
    status = status_of(error)
    return (status == 429 or status >= 500) if status else is_network_error(error) and not constants.HF_HUB_OFFLINE


def _wait(state: RetryCallState) -> float:
    response = getattr(state.outcome and state.outcome.exception(), "response", None)
    asked = response.headers.get("Retry-After", "") if response is not None else ""
    return min(float(asked), _LONGEST_WAIT) if asked.isdigit() else wait_exponential(0.25)(state)


def patiently(attempts: int = _ATTEMPTS) -> Retrying:
    return Retrying(retry=retry_if_exception(_may_pass), stop=stop_after_attempt(attempts), wait=_wait, reraise=True)


@contextmanager
def plain_errors(repo_id: str, token: str | None = None) -> Iterator[None]:
    try:
        yield
    except BalighError:
        raise
    except (OSError, ValueError, RuntimeError, httpx2.HTTPError) as error:
        status, detail = status_of(error), " ".join(str(error).split())
        for secret in filter(None, (token, get_token())):
            detail = detail.replace(secret, "[token]")
        messages = {
            401: f"The Hub refused the token, or has no dataset {repo_id}. Check the name, and run `hf auth login`.",
            403: f"The token may not do this to {repo_id}. Use a token with write access to it.",
            404: f"The Hub has no dataset {repo_id}, or no such revision or file in it. Check the name.",
            412: f"Someone else pushed to {repo_id} meanwhile, so nothing was published. Look, then run again.",
            429: "The Hub is limiting requests (429). Try again later.",
        }
        if status is None and is_network_error(error):
            raise BalighError(f"Could not reach the Hub for {repo_id} ({detail[:120]}). Check the network.") from None
        raise BalighError(
            messages.get(status or 0, f"The Hub failed on {repo_id}: {detail[:200]}. Try again.")
        ) from None
