"""The parts of a task's key.

The key and the reasons for a rerun both derive from one mapping of parts to digests, so they
cannot disagree. No time and no path of the checkout enters it, so a fresh clone gets the same keys.
"""

from enum import StrEnum
from itertools import chain
from typing import NamedTuple

from toolchain.tasks.state.states import digest_text


class Topic(StrEnum):
    """What a part is about. Its value is how a reason names it."""

    PLANISH = "Planish itself"
    """A result is only as sound as the code that judged it."""
    PLATFORM = "the platform"
    """Another system or processor may build other bytes."""
    PYTHON = "the Python that runs nox"
    """A session's own code runs in it."""
    DEFINITION = "the definition"
    """Every field of the task that no other part has."""
    COMMAND = "the command"
    ARGUMENTS = "the arguments"
    """Those after `--`, for a session."""
    ISOLATION = "the isolation"
    """A pass in a copy is weaker than an observed one, and must not stand in for it."""
    VARIABLE = "the variable"
    INPUT = "the input"
    CORPUS = "the corpus"
    NOXFILE = "the noxfile"
    """A file that loading the noxfile reads. A session's code is in those."""
    REQUIRED = "the required output"
    """So a requirement that runs again and gives the same bytes changes nothing."""
    PROGRAM = "the program"
    """One that a task in a copy names. Nothing shows which ones it really runs."""
    TOOLS = "the tools in"
    """A `tools` folder of a task in a copy."""


class Part(NamedTuple):
    topic: Topic
    name: str = ""

    @property
    def label(self) -> str:
        return f"{self.topic} {self.name}".rstrip()

    @property
    def is_of_files(self) -> bool:
        """Whether its digest is that of a listing of files, which the store keeps."""
        return self.topic in (Topic.INPUT, Topic.CORPUS, Topic.NOXFILE, Topic.REQUIRED)


Parts = dict[Part, str]
"""Each with its digest."""


def key_of(parts: Parts) -> str:
    return digest_text("\0".join([*chain.from_iterable(parts), *parts.values()]))


def spelled_parts(parts: Parts) -> list[tuple[str, str, str]]:
    return [(part.topic.name, part.name, digest) for part, digest in parts.items()]


def parsed_parts(rows: list[tuple[str, str, str]]) -> Parts:
    return {Part(Topic[topic], name): digest for topic, name, digest in rows}
