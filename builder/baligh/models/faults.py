"""What an HTTP error from a provider means for the run."""

import os
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

from baligh.models.request import Failed, NotFound, Stop

_LONGEST_WAIT = 600  # seconds; a provider that asks for more has a quota that this run cannot wait out
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key (?:not valid|expired)|invalid_api_key")
_SPENT = re.compile(r"PerDay|per[ _]day|insufficient_quota", re.IGNORECASE)
_RETRY_DELAY = re.compile(r"""retryDelay['"]: ?['"](\d+(?:\.\d+)?)s""")  # Gemini's RetryInfo
_KEY_VARIABLES = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENAI_API_KEY")


def without_secrets(text: str) -> str:
    for secret in filter(None, (os.environ.get(name, "").strip() for name in _KEY_VARIABLES)):
        text = text.replace(secret, "[key]") if len(secret) > 5 else text
    return " ".join(re.sub(r"//[^/@\s]+@", "//", text).split())[:200]


def _wait(header: str | None, body: str) -> float | None:
    if header:
        with suppress(ValueError):
            return max(0.0, float(header))
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    delay = _RETRY_DELAY.search(body)
    return float(delay[1]) if delay else None


def fault(status: int, body: str, retry_after: str | None, model: str, key_variable: str) -> Stop | Failed:
    wait = _wait(retry_after, body)
    if status in (401, 403) or _BAD_KEY.search(body):
        return Stop(f"The provider refused the API key (HTTP {status}). Check {key_variable}.")
    if status == 404 or "model_not_found" in body:
        return NotFound(f"The provider knows no model {model} at this address. Check --model and --base-url.")
    if status == 402 or (status == 429 and (_SPENT.search(body) or (wait or 0) > _LONGEST_WAIT)):
        return Stop("The daily quota or the credit is spent. Run the same command again when it is renewed.")
    return Failed(f"HTTP {status}: {without_secrets(body)}", status, wait and min(wait, _LONGEST_WAIT))
