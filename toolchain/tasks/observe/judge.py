"""Judge a trace: which paths become facts, which reads were undeclared, and what spoils the pass.

Everything that a task looked at is a fact, unless its key already covers it or it is the
task's own. Being a tool only excuses a file from being declared.

Invariant: `judge` is a function of values. It touches no disk; `recording` does that for it.
"""

import stat
from collections.abc import Callable, Container, Mapping, Set
from typing import NamedTuple

from toolchain.base import locations, paths
from toolchain.tasks import known_tools
from toolchain.tasks.cache.facts import About, Fact, Facts, Hidden, size_state
from toolchain.tasks.graph.patterns import NOTHING, Selection
from toolchain.tasks.known_tools import Role, known
from toolchain.tasks.observe.footprint import Footprint
from toolchain.tasks.observe.installed import Machine, Tools
from toolchain.tasks.observe.naming import Names, way_down
from toolchain.tasks.observe.trace import Access, Trace, Use
from toolchain.tasks.state.states import ABSENT, PRESENT, Stamp

_WRITING = Use.WROTE | Use.APPENDED | Use.CHANGED


class Scope(NamedTuple):
    """What one task declared."""

    temporary: str
    keyed: Container[str] = ()
    """The real paths of the files in its key."""
    declared: Selection = NOTHING
    """Its inputs and corpora."""
    is_readable: Callable[[str], bool] = lambda path: False
    """Whether a path is among its `tools`, its outputs, or those of all that it requires."""
    hidden: Hidden = Hidden()
    scratch: Selection = NOTHING
    """Its own. To read from another task's scratch is an undeclared read."""
    aside: Set[str] = frozenset()
    """What was kept out of its way, as the state of an earlier build."""
    kept: Container[str] = ()
    """Its outputs from the run before, if this one is warm."""
    is_leftover: Callable[[str], bool] = lambda name: False
    """Whether some task has left this in the checkout without declaring it."""
    is_built: Callable[[str], bool] = lambda name: False
    """Whether a file is some task's output, which a clean checkout would lack."""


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


