"""Facts: the things that a task observed, each of which can be asked again.

Recording and checking both get their answers from `Asker`, so they cannot disagree.
"""

import os
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from toolchain.base import paths
from toolchain.tasks import known_tools
from toolchain.tasks.graph.patterns import Pattern, Selection
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.states import ABSENT, PRESENT, State, describe_change, value_state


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
    def is_of_machine(self) -> bool:
        """Whether it is about something outside the project, which no restored output can change."""
        is_far = self.in_home or paths.is_absolute(self.name)
        return self.about is About.ABOVE or (self.about is About.FILE and is_far)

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
    """The facts of one pass. Most tasks have the same ones about the machine, so those are kept as a set."""

    project: Facts
    machine: frozenset[tuple[Fact, State]]

    @classmethod
    def of(cls, facts: Facts) -> "Observed":
        project = {fact: state for fact, state in facts.items() if not fact.is_of_machine}
        return cls(project, frozenset(item for item in facts.items() if item[0] not in project))

    def all(self) -> Facts:
        return dict(sorted(self.machine)) | self.project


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
        known = self._disk.true_of_machine
        if observed.machine not in known:
            if any(self.answer(fact) != state for fact, state in observed.machine):
                return False
            known.add(observed.machine)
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
        return value_state("/".join(sorted(self._visible(folder, names))))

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
    return any(os.path.lexists(paths.joined(folder, name)) for folder in paths.parents(repository))
