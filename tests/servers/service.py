"""What a model service does with a request, whatever its wire format: caps, context, thinking, quotas and bills.

The behaviours and the wording of the errors follow the services' documentation and their users' reports.
"""

from dataclasses import dataclass
from typing import NamedTuple


def tokens(text):
    return len(text) // 3


class Call(NamedTuple):
    model: str
    system: str
    user: str
    cap: int
    thinks_little: bool
    parameters: frozenset


@dataclass(frozen=True)
class Traits:
    context: int = 1_000_000
    overflow: str = "vllm"  # how a full context is met: a key of OVERFLOWS, or "ollama" or "ollama_halves"
    most_output: int = 65_536
    thinking: int = 0  # tokens when asked to think little, and five times as many otherwise
    refuses: tuple = ()  # names of parameters
    answers_as: str | None = None
    daily_quota: int | None = None
    continues_after: int | None = None  # Gemini's limit on the tokens of one call
    queue: int | None = None  # the prompt tokens that may wait in batches
    batch_refusal: dict | None = None
    batch_failure: str | None = None
    batch_keeps_metadata: bool = True


OVERFLOWS = {
    "vllm": "This model's maximum context length is {context} tokens. However, you requested {total} tokens "
    "({prompt} in the messages, {cap} in the completion). Please reduce the length of the messages or completion.",
    "vllm_later": "This model's maximum context length is {context} tokens. However, your request has {prompt} input "
    "tokens plus {cap} 'max_tokens'. Please reduce one or the other.",
    "no_figures": "context_length_exceeded",
    "llama.cpp": "request ({prompt} tokens) exceeds the available context size ({context} tokens), try increasing it",
    "gemini": "The input token count ({prompt}) exceeds the maximum number of tokens allowed ({context}).",
}
_REFUSALS = {
    "max_tokens": "Unsupported parameter: 'max_tokens' is not supported with this model. "
    "Use 'max_completion_tokens' instead.",
    "reasoning_effort": "Unrecognized request argument supplied: reasoning_effort",
    "temperature": "Unsupported value: 'temperature' does not support 0 with this model. "
    "Only the default (1) value is supported.",
    "thinking_level": "Thinking level is not supported for this model.",
    "thinking_budget": "Thinking is not enabled for this model.",
}


def _error(message, status=400):
    return {"status": status, "body": {"message": message}}


def refusal(traits, call, served):
    """The error with which a call is turned down before the model sees it, if any."""
    if traits.daily_quota is not None and served >= traits.daily_quota:
        return {"status": 429, "body": {"details": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}}
    for name in call.parameters & set(traits.refuses):
        return _error(_REFUSALS[name])
    if call.cap > traits.most_output:
        return _error(
            f"max_tokens is too large: {call.cap}. This model supports at most {traits.most_output} completion tokens."
        )
    prompt = tokens(call.system + call.user)
    needed = prompt + call.cap * (traits.overflow not in ("llama.cpp", "gemini"))
    if needed > traits.context and traits.overflow in OVERFLOWS:
        return _error(
            OVERFLOWS[traits.overflow].format(context=traits.context, prompt=prompt, cap=call.cap, total=needed)
        )
    return None


def generated(traits, call, text, finish):
    """The text, finish and token counts of a reply that would be `text` if nothing cut it short."""
    prompt = tokens(call.system + call.user)
    if prompt > traits.context:  # Ollama drops what does not fit, and says nothing
        prompt = traits.context // 2 + 2 if traits.overflow == "ollama_halves" else traits.context
    room = min(call.cap, traits.context - prompt) if traits.overflow == "llama.cpp" else call.cap
    thought = min(traits.thinking * (1 if call.thinks_little else 5), room)
    written = tokens(text)
    if traits.continues_after and written > traits.continues_after:
        written, finish = traits.continues_after, "continued"
    elif thought + written > room or finish == "truncated":
        written, finish = room - thought, "truncated"
    if finish in ("truncated", "continued"):
        text = text[: 3 * written]
    return {"text": text, "finish": finish, "prompt": prompt, "written": written, "thought": thought}
