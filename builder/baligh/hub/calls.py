"""Talking to the Hub: retries, and its errors in plain words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import httpx2
from huggingface_hub import constants, get_token
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError, OfflineModeIsEnabled
from huggingface_hub.utils import parse_ratelimit_headers  # type: ignore[attr-defined]
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from baligh.errors import BalighError

_ATTEMPTS = 5
_NOTICEABLE, _LONGEST_WAIT = 5, 301  # seconds; the Hub counts requests in windows of five minutes


def _response_of(error: BaseException | None) -> httpx2.Response | None:
    """The client wraps some HTTP errors in others."""
    if error is None or isinstance(error, HfHubHTTPError | httpx2.HTTPStatusError):
        return None if error is None else error.response
    # A refused card is a ValueError, raised while the reply was being handled.
    return _response_of(error.__cause__ or (error.__context__ if isinstance(error, ValueError) else None))


def status_of(error: BaseException | None) -> int | None:
    response = _response_of(error)
    return None if response is None else response.status_code


def is_network_error(error: BaseException | None) -> bool:
    kinds = (httpx2.TransportError, ConnectionError, TimeoutError, LocalEntryNotFoundError, OfflineModeIsEnabled)
    return error is not None and (isinstance(error, kinds) or is_network_error(error.__cause__))


def _may_pass(error: BaseException) -> bool:
    status = status_of(error)
    return (status == 429 or status >= 500) if status else is_network_error(error) and not constants.HF_HUB_OFFLINE


def _asked_wait(error: BaseException | None) -> int | None:
    """Seconds. `RateLimit` comes with every reply, and matters only once nothing remains."""
    if (response := _response_of(error)) is None:
        return None
    if (limit := parse_ratelimit_headers(response.headers)) and not limit.remaining:
        return limit.reset_in_seconds + 1  # it is rounded
    return int(asked) if (asked := response.headers.get("Retry-After", "")).isdecimal() else None


def _wait(state: RetryCallState) -> float:
    asked = _asked_wait(state.outcome.exception() if state.outcome else None)
    return wait_exponential(0.25)(state) if asked is None else min(asked, _LONGEST_WAIT)


def _announce(state: RetryCallState) -> None:
    if state.upcoming_sleep > _NOTICEABLE:
        logging.getLogger("baligh").warning("The Hub asks for a pause. Waiting %.0f s.", state.upcoming_sleep)


def patiently(attempts: int = _ATTEMPTS) -> Retrying:
    return Retrying(
        retry=retry_if_exception(_may_pass),
        stop=stop_after_attempt(attempts),
        wait=_wait,
        before_sleep=_announce,
        reraise=True,
    )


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
            400: f"The Hub refused what was sent to {repo_id} ({detail[:200]}). Mend that, and build again.",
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
