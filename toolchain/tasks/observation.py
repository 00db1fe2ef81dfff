"""Judge a trace: which paths become facts, which reads were undeclared, and what spoils the run.

Everything that a task looked at is a fact, unless its key already covers it or it is the
task's own. Being a tool only excuses a file from being declared.
"""

import os
import re
import stat
from collections.abc import Container, Iterable
from contextlib import suppress
from typing import NamedTuple

from toolchain.tasks import environment
from toolchain.tasks.disk import ABSENT, CACHES, Stamp, stamp_at
from toolchain.tasks.facts import HOME, PRESENT, Facts, ancestors
from toolchain.tasks.observer import APPENDED, FOUND_FREE, LOOKED, READ, READ_LATER, WROTE
from toolchain.tasks.patterns import Pattern, Selection, is_within, parents
from toolchain.tasks.processes import Trace
from toolchain.tasks.tools import Tools

_SEARCHED_FOR = re.compile(r"/(node_modules/|(\.git|\.gitignore|\.gitattributes|\.ignore)$)")


class Observation(NamedTuple):
    facts: dict[str, str]
    undeclared: list[str]
    spoilers: list[str]
    """Why the result may not be stored."""
    strayed: bool = False
    """Whether it wrote anything but its outputs and its scratch."""


class Scope(NamedTuple):
    """What one task declared."""

    files: Container[str]
    """The real paths of the files in its key."""
    corpora: tuple[Pattern, ...]
    readable: Selection
    """Its `tools`, and the outputs of what it requires indirectly."""
    temporary: str
    scratch: Selection | None = None
    """Its own. To read from another task's scratch is an undeclared read."""


def judge(trace: Trace, scope: Scope, facts: Facts, tools: Tools) -> Observation:
    return _Judge(trace, scope, facts, tools).observation


