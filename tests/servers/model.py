"""A loopback model server that speaks OpenAI's and Gemini's wire formats, batches included."""

import asyncio
import json
import threading
import time

from aiohttp import web

from servers.service import Call, Traits, generated, refusal, tokens

_CHAT_FINISH = {"blocked": "content_filter", "truncated": "length", "error": "error"}
_GEMINI_FINISH = {
    "blocked": "SAFETY",
    "recited": "RECITATION",
    "truncated": "MAX_TOKENS",
    "continued": "CONTINUATION",
    "suspended": "PUP_LIMITED_DISABLED",
}
_RPC_CODES = {400: 3, 403: 7, 429: 8, 500: 13, 503: 14}


def echo(system, user):
    return {"text": user}


def _error_body(outcome):
    return {"error": {"code": outcome["status"], "message": "refused", **outcome.get("body", {})}}


def _error(outcome):
    status = outcome.get("http", outcome["status"])
    return web.json_response(_error_body(outcome), status=status, headers=outcome.get("headers"))


def _chat_call(body):
    system, user = (message["content"] for message in body["messages"])
    cap = body.get("max_completion_tokens") or body["max_tokens"]
    return Call(body["model"], system, user, cap, body.get("reasoning_effort") == "low", frozenset(body))


def _schema_of(config):
    return config.get("responseJsonSchema") or config.get("responseSchema")


def _gemini_call(model, body):
    config = body["generationConfig"]
    assert config.get("responseMimeType") == ("application/json" if _schema_of(config) else None)
    thinking = {
        name.replace("gL", "g_l").replace("gB", "g_b"): v for name, v in config.get("thinkingConfig", {}).items()
    }
    is_low = thinking.get("thinking_level") == "LOW" or 0 <= thinking.get("thinking_budget", -1) <= 1024
    system, user = body["systemInstruction"]["parts"][0]["text"], body["contents"][0]["parts"][0]["text"]
    return Call(model, system, user, config["maxOutputTokens"], is_low, frozenset(thinking))


def _chat_response(outcome):
    message = {"role": "assistant", "content": outcome["text"]}
    usage = {
        "prompt_tokens": outcome["prompt"],
        "completion_tokens": outcome["written"] + outcome["thought"],
        "completion_tokens_details": {"reasoning_tokens": outcome["thought"]},
    }
    choice = {"message": message, "finish_reason": _CHAT_FINISH.get(outcome["finish"], "stop")}
    return {"model": outcome["model"], "choices": [choice], "usage": usage}


def _gemini_response(outcome):
    candidate = {"finishReason": _GEMINI_FINISH.get(outcome["finish"], "STOP")}
    if outcome["finish"] not in ("blocked", "recited", "suspended"):
        candidate["content"] = {"parts": [{"text": "Let me think.", "thought": True}, {"text": outcome["text"]}]}
    if outcome["finish"] == "continued":
        candidate["continuationToken"] = "bW9yZQ=="
    usage = {
        "promptTokenCount": outcome["prompt"],
        "candidatesTokenCount": outcome["written"],
        "thoughtsTokenCount": outcome["thought"],
    }
    return {"candidates": [candidate], "usageMetadata": usage, "modelVersion": outcome["model"]}


