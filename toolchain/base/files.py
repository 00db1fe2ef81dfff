"""Bounded reads, atomic writes, digests and folder listings.

A missing or oversized input is a refusal. Any other failure of the system stays an
`OSError`, because it says nothing about the input.
"""

import os
import stat
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from toolchain.base import machine
from toolchain.base.diagnostics import Place, refusal

MIB = 1 << 20
MAX_BYTES = 256 * MIB
STDIN = Path("-")


def read(path: Path, limit: int = MAX_BYTES) -> bytes:
    """The bytes of a file, or of standard input for `-`."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else open(path, "rb", 0) as stream:
            # Small files, which are nearly all, must not cost a buffer as large as the limit.
            chunks, size = [], 0
            while size <= limit and (chunk := stream.read(max(size, 1 << 16))):
                chunks.append(chunk)
                size += len(chunk)
    except (FileNotFoundError, NotADirectoryError):
        raise refusal("file/missing", f"`{shown(path)}` does not exist", place(path)) from None
    except IsADirectoryError:
        raise refusal("file/not-a-file", f"`{shown(path)}` is a folder, not a file", place(path)) from None
    if size > limit:
        message = f"`{shown(path)}` is larger than the limit of {limit // MIB} MiB"
        raise refusal("file/too-large", message, place(path))
    return b"".join(chunks)


def write(path: Path, content: bytes) -> bool:
    """Put `content` at `path`, whole or not at all. False if it was there already."""
    path = real(path)
    mode = None
    with suppress(FileNotFoundError, NotADirectoryError):
        status = path.stat()
        mode = stat.S_IMODE(status.st_mode)
        if status.st_size == len(content) and path.read_bytes() == content:
            return False
    make_folder(path.parent)
    draft = aside(path)
    try:
        with open(draft, "xb") as stream:
            stream.write(content)
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
    return True


def create(path: Path, content: bytes, mode: int = 0o666) -> None:
    """Make a file that must not exist yet. It is whole, and has its mode, from its first moment."""
    make_folder(path.parent)
    # With the suffix, whatever keeps `*.key` out of git also covers the draft that a killed run leaves.
    draft = Path(f"{aside(path)}{path.suffix}")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(content)
        os.link(draft, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def folder_aside(parent: Path) -> Iterator[Path]:
    """A hidden folder to work in, removed afterwards. Those that killed runs left go after a day."""
    import shutil
    import time

    made = [folder for folder in (parent, *parent.parents) if not folder.exists()]
    for left in parent.glob(".planish-*.tmp"):
        with suppress(OSError):
            if left.stat().st_mtime < time.time() - 86_400:
                shutil.rmtree(left)
    make_folder(draft := aside(parent / "_"))
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            for folder in made:
                folder.rmdir()


@contextmanager
def taking_turns(folder: Path) -> Iterator[None]:
    """One process at a time, except on Windows. The system drops the lock of one that dies."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        # Some network file systems lock no folders.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        blocker = Path(os.path.relpath(existing))
        message = f"`{shown(blocker)}` is a file, where a folder is needed"
        raise refusal("file/not-a-folder", message, place(blocker)) from None


def aside(path: Path) -> Path:
    """An unused, hidden name beside `path`, from which a rename is atomic."""
    return path.with_name(f".planish-{os.urandom(6).hex()}.tmp")


def exists(path: Path) -> bool:
    """From Python 3.14, `Path.exists` takes what it may not look at for absent. A gate must not."""
    return bool(_mode(path))


def is_folder(path: Path) -> bool:
    return stat.S_ISDIR(_mode(path))


def walk(folder: Path, skip: Collection[str] = ()) -> Iterator[Path]:
    """Every file under `folder` in a fixed order, through links, but not in dot-folders or `skip`."""
    seen: set[tuple[int, int]] = set()
    pending = [folder] if is_folder(folder) else []
    while pending:
        current = pending.pop()
        status = current.stat()
        if status.st_ino and (status.st_dev, status.st_ino) in seen:
            continue
        seen.add((status.st_dev, status.st_ino))
        with os.scandir(current) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            if not entry.is_dir():
                yield current / entry.name
            elif not entry.name.startswith(".") and entry.name not in skip:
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
    return Path(machine.cache_folder())


def shipped(name: str) -> Path:
    """A file of the repository that the wheel carries too, by its path in the repository."""
    package = Path(__file__).parent.parent
    return (package / "shipped" if (package / "shipped").is_dir() else package.parent) / name


def _mode(path: Path) -> int:
    try:
        return os.stat(path).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return 0
