"""Judge a trace: which paths become facts, which reads were undeclared, and what spoils the pass.

Everything that a task looked at is a fact, unless its key already covers it or it is the
task's own. Being a tool only excuses a file from being declared.

Invariant: `judge` is a function of values. It touches no disk; `recording` does that for it.
"""

import stat
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from toolchain.base import locations, paths
from toolchain.tasks import known_tools
from toolchain.tasks.cache.facts import About, Fact, Facts, Hidden
from toolchain.tasks.graph.patterns import Pattern, Selection
from toolchain.tasks.known_tools import Role, known
from toolchain.tasks.observe.installed import Machine, Tools
from toolchain.tasks.observe.naming import Names, way_down
from toolchain.tasks.observe.trace import Access, Trace, Use
from toolchain.tasks.state.states import ABSENT, PRESENT, Stamp

_NOTHING = Selection((), ())


class Scope(NamedTuple):
    """What one task declared."""

    temporary: str
    keyed: Container[str] = ()
    """The real paths of the files in its key."""
    declared: tuple[Pattern, ...] = ()
    """Its inputs and corpora."""
    readable: Selection = _NOTHING
    """Its `tools`, and the outputs of what it requires indirectly."""
    hidden: Hidden = Hidden()
    scratch: Selection = _NOTHING
    """Its own. To read from another task's scratch is an undeclared read."""


class Aftermath(NamedTuple):
    """What the disk held when the task had ended."""

    stamps: Mapping[str, Stamp | None]
    """For each path of the trace, and each of `sources`."""
    sources: Mapping[str, str]
    """For each bytecode file that it read, the real path of its source."""
    marked: Container[str] = ()
    """The folders that a file marks as installed packages."""
    found_above: Container[str] = ()
    """Of the relative paths that it searched for in vain, those that some folder above does hold."""


@dataclass
class Verdict:
    answered: Facts = field(default_factory=dict)
    """The facts that the trace itself answers."""
    to_ask: list[Fact] = field(default_factory=list)
    """The facts that the disk must answer."""
    listed: dict[Fact, list[str]] = field(default_factory=dict)
    """The listings, each with the names that the task saw."""
    relied_on: dict[str, tuple[str, Stamp]] = field(default_factory=dict)
    """By path, the name and stamp of each file that must not change until `to_ask` is answered."""
    undeclared: list[str] = field(default_factory=list)
    spoilers: list[str] = field(default_factory=list)
    """Why the pass may not be stored."""
    stale_bytecode: list[str] = field(default_factory=list)
    strayed: bool = False
    """Whether it wrote anything but its outputs and its scratch."""


def judge(trace: Trace, aftermath: Aftermath, scope: Scope, machine: Machine) -> Verdict:
    return _Judge(trace, aftermath, scope, machine).decide()


def changed_meanwhile(name: str) -> str:
    return f"{name} changed while it ran"


