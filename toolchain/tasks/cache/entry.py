"""A stored pass, and the bytes in which all passes of one key are kept and sent.

An entry is a seal and then lines of JSON: the parts of the key, and two lines for each pass.
The second of those has its facts about tools.
"""

import json
from collections.abc import Mapping
from typing import NamedTuple
from zlib import crc32

from toolchain.tasks.cache.facts import Observed, parsed_facts, spelled_facts
from toolchain.tasks.cache.key import Parts, parsed_parts, spelled_parts
from toolchain.tasks.state.states import FOLDER, States, digest_text, parsed, spelled

MOST_RESULTS = 8
# An entry of another layout has another seal, and so counts as damaged.
_LAYOUT = 3


class Products(NamedTuple):
    """The outputs of one run."""

    files: States
    """Links too."""
    folders: tuple[str, ...]
    modes: dict[str, int]
    """Of those files and folders that do not have the usual ones."""

    def owned(self) -> States:
        return dict.fromkeys(self.folders, FOLDER) | self.files


class Result(NamedTuple):
    """One pass."""

    observed: Observed
    """What it depends on, beyond what it declared."""
    products: Products
    log: str = ""
    """The digest of what it printed, if anything."""
    remote: bool = False
    leftovers: Mapping[str, str] = {}
    """The digest of each file or folder that it wrote without declaring it."""
    installs: bool = False
    """Whether those hold installed packages."""

    def id(self, key: str) -> str:
        """What tells this pass from every other."""
        return digest_text(f"{key} {sorted(spelled_facts(self.observed.project))} {self.observed.tools}")

    def blobs(self) -> list[str]:
        """The digests of all the bytes that a replay needs."""
        files = [state.content for state in self.products.files.values() if state.is_file]
        return [*files, self.log] if self.log else files


class Entry(NamedTuple):
    """All that is known under one key. The newest result comes first."""

    parts: Parts
    results: list[Result]

    def with_result(self, result: Result) -> "Entry":
        others = (other for other in self.results if other.observed != result.observed)
        return Entry(self.parts, [result, *others][:MOST_RESULTS])

    def encode(self, key: str) -> bytes:
        lines = [_line(spelled_parts(self.parts))]
        for observed, (files, folders, modes), *rest in self.results:
            lines.append(_line([spelled_facts(observed.project), spelled(files), folders, modes, *rest]))
            lines.append(observed.tools)
        return sealed(key, "\n".join(lines).encode())


def decode_entry(key: str, content: bytes) -> Entry | None:
    """None if the bytes are damaged, or are the entry of another key."""
    lines = _lines(key, content)
    return Entry(parsed_parts(json.loads(lines[0])), _results(lines)) if lines else None


def decode_results(key: str, content: bytes) -> list[Result]:
    """Only the results of an entry, which is all that a hit needs."""
    return _results(_lines(key, content))


def sealed(key: str, body: bytes) -> bytes:
    """The body behind a line that shows it to be whole, and to be the one for this key."""
    return _seal(key, body) + b"\n" + body


def _seal(key: str, body: bytes) -> bytes:
    return f"planish {_LAYOUT} {key} {len(body)} {crc32(body)}".encode()


def _line(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _lines(key: str, content: bytes) -> list[str]:
    seal, _, body = content.partition(b"\n")
    return body.decode().split("\n") if seal == _seal(key, body) else []


def _results(lines: list[str]) -> list[Result]:
    results = []
    for own, tools in zip(lines[1::2], lines[2::2], strict=True):
        facts, files, folders, modes, *rest = json.loads(own)
        products = Products(parsed(files), tuple(folders), modes)
        results.append(Result(Observed(parsed_facts(facts), tools), products, *rest))
    return results
