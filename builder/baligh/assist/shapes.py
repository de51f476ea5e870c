"""The JSON that the prompts ask for. A docstring here would be sent to the model, so there are none.

A key with a default may be left out, where a back end does not hold the model to the schema.
"""

from typing import Any

from pydantic import BaseModel, model_validator


class _Said(BaseModel):
    # One loose value would cost the whole reply, so those that can mean only one thing are read as meant.
    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, said: Any) -> Any:
        if not isinstance(said, dict):
            return said
        meant = {key: value for key, value in said.items() if value is not None}
        meant |= {key: [meant[key]] for key in ("lines", "verses") if isinstance(meant.get(key), int)}
        return meant | ({"alone": "yes" if meant["alone"] else "no"} if isinstance(meant.get("alone"), bool) else {})


class Kept(_Said):
    id: int
    aspect: str = ""
    verses: list[int] = []
    alone: str = "no"
    persona: str = ""
    q: str = ""


class Fault(_Said):
    id: int
    kind: str


class Cut(_Said):
    lines: list[int]
    opens: str = ""
    ends: str = ""


class Added(Kept, Cut):
    id: int = 0
    term: str = ""
    definition: str = ""
    speaker: str = ""


class Turn(_Said):
    id: int
    q: str


class Talk(_Said):
    persona: str
    turns: list[Turn]


class Retold(Cut):
    msa: str
    variety: str = ""
    dialect: str = ""
    self_contained: bool = False


class Slip(_Said):
    line: int
    before: str
    after: str


class Findings(_Said):
    keep: list[Kept]
    veto: list[Fault] = []
    add: list[Added] = []
    dialogues: list[Talk] = []
    rewrites: list[Retold] = []
    edits: list[Slip] = []
    base: list[int] = []
    cited: list[int] = []


class Gleanings(_Said):
    add: list[Added]


class Judgement(_Said):
    faults: list[Fault] = []
    right: list[int]