class Verdict:
    def __init__(self, spoilers: list[str], reached_index: bool) -> None:
        self.answered: Facts = {}
        """The facts that the trace itself answers."""
        self.to_ask: list[Fact] = []
        """The facts that the disk must answer."""
        self.listed: dict[Fact, list[str]] = {}
        """The listings, each with the names that the task saw."""
        self.relied_on: dict[str, tuple[str, Stamp]] = {}
        """By path, the name and stamp of each file that must not change until `to_ask` is answered."""
        self.installed: set[str] = set()
        """Which of those belong to tools."""
        self.undeclared: list[str] = []
        self.spoilers = spoilers
        """Why the pass may not be stored."""
        self.stale_bytecode: list[str] = []
        self.footprint = Footprint()
        self.reached_index = reached_index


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
        self.verdict = Verdict(spoilers=list(trace.gaps), reached_index=trace.reached_index)
        self.tools = Tools(machine, aftermath.marked)
        found = (access.path for access in trace.accesses if access.before)
        self.names = Names(machine, self.tools, scope.declared.included, found)

        made = [access.path for access in trace.accesses if not access.before and access.did(Use.WROTE)]
        self.own_folders = {path for path in made if not (now := aftermath.stamps[path]) or not now.is_file}
        self.tidied_away = {path for path in made if not aftermath.stamps[path]}
        self.logs = {access.path for access in trace.accesses if self.is_log(access)}
        self.volatile = tuple(f"{machine.home}/{folder}/" for folder in known(Role.VOLATILE))
        self.index_caches = tuple(f"{machine.home}/{start}" for start in known(Role.INDEX))
        self.written_in: dict[str, list[str]] = {}
        for path in {*made, *self.logs}:
            self.written_in.setdefault(paths.parent(path), []).append(paths.last_name(path))
        self.remade: Set[str] = frozenset()
        self.around_volatile = {folder for path in self.volatile for folder in paths.parents(path)}
        ignored = (scope.temporary, *machine.cache_parts, *_only_walked_through(trace))
        self.ignored_folders = tuple(f"{folder}/" for folder in ignored)

    def decide(self) -> Verdict:
        covered = self.names.above | self.judge_git_excludes()
        self.trace_footprint()
        for access in self.trace.accesses:
            if access.path.startswith(self.index_caches) and access.did(Use.READ):
                self.verdict.reached_index = True
            if (
                access.path not in self.scope.keyed
                and access.path not in covered
                and not self.is_ignored(access.path)
            ):
                self.judge_access(access)
        for folder, names in self.trace.listings.items():
            if folder in paths.parents(self.machine.repository):
                self.judge_listing_above(folder, names)
            elif not self.is_ignored(folder) and not _is_under(f"{folder}/.", self.tidied_away):
                self.judge_listing(folder, names)
        self.judge_sizes()
        self.judge_programs()
        return self.verdict

    def trace_footprint(self) -> None:
        footprint = self.verdict.footprint
        own = [access for access in self.trace.accesses if self.may_hold_products(access.path)]
        stamps = self.aftermath.stamps
        # A file that it only renamed keeps its inode, its size and its time, and is no more its own for that.
        renamed = {it.before._replace(changed=0) for it in own if it.before and stamps[it.path] is None}
        for access in own:
            name = self.names.name(access.path)
            after = stamps[access.path]
            footprint.add(name, access, after)
            if after and access.path in self.logs:
                footprint.logs.add(name)
            if after and after.is_file and after._replace(changed=0) in renamed:
                footprint.disown(name)
        footprint.elsewhere = {it.path for it in self.trace.accesses if self.is_changed_elsewhere(it)}
        if self.scope.aside:
            self.remade = self.scope.aside & footprint.written_in()

    def is_changed_elsewhere(self, access: Access) -> bool:
        path, before, uses = access
        if not uses & _WRITING or paths.is_within(path, self.machine.repository):
            return False
        after = self.aftermath.stamps[path]
        is_file = any(it and it.is_file for it in (before, after))
        return is_file and after != before and not (self.is_ignored(path) or self.may_hold_products(path))

    def may_hold_products(self, path: str) -> bool:
        repository = self.machine.repository
        if not paths.is_within(path, repository):
            return path.startswith(self.volatile) and known_tools.state_root(path, Role.WARM) is not None
        inner = path[len(repository) :].split("/")
        return known_tools.CACHES.isdisjoint(inner) and path != repository and not self.is_ignored(path)

    def judge_sizes(self) -> None:
        """A size that came with a listing counts wherever the listing does, and a tool's does not."""
        counted = {
            paths.child(paths.joined(self.machine.root, fact.name), entry)
            for fact, entries in (self.verdict.listed.items() if self.trace.sizes else ())
            if not fact.in_home
            for entry in entries
        }
        # What it came to by name has been judged already.
        counted.difference_update(access.path for access in self.trace.accesses)
        for path, size in self.trace.sizes:
            if path not in counted or path in self.scope.keyed or self.tools.is_tool(path):
                continue
            if not self.is_hidden(Access(path, None, Use.WROTE)):
                self.verdict.answered |= dict.fromkeys(self.names.facts(About.SIZE, path), size_state(size))

    def judge_programs(self) -> None:
        """For each name that it tried in a folder on PATH, ask where PATH leads, as far as it went."""
        order = {folder: number for number, folder in enumerate(self.machine.program_folders)}
        tries: dict[str, list[tuple[int, bool]]] = {}
        for path, before, uses in self.trace.accesses:
            folder, _, name = path.rpartition("/")
            if folder in order and not uses & Use.WROTE:
                tries.setdefault(name, []).append((order[folder], before is not None))
        for name, tried in tries.items():
            went_on = not max(tried)[1]
            hits = sum(was_there for _, was_there in tried)
            self.verdict.to_ask.append(Fact(About.PROGRAM, name, number=hits + went_on))
        # Python lists the folder of its script, so only listing two folders counts as a search of all PATH.
        if len(order.keys() & self.trace.listings.keys()) > 1:
            self.verdict.to_ask.append(Fact(About.PROGRAM))

    def judge_listing_above(self, folder: str, names: list[str]) -> None:
        """Above the repository, unrelated files come and go. Only the names that tools search for count."""
        for name in LANDMARKS:
            path = paths.joined(folder, name)
            if name in names:
                self.answer(About.EXISTENCE, path, present=True)
            else:
                self.verdict.answered |= dict.fromkeys(self.facts_of_absence(path), ABSENT)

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
        elif _is_under(path, self.own_folders) or self.is_cache_met_in_a_listing(path):
            pass
        elif access.did(Use.READ) or not access.did(Use.WROTE):
            self.judge_present(path, before, read=access.did(Use.READ))
        elif access.did(Use.READ_LATER) and before == self.aftermath.stamps[path]:
            # The write failed, so what the task went on to read was not its own.
            self.judge_present(path, before, read=True)
        elif access.did(Use.LOOKED):
            self.answer(About.EXISTENCE, path, present=True)
            if not self.aftermath.stamps[path]:
                # A replay would not delete the file, so it must not happen where the file is.
                self.answer(About.FILE, path, present=False)

    def judge_missing(self, access: Access) -> None:
        path = access.path
        now = self.aftermath.stamps[path]
        # A task that makes a file and leaves it there must cope with finding it next time.
        # One that removes it again, as with a lock, may need it to be absent.
        needs_absence = access.did(Use.LOOKED | Use.READ) or (access.did(Use.FOUND_FREE) and not now)
        if not needs_absence or _is_under(path, self.tidied_away):
            return
        is_in_reach = paths.is_within(path, self.machine.repository) or self.machine.is_personal(path)
        if now and access.did(Use.WROTE) and is_in_reach and path not in self.logs:
            # It is a leftover, or a tool's own file in the home folder. The pass is true without it.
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
        is_forbidden = before.is_file and not is_tool and not self.may_read(path)
        # A search stats all that it lists, but to ask for a built file by name is to rely on it.
        was_listed = paths.parent(path) in self.trace.listings
        if is_forbidden and (read or (not was_listed and self.scope.is_built(name))):
            self.verdict.undeclared.append(name)
        if read and stat.S_ISFIFO(before.mode):
            self.verdict.spoilers.append(f"it read from the pipe {name}, which it did not make")
        about = About.TOOL if is_tool and not paths.is_absolute(name) else About.FILE
        if paths.last_name(path) == known_tools.GIT and not read:
            # A worktree's `.git` is a file and a clone's a folder, but most tools only ask if it is there.
            about = About.EXISTENCE
        self.verdict.to_ask += self.names.facts(about, path)
        self.verdict.relied_on[path] = (name, before)
        if is_tool:
            self.verdict.installed.add(path)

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
        hidden = self.scope.hidden
        footprint = self.verdict.footprint
        name = self.names.name(folder)
        is_leftover = (
            name in footprint.created and not hidden.outputs.matches(name) and not hidden.lies_under(name)
        )
        is_a_cache = known_tools.is_bytecode(folder) or hidden.scratch.matches(name)
        if is_a_cache or is_leftover or self.is_aside(name):
            return

        def is_left_out(entry: str) -> bool:
            inner = f"{name}/{entry}" if name else entry
            is_own = inner in footprint.created or inner in self.scope.aside or self.scope.is_leftover(inner)
            return paths.child(folder, entry) in self.logs or (is_own and not hidden.outputs.matches(inner))

        left_out = tuple(sorted(filter(is_left_out, {*names, *self.written_in.get(folder, ())})))
        # What it removed is not there when the next run asks.
        gone = {entry for entry in names if self.is_removed(paths.child(folder, entry))}
        lasting = [entry for entry in names if entry not in gone and entry not in left_out]
        for fact in self.names.facts(About.LISTING, folder):
            self.verdict.listed[fact._replace(left_out=left_out)] = lasting

    def answer(self, about: About, path: str, *, present: bool) -> None:
        self.verdict.answered |= dict.fromkeys(self.names.facts(about, path), PRESENT if present else ABSENT)

    def may_read(self, path: str) -> bool:
        spellings = (self.names.name(path), path, paths.relative(path, self.machine.root))
        if self.scope.hidden.scratch.matches(spellings[0]):
            return False
        if known_tools.state_root(path, Role.WARM, Role.RESIDUE):
            return True
        # A file that matches its inputs is outside the key only if it is a leftover, or has just appeared.
        return any(map(self.scope.is_readable, spellings)) or self.scope.declared.matches(spellings[0])

    def is_log(self, access: Access) -> bool:
        """Whether it only appended there. In a folder that the task made, that is an ordinary product."""
        after = self.aftermath.stamps[access.path]
        has_grown = access.is_only_appended_to and (after is None or after.size > 0)
        return has_grown and not _is_under(access.path, self.own_folders)

    def is_cache_met_in_a_listing(self, path: str) -> bool:
        """Listings leave out caches such as `.pytest_cache`, so a stat of a listed one must not count."""
        folder, _, name = path.rpartition("/")
        return name in known_tools.CACHES and name != known_tools.GIT and folder in self.trace.listings

    def is_removed(self, path: str) -> bool:
        name = self.names.name(path)
        return path in self.tidied_away or (
            name in self.verdict.footprint.removed and self.scope.hidden.outputs.matches(name)
        )

    def is_aside(self, name: str) -> bool:
        """Whether it lies in state that was set aside, and that the task has made anew."""
        return paths.is_in_any(name, self.remade)

    def is_hidden(self, access: Access) -> bool:
        """Whether the path is its own output, is in some scratch, or is a folder on the way to those."""
        hidden = self.scope.hidden
        name = self.names.name(access.path)
        if paths.is_absolute(name):
            return False
        if hidden.lies_under(name) or self.is_aside(name):
            return True
        if hidden.scratch.matches(name):
            return self.scope.scratch.matches(name) or access.did(Use.WROTE) or not access.did(Use.READ)
        is_folder = name in self.verdict.footprint.folders
        is_own = access.did(Use.WROTE | Use.APPENDED | Use.CHANGED) or name in self.scope.kept
        return hidden.outputs.matches(name) and (is_folder or is_own)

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


LANDMARKS = known(Role.LANDMARK)
_VOLATILE_NAMES = known(Role.VOLATILE_NAME)
_KERNEL = tuple(f"{folder}/" for folder in known(Role.KERNEL))
_MEMORY = tuple(f"{folder}/" for folder in known(Role.MEMORY))


def _is_under(path: str, folders: set[str]) -> bool:
    return bool(folders) and not folders.isdisjoint(paths.parents(path))


def _only_walked_through(trace: Trace) -> list[str]:
    """The folders such as `.git` that a search listed, and read nothing from. Listings leave them out too."""
    folders = [path for path in trace.listings if paths.last_name(path) in known_tools.CACHES]
    read = (path for path, before, uses in trace.accesses if before and uses & Use.READ and before.is_file)
    read_from = {folder for path in (read if folders else ()) for folder in paths.parents(path)}
    return [folder for folder in folders if folder not in read_from]
