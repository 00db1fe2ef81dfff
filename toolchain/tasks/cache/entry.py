"""A stored pass, and the bytes in which all passes of one key are kept and sent.

An entry is a seal and then lines of JSON: the parts of the key, and two lines for each pass.
The second of those has the facts about the machine. Most tasks have the same ones, so that
line is parsed once for all of them.
"""

import json
from collections.abc import Iterable
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

from toolchain.tasks.cache.facts import About, Fact, Facts, Observed
from toolchain.tasks.cache.key import Parts, parsed_parts, spelled_parts
from toolchain.tasks.state.states import State, States, parse_state, parsed, spelled

MOST_RESULTS = 8
# An entry of another layout has another seal, and so counts as damaged.
_LAYOUT = 2


class Result(NamedTuple):
    """One pass."""

    observed: Observed
    """What it depends on, beyond what it declared."""
    outputs: States
    log: str = ""
    """The digest of what it printed, if anything."""
    remote: bool = False

    def blobs(self) -> list[str]:
        """The digests of all the bytes that a replay needs."""
        files = [state.content for state in self.outputs.values() if state.is_file]
        return [*files, self.log] if self.log else files


class Entry(NamedTuple):
    """All that is known under one key. The newest result comes first."""

    parts: Parts
    results: list[Result]

    def with_result(self, result: Result) -> "Entry":
        others = (other for other in self.results if other.observed != result.observed)
        return Entry(self.parts, [result, *others][:MOST_RESULTS])

    def encode(self, key: str) -> bytes:
        lines: list[object] = [spelled_parts(self.parts)]
        for observed, outputs, log, remote in self.results:
            lines.append([spelled_facts(observed.project.items()), spelled(outputs), log, remote])
            lines.append(spelled_facts(sorted(observed.machine)))
        return sealed(key, "\n".join(json.dumps(line, separators=(",", ":")) for line in lines).encode())


def decode_entry(key: str, content: bytes) -> Entry | None:
    """None if the bytes are damaged, or are the entry of another key."""
    lines = _lines(key, content)
    return Entry(parsed_parts(json.loads(lines[0])), _results(lines)) if lines else None


def decode_results(key: str, content: bytes) -> list[Result]:
    """Only the results of an entry, which is all that a hit needs."""
    return _results(_lines(key, content))


def sealed(key: str, body: bytes) -> bytes:
    """The body behind a line that shows it to be whole, and to be the one for this key."""
    return sha256(f"{_LAYOUT} {key}".encode() + body).hexdigest().encode() + b"\n" + body


def spelled_facts(facts: Iterable[tuple[Fact, State]]) -> list[Any]:
    return [(fact.about.value, fact.name, fact.in_home, fact.left_out, state.text) for fact, state in facts]


def parsed_facts(rows: list[Any]) -> Facts:
    return {
        Fact(_ABOUT[about], name, in_home, tuple(left_out)): parse_state(state)
        for about, name, in_home, left_out, state in rows
    }


_ABOUT = {about.value: about for about in About}


def _lines(key: str, content: bytes) -> list[str]:
    body = content.partition(b"\n")[2]
    return body.decode().split("\n") if content == sealed(key, body) else []


def _results(lines: list[str]) -> list[Result]:
    results = []
    for own, machine in zip(lines[1::2], lines[2::2], strict=True):
        facts, outputs, log, remote = json.loads(own)
        results.append(Result(Observed(parsed_facts(facts), _machine(machine)), parsed(outputs), log, remote))
    return results


@lru_cache(16)
def _machine(line: str) -> frozenset[tuple[Fact, State]]:
    return frozenset(parsed_facts(json.loads(line)).items())
