"""Judge a trace: which paths become facts, which reads were undeclared, and what spoils the run.

Everything that a task looked at is a fact, unless its key already covers it or it is the
task's own. Being a tool only excuses a file from being declared.
"""

import os
import stat
import sys
from collections.abc import Container, Iterable
from typing import NamedTuple

from toolchain.tasks import environment
from toolchain.tasks.checkout import Checkout
from toolchain.tasks.disk import ABSENT, Stamp, stamp_of
from toolchain.tasks.environment import PACKAGE, SYSTEM
from toolchain.tasks.facts import Facts, ancestors
from toolchain.tasks.observer import LOOKED, READ, READ_LATER, WROTE
from toolchain.tasks.patterns import Pattern, Selection, is_within, parents
from toolchain.tasks.processes import Trace

GIT_FILES = frozenset({".gitignore", ".gitattributes", ".ignore"})


class Observation(NamedTuple):
    facts: dict[str, str]
    undeclared: list[str]
    spoilers: list[str]
    """Why the result may not be stored."""


class Scope(NamedTuple):
    """What one task declared."""

    files: Container[str]
    """The real paths of the files in its key."""
    corpora: tuple[Pattern, ...]
    readable: Selection
    """Its `tools`, and the outputs of what it requires indirectly."""
    temporary: str
    started: int


