"""The names under which a path that a task used must be asked about again, in any checkout."""

import re
from collections.abc import Iterable

from toolchain.base import paths
from toolchain.tasks import known_tools
from toolchain.tasks.cache.facts import About, Fact
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.known_tools import Role, known
from toolchain.tasks.observe.installed import Machine, Tools

_SEARCHED_FOR = {*known_tools.PACKAGES, *known(Role.SETTINGS_FILE)}
_mentions_one = re.compile("|".join(map(re.escape, _SEARCHED_FOR))).search


class Names:
    def __init__(
        self, machine: Machine, tools: Tools, declared: tuple[Pattern, ...], found: Iterable[str]
    ) -> None:
        """`declared` are the task's inputs and corpora. `found` are the paths at which it found something."""
        self._machine = machine
        self._tools = tools
        self.above = frozenset(paths.parents(machine.root))
        """The folders around the project."""
        self._absolute_corpora = [p.base for p in declared if paths.is_absolute(p.base)]
        neighbours = (paths.joined(machine.root, p.base) for p in declared if p.base.startswith(".."))
        self._near = (machine.repository, *neighbours)
        # The key holds the absolute paths of these folders.
        self._keyed = [folder for folder in machine.search_paths if folder not in self.above]
        tool_folders = filter(tools.is_tool_folder, set(map(paths.parent, found)))
        self._toward_tools = {up for folder in tool_folders for up in paths.parents(folder)} - self.above

    def name(self, path: str) -> str:
        """The path from the root if it is in the repository or in a corpus beside it, and else as it is."""
        root = self._machine.root
        if not path.startswith(self._near):
            return path
        if paths.is_within(path, root):
            return path[len(root) :].lstrip("/")
        is_near = any(paths.is_within(path, folder) for folder in self._near)
        return paths.relative(path, root) if is_near else path

    def facts(self, about: About, path: str) -> list[Fact]:
        """The facts that stand for one about `path`.

        Outside the repository we cannot tell how a path was reached, so it must hold for each way.
        """
        machine = self._machine
        plain = Fact(about, self.name(path))
        if not paths.is_absolute(plain.name) or self.is_in_absolute_corpus(path):
            return [plain]
        if machine.is_personal(path) and not paths.is_in_any(path, machine.installed):
            return [plain, Fact(about, path.removeprefix(f"{machine.home}/"), in_home=True)]
        if self._has_fixed_place(path):
            return [plain]
        return list(dict.fromkeys([plain, Fact(about, paths.relative(path, machine.root))]))

    def may_be_sought_above(self, path: str) -> bool:
        """Whether a task may have come to a path by a search up the parents of the project."""
        if paths.is_within(path, self._machine.root):
            return False
        return paths.parent(path) in self.above or not self._has_fixed_place(path)

    def is_in_absolute_corpus(self, path: str) -> bool:
        return bool(self._absolute_corpora) and any(
            paths.is_within(path, it) for it in self._absolute_corpora
        )

    def _has_fixed_place(self, path: str) -> bool:
        """Whether every checkout finds it at this path. That holds for a tool, unless it is searched for."""
        if self._may_be_searched_for(path):
            return False
        return (
            self._tools.is_tool(path)
            or self._tools.is_tool_folder(path)
            or path in self._toward_tools
            or any(paths.is_within(path, folder) for folder in self._keyed)
        )

    def _may_be_searched_for(self, path: str) -> bool:
        if not _mentions_one(path):
            return False
        below = way_down(self._machine.root, path)
        name, _, rest = below.partition("/")
        return name in _SEARCHED_FOR and bool(rest) == (name in known_tools.PACKAGES)


def way_down(root: str, path: str) -> str:
    """What is left of the way from `root` to `path` once it has stopped going up."""
    shared = (folder for folder in paths.parents(root) if paths.is_within(path, folder))
    around = next(shared, paths.root_of(path))
    return path[len(around) :].lstrip("/")
