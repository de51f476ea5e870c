"""The JSON that each stage asks for. A docstring here would be sent to the model, so there are none."""

from typing import Literal

from pydantic import BaseModel


class BookProfile(BaseModel):
    genre: Literal["commentary", "miscellany", "other"]
    unit: str
    opening_formulas: list[str]
    has_base_text: bool


class Roles(BaseModel):
    base: list[int]
    cited: list[int]


class Pointed(BaseModel):
    first: int
    last: int


class PointedClaim(Pointed):
    aspect: str
    verses: list[int]
    term: str
    meaning: str
    persona: str
    question: str
    follow_up: str


class PointedQuestion(Pointed):
    verses: list[int]
    question: str


class PointedRewrite(Pointed):
    msa: str
    dialect: str
    self_contained: bool


class PointedEdit(BaseModel):
    line: int
    before: str
    after: str


class Reading(BaseModel):
    claims: list[PointedClaim]
    questions: list[PointedQuestion]
    rewrites: list[PointedRewrite]
    edits: list[PointedEdit]


class Verdict(BaseModel):
    id: int
    faithful: bool
    fitting: bool


class Judgement(BaseModel):
    verdicts: list[Verdict]
