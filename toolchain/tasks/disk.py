"""What is on disk now: the state of one path, or of all that a pattern matches.

A state is a file's digest, with `+x` if it is executable, or a word for anything else.
No time enters one. Times serve only to skip hashing a file whose mode, size, inode and
both times are as they were, and never for a file that was new when it was hashed.
"""

import marshal
import os
import stat
import sys
import time
from _thread import allocate_lock
from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256
from operator import attrgetter, itemgetter
from typing import Any

from toolchain.base import machine
from toolchain.tasks.patterns import Pattern, Selection, is_within, parents, tail_regex

ABSENT, FOLDER, SPECIAL, UNREADABLE, LINK = "absent", "folder", "special", "unreadable", "link:"

# Neither listings nor globs see these, which come and go with no bearing on a result.
CACHES = frozenset({".git", ".planish", ".nox", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"})

# With fewer than this for each, another process costs more than it saves.
PATTERNS_FOR_A_PROCESS = 30

Stamp = tuple[int, int, int, int, int]
stamp_of: Callable[[os.stat_result], Stamp] = attrgetter(
    "st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino"
)
Memo = dict[Any, Any]


class Group:
    """The files that one pattern matches."""

    __slots__ = ("_known", "count", "digest", "links", "stamps")

    def __init__(self, stamps: bytes, digest: str, known: bytes, count: int, links: list[str]) -> None:
        self.stamps = stamps
        """Differs whenever any of the files was touched."""
        self.digest, self._known, self.count = digest, known, count
        self.links = links
        """Where the links among them really lead."""

    def known(self) -> dict[str, tuple[Stamp, str]]:
        found: dict[str, tuple[Stamp, str]] = marshal.loads(self._known)
        return found

    def states(self) -> dict[str, str]:
        return {name: state for name, (_, state) in self.known().items()}


class Disk:
    """Answers are kept until `forget`. Paths are relative to `root`, or absolute."""

    def __init__(self, root: str, memo: Memo, shared_memo: Callable[[], Memo]) -> None:
        self.root, self._prefix = root, root.rstrip("/") + "/"
        self._memo, self._shared_memo = memo, shared_memo
        self.learned: Memo = {}
        """What was added to the memos."""
        self._answers: dict[str, dict[Any, Any]] = {}
        self._groups: dict[str, dict[Any, Any]] = {}
        self.true_facts: set[tuple[str, str]] = set()
        """Facts of the machine that were found to hold."""
        self._epoch = 0
        self._lock = allocate_lock()

    def path(self, name: str) -> str:
        return name if name[:1] == "/" or name[1:3] == ":/" else self._prefix + name

    def forget(self, names: Iterable[str] | None = None) -> None:
        """These files were written, or else a task ran. Groups outlive one that kept to its outputs."""
        with self._lock:
            self._epoch += 1
            if names is None:
                self._answers, self.true_facts = {}, set()
            for name in names or ():
                for place in (name, *parents(name), *self._groups.pop(_THROUGH_LINKS, ())):
                    self._answers.pop(place, None)
                    self._groups.pop(place, None)

    def forget_groups(self) -> None:
        """Any file may have been written."""
        with self._lock:
            self._epoch += 1
            self._answers, self._groups = {}, {}

    def remembered(self, name: str, question: object, answer: Callable[..., Any], *arguments: Any) -> Any:
        """An answer about `name` or what is under it."""
        kept = self._groups if answer == self.scan else self._answers
        if (found := kept.get(name, _NOTHING).get(question)) is None:
            epoch = self._epoch
            found = answer(*arguments)
            with self._lock:
                # An answer that was found while a task wrote may be out of date already.
                if epoch == self._epoch:
                    self._keep(kept, name, question, found)
        return found

    def look_ahead(self, patterns: Sequence[Pattern]) -> None:
        """Scan on every core, if there is enough to scan. This must come before any thread starts."""

        def some(index: int, count: int) -> tuple[list[tuple[Pattern, Group]], Memo]:
            return [(p, self.scan(p, ())) for p in patterns[index::count] if count > 1], self.learned

        for groups, learned in machine.shares(some, len(patterns) // PATTERNS_FOR_A_PROCESS):
            self.learned.update(learned)
            self._memo.update(learned)
            for pattern, group in groups:
                self._keep(self._groups, pattern.base, (pattern.tail, (), True), group)

    def _keep(self, kept: dict[str, dict[Any, Any]], name: str, question: object, found: object) -> None:
        kept.setdefault(name, {})[question] = found
        if isinstance(found, Group) and found.links:
            kept.setdefault(_THROUGH_LINKS, {})[name] = True

    def state(self, name: str, mask: Callable[[str, bytes], bytes] | None = None) -> str:
        """What is at a path, with no last link followed. `mask` edits a small file before it is hashed."""
        try:
            stamp = stamp_of(os.lstat(self.path(name)))
        except (OSError, ValueError):
            return ABSENT
        if not stat.S_ISREG(stamp[0]):
            return self._hash(name, stamp)
        key = (name, "masked") if mask else name
        known = self._memo.get(key)
        if known is None or known[0] != stamp:
            # Tools are large, and the same for every checkout.
            known = self._shared_memo().get(key) if name[0] == "/" else None
            started = clock()
            if known is None or known[0] != stamp:
                known = (stamp, self._hash(name, stamp, mask))
            if is_settled(stamp, started):
                self._memo[key] = self.learned[key] = known
        return known[1]

    def group(self, pattern: Pattern, excluded: tuple[Pattern, ...], *, follow: bool = True) -> Group:
        """Inputs follow links and leave out installed tools. Outputs, with `follow` off, do neither."""
        question = (pattern.tail, excluded, follow)
        return self.remembered(pattern.base, question, self.scan, pattern, excluded, follow)  # type: ignore[no-any-return]

    def scan(self, pattern: Pattern, excluded: tuple[Pattern, ...], follow: bool = True) -> Group:
        """The group as it is at this moment."""
        started = clock()
        walk = _Walk(self.path, pattern, excluded, follow)
        names, stamps, links = walk.names, walk.stamps, walk.links
        signature = marshal.dumps((names, stamps), 2)
        key = (*pattern, follow, *map(tuple, excluded))
        earlier = self._memo.get(key)
        if earlier and earlier[0] == signature:
            return Group(signature, earlier[1], earlier[2], len(names), links)
        reusable = marshal.loads(earlier[2]) if earlier else {}
        settled_before = earlier[3] if earlier else 0
        known: dict[str, tuple[Stamp, str]] = {}
        for name, stamp in sorted(zip(names, stamps, strict=True)):
            old = reusable.get(name)
            if old is None or old[0] != stamp or not is_settled(stamp, settled_before):
                old = (stamp, self._hash(name, stamp))
            known[name] = old
        digest, packed = sha256(listing(known)).hexdigest(), marshal.dumps(known)
        settled = not stamps or is_settled(max(stamps, key=itemgetter(3)), started)
        self._memo[key] = self.learned[key] = (signature if settled else b"", digest, packed, started)
        return Group(signature, digest, packed, len(names), links)

    def outputs(
        self, selection: Selection, scratch: tuple[Pattern, ...], *, fresh: bool = False
    ) -> dict[str, str]:
        states: dict[str, str] = {}
        find = self.scan if fresh else self.group
        for pattern in selection.included:
            states |= find(pattern, selection.excluded + scratch, follow=False).states()
        return states

    def files(self, names: Iterable[str]) -> dict[str, str]:
        """The states of those that are there, with links followed."""
        groups = (self.group(Pattern(name, ""), ()) for name in names)
        return {name: state for group in groups for name, state in group.states().items()}

    def names(self, folder: str) -> list[str]:
        try:
            return os.listdir(self.path(folder))
        except (OSError, ValueError):
            return []

    def _hash(self, name: str, stamp: Stamp, mask: Callable[[str, bytes], bytes] | None = None) -> str:
        mode, path = stamp[0], self.path(name)
        try:
            if stat.S_ISLNK(mode):
                return LINK + os.readlink(path)
            if not stat.S_ISREG(mode):
                return FOLDER if stat.S_ISDIR(mode) else SPECIAL
            descriptor = os.open(path, _READ)
        except OSError:
            return UNREADABLE
        try:
            chunk = os.read(descriptor, min(stamp[1] + 1, _CHUNK))
            whole = len(chunk) == stamp[1]
            digest = sha256(mask(name, chunk) if mask and whole else chunk)
            while not whole and (chunk := os.read(descriptor, _CHUNK)):
                digest.update(chunk)
        finally:
            os.close(descriptor)
        return digest.hexdigest() + "+x" if mode & 0o100 else digest.hexdigest()


def listing(known: dict[str, tuple[Stamp, str]]) -> bytes:
    """What a group's digest is the digest of."""
    return "".join([f"{name}\0{state}\0" for name, (_, state) in known.items()]).encode(
        errors="surrogateescape"
    )


def read_listing(content: bytes) -> dict[str, str]:
    parts = content.decode(errors="surrogateescape").split("\0")
    return dict(zip(parts[::2], parts[1::2], strict=False))


def is_of_machine(fact: str) -> bool:
    """Whether a fact is about something outside the project, which no restored output can change."""
    return fact.startswith(("file:/", "above:"))


def is_file(state: str) -> bool:
    return len(state) in (64, 66) and not state.startswith(LINK)


def stamp_at(path: str) -> Stamp | None:
    try:
        return stamp_of(os.lstat(path))
    except OSError:
        return None


def clock() -> int:
    """A time that no later change to a file can be stamped before."""
    # Linux stamps files from its coarse clock, which Python has no name for.
    return time.clock_gettime_ns(5) if sys.platform == "linux" else time.time_ns() - 20_000_000


def is_settled(stamp: Stamp, now: int) -> bool:
    """Whether any change after `now` must give another stamp. Windows has no change time to show it."""
    whole_seconds = stamp[3] % 1_000_000_000 == 0
    return stamp[3] + 2_000_000_000 * whole_seconds < now and sys.platform != "win32"


class _Walk:
    """The files that one pattern matches, with their stamps, and where the links on the way lead."""

    def __init__(
        self, path: Callable[[str], str], pattern: Pattern, excluded: tuple[Pattern, ...], follow: bool
    ) -> None:
        self.names: list[str] = []
        self.stamps: list[Stamp] = []
        self.links: list[str] = []
        self._path, self._tail, self._excluded, self._follow = path, pattern.tail, excluded, follow
        base = pattern.base
        if (status := self._base_status(path(base))) is None:
            return
        if stat.S_ISDIR(status.st_mode):
            self._top = base.rstrip("/") + "/" if base else ""
            self._pending: list[tuple[str, tuple[str, ...]]] = [(self._top, ())]
            for folder, followed in self._pending:
                self._visit(folder, followed)
        elif not pattern.tail and not any(p.matches(base) for p in excluded):
            self.names.append(base)
            self.stamps.append(stamp_of(status))

    def _base_status(self, path: str) -> os.stat_result | None:
        try:
            status = os.lstat(path)
            if not stat.S_ISLNK(status.st_mode):
                return status
            self.links.append(os.path.realpath(path))
            return os.stat(path) if self._follow or os.path.isdir(path) else status
        except OSError:
            return None

    def _visit(self, folder: str, followed: tuple[str, ...]) -> None:
        """`followed` holds the targets of the links by which we came here."""
        follow, excluded, cut = self._follow, self._excluded, len(self._top)
        wanted = tail_regex(self._tail).match if self._tail else None
        try:
            with os.scandir(self._path(folder)) as scan:
                entries = list(scan)
        except (FileNotFoundError, NotADirectoryError):
            # A task that runs beside us has just removed it.
            return
        if follow and folder != self._top and any(entry.name == "pyvenv.cfg" for entry in entries):
            return
        for entry in entries:
            name = folder + entry.name
            if excluded and any(p.matches(name) for p in excluded):
                continue
            linked = follow and entry.is_symlink() and os.path.exists(entry.path)
            if entry.is_dir(follow_symlinks=linked):
                if entry.name not in CACHES and not (follow and entry.name == "node_modules"):
                    self._queue(name, followed, linked)
            elif (not wanted or wanted(name[cut:])) and entry.name != ".git":
                try:
                    self.stamps.append(stamp_of(entry.stat(follow_symlinks=linked)))
                except FileNotFoundError:
                    continue
                self.names.append(name)
                if linked:
                    self.links.append(os.path.realpath(entry.path))

    def _queue(self, name: str, followed: tuple[str, ...], linked: bool) -> None:
        tail, inner = self._tail, name[len(self._top) :]
        too_deep = tail and "**" not in tail and inner.count("/") >= tail.count("/")
        if too_deep and not tail_regex(tail).match(inner):
            return
        if linked:
            path = self._path(name)
            target, here = (os.path.realpath(p).replace(os.sep, "/") for p in (path, os.path.dirname(path)))
            # A link to a folder that we are already in would lead round for ever.
            if target in followed or is_within(here, target):
                return
            self.links.append(target)
            followed = (*followed, target)
        self._pending.append((name + "/", followed))


_CHUNK = 1 << 18
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)
_NOTHING: dict[Any, Any] = {}
_THROUGH_LINKS = "\0"
