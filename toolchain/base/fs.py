"""The calls on files that differ between systems, with one meaning on all of them.

Use these in place of their namesakes in `os`. On Windows a junction is a link, `st_ctime_ns` is the
time of the last change, and no file is executable. A name may be of any length, a read-only file
can be removed, and a file that another program has open is waited for.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from stat import S_IRWXU, S_ISDIR, S_ISLNK

from toolchain.base import paths

if sys.platform == "win32":
    from toolchain.base.fs_windows import (
        entry_is_link,
        entry_status,
        lexists,
        long,
        lstat,
        open_to_read,
        readlink,
        rename,
        replace,
        rmdir,
        stat,
        symlink,
        unlink,
    )
else:
    from os import lstat, readlink, rename, replace, rmdir, stat, symlink, unlink

    long = os.fspath
    lexists = os.path.lexists
    entry_is_link = os.DirEntry.is_symlink
    entry_status = os.DirEntry.stat

    def open_to_read(path: str) -> int:
        """A descriptor for a file's bytes. It does not wait, should a pipe have taken the file's place."""
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK)


__all__ = [
    "entry_is_folder",
    "entry_is_link",
    "entry_status",
    "has_other_names",
    "is_folder",
    "is_link",
    "lexists",
    "long",
    "lstat",
    "make_writable",
    "names_in",
    "open_to_read",
    "readlink",
    "remove_tree",
    "rename",
    "replace",
    "rmdir",
    "spelled_as_on_disk",
    "stat",
    "symlink",
    "unlink",
    "walk",
]


def has_other_names(path: str) -> bool:
    """Whether the file at `path` has a hard link elsewhere."""
    try:
        return lstat(path).st_nlink > 1
    except OSError:
        return False


def is_link(path: "str | os.PathLike[str]") -> bool:
    return S_ISLNK(_mode(path))


def is_folder(path: "str | os.PathLike[str]") -> bool:
    """Whether a folder is at `path`, and not only a link to one."""
    return S_ISDIR(_mode(path))


def entry_is_folder(entry: "os.DirEntry[str]") -> bool:
    """The same, for an entry of a listing."""
    return entry.is_dir(follow_symlinks=False) and not entry_is_link(entry)


def walk(top: "str | os.PathLike[str]") -> Iterator[tuple[str, list[str]]]:
    """Each folder at or under `top`, outermost first, with the names of its files. It enters no link."""
    for folder, inner, names in os.walk(long(top)):
        inner[:] = [name for name in inner if not is_link(os.path.join(folder, name))]
        yield paths.entered(folder), names


def make_writable(folder: str) -> None:
    """Give a folder's owner all rights to it. Some tools leave their folders read-only."""
    mode = _mode(folder)
    if S_ISDIR(mode) and ~mode & S_IRWXU:
        with suppress(OSError):
            os.chmod(long(folder), mode | S_IRWXU)


def remove_tree(folder: "str | os.PathLike[str]") -> None:
    """Remove as much as can be of a folder and all that is in it. No link is followed."""
    folders = [long(folder)] if is_folder(folder) else []
    for current in folders:
        make_writable(current)
        with suppress(OSError):
            for entry in list(os.scandir(current)):
                with suppress(OSError):
                    if entry_is_folder(entry):
                        folders.append(entry.path)
                    else:
                        unlink(entry.path)
    for current in reversed(folders):
        with suppress(OSError):
            rmdir(current)


def spelled_as_on_disk(path: str, locate: paths.Locate) -> str:
    """The path with each name in the case that the disk has, as far as it exists."""
    if not paths.IGNORES_CASE or path == paths.root_of(path):
        return path
    spelled = paths.root_of(path)
    for name in path[len(spelled) :].split("/"):
        names = names_in(locate(spelled))
        alike = (other for other in names if paths.folded(other) == paths.folded(name))
        spelled = paths.child(spelled, name if name in names else next(alike, name))
    return spelled


def names_in(folder: "str | os.PathLike[str]") -> list[str]:
    """The names in a folder. One that cannot be listed has none."""
    try:
        return os.listdir(long(folder))
    except (OSError, ValueError):
        return []


def _mode(path: "str | os.PathLike[str]") -> int:
    try:
        return lstat(path).st_mode
    except (OSError, ValueError):
        return 0
