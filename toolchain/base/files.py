"""Bounded reads, atomic writes, digests and folder listings.

A missing or oversized input is a refusal. Any other failure of the system stays an
`OSError`, because it says nothing about the input.
"""

import os
import stat
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from toolchain.base import atomic, fs, locations, paths, permissions
from toolchain.base.diagnostics import Place, Refused, refusal

MIB = 1 << 20
MAX_BYTES = 256 * MIB
STDIN = Path("-")
_DAY = 86_400
# Windows says this of a name with `*` or `?`, which no file can have.
_INVALID_NAME = 123
_named: set[Path] = set()


def read(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The bytes of a file, or of standard input for `-`. A pipe or device must be within `naming`."""
    is_stdin = str(path) == "-"
    kind = stat.S_IFREG if is_stdin else stat.S_IFMT(_mode(path))
    if not kind:
        raise _missing(path)
    if kind == stat.S_IFDIR:
        raise refusal("file/not-a-file", f"`{shown(path)}` is a folder, not a file", place(path))
    if kind != stat.S_IFREG and path not in _named:
        message = f"`{shown(path)}` is a pipe, socket or device, not a file"
        raise refusal("file/not-a-file", message, place(path))
    try:
        with nullcontext(sys.stdin.buffer) if is_stdin else open(fs.long(path), "rb", 0) as stream:
            # Small files, which are nearly all, must not cost a buffer as large as the limit.
            chunks = []
            size = 0
            while size <= limit and (chunk := stream.read(max(size, 1 << 16))):
                chunks.append(chunk)
                size += len(chunk)
    except (FileNotFoundError, NotADirectoryError):
        raise _missing(path) from None
    if size > limit:
        message = f"`{shown(path)}` is larger than the limit of {limit // MIB} MiB"
        raise refusal("file/too-large", message, place(path))
    return b"".join(chunks)


@contextmanager
def naming(named: Collection[Path]) -> Iterator[None]:
    """Let `read` wait for a pipe or a device at these paths, because the user named them."""
    added = set(named) - _named
    _named.update(added)
    try:
        yield
    finally:
        _named.difference_update(added)


def write(
    path: Path, content: bytes, *, durable: bool = False, last_look: Callable[[], None] = lambda: None
) -> bool:
    """Put `content` at `path`, whole or not at all. False if it was there already.

    The options are those of `atomic.write`.
    """
    path = real(path)
    try:
        status = fs.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        make_folder(path.parent)
        atomic.write(str(path), [content], durable=durable, last_look=last_look)
        return True
    if status.st_size == len(content) and Path(fs.long(path)).read_bytes() == content:
        return False
    mode = permissions.of(path)
    atomic.write(str(path), [content], mode, exact_mode=True, durable=durable, last_look=last_look)
    return True


def create(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Make a file that must not exist yet. It is whole, and has its mode, from its first moment."""
    make_folder(path.parent)
    atomic.create(str(path), [content], mode)


@contextmanager
def folder_aside(parent: Path) -> Iterator[Path]:
    """A hidden folder to work in, removed afterwards. Those that killed runs left go after a day."""
    import time

    made = [folder for folder in (parent, *parent.parents) if not folder.exists()]
    for left in parent.glob(atomic.DRAFTS):
        with suppress(OSError):
            if left.stat().st_mtime < time.time() - _DAY:
                fs.remove_tree(left)
    make_folder(draft := Path(atomic.draft_beside(str(parent / "_"))))
    try:
        yield draft
    finally:
        fs.remove_tree(draft)
        with suppress(OSError):
            for folder in made:
                folder.rmdir()


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """An empty folder among the system's temporary files, by its real path. It is removed afterwards."""
    import tempfile

    folder = real(Path(tempfile.mkdtemp(prefix="planish-")))
    try:
        yield folder
    finally:
        fs.remove_tree(folder)


def make_folder(folder: Path) -> None:
    try:
        Path(fs.long(folder)).mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        existing = next(path for path in (folder, *folder.parents) if fs.lexists(path))
        blocker = Path(paths.relative(paths.absolute(existing), os.curdir))
        message = f"`{shown(blocker)}` is a file, where a folder is needed"
        raise refusal("file/not-a-folder", message, place(blocker)) from None


def exists(path: Path) -> bool:
    """Whether anything is at `path`. Unlike `Path.exists`, it raises where it may not look."""
    return bool(_mode(path))


def is_folder(path: Path) -> bool:
    return stat.S_ISDIR(_mode(path))


def walk(folder: Path, skip: Collection[str] = (), dot_folders: Collection[str] = ()) -> Iterator[Path]:
    """Every file under `folder` in a fixed order, through links, but not in `skip` or other dot-folders."""
    seen: set[tuple[int, int]] = set()
    pending = [folder] if is_folder(folder) else []
    while pending:
        current = pending.pop()
        status = os.stat(fs.long(current))
        if status.st_ino and (status.st_dev, status.st_ino) in seen:
            continue
        seen.add((status.st_dev, status.st_ino))
        with os.scandir(fs.long(current)) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if not entry.is_dir():
                yield current / entry.name
            elif entry.name in dot_folders or not (entry.name.startswith(".") or entry.name in skip):
                pending.append(current / entry.name)


def digest(content: bytes) -> str:
    from hashlib import sha256

    return sha256(content).hexdigest()


def normal(path: Path) -> Path:
    """The path without `.` and inner `..` parts, so that equal places compare equal."""
    return Path(os.path.normpath(path))


def real(path: Path) -> Path:
    """Absolute and free of links. Unlike `Path.resolve`, it leaves a loop for the next use to report."""
    return Path(os.path.realpath(path))


def beside(file: Path, written: str) -> Path:
    """A path as written in a settings file, perhaps on Windows, from where that file is."""
    return normal(file.parent / written.replace("\\", "/"))


def shown(path: Path) -> str:
    return "<stdin>" if (text := path.as_posix()) == "-" else text


def place(path: Path, line: int | None = None) -> Place:
    return Place(shown(path), line)


def user_cache() -> Path:
    return Path(locations.user_cache())


def shipped(name: str) -> Path:
    return Path(locations.shipped(name))


def _missing(path: Path) -> Refused:
    return refusal("file/missing", f"`{shown(path)}` does not exist", place(path))


def _mode(path: Path) -> int:
    try:
        return os.stat(fs.long(path)).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return 0
    except OSError as error:
        if getattr(error, "winerror", None) == _INVALID_NAME:
            return 0
        raise
