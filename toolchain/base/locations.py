"""Where things are: Planish itself, the user's cache, the top of a repository, and `.planish/`."""

import os
import sys
from collections.abc import Mapping

from toolchain.base import atomic, fs, paths

PACKAGE = paths.parent(paths.parent(paths.real(__file__)))
STATE = ".planish"
"""The folder in which Planish keeps what it knows about one checkout."""
SHELVES = "aside"
"""The folder within that where the user's files wait while a task runs."""


def shipped(name: str) -> str:
    """A file of Planish's repository that the wheel carries too, by its path in the repository."""
    in_wheel = f"{PACKAGE}/shipped"
    return f"{in_wheel if os.path.isdir(in_wheel) else paths.parent(PACKAGE)}/{name}"


def user_cache() -> str:
    """Planish's folder in the user's cache. It may not exist yet."""
    if sys.platform == "win32":
        caches = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
    else:
        default = "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
        caches = os.environ.get("XDG_CACHE_HOME") or default
    return f"{paths.entered(os.path.expanduser(caches))}/planish"


def movable_cache(environ: Mapping[str, str], default: str = "") -> str:
    """The real folder that `PLANISH_CACHE` names, or else `default` within `user_cache`."""
    return paths.real(environ.get("PLANISH_CACHE") or f"{user_cache()}/{default}")


def repository_top(folder: str) -> str | None:
    """The top of the git checkout that holds a real folder, if one does."""
    around = (folder, *paths.parents(folder))
    return next((top for top in around if fs.lexists(paths.child(top, ".git"))), None)


def make_state_folder(root: "str | os.PathLike[str]") -> str:
    """Make sure that `.planish/` is in `root` and ignores itself in git. Returns its path."""
    folder = paths.child(paths.entered(root), STATE)
    if not os.path.exists(f"{folder}/.gitignore"):
        atomic.write(f"{folder}/.gitignore", [b"*\n"])
    return folder