class ModelServer:
    """`answer(system, user)` gives the JSON of a sound reply, and `traits` are those of `Traits`.

    `misbehave(number, system, user)` may return a dict of text, finish and sleep, or an error's status, body, headers
    and `http`, the status that carries it. `asked` has the prompts that reached the model; `calls` has every call.
    """

    def __init__(self, misbehave=None, latency=0.0, answer=echo, **traits):
        self.misbehave, self.latency, self.answer = misbehave or (lambda *_: None), latency, answer
        self.traits = Traits(**traits)
        self.asked, self.calls, self.times, self.bills, self.keys, self.batches = [], [], [], [], set(), {}
        self.urls, self.schemas = set(), []
        self.lose_batch_reply = False
        self._loop = asyncio.new_event_loop()
        app = web.Application(client_max_size=1 << 26)
        app.add_routes([
            web.post("/v1/chat/completions", self._chat),
            web.post("/{version:v1|v1beta}/models/{model}:generateContent", self._generate),
            web.post("/{version:v1|v1beta1}/publishers/google/models/{model}:generateContent", self._generate),
            web.post("/v1beta/models/{model}:batchGenerateContent", self._create_batch),
            web.get("/v1beta/batches", self._list_batches),
            web.get("/v1beta/batches/{number}", self._get_batch),
        ])  # fmt: skip
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", 0).start())
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)

    def billed(self, input_price, output_price):
        return sum(prompt * input_price + output * output_price for prompt, output in self.bills) / 1e6

    def run_batch_file(self, path):
        """The rows that OpenAI's or vLLM's batch runner would write for a file of requests, in another order."""
        rows = []
        for row in map(json.loads, path.read_bytes().splitlines()):
            outcome = asyncio.run_coroutine_threadsafe(self._outcome(_chat_call(row["body"])), self._loop).result()
            body = _error_body(outcome) if "status" in outcome else _chat_response(outcome)
            response = {"status_code": outcome.get("status", 200), "body": body}
            rows.insert(0, {"custom_id": row["custom_id"], "response": response, "error": None})
        return rows

    async def _outcome(self, call):
        self.calls.append(call)
        if error := refusal(self.traits, call, len(self.asked)):
            return error
        outcome = {"text": "{ "}
        if call.cap > 1:  # a call for one token only counts the prompt
            self.asked.append((call.system, call.user))
            self.times.append(time.monotonic())
            outcome = self.misbehave(len(self.asked), call.system, call.user) or {}
        await asyncio.sleep(outcome.get("sleep", self.latency))
        if "status" in outcome:
            return outcome
        text = outcome.get("text")
        if text is None:
            text = json.dumps(self.answer(call.system, call.user), ensure_ascii=False)
        reply = generated(self.traits, call, text, outcome.get("finish"))
        self.bills.append((reply["prompt"], reply["written"] + reply["thought"]))
        return {**reply, "model": self.traits.answers_as or call.model}

    async def _chat(self, request):
        self.keys.add(request.headers.get("Authorization"))
        self.urls.add(request.path_qs)
        outcome = await self._outcome(_chat_call(await request.json()))
        return _error(outcome) if "status" in outcome else web.json_response(_chat_response(outcome))

    async def _generate(self, request):
        self.keys.update(filter(None, map(request.headers.get, ("x-goog-api-key", "Authorization"))))
        self.urls.add(request.path_qs)
        body = await request.json()
        self.schemas.append(schema := body["generationConfig"].get("responseJsonSchema"))
        assert "responseMimeType" not in body["generationConfig"] or schema["required"]
        outcome = await self._outcome(_gemini_call(request.match_info["model"], body))
        return _error(outcome) if "status" in outcome else web.json_response(_gemini_response(outcome))

    async def _batch_result(self, call, item):
        outcome = await self._outcome(call)
        schema = item["request"]["generationConfig"].get("responseSchema")
        self.schemas.append(schema)
        if "status" in outcome:
            result = {"error": {**_error_body(outcome)["error"], "code": _RPC_CODES[outcome["status"]]}}
        else:  # a batch pays no heed to responseJsonSchema
            is_unheeded = "responseMimeType" in item["request"]["generationConfig"] and not schema
            result = {"response": _gemini_response({**outcome, "text": '{"result": []}'} if is_unheeded else outcome)}
        return result | ({"metadata": item["metadata"]} if self.traits.batch_keeps_metadata else {})

    async def _create_batch(self, request):
        batch = (await request.json())["batch"]
        items = batch["inputConfig"]["requests"]["requests"]
        calls = [_gemini_call(request.match_info["model"], item["request"]) for item in items]
        size = sum(tokens(call.system + call.user) for call in calls)
        waiting = sum(other["size"] for other in self.batches.values() if other["polls"] < 2)
        if self.traits.batch_refusal:
            return _error(self.traits.batch_refusal)
        if "additional_properties" in (sent := json.dumps(items)) or "additionalProperties" in sent:
            return _error({"status": 400, "body": {"message": 'Unknown name "additional_properties"'}})
        if self.traits.queue is not None and waiting + size > self.traits.queue:
            return _error({"status": 429, "body": {"message": "Resource has been exhausted (e.g. check quota)."}})
        pairs = [] if self.traits.batch_failure else zip(calls, items, strict=True)
        results = [await self._batch_result(call, item) for call, item in pairs][::-1]
        name = f"batches/{len(self.batches)}"
        self.batches[name] = {"label": batch["displayName"], "results": results, "polls": 0, "size": size}
        if self.lose_batch_reply:
            self.lose_batch_reply = False
            return _error({"status": 503})
        return web.json_response(self._job(name))

    def _job(self, name):
        batch = self.batches[name]
        metadata = {"displayName": batch["label"], "state": "BATCH_STATE_RUNNING"}
        if batch["polls"] < 2:
            return {"name": name, "metadata": metadata}
        if self.traits.batch_failure:
            error = {"code": 13, "message": self.traits.batch_failure}
            return {"name": name, "metadata": metadata | {"state": "BATCH_STATE_FAILED"}, "done": True, "error": error}
        output = {"inlinedResponses": {"inlinedResponses": batch["results"]}}
        return {"name": name, "metadata": metadata | {"state": "BATCH_STATE_SUCCEEDED", "output": output}, "done": True}

    async def _get_batch(self, request):
        name = f"batches/{request.match_info['number']}"
        if name not in self.batches:
            return _error({"status": 404})
        self.batches[name]["polls"] += 1
        return web.json_response(self._job(name))

    async def _list_batches(self, _):
        return web.json_response({"operations": [*map(self._job, self.batches)]})