class _Judge:
    def __init__(self, trace: Trace, aftermath: Aftermath, scope: Scope, machine: Machine) -> None:
        self.trace = trace
        self.aftermath = aftermath
        self.scope = scope
        self.machine = machine
        self.verdict = Verdict(spoilers=list(trace.gaps))
        self.tools = Tools(machine, aftermath.marked)
        found = (access.path for access in trace.accesses if access.before)
        self.names = Names(machine, self.tools, scope.declared, found)

        made = [access.path for access in trace.accesses if not access.before and access.did(Use.WROTE)]
        self.own_folders = {path for path in made if not (now := aftermath.stamps[path]) or not now.is_file}
        self.tidied_away = {path for path in made if not aftermath.stamps[path]}
        self.logs = {access.path for access in trace.accesses if _is_only_appended_to(access)}
        self.volatile = tuple(f"{machine.home}/{folder}/" for folder in known(Role.VOLATILE))
        self.around_volatile = {folder for path in self.volatile for folder in paths.parents(path)}
        ignored = (scope.temporary, *machine.cache_parts, *_only_walked_through(trace))
        self.ignored_folders = tuple(f"{folder}/" for folder in ignored)

    def decide(self) -> Verdict:
        covered = self.names.above | self.judge_git_excludes()
        for access in self.trace.accesses:
            if self.is_ignored(access.path):
                continue
            self.verdict.strayed |= self.is_write_outside_declared(access)
            if access.path not in self.scope.keyed and access.path not in covered:
                self.judge_access(access)
        for folder, names in self.trace.listings.items():
            if not self.is_ignored(folder) and not _is_under(f"{folder}/.", self.tidied_away):
                self.judge_listing(folder, names)
        return self.verdict

    def judge_git_excludes(self) -> set[str]:
        """Make one fact of a linter's look at what git ignores, and return the paths that it stands for.

        The way to that file differs between a clone and a worktree, but the result does not.
        """
        git = self.machine.git
        touched = {
            access.path: access.before
            for access in self.trace.accesses
            if paths.is_within(access.path, git.entry) or paths.is_within(access.path, git.shared)
        }
        if git.excludes not in touched or not touched.keys() <= git.route_to_excludes:
            return set()
        self.verdict.to_ask += [*self.names.facts(About.EXISTENCE, git.entry), Fact(About.GIT_EXCLUDES)]
        is_unchanged = touched[git.excludes] == self.aftermath.stamps[git.excludes]
        return git.route_to_excludes if is_unchanged else set()

    def judge_access(self, access: Access) -> None:
        path, before, uses = access
        if known_tools.is_bytecode(path):
            self.judge_bytecode(access)
        elif self.is_hidden(access) or path in self.around_volatile:
            pass
        elif path in self.logs:
            # A log grows on every run, so a look at it can only count as asking whether it is there.
            if access.did(Use.LOOKED) and not (before and paths.parent(path) in self.trace.listings):
                self.answer(About.EXISTENCE, path, present=bool(before))
        elif access.did(Use.APPENDED) and access.did(Use.READ_LATER):
            # It would have found whatever the file held before.
            self.judge_use(access._replace(uses=uses | Use.LOOKED))
        else:
            self.judge_use(access)

    def judge_use(self, access: Access) -> None:
        path, before, _ = access
        if before is None:
            self.judge_missing(access)
        elif _is_under(path, self.own_folders):
            pass
        elif access.did(Use.READ) or not access.did(Use.WROTE):
            self.judge_present(path, before, read=access.did(Use.READ))
        elif access.did(Use.READ_LATER) and before == self.aftermath.stamps[path]:
            # The write failed, so what the task went on to read was not its own.
            self.judge_present(path, before, read=True)
        elif access.did(Use.LOOKED):
            self.answer(About.EXISTENCE, path, present=True)

    def judge_missing(self, access: Access) -> None:
        path = access.path
        now = self.aftermath.stamps[path]
        # A task that makes a file and leaves it there must cope with finding it next time.
        # One that removes it again, as with a lock, may need it to be absent.
        needs_absence = access.did(Use.LOOKED | Use.READ) or (access.did(Use.FOUND_FREE) and not now)
        if not needs_absence or _is_under(path, self.tidied_away):
            return
        if now and now.is_folder and access.did(Use.WROTE) and path.startswith(f"{self.machine.home}/."):
            # A tool made its folder in a new home. What it looked for in there has facts of its own.
            return
        if now and not access.did(Use.WROTE) and not _is_under(path, self.own_folders):
            self.verdict.spoilers.append(changed_meanwhile(self.names.name(path)))
        self.verdict.answered |= dict.fromkeys(self.facts_of_absence(path), ABSENT)

    def facts_of_absence(self, path: str) -> list[Fact]:
        """A search up the parents must also fail among the parents of another checkout."""
        plain, *others = self.names.facts(About.FILE, path)
        if not others and paths.is_absolute(plain.name) and paths.parent(path) in self.names.above:
            others = [Fact(About.FILE, paths.relative(path, self.machine.root))]
        if others and others[0].name.startswith("../"):
            searched = way_down(self.machine.root, path)
            if searched not in self.aftermath.found_above:
                others = [Fact(About.ABOVE, searched)]
        return [plain, *others]

    def judge_present(self, path: str, before: Stamp, *, read: bool) -> None:
        name = self.names.name(path)
        is_tool = self.tools.is_tool(path)
        if read and before.is_file and not is_tool and not self.may_read(path):
            self.verdict.undeclared.append(name)
        if read and stat.S_ISFIFO(before.mode):
            self.verdict.spoilers.append(f"it read from the pipe {name}, which it did not make")
        about = About.TOOL if is_tool and not paths.is_absolute(name) else About.FILE
        if paths.last_name(path) == known_tools.GIT and not read:
            # A worktree's `.git` is a file and a clone's a folder, but most tools only ask if it is there.
            about = About.EXISTENCE
        self.verdict.to_ask += self.names.facts(about, path)
        self.verdict.relied_on[path] = (name, before)

    def judge_bytecode(self, access: Access) -> None:
        """A tool's `.pyc` is covered by its source, which Python stats. Any other stands for its source."""
        path, before, _ = access
        if path not in self.aftermath.sources or before is None or self.tools.is_tool(path):
            return
        source = self.aftermath.sources[path]
        stamp = self.aftermath.stamps[source]
        if stamp is None:
            return
        if source not in self.scope.keyed:
            self.judge_access(Access(source, stamp, Use.READ))
        if before.changed < stamp.changed and before == self.aftermath.stamps[path]:
            self.verdict.spoilers.append(f"it used {self.names.name(path)}, which is older than its source")
            self.verdict.stale_bytecode.append(path)

    def judge_listing(self, folder: str, names: list[str]) -> None:
        if known_tools.is_bytecode(folder) or self.scope.hidden.covers(self.names.name(folder)):
            return
        logs = tuple(sorted(paths.last_name(log) for log in self.logs if paths.parent(log) == folder))
        lasting = [name for name in names if name not in logs and f"{folder}/{name}" not in self.tidied_away]
        for fact in self.names.facts(About.LISTING, folder):
            self.verdict.listed[fact._replace(left_out=logs)] = lasting

    def answer(self, about: About, path: str, *, present: bool) -> None:
        self.verdict.answered |= dict.fromkeys(self.names.facts(about, path), PRESENT if present else ABSENT)

    def may_read(self, path: str) -> bool:
        spellings = (self.names.name(path), path, paths.relative(path, self.machine.root))
        return any(map(self.scope.readable.matches, spellings))

    def is_write_outside_declared(self, access: Access) -> bool:
        if not access.did(Use.WROTE | Use.APPENDED) or known_tools.is_bytecode(access.path):
            return False
        return not self.is_hidden(access._replace(uses=Use.WROTE))

    def is_hidden(self, access: Access) -> bool:
        """Whether the path is among its outputs or some scratch, or is a folder on the way to those."""
        hidden = self.scope.hidden
        name = self.names.name(access.path)
        if paths.is_absolute(name):
            return False
        if hidden.lies_under(name):
            return True
        if access.did(Use.READ) and not access.did(Use.WROTE) and hidden.is_scratch(name):
            return self.scope.scratch.matches(name)
        return hidden.covers(name)

    def is_ignored(self, path: str) -> bool:
        """Whether nothing at this path is ever part of a result."""
        as_folder = f"{path}/"
        repository = self.machine.repository
        if as_folder.startswith(self.ignored_folders):
            return True
        if paths.is_within(path, repository):
            return f"/{locations.STATE}/" in as_folder[len(repository) :]
        is_volatile = as_folder.startswith(self.volatile) or paths.last_name(path).startswith(_VOLATILE_NAMES)
        is_of_kernel = as_folder.startswith(_KERNEL) and not path.startswith(_MEMORY)
        return (is_volatile or is_of_kernel) and not self.names.is_in_absolute_corpus(path)


_VOLATILE_NAMES = known(Role.VOLATILE_NAME)
_KERNEL = tuple(f"{folder}/" for folder in known(Role.KERNEL))
_MEMORY = tuple(f"{folder}/" for folder in known(Role.MEMORY))


def _is_only_appended_to(access: Access) -> bool:
    return access.uses & ~(Use.WROTE | Use.LOOKED) == Use.APPENDED


def _is_under(path: str, folders: set[str]) -> bool:
    return bool(folders) and not folders.isdisjoint(paths.parents(path))


def _only_walked_through(trace: Trace) -> list[str]:
    """The likes of `.git` that a search listed and read nothing from. Listings leave those out too."""
    folders = [path for path in trace.listings if paths.last_name(path) in known_tools.CACHES]
    read = [path for path, before, uses in trace.accesses if before and before.is_file and uses & Use.READ]
    return [folder for folder in folders if not any(paths.is_within(path, folder) for path in read)]
