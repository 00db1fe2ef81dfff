"""Fill a `Mirror` as a task comes to each path.

Invariant: a path is brought at most once, and only into a folder that itself was brought. So what
the task removed stays removed, and a folder that it made holds only what it put there.
"""

import os
import re
import shutil
import stat
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

from toolchain.base import paths
from toolchain.tasks.observe.guard import Guard
from toolchain.tasks.observe.trace import LONGEST_LOCAL_STATE, Mirror

_OWN_PYTHON = os.fsencode(os.path.dirname(sys.executable) + "/")
_REAL_TREE = ""
"""The lowest layer, in which each path is where it really is."""


class Copy:
    def __init__(self, mirror: Mirror, guard: Guard) -> None:
        self.failures: set[str] = set()
        """Why the copy is not what it should be."""
        self._top = os.path.realpath(os.fsencode(mirror.top))
        os.makedirs(self._top, exist_ok=True)
        # If the copy lies within the real tree, a search would otherwise descend into it for ever.
        self._hidden = {os.fsdecode(self._top), *mirror.hidden}
        self._guard = guard
        _STACK.become(list(reversed(mirror.layers)))
        self._unfinished = {self._top: True}
        """For each folder that may still lack names, whether the real tree adds to it."""
        self._placeholders: dict[bytes, bytes] = {}
        """For each file that is still empty, its source."""
        self._decided: set[bytes] = set()
        self._added_mode = stat.S_IWUSR if mirror.unlocks else 0
        self._origins = set(mirror.origins)
        # A check has an origin for each task, so a text is searched only for the start that they share.
        shared = os.path.commonprefix(mirror.origins)  # noqa: RUF071
        self._start_of_origins = re.compile(re.escape(os.fsencode(shared)))
        self._sources = list(map(_listed_in, mirror.sources))
        self._has_given_sources = False
        self._mention = _mention_of(guard.protected)

    def bring(self, path: bytes) -> None:
        """Make a path whole, if it is in the copy. Its folder was brought before, and is no link."""
        folder = path.rpartition(b"/")[0]
        try:
            if folder in self._unfinished and path not in self._decided:
                with _unnoticed(folder):
                    self._place(path)
            if source := self._placeholders.pop(path, None):
                self._fill(path, source)
        except OSError as error:
            self._fail(path, error)

    def spread(self, folder: bytes) -> None:
        """Give a folder all its names. A file stays an empty placeholder until it is brought."""
        if folder not in self._unfinished:
            return
        real = folder.removeprefix(self._top)
        try:
            names = {*_STACK.folders.get(real, ()), *(_names_in(real) if self._unfinished[folder] else ())}
            with _unnoticed(folder):
                for path in sorted({folder + b"/" + name for name in names} - self._decided):
                    self._place(path)
        except OSError as error:
            # A folder that cannot be listed may still give up its files by name.
            self._fail(folder, error)
        else:
            del self._unfinished[folder]

    def unbrought_sources(self) -> list[bytes]:
        """The places in the copy of the mirror's `sources`, and of all in its layers. They are given once."""
        if self._has_given_sources:
            return []
        self._has_given_sources = True
        return [self._top + real for real in sorted(_STACK.paths().union(*self._sources))]

    def _place(self, path: bytes) -> None:
        """Put a link, an empty folder or a placeholder at the path, unless the engine put something there."""
        self._decided.add(path)
        found = next(self._candidates(path, reversed(self._layers_at(path))), None)
        if not found:
            return
        source, status = found
        if present := _status(path):
            if stat.S_ISDIR(present.st_mode):
                self._open(path)
        elif stat.S_ISDIR(status.st_mode):
            os.mkdir(path)
            # A folder of a layer is often there only to hold a file, so the real one gives the mode.
            self._make_like(path, self._open(path) or status)
        elif stat.S_ISLNK(status.st_mode):
            os.symlink(self._turned(os.readlink(source)), path)
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)
        elif stat.S_ISREG(status.st_mode):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
            self._placeholders[path] = source

    def _open(self, folder: bytes) -> os.stat_result | None:
        """Let names be brought into a folder. Returns the status of the lowest folder that it stands for."""
        candidates = self._candidates(folder, self._layers_at(folder))
        source, status = next((it for it in candidates if stat.S_ISDIR(it[1].st_mode)), (None, None))
        self._unfinished[folder] = source == folder.removeprefix(self._top)
        return status

    def _layers_at(self, path: bytes) -> list[str]:
        """The layers that may hold something for a path of the copy, the lowest first."""
        folder, _, name = path.rpartition(b"/")
        holders = _STACK.folders.get(folder.removeprefix(self._top), {}).get(name, [])
        return [_REAL_TREE, *holders] if self._unfinished[folder] else holders

    def _candidates(self, path: bytes, layers: Iterable[str]) -> Iterator[tuple[bytes, os.stat_result]]:
        """Yield what each of the layers shows for a path of the copy."""
        real = os.fsdecode(path.removeprefix(self._top))
        way = (real, *paths.parents(real))
        for layer in layers:
            is_shown = self._hidden.isdisjoint(layer + step for step in way)
            if is_shown and (status := _status(source := os.fsencode(layer + real))):
                yield source, status

    def _turned(self, target: bytes) -> bytes:
        """The target of a link in the copy, given that of the real link."""
        target = self._moved(target)
        if target.startswith(b"/"):
            for spelling in (target, os.path.realpath(target)):
                if self._guard.protects(spelling):
                    return self._top + spelling
        return target

    def _moved(self, text: bytes) -> bytes:
        """The text with this mirror in place of earlier ones. Their names are equally long."""
        starts = (it.start() for it in self._start_of_origins.finditer(text)) if self._origins else ()
        named = {os.fsdecode(text[start : start + len(self._top)]) for start in starts}
        for origin in named & self._origins:
            text = text.replace(os.fsencode(origin), self._top)
        return text

    def _fill(self, placeholder: bytes, source: bytes) -> None:
        """Copy a file into its placeholder, which keeps the inode that a listing has told the task of."""
        status = os.stat(source)
        if not os.access(source, os.R_OK):
            # The task could not have read the real file either.
            os.truncate(placeholder, status.st_size)
            self._make_like(placeholder, status)
            os.chmod(placeholder, 0)
            return
        is_source = any(source in listed for listed in self._sources)
        with open(source, "rb") as original, open(placeholder, "r+b") as copy:
            if source != placeholder.removeprefix(self._top):
                copy.write(self._moved(original.read()))
            elif is_source or status.st_size > LONGEST_LOCAL_STATE or b"\0" in original.peek():
                shutil.copyfileobj(original, copy)
            else:
                # Local state, such as a venv's script or a CMakeCache.txt, often names the project.
                copy.write(self._mention.sub(lambda found: self._top + found[0], original.read()))
        self._make_like(placeholder, status)

    def _make_like(self, path: bytes, status: os.stat_result) -> None:
        os.chmod(path, stat.S_IMODE(status.st_mode) | self._added_mode)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))

    def _fail(self, path: bytes, error: OSError) -> None:
        real = os.fsdecode(path.removeprefix(self._top))
        self.failures.add(f"{real} could not be copied ({error.strerror})")