class Tools:
    """The places that hold installed tools on this machine."""

    def __init__(self, checkout: Checkout) -> None:
        self._repository = checkout.repository
        self.home = os.path.realpath(checkout.environ.get("HOME") or "/nonexistent")
        on_path = [
            os.path.realpath(p)
            for p in checkout.environ.get("PATH", "").split(os.pathsep)
            if os.path.isabs(p)
        ]
        prefixes = [os.path.dirname(p) for p in on_path if os.path.basename(p) in ("bin", "sbin", "shims")]
        homes = environment.chosen(environment.KEYED, checkout.environ)
        prefixes += [value for name, value in homes.items() if name.endswith(("_HOME", "_ROOT", "_PREFIX"))]
        candidates = map(os.path.realpath, (*on_path, *prefixes, sys.prefix, sys.base_prefix, PACKAGE))
        self.installed = {p for p in candidates if not is_within(checkout.root, p) and p != self.home}
        self.volatile = tuple(f"{self.home}/{folder}" for folder in environment.VOLATILE)
        self._folders: dict[str, bool] = {}

    def hold(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        is_home_setting = folder == self.home and name.startswith(".") and self.home != self._repository
        return name in GIT_FILES or name == ".git" or is_home_setting or self._is_tool_folder(folder)

    def _is_tool_folder(self, folder: str) -> bool:
        if (known := self._folders.get(folder)) is None:
            parent, _, name = folder.rpartition("/")
            # A project under /opt or in a dot-folder does not make tools of itself and its neighbours.
            if (
                not folder
                or folder == self._repository
                or (folder == os.path.dirname(self._repository) and folder not in SYSTEM)
            ):
                known = False
            else:
                known = (
                    name in ("node_modules", ".git")
                    or folder in SYSTEM
                    or folder in self.installed
                    or (parent == self.home and name.startswith("."))
                    or self._is_tool_folder(parent)
                    or os.path.exists(f"{folder}/pyvenv.cfg")
                )
            self._folders[folder] = known
        return known


def judge(trace: Trace, scope: Scope, facts: Facts, tools: Tools) -> Observation:
    return _Judge(trace, scope, facts, tools).observation


class _Judge:
    def __init__(self, trace: Trace, scope: Scope, facts: Facts, tools: Tools) -> None:
        self.scope, self.facts, self.tools, self.checkout = scope, facts, tools, facts.checkout
        self.observation = Observation({}, [], list(trace.unseen))
        self.above = set(ancestors(self.checkout.root))
        self.made = {path for path, before, use in trace.paths if before is None and use & WROTE}
        for path, before, use in trace.paths:
            if path not in scope.files and path not in self.above and not self.is_unseen(path):
                self.path(path, before, use)
        for path, names in trace.listings.items():
            if not self.is_unseen(path) and not self.is_gone(f"{path}/"):
                self.listing(path, names.split("/") if names else [])

    def path(self, path: str, before: Stamp | None, use: int) -> None:
        name, now = self.name(path), _stamp(path)
        if "/__pycache__" in path:
            return self.bytecode(path, before, use)
        if self.facts.is_blind(name) or self.facts.leads_to_blind(name):
            return None
        if use & WROTE and use & READ_LATER and before is not None and before == now:
            # The write failed, so what the task went on to read was not its own.
            use = READ
        if before is None:
            if use & (LOOKED | READ) and not self.is_gone(path):
                if now is not None and not use & WROTE and not self.is_in_own_folder(path):
                    self.spoil(name)
                self.record_absent(path)
        elif not (use & WROTE and not use & READ) and not self.is_in_own_folder(path):
            self.present(path, name, before, use)
        return None

    def present(self, path: str, name: str, before: Stamp, use: int) -> None:
        tool = self.tools.hold(path)
        if use & READ and stat.S_ISREG(before[0]) and not tool and not self.may_read(path, name):
            self.observation.undeclared.append(name)
        # A worktree's `.git` is a file and a clone's a folder, but most tools only ask if it is there.
        kind = (
            "exists"
            if path.endswith("/.git") and not use & READ
            else "tool"
            if tool and name[0] != "/"
            else "file"
        )
        values = {f"{kind}:{alias}": self.facts.now(f"{kind}:{alias}") for alias in self.aliases(path, tool)}
        # The stamp is taken again after hashing, so the digest is of what the task saw.
        after = _stamp(path)
        if after is None or after[0] != before[0] or (not stat.S_ISDIR(before[0]) and after != before):
            self.spoil(name)
        self.observation.facts.update(values)

    def bytecode(self, path: str, before: Stamp | None, use: int) -> None:
        """A tool's `.pyc` is covered by its source, which Python stats. Any other stands for its source."""
        if before is None or not use & READ or self.tools.hold(path):
            return
        folder, _, cached = path.rpartition("/__pycache__/")
        source = f"{folder}/{cached.partition('.')[0]}.py"
        if source not in self.scope.files:
            if (stamp := _stamp(source)) is not None:
                self.present(source, self.name(source), stamp, READ)
        elif before[3] < self.scope.started:
            self.observation.spoilers.append(f"it used {self.name(path)}, which may be older than its source")

    def listing(self, path: str, names: list[str]) -> None:
        name = self.name(path)
        if "/__pycache__" not in path and not self.facts.is_blind(name):
            value = self.facts.listing(name, names)
            self.observation.facts.update(
                {f"list:{alias}": value for alias in self.aliases(path, self.tools.hold(f"{path}/"))}
            )

    def record_absent(self, path: str) -> None:
        aliases = self.aliases(path, self.tools.hold(path))
        if len(aliases) == 2 and aliases[1].startswith("../"):
            # A search up the parents must also fail among the parents of another checkout.
            rest = aliases[1].rpartition("../")[2]
            if self.facts.now(f"above:{rest}") == ABSENT:
                self.observation.facts[f"above:{rest}"] = ABSENT
                del aliases[1]
        self.observation.facts.update({f"file:{alias}": ABSENT for alias in aliases})

    def aliases(self, path: str, tool: bool) -> list[str]:
        """Where a fact must hold. Outside the repository we cannot tell how a path was reached."""
        name, home = self.name(path), self.tools.home
        if name[:1] != "/" or any(is_within(path, base) for base in self.absolute_corpora()):
            return [name]
        if path.startswith(f"{home}/.") and not any(is_within(path, p) for p in self.tools.installed):
            return [name, f"~{path[len(home) :]}"]
        return [name] if tool else [name, os.path.relpath(path, self.checkout.root)]

    def name(self, path: str) -> str:
        root = self.checkout.root
        if is_within(path, root):
            return path[len(root) :].lstrip("/")
        relative = (
            os.path.normpath(f"{root}/{p.base}") for p in self.scope.corpora if p.base.startswith("..")
        )
        if is_within(path, self.checkout.repository) or any(is_within(path, base) for base in relative):
            return os.path.relpath(path, root)
        return path

    def absolute_corpora(self) -> Iterable[str]:
        return (pattern.base for pattern in self.scope.corpora if pattern.base.startswith("/"))

    def may_read(self, path: str, name: str) -> bool:
        readable = self.scope.readable
        return (
            readable.matches(name)
            or readable.matches(path)
            or readable.matches(os.path.relpath(path, self.checkout.root))
        )

    def is_unseen(self, path: str) -> bool:
        if is_within(path, self.scope.temporary) or is_within(path, self.checkout.store.folder):
            return True
        if is_within(path, self.checkout.repository):
            return "/.planish/" in f"{path[len(self.checkout.repository) :]}/"
        volatile = path.startswith(self.tools.volatile) or path.rpartition("/")[2].startswith(
            environment.VOLATILE_NAMES
        )
        declared = any(is_within(path, base) for base in self.absolute_corpora())
        return (volatile or f"{path}/".startswith(("/proc/", "/sys/", "/dev/"))) and not declared

    def is_in_own_folder(self, path: str) -> bool:
        return bool(self.made) and not self.made.isdisjoint(parents(path))

    def is_gone(self, path: str) -> bool:
        """Whether it is in a folder that the task made and removed again."""
        return bool(self.made) and any(p in self.made and not os.path.lexists(p) for p in parents(path))

    def spoil(self, name: str) -> None:
        self.observation.spoilers.append(f"{name} changed while it ran")


def _stamp(path: str) -> Stamp | None:
    try:
        return stamp_of(os.lstat(path))
    except OSError:
        return None
