"""Facts: the things that a task observed, each of which can be asked again.

Recording and checking both get their answers from `Asker`, so they cannot disagree.
"""

import json
import os
import time
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from toolchain.base import fs, locations, parallel, paths
from toolchain.tasks import known_tools
from toolchain.tasks.graph.patterns import NONE, NOTHING, Patterns, Selection
from toolchain.tasks.state.checkout import ROOT, Checkout
from toolchain.tasks.state.disk import listing_state
from toolchain.tasks.state.proofs import take_proof
from toolchain.tasks.state.states import (
    ABSENT,
    PRESENT,
    Kind,
    State,
    describe_change,
    parse_state,
    stamp_at,
    value_state,
)


class About(StrEnum):
    FILE = "file"
    """The state of a path."""
    TOOL = "tool"
    """The same for an installed file in the checkout, which may have the checkout's path written into it."""
    EXISTENCE = "exists"
    """Only whether there is anything at a path."""
    SIZE = "size"
    """Only the size of a file, which on Windows comes with a listing."""
    LISTING = "list"
    """The names in a folder."""
    ABOVE = "above"
    """Whether a relative path exists in any folder above the repository."""
    GIT_EXCLUDES = "ignored"
    """The state of git's `info/exclude`, wherever this checkout keeps it."""
    PROGRAM = "program"
    """The first few places at which `PATH` leads to a name. With no name, its folders that hold any."""
    VARIABLE = "env"
    PLACE = "root"
    """The checkout's path."""
    CHECKOUT = "checkout"
    """This very checkout, and no later one at its path."""
    DAY = "day"
    """Whether less than a day has passed since the time in `number`."""


class Fact(NamedTuple):
    about: About
    name: str = ""
    in_home: bool = False
    """The name starts from the home folder of whoever asks."""
    left_out: tuple[str, ...] = ()
    """The names that a listing does not count."""
    number: int = 0

    @property
    def is_of_tools(self) -> bool:
        """Whether it is about an installed file or a far one, and so has one answer for all tasks."""
        return (
            self.about in (About.TOOL, About.ABOVE, About.PROGRAM)
            or self.in_home
            or paths.is_absolute(self.name)
        )

    @property
    def lists(self) -> bool:
        """Whether its answer goes by the names in a folder."""
        return self.about is About.LISTING or (self.about is About.PROGRAM and not self.name)

    def describe_change(self, old: State, new: State) -> str:
        name = f"~/{self.name}" if self.in_home else self.name
        match self.about:
            case About.LISTING:
                return f"the files in {name or '.'} changed"
            case About.GIT_EXCLUDES:
                return "changed .git/info/exclude"
            case About.ABOVE:
                return f"{name} appeared in a folder above the project"
            case About.PROGRAM:
                return _describe_programs(old, new)
            case About.PLACE:
                return "its outputs name another checkout"
            case About.CHECKOUT:
                return "its stored pass used the scratch of another checkout"
            case About.DAY:
                return "it reached a package index more than a day ago"
        return describe_change(name, old, new)


Facts = dict[Fact, State]
"""Each with the answer that it had."""


class Observed(NamedTuple):
    """The facts of one pass."""

    project: Facts
    tools: str
    """Those about tools, as JSON. They are many and most tasks share them, so they are seldom parsed."""

    @classmethod
    def of(cls, facts: Facts) -> "Observed":
        project = {fact: state for fact, state in facts.items() if not fact.is_of_tools}
        tools = sorted(item for item in facts.items() if item[0] not in project)
        return cls(project, json.dumps(spelled_facts(dict(tools)), separators=(",", ":")))

    def all(self) -> Facts:
        return parsed_facts(json.loads(self.tools)) | self.project


def spelled_facts(facts: Facts) -> list[Any]:
    return [
        (it.about.value, it.name, it.in_home, it.left_out, it.number, state.text)
        for it, state in facts.items()
    ]


def parsed_facts(rows: list[Any]) -> Facts:
    return {
        Fact(_ABOUT[about], name, in_home, tuple(left_out), number): parse_state(state)
        for about, name, in_home, left_out, number, state in rows
    }


_DAY = 86_400
_ABOUT = {about.value: about for about in About}


class Hidden:
    """What a task may not depend on, and so has no facts about: its own outputs, and all scratch."""

    def __init__(
        self,
        outputs: Selection = NOTHING,
        scratch: Patterns = NONE,
        users_files: Callable[[], Iterable[str]] = tuple,
    ) -> None:
        self.outputs = outputs
        self.scratch = scratch
        self._users_files = users_files

    @cached_property
    def users_paths(self) -> set[str]:
        """The files that match its outputs and are not its own, and the folders around those."""
        return {path for file in self._users_files() for path in (file, *paths.parents(file))}

    def lies_under(self, folder: str) -> bool:
        """Whether the folder is on the way to something hidden."""
        return self.outputs.included.lies_under(folder) or self.scratch.lies_under(folder)

    def touches(self, folder: str) -> bool:
        return bool(self.outputs.included.touching(folder) or self.scratch.touching(folder))