class _Stack:
    """The layers of the mirror at hand, indexed by path, since a check has too many to ask each in turn.

    A layer never changes, so the next task of this process keeps the part of the index that it shares.
    """

    def __init__(self) -> None:
        self.folders: defaultdict[bytes, dict[bytes, list[str]]] = defaultdict(dict)
        """For each real folder and each name in it, the layers that hold that name, the lowest first."""
        self._layers: list[str] = []
        self._entries: list[list[list[str]]] = []
        """For each layer, the lists in `folders` that name it."""

    def become(self, layers: list[str]) -> None:
        """Hold just these layers, the first lowest."""
        while self._layers != layers[: len(self._layers)]:
            self._layers.pop()
            for holders in self._entries.pop():
                holders.pop()
        for layer in layers[len(self._layers) :]:
            self._push(layer)

    def paths(self) -> set[bytes]:
        """The real paths at which a layer holds something."""
        return {folder + b"/" + it for folder, names in self.folders.items() for it in names if names[it]}

    def _push(self, layer: str) -> None:
        top = os.fsencode(layer)
        entries = [
            self.folders[folder.removeprefix(top)].setdefault(name, [])
            for folder, folders, files in os.walk(top)
            for name in folders + files
        ]
        for holders in entries:
            holders.append(layer)
        self._layers.append(layer)
        self._entries.append(entries)


_STACK = _Stack()


def _mention_of(folders: set[bytes]) -> re.Pattern[bytes]:
    """Matches where a text names one of the folders. The Python that Planish runs on stays real."""
    any_of = b"|".join(map(re.escape, folders)) or b"(?!)"
    return re.compile(rb"(?<![\w.-])(?!%s)(?:%s)(?![\w.-])" % (re.escape(_OWN_PYTHON), any_of))


@lru_cache(4)
def _listed_in(file: str) -> frozenset[bytes]:
    """The paths in a list of sources. The long one of the project is the same for every task."""
    with open(file, "rb") as stream:
        return frozenset(filter(None, stream.read().split(b"\0")))


def _status(path: bytes) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _names_in(real: bytes) -> list[bytes]:
    with suppress(FileNotFoundError):
        return os.listdir(real or b"/")
    return []


@contextmanager
def _unnoticed(folder: bytes) -> Iterator[None]:
    """Let names be added to a folder, even a read-only one, and leave its mode and time as they were."""
    status = os.stat(folder)
    is_locked = ~status.st_mode & stat.S_IRWXU
    if is_locked:
        os.chmod(folder, status.st_mode | stat.S_IRWXU)
    try:
        yield
    finally:
        if is_locked:
            os.chmod(folder, status.st_mode)
        os.utime(folder, ns=(status.st_atime_ns, status.st_mtime_ns))
