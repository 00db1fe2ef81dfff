"""Fill a `Mirror` as a task comes to each path.

Invariant: a path is brought at most once, and only into a folder that itself was brought. So what
the task removed stays removed, and a folder that it made holds only what it put there.
"""

import os
import re
import shutil
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from toolchain.tasks.observe.guard import Guard
from toolchain.tasks.observe.trace import LONGEST_LOCAL_STATE, Mirror

_OWN_PYTHON = os.fsencode(os.path.dirname(sys.executable) + "/")


class Copy:
    def __init__(self, mirror: Mirror, guard: Guard) -> None:
        self.failures: set[str] = set()
        """Why the copy is not what it should be."""
        self._top = _real(mirror.top)
        os.makedirs(self._top, exist_ok=True)
        # If the copy lies within the real tree, a search would otherwise descend into it for ever.
        self._hidden = {self._top, *(os.fsencode(path).rstrip(b"/") for path in mirror.hidden)}
        self._guard = guard
        self._layers = {self._top: [*map(_real, mirror.layers), b""]}
        """For each folder that may still lack names, the folders that it stands for. The first wins."""
        self._placeholders: dict[bytes, bytes] = {}
        """For each file that is still empty, its source."""
        self._decided: set[bytes] = set()
        self._added_mode = stat.S_IWUSR if mirror.unlocks else 0
        self._origins = list(map(_real, mirror.origins))
        self._sources = set(map(os.fsencode, mirror.sources))
        self._unbrought = sorted(self._sources)
        self._mention = _mention_of(guard.protected)

    def bring(self, path: bytes) -> None:
        """Make a path whole, if it is in the copy. Its folder was brought before, and is no link."""
        folder = path.rpartition(b"/")[0]
        try:
            if folder in self._layers and path not in self._decided:
                with _unnoticed(folder):
                    self._place(path)
            if source := self._placeholders.pop(path, None):
                self._fill(path, source)
        except OSError as error:
            self._fail(path, error)

    def spread(self, folder: bytes) -> None:
        """Give a folder all its names. A file stays an empty placeholder until it is brought."""
        if folder not in self._layers:
            return
        try:
            names = {name for layer in self._layers[folder] for name in _names_in(layer)}
            with _unnoticed(folder):
                for path in sorted({folder + b"/" + name for name in names} - self._decided):
                    self._place(path)
        except OSError as error:
            # A folder that cannot be listed may still give up its files by name.
            self._fail(folder, error)
        else:
            del self._layers[folder]

    def unbrought_sources(self) -> list[bytes]:
        """The places in the copy of the mirror's `sources`. They are given only once."""
        sources = [self._top + real for real in self._unbrought]
        self._unbrought = []
        return sources

    def _place(self, path: bytes) -> None:
        """Put a link, an empty folder or a placeholder at the path, unless the engine put something there."""
        self._decided.add(path)
        found = self._candidates(path)
        if not found:
            return
        source, status = next(iter(found.items()))
        folders = [layer for layer in found if stat.S_ISDIR(found[layer].st_mode)]
        if present := _status(path):
            if stat.S_ISDIR(present.st_mode):
                self._layers[path] = folders
        elif stat.S_ISDIR(status.st_mode):
            os.mkdir(path)
            self._layers[path] = folders
            # A folder of a layer is often there only to hold a file, so the real one gives the mode.
            self._make_like(path, found[folders[-1]])
        elif stat.S_ISLNK(status.st_mode):
            os.symlink(self._turned(os.readlink(source)), path)
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)
        elif stat.S_ISREG(status.st_mode):
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600))
            self._placeholders[path] = source

    def _candidates(self, path: bytes) -> dict[bytes, os.stat_result]:
        """What each layer holds for a path of the copy. The first wins."""
        folder, _, name = path.rpartition(b"/")
        sources = [layer + b"/" + name for layer in self._layers[folder]]
        shown = [source for source in sources if source not in self._hidden]
        return {source: status for source in shown if (status := _status(source))}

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
        for origin in self._origins:
            text = text.replace(origin, self._top)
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
        with open(source, "rb") as original, open(placeholder, "r+b") as copy:
            if source != placeholder.removeprefix(self._top):
                copy.write(self._moved(original.read()))
            elif source in self._sources or status.st_size > LONGEST_LOCAL_STATE or b"\0" in original.peek():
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


def _mention_of(folders: set[bytes]) -> re.Pattern[bytes]:
    """Matches where a text names one of the folders. The Python that Planish runs on stays real."""
    any_of = b"|".join(map(re.escape, folders)) or b"(?!)"
    return re.compile(rb"(?<![\w.-])(?!%s)(?:%s)(?![\w.-])" % (re.escape(_OWN_PYTHON), any_of))


def _real(path: str) -> bytes:
    return os.path.realpath(os.fsencode(path)).rstrip(b"/")


def _status(path: bytes) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def _names_in(layer: bytes) -> list[bytes]:
    with suppress(FileNotFoundError):
        return os.listdir(layer or b"/")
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
