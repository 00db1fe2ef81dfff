"""The calls on files that differ between systems, with one meaning on all of them.

Use these in place of their namesakes in `os`. On Windows a junction is a link, `st_ctime_ns` is the
time of the last change, and no file is executable. A name may be of any length, a read-only file
can be removed, and a file that another program has open is waited for.
"""

import os
import sys
from contextlib import suppress
from stat import S_IRWXU, S_ISDIR, S_ISLNK

if sys.platform == "win32":
    from toolchain.base.fs_windows import (
        entry_is_link,
        entry_status,
        long,
        lstat,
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
    entry_is_link = os.DirEntry.is_symlink
    entry_status = os.DirEntry.stat

__all__ = [
    "entry_is_folder",
    "entry_is_link",
    "entry_status",
    "is_folder",
    "is_link",
    "long",
    "lstat",
    "make_writable",
    "readlink",
    "remove_tree",
    "rename",
    "replace",
    "rmdir",
    "stat",
    "symlink",
    "unlink",
]


def is_link(path: "str | os.PathLike[str]") -> bool:
    return S_ISLNK(_mode(path))


def is_folder(path: "str | os.PathLike[str]") -> bool:
    """Whether a folder is at `path`, and not only a link to one."""
    return S_ISDIR(_mode(path))


def entry_is_folder(entry: "os.DirEntry[str]") -> bool:
    """The same, for an entry of a listing."""
    return entry.is_dir(follow_symlinks=False) and not entry_is_link(entry)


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


def _mode(path: "str | os.PathLike[str]") -> int:
    try:
        return lstat(path).st_mode
    except (OSError, ValueError):
        return 0
