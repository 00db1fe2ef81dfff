"""Read `codes.toml`, from which `planish explain` and the manual's page of diagnostics both come."""

import tomllib
from pathlib import Path
from typing import NamedTuple


class Explanation(NamedTuple):
    meaning: str
    help: str
    """The way out."""


class Topic(NamedTuple):
    title: str
    codes: dict[str, Explanation]


def topics() -> list[Topic]:
    """List the codes by topic, in the manual's order."""
    data = tomllib.loads(Path(__file__).with_name("codes.toml").read_text("utf-8"))
    return [
        Topic(topic["title"], {code: Explanation(**texts) for code, texts in topic["code"].items()})
        for topic in data["topic"]
    ]


def explanations() -> dict[str, Explanation]:
    """Map every code to its explanation."""
    return {code: explanation for topic in topics() for code, explanation in topic.codes.items()}
