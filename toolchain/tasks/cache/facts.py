"""Facts: the things that a task observed, each of which can be asked again.

Recording and checking both get their answers from `Asker`, so they cannot disagree.
"""

import json
import os
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Any, NamedTuple

from toolchain.base import paths
from toolchain.tasks import known_tools
from toolchain.tasks.graph.patterns import Pattern, Selection
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import listing_state
from toolchain.tasks.state.memo import Table
from toolchain.tasks.state.proofs import Proof, take_proof
from toolchain.tasks.state.states import (
    ABSENT,
    PRESENT,
    State,
    describe_change,
    digest_text,
    parse_state,
    value_state,
)


class About(StrEnum):
    FILE = "file"
    """The state of a path."""
    TOOL = "tool"
    """The same for an installed file in the checkout, which may have the checkout's path written into it."""
    EXISTENCE = "exists"
    """Only whether there is anything at a path."""
    LISTING = "list"
    """The names in a folder."""
    ABOVE = "above"
    """Whether a relative path exists in any folder above the repository."""
    GIT_EXCLUDES = "ignored"
    """The state of git's `info/exclude`, wherever this checkout keeps it."""
    VARIABLE = "env"
    PLACE = "root"
    """The checkout's path."""


class Fact(NamedTuple):
    about: About
    name: str = ""
    in_home: bool = False
    """The name starts from the home folder of whoever asks."""
    left_out: tuple[str, ...] = ()
    """The names that a listing does not count."""

    @property
    def is_of_tools(self) -> bool:
        """Whether it is about an installed file or a far one, and so has one answer for all tasks."""
        return self.about in (About.TOOL, About.ABOVE) or self.in_home or paths.is_absolute(self.name)

    def describe_change(self, old: State, new: State) -> str:
        name = f"~/{self.name}" if self.in_home else self.name
        match self.about:
            case About.LISTING:
                return f"the files in {name or '.'} changed"
            case About.GIT_EXCLUDES:
                return "changed .git/info/exclude"
            case About.ABOVE:
                return f"{name} appeared in a folder above the project"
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
    return [(it.about.value, it.name, it.in_home, it.left_out, state.text) for it, state in facts.items()]


def parsed_facts(rows: list[Any]) -> Facts:
    return {
        Fact(_ABOUT[about], name, in_home, tuple(left_out)): parse_state(state)
        for about, name, in_home, left_out, state in rows
    }


_ABOUT = {about.value: about for about in About}


class Hidden(NamedTuple):
    """What a task may not depend on, and so has no facts about: its own outputs, and all scratch."""

    outputs: Selection = Selection((), ())
    scratch: tuple[Pattern, ...] = ()

    def covers(self, name: str) -> bool:
        return self.outputs.matches(name) or self.is_scratch(name)

    def is_scratch(self, name: str) -> bool:
        return any(pattern.matches(name) for pattern in self.scratch)

    def lies_under(self, folder: str) -> bool:
        """Whether the folder is on the way to something hidden."""
        return any(paths.is_within(p.base, folder) for p in (*self.outputs.included, *self.scratch))

    def touches(self, folder: str) -> bool:
        return any(pattern.touches(folder) for pattern in (*self.outputs.included, *self.scratch))


class Asker:
    """Answers facts for one task, as things are now."""

    def __init__(self, checkout: Checkout, hidden: Hidden) -> None:
        self._checkout = checkout
        self._disk = checkout.disk
        self.hidden = hidden

    def confirms(self, observed: Observed) -> bool:
        """Whether every fact still has its answer."""
        confirmed = self._disk.confirmed
        if observed.tools not in confirmed:
            confirmed[observed.tools] = self._confirms_tools(observed.tools)
        if not confirmed[observed.tools]:
            return False
        return all(self.answer(fact) == state for fact, state in observed.project.items())

    def changes(self, observed: Observed) -> Iterator[str]:
        """Describe each fact that has another answer by now."""
        for fact, old in observed.all().items():
            if (new := self.answer(fact)) != old:
                yield fact.describe_change(old, new)

    def answer(self, fact: Fact) -> State:
        if fact.about is About.LISTING and self.hidden.touches(fact.name):
            # Another task would see other names, so this answer cannot be kept for all.
            return self._find(fact)
        return self._disk.answer(fact.name, fact, self._find, fact)

    def listing(self, folder: str, names: Iterable[str]) -> State:
        """The answer about a folder that holds these names."""
        return listing_state(self._visible(folder, names))

    def _confirms_tools(self, text: str) -> bool:
        proofs = Table[Proof](self._checkout.memo, "proofs", tuple, Proof._make)
        subject = digest_text(f"{self._checkout.home} {self._checkout.repository} {text}")
        if (proof := proofs.get(subject)) and proof.holds():
            return True
        facts = parsed_facts(json.loads(text))
        # The stamps come first, so that a change after them cannot hide behind the answers.
        looked_at = [path for fact in facts for path in self._paths_of(fact)]
        listed = [path for fact in facts if fact.about is About.LISTING for path in self._paths_of(fact)]
        proof = take_proof(looked_at, listed)
        is_true = all(self._find(fact) == state for fact, state in facts.items())
        proofs.set(subject, proof if is_true else None)
        return is_true

    def _paths_of(self, fact: Fact) -> list[str]:
        if fact.about is About.ABOVE:
            return _above(self._checkout.repository, fact.name)
        return [f"{self._checkout.home}/{fact.name}" if fact.in_home else self._disk.path(fact.name)]

    def _visible(self, folder: str, names: Iterable[str]) -> set[str]:
        visible = set(names) - known_tools.CACHES
        if self.hidden.touches(folder):
            return {name for name in visible if self._is_visible(f"{folder}/{name}" if folder else name)}
        return visible

    def _is_visible(self, path: str) -> bool:
        if self.hidden.covers(path):
            return False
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
                return PRESENT if os.path.lexists(self._disk.path(name)) else ABSENT
            case About.ABOVE:
                return PRESENT if exists_above(checkout.repository, name) else ABSENT
            case About.GIT_EXCLUDES:
                return self._disk.state(known_tools.git_folders(checkout.repository).excludes)
            case About.VARIABLE:
                return value_state(checkout.environ[name]) if name in checkout.environ else ABSENT
            case About.PLACE:
                return value_state(checkout.root)

    def _without_place(self, name: str, content: bytes) -> bytes:
        return known_tools.without_place(name, content, self._checkout.repository)


def exists_above(repository: str, name: str) -> bool:
    return any(map(os.path.lexists, _above(repository, name)))


def _above(repository: str, name: str) -> list[str]:
    return [f"{folder.rstrip('/')}/{name}" for folder in paths.parents(repository)]
