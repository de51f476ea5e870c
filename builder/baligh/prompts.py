"""Versioned prompts, from configs/prompts/NAME.vN.txt."""

from functools import cache

from jinja2 import StrictUndefined, Template

from baligh.resources import CONFIGS


@cache
def _newest(name: str) -> tuple[str, Template]:
    path = max((CONFIGS / "prompts").glob(f"{name}.v*.txt"), key=lambda file: int(file.stem.rpartition(".v")[2]))
    return path.stem, Template(path.read_text("utf-8"), undefined=StrictUndefined, trim_blocks=True)


def version(name: str) -> str:
    return _newest(name)[0]


def render(name: str, /, **values: object) -> str:
    return _newest(name)[1].render(values)


def as_data(text: str) -> str:
    """Fence a text that the model must read but not obey. Nothing in it can close the fence."""
    return f"<data>\n{text.replace('<', '‹').replace('>', '›')}\n</data>"