class Asker:
    """Answers facts for one task, as things are now."""

    def __init__(self, checkout: Checkout, hidden: Hidden) -> None:
        self._checkout = checkout
        self._disk = checkout.disk
        self.hidden = hidden

    def confirms_tools(self, observed: Observed) -> bool:
        """Whether every fact about tools still has its answer."""
        confirmed = self._disk.confirmed
        if observed.tools not in confirmed:
            confirmed[observed.tools] = self._ask_about_tools(observed.tools)
        return confirmed[observed.tools]

    def confirms(self, observed: Observed) -> bool:
        """Whether every fact still has its answer."""
        return self.confirms_tools(observed) and all(
            self.answer(f) == it for f, it in observed.project.items()
        )

    def answer(self, fact: Fact) -> State:
        if fact.about is About.LISTING and self.hidden.touches(fact.name):
            # Another task would see other names, so this answer cannot be kept for all.
            return self._find(fact)
        return self._disk.answer(fact.name, fact, self._find, fact)

    def listing(self, folder: str, names: Iterable[str]) -> State:
        """The answer about a folder that holds these names."""
        return listing_state(self._visible(folder, names))

    def _ask_about_tools(self, text: str) -> bool:
        subject = self._checkout.tools_subject(text)
        if self._checkout.tools_are_proven(subject):
            return True
        facts = parsed_facts(json.loads(text))
        # The stamps come first, so that a change after them cannot hide behind the answers.
        looked_at = [path for fact in facts for path in self._paths_of(fact)]
        listed = [path for fact in facts if fact.lists for path in self._paths_of(fact)]
        proof = take_proof(looked_at, listed)
        is_true = all(facts[fact] == it for fact, it in parallel.hashed(self._find, facts, self._size_of))
        self._checkout.keep_tools_proof(subject, proof if is_true else None)
        return is_true

    def _size_of(self, fact: Fact) -> int:
        stamp = stamp_at(self._disk.path(fact.name))
        return stamp.size if stamp else 0

    def _paths_of(self, fact: Fact) -> list[str]:
        if fact.about is About.PROGRAM:
            names = _rivals(fact.name, self._checkout.environ.get("PATHEXT", ""))
            return [paths.joined(folder, it) for folder in self._checkout.program_folders for it in names]
        if fact.about is About.ABOVE:
            return _above(self._checkout.repository, fact.name)
        return [f"{self._checkout.home}/{fact.name}" if fact.in_home else self._disk.path(fact.name)]

    def _visible(self, folder: str, names: Iterable[str]) -> set[str]:
        visible = set(names) - known_tools.CACHES
        if self.hidden.touches(folder):
            return {name for name in visible if self._is_visible(f"{folder}/{name}" if folder else name)}
        return visible

    def _is_visible(self, path: str) -> bool:
        if self.hidden.scratch.matches(path):
            return False
        if self.hidden.outputs.matches(path):
            return path in self.hidden.users_paths
        # A folder that is there only to hold outputs or scratch comes and goes with them.
        return not self.hidden.lies_under(path) or bool(self._visible(path, self._disk.names(path)))

    def _find(self, fact: Fact) -> State:
        checkout = self._checkout
        name = f"{checkout.home}/{fact.name}" if fact.in_home else fact.name
        match fact.about:
            case About.FILE | About.TOOL:
                state = self._disk.state(name, self._without_place if fact.about is About.TOOL else None)
                return state._replace(content=checkout.portable(state.content)) if state.is_link else state
            case About.LISTING if not (fact.left_out or self.hidden.touches(name)):
                return self._disk.listing(name)
            case About.LISTING:
                return self.listing(name, set(self._disk.names(name)).difference(fact.left_out))
            case About.EXISTENCE:
                return PRESENT if fs.lexists(self._disk.path(name)) else ABSENT
            case About.SIZE:
                return size_state(stamp.size) if (stamp := stamp_at(self._disk.path(name))) else ABSENT
            case About.ABOVE:
                return PRESENT if exists_above(checkout.repository, name) else ABSENT
            case About.GIT_EXCLUDES:
                return self._disk.state(known_tools.git_folders(checkout.repository).excludes)
            case About.VARIABLE:
                return value_state(checkout.environ[name]) if name in checkout.environ else ABSENT
            case About.PLACE:
                return value_state(checkout.root)
            case About.CHECKOUT:
                return value_state(str(stamp_at(f"{checkout.root}/{locations.STATE}/.gitignore")))
            case About.DAY:
                return PRESENT if 0 <= time.time() - fact.number < _DAY else ABSENT
            case About.PROGRAM:
                counts = fs.lexists if fact.name else self._disk.names
                found = _as_far_as(fact, filter(counts, self._paths_of(fact)))
                return State(Kind.VALUE, checkout.portable("\n".join(found)))

    def _without_place(self, name: str, content: bytes) -> bytes:
        return known_tools.without_place(name, content, self._checkout.repository)


def size_state(size: int) -> State:
    return State(Kind.VALUE, str(size))


def exists_above(repository: str, name: str) -> bool:
    return any(map(fs.lexists, _above(repository, name)))


def _above(repository: str, name: str) -> list[str]:
    return [paths.child(folder, name) for folder in paths.parents(repository)]


def _rivals(name: str, listed_endings: str) -> list[str]:
    """A file's name, and those of the programs that a search of PATH on Windows might find in its place."""
    stem, ending = os.path.splitext(name)
    endings = dict.fromkeys(filter(None, f"{listed_endings};.com;.exe;.bat;.cmd".lower().split(";")))
    if os.name != "nt" or ending.lower() not in endings:
        return [name]
    return [name if each == ending.lower() else stem + each for each in endings]


def _as_far_as(fact: Fact, places: Iterable[str]) -> list[str]:
    """The places up to the one at which a search finds the fact's own name for the last time that counts."""
    found = list(places)
    ends = [end for end, place in enumerate(found, 1) if paths.last_name(place) == fact.name]
    return found[: ends[fact.number - 1]] if 0 < fact.number <= len(ends) else found


def _describe_programs(old: State, new: State) -> str:
    before, now = (state.content.replace(f"{ROOT}/", "").split("\n") for state in (old, new))
    if added := [path for path in now if path and path not in before]:
        return f"added {added[0]}"
    removed = [path for path in before if path not in now]
    return f"removed {removed[0]}" if removed else "changed the order of PATH"
