"""Paths as text, for code that handles too many of them to afford `pathlib`.

Invariant: a path here is written with `/`, and a drive in upper case. One that comes from the
system or from a user passes once through `entered` or `real`, and is plain text from then on.
A relative path has no `./`, and the folder that it starts from is the empty path.
"""

import os
import posixpath
from collections.abc import Callable, Set
from functools import lru_cache

Locate = Callable[[str], str]
"""Says where a path really is."""


def entered(path: "str | os.PathLike[str]") -> str:
    """Convert a path of this system into our spelling."""
    drive, rest = os.path.splitdrive(os.fspath(path))
    return (drive.upper() + rest).replace(os.sep, "/")


def real(path: "str | os.PathLike[str]") -> str:
    """The absolute path with every link followed, in our spelling."""
    return entered(os.path.realpath(path))


def relative(path: str, start: str) -> str:
    """The way from `start` to `path`, which may begin with `..`."""
    if path.startswith(f"{start}/"):
        return path[len(start) + 1 :]
    return entered(os.path.relpath(path, start))


def joined(folder: str, name: str) -> str:
    """The path that `name` leads to from `folder`, with no `.` or inner `..` left."""
    return posixpath.normpath(name if is_absolute(name) else posixpath.join(folder, name))


def parent(path: str) -> str:
    folder, slash, _ = path.rpartition("/")
    return folder or slash


def last_name(path: str) -> str:
    return path.rpartition("/")[2]


@lru_cache(1 << 14)
def parents(path: str) -> tuple[str, ...]:
    """The folders around a path, innermost first. The last is the empty path, or the system's root."""
    folder = parent(path)
    return () if folder == path else (folder, *parents(folder))


def is_absolute(path: str) -> bool:
    return path[:1] == "/" or path[1:3] == ":/"


def is_outside(path: str) -> bool:
    """Whether a path leaves the folder that it starts from."""
    return is_absolute(path) or path.startswith("../") or path == ".."


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` itself or lies under it."""
    if not folder:
        return not is_outside(path)
    return path.startswith(folder) and (len(path) == len(folder) or path[len(folder)] == "/" or folder == "/")


def is_in_any(path: str, folders: Set[str]) -> bool:
    """Whether `path` is one of these or lies under one."""
    return bool(folders) and (path in folders or not folders.isdisjoint(parents(path)))
