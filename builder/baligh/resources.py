"""The files that ship beside the code."""

import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

CODE = Path(__file__).parent
CONFIGS = Path(str(files("baligh_configs")))
CARD = Path(str(files("baligh_card")))


@cache
def settings(name: str) -> dict[str, Any]:
    return tomllib.loads((CONFIGS / f"{name}.toml").read_text("utf-8"))