class _Judge:
    def __init__(self, trace: Trace, scope: Scope, facts: Facts, tools: Tools) -> None:
        self.scope, self.facts, self.tools, self.checkout = scope, facts, tools, facts.checkout
        self.ours = tuple(f"{folder}/" for folder in (scope.temporary, *self.checkout.store.parts))
        self.above = set(ancestors(self.checkout.root))
        made = [path for path, before, use in trace.paths if before is None and use & WROTE]
        self.made = {path for path in made if not os.path.isfile(path)}
        self.gone = {path for path in self.made if not os.path.lexists(path)}
        self.absolute_corpora = [pattern.base for pattern in scope.corpora if pattern.base.startswith("/")]
        relative = (p.base for p in scope.corpora if p.base.startswith(".."))
        self.near = (
            self.checkout.repository,
            *(os.path.normpath(f"{self.checkout.root}/{base}") for base in relative),
        )
        # The key spells out where these are.
        self.named = [folder for folder in tools.python_path if folder not in self.above]
        self.toward_tools = self.folders_toward(path for path, before, _ in trace.paths if before)
        self.logs = {path for path, _, use in trace.paths if use & ~(WROTE | LOOKED) == APPENDED}
        self.listed, self.walked = trace.listings, _only_walked(trace)
        written = (path for path, _, use in trace.paths if use & (WROTE | APPENDED))
        self.observation = Observation({}, [], list(trace.unseen), any(map(self.is_stray, written)))
        covered = self.above | self.git_excludes(trace)
        for path, before, use in trace.paths:
            if path not in scope.files and path not in covered and not self.is_unseen(path):
                self.path(path, before, use)
        for path, names in trace.listings.items():
            if not self.is_unseen(path) and not self.is_gone(f"{path}/"):
                self.listing(path, names.split("/") if names else [])

    def git_excludes(self, trace: Trace) -> set[str]:
        """A linter wants nothing of git but what it ignores, and reaches that differently in a worktree."""
        (own, shared), dot_git = self.tools.git, f"{self.checkout.repository}/.git"
        exclude = f"{shared}/info/exclude"
        route = {dot_git, own, f"{own}/commondir", shared, f"{shared}/worktrees", exclude}
        touched = {
            path: before
            for path, before, _ in trace.paths
            if path.startswith((dot_git, shared)) and (is_within(path, dot_git) or is_within(path, shared))
        }
        if exclude not in touched or not touched.keys() <= route:
            return set()
        self.record("exists", dot_git, self.facts.now(f"exists:{dot_git}"))
        self.observation.facts["ignored:"] = self.facts.now("ignored:")
        return route if touched[exclude] == stamp_at(exclude) else set()

    def path(self, path: str, before: Stamp | None, use: int) -> None:
        name = self.name(path)
        if _is_bytecode(path):
            return self.bytecode(path, before, use)
        if self.is_blind(name, use) or path in self.tools.around_volatile:
            return None
        if path in self.logs:
            # A log grows on every run, so a look at it can only count as asking whether it is there.
            if use & LOOKED and not (before and os.path.dirname(path) in self.listed):
                self.record("exists", path, PRESENT if before else ABSENT)
            return None
        if use & APPENDED and use & READ_LATER:
            # It would have found whatever the file held before.
            use |= LOOKED
        if before is None:
            return self.missing(path, name, use)
        if self.is_in_own_folder(path):
            return None
        if use & READ or not use & WROTE:
            self.present(path, name, before, use)
        elif use & READ_LATER and before == stamp_at(path):
            # The write failed, so what the task went on to read was not its own.
            self.present(path, name, before, READ)
        elif use & LOOKED:
            self.record("exists", path, PRESENT)
        return None

    def missing(self, path: str, name: str, use: int) -> None:
        there = os.path.lexists(path)
        # To leave a file behind says that it may be there next time. To tidy it away does not.
        if not (use & (LOOKED | READ) or (use & FOUND_FREE and not there)) or self.is_gone(path):
            return
        if there and use & WROTE and path.startswith(f"{self.tools.home}/.") and os.path.isdir(path):
            # A tool made its folder in a new home. What it looked for in there has facts of its own.
            return
        if there and not use & WROTE and not self.is_in_own_folder(path):
            self.spoil(name)
        aliases = self.aliases(path, self.tools.hold(path))
        if len(aliases) == 1 and os.path.dirname(path) in self.above and name[0] == "/":
            aliases.append(os.path.relpath(path, self.checkout.root))
        if len(aliases) == 2 and aliases[1].startswith("../"):
            # A search up the parents must also fail among the parents of another checkout.
            rest = aliases[1].rpartition("../")[2]
            if self.facts.now(f"above:{rest}") == ABSENT:
                self.observation.facts[f"above:{rest}"] = ABSENT
                del aliases[1]
        self.observation.facts.update({f"file:{alias}": ABSENT for alias in aliases})

    def present(self, path: str, name: str, before: Stamp, use: int) -> None:
        tool = self.tools.hold(path)
        if use & READ and stat.S_ISREG(before[0]) and not tool and not self.may_read(path, name):
            self.observation.undeclared.append(name)
        if use & READ and stat.S_ISFIFO(before[0]):
            self.observation.spoilers.append(f"it read from the pipe {name}, which it did not make")
        kind = "tool" if tool and name[0] != "/" else "file"
        if path.endswith("/.git") and not use & READ:
            # A worktree's `.git` is a file and a clone's a folder, but most tools only ask if it is there.
            kind = "exists"
        values = {f"{kind}:{alias}": self.facts.now(f"{kind}:{alias}") for alias in self.aliases(path, tool)}
        # The stamp is taken again after hashing, so the digest is of what the task saw.
        after = stamp_at(path)
        if after is None or after[0] != before[0] or (not stat.S_ISDIR(before[0]) and after != before):
            self.spoil(name)
        self.observation.facts.update(values)

    def bytecode(self, path: str, before: Stamp | None, use: int) -> None:
        """A tool's `.pyc` is covered by its source, which Python stats. Any other stands for its source."""
        if before is None or not use & READ or self.tools.hold(path):
            return
        folder, _, cached = path.rpartition("/__pycache__/")
        source = os.path.realpath(f"{folder}/{cached.partition('.')[0]}.py")
        if (stamp := stamp_at(source)) is None:
            return
        if source not in self.scope.files:
            self.path(source, stamp, READ)
        if before[3] < stamp[3] and before == stamp_at(path):
            self.observation.spoilers.append(f"it used {self.name(path)}, which is older than its source")
            with suppress(OSError):
                os.unlink(path)

    def listing(self, path: str, names: list[str]) -> None:
        name = self.name(path)
        if _is_bytecode(path) or self.facts.is_blind(name):
            return
        logs = sorted(os.path.basename(log) for log in self.logs if os.path.dirname(log) == path)
        kept = (n for n in names if n not in logs and f"{path}/{n}" not in self.gone)
        self.record("list", path, self.facts.listing(name, kept), "".join(f"\0{log}" for log in logs))

    def record(self, kind: str, path: str, value: str, suffix: str = "") -> None:
        for alias in self.aliases(path, self.tools.hold(f"{path}/" if kind == "list" else path)):
            self.observation.facts[f"{kind}:{alias}{suffix}"] = value

    def aliases(self, path: str, tool: bool) -> list[str]:
        """Where a fact must hold. Outside the repository we cannot tell how a path was reached."""
        name, home = self.name(path), self.tools.home
        if name[:1] != "/" or self.in_absolute_corpus(path):
            return [name]
        if path.startswith(f"{home}/.") and not any(is_within(path, p) for p in self.tools.installed):
            return [name, HOME + path[len(home) + 1 :]]
        # Tools have fixed places, but for those that are found by a search up the parents.
        found = _SEARCHED_FOR.search(path)
        searched = found is not None and (path[: found.start()] or "/") in self.above
        fixed = tool or path in self.toward_tools or self.tools.hold(f"{path}/")
        fixed = fixed or any(is_within(path, folder) for folder in self.named)
        return [name] if fixed and not searched else [name, os.path.relpath(path, self.checkout.root)]

    def folders_toward(self, paths: Iterable[str]) -> set[str]:
        """The folders that lead to the tools among `paths`, but not to the project."""
        folders = {path.rpartition("/")[0] for path in paths}
        holding = (folder for folder in folders if self.tools.hold(f"{folder}/"))
        return {above or "/" for folder in holding for above in parents(folder)} - self.above

    def is_blind(self, name: str, use: int) -> bool:
        if name[:1] == "/":
            return False
        own = self.scope.scratch
        if own is not None and use & (READ | WROTE) == READ and self.facts.is_scratch(name):
            return own.matches(name) or self.facts.leads_to_blind(name)
        return self.facts.is_blind(name) or self.facts.leads_to_blind(name)

    def name(self, path: str) -> str:
        root = self.checkout.root
        if not path.startswith(self.near):
            return path
        if is_within(path, root):
            return path[len(root) :].lstrip("/")
        return os.path.relpath(path, root) if any(is_within(path, base) for base in self.near) else path

    def in_absolute_corpus(self, path: str) -> bool:
        return bool(self.absolute_corpora) and any(is_within(path, base) for base in self.absolute_corpora)

    def may_read(self, path: str, name: str) -> bool:
        readable = self.scope.readable
        return (
            readable.matches(name)
            or readable.matches(path)
            or readable.matches(os.path.relpath(path, self.checkout.root))
        )

    def is_stray(self, path: str) -> bool:
        return not (self.is_unseen(path) or _is_bytecode(path) or self.is_blind(self.name(path), WROTE))

    def is_unseen(self, path: str) -> bool:
        if f"{path}/".startswith(self.ours):
            return True
        if self.walked and f"{path}/".startswith(self.walked):
            return True
        if is_within(path, self.checkout.repository):
            return "/.planish/" in f"{path[len(self.checkout.repository) :]}/"
        volatile = f"{path}/".startswith(self.tools.volatile)
        volatile |= path.rpartition("/")[2].startswith(environment.VOLATILE_NAMES)
        kernel = f"{path}/".startswith(("/proc/", "/sys/", "/dev/")) and not path.startswith("/dev/shm/")
        return (volatile or kernel) and not self.in_absolute_corpus(path)

    def is_in_own_folder(self, path: str) -> bool:
        return bool(self.made) and not self.made.isdisjoint(parents(path))

    def is_gone(self, path: str) -> bool:
        """Whether it is in a folder that the task made and removed again."""
        return bool(self.gone) and not self.gone.isdisjoint(parents(path))

    def spoil(self, name: str) -> None:
        self.observation.spoilers.append(f"{name} changed while it ran")


def _only_walked(trace: Trace) -> tuple[str, ...]:
    """The likes of `.git` that a search went through and read nothing from. Listings leave those out too."""
    folders = [f"{path}/" for path in trace.listings if path.rpartition("/")[2] in CACHES]
    read = [path for path, before, use in trace.paths if before and use & READ and stat.S_ISREG(before[0])]
    return tuple(folder for folder in folders if not any(path.startswith(folder) for path in read))


def _is_bytecode(path: str) -> bool:
    """A `__pycache__`, or a `.pyc` in one, or the draft of one."""
    folder, _, name = path.rpartition("/")
    return name == "__pycache__" or (folder.endswith("/__pycache__") and ".pyc" in name)
