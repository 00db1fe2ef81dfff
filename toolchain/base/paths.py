"""Paths as text, for code that handles too many of them to afford `pathlib`.

Invariant: a path here is written with `/`, and a drive in upper case. One that comes from the
system or from a user passes once through `entered` or `real`, and is plain text from then on.
A relative path has no `./`, and the folder that it starts from is the empty path.
Only a root ends in a slash: `/`, `C:/` or `//SERVER/SHARE/`.

Where case is ignored, a path keeps the spelling that the disk has. What a user typed may have
another, so it is compared by `is_within` or `folded`.
"""

import os
import posixpath
import sys
from collections.abc import Callable, Set
from functools import lru_cache

Locate = Callable[[str], str]
"""Says where a path really is."""

HAS_DRIVES = sys.platform == "win32"
IGNORES_CASE = sys.platform in ("win32", "darwin")
"""Whether `Out.txt` and `out.txt` are one file, as they are on this system's usual disks."""


def entered(path: "str | os.PathLike[str]") -> str:
    """Convert a path of this system into our spelling."""
    text = os.fspath(path)
    if not HAS_DRIVES:
        return text
    text = text.replace("\\", "/")
    if text.startswith(_LONG_PREFIXES):
        if text[4:8].upper() == "UNC/":
            text = f"//{text[8:]}"
        elif text[5:6] == ":":
            text = text[4:]
    root = root_of(text)
    return root.upper() + text[len(root) :]


def real(path: "str | os.PathLike[str]") -> str:
    """The absolute path with every link followed, in our spelling."""
    return entered(os.path.realpath(path))


def absolute(path: "str | os.PathLike[str]") -> str:
    """The absolute path with no link followed, in our spelling."""
    return entered(os.path.abspath(path))


def search_folders(search_path: str) -> list[str]:
    """The entries of a value such as `PATH`'s. Windows allows quotes around one, and skips an empty one."""
    if not HAS_DRIVES:
        return search_path.split(":")
    return [entered(entry) for entry in search_path.replace('"', "").split(";") if entry]


def root_of(path: str) -> str:
    """The root that a path starts from. A relative path has none."""
    if path[1:3] == ":/":
        return path[:3]
    if HAS_DRIVES and path.startswith("//") and not path.startswith(_DEVICE_PREFIXES):
        return "/".join(path.split("/")[:4]) + "/"
    return "/" if path[:1] == "/" else ""


def is_root(path: str) -> bool:
    return path[-1:] == "/" and path == root_of(path)


def relative(path: str, start: str) -> str:
    """The way from `start` to `path`, which may begin with `..`. To another drive, it is the whole path."""
    if path.startswith(f"{start}/"):
        return path[len(start) + 1 :]
    try:
        return entered(os.path.relpath(path, start))
    except ValueError:
        return absolute(path)


def joined(folder: str, name: str) -> str:
    """The path that `name` leads to from `folder`, with no `.` or inner `..` left."""
    path = name if is_absolute(name) else posixpath.join(folder, name)
    root = root_of(path)
    if root == "/" and name[:1] == "/":
        return root_of(folder)[:-1] + posixpath.normpath(path)
    if len(root) > 1:
        return root[:-1] + posixpath.normpath("/" + path[len(root) :].lstrip("/"))
    return posixpath.normpath(path)


def child(folder: str, name: str) -> str:
    """The path of `name` in a folder, which may be a root or the empty path."""
    return f"{folder}/{name}" if folder and folder[-1] != "/" else folder + name


def parent(path: str) -> str:
    folder, slash, _ = path.rpartition("/")
    if HAS_DRIVES and len(folder) < len(root := root_of(path)):
        return root
    return folder or slash


def last_name(path: str) -> str:
    return path.rpartition("/")[2]


@lru_cache(1 << 14)
def parents(path: str) -> tuple[str, ...]:
    """The folders around a path, innermost first. The last is the empty path, or a root."""
    folder = parent(path)
    return () if folder == path else _way_up(folder)


def is_absolute(path: str) -> bool:
    return path[:1] == "/" or path[1:3] == ":/"


def is_outside(path: str) -> bool:
    """Whether a path leaves the folder that it starts from."""
    return is_absolute(path) or path.startswith("../") or path == ".."


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` itself or lies under it."""
    if not folder:
        return not is_outside(path)
    starts = path.startswith(folder) or (IGNORES_CASE and folded(path[: len(folder)]) == folded(folder))
    return starts and (len(path) == len(folder) or path[len(folder)] == "/" or folder[-1] == "/")


def is_in_any(path: str, folders: Set[str]) -> bool:
    """Whether `path` is one of these or lies under one. All must be spelled alike, or be `folded`."""
    return bool(folders) and (path in folders or not folders.isdisjoint(parents(path)))


def folded(path: str) -> str:
    """A text of the same length that is equal for all spellings of one path."""
    if not IGNORES_CASE:
        return path
    if path.isascii():
        return path.lower()
    return "".join(lower if len(lower := letter.upper().lower()) == 1 else letter for letter in path)


@lru_cache(1 << 14)
def _way_up(folder: str) -> tuple[str, ...]:
    """A folder and its `parents`, which all the files in it share. Recursion would fail on a deep path."""
    way = [folder]
    while (folder := parent(folder)) != way[-1]:
        way.append(folder)
    return tuple(way)


_LONG_PREFIXES = ("//?/", "/??/")
_DEVICE_PREFIXES = ("//?/", "//./")
