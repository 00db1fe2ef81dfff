"""Who may use a file, as a POSIX mode on every system.

Windows keeps an access list in place of a mode. There, a mode that gives others nothing stands for a
list that names the current user alone. With any other mode, a file inherits the list of its folder.
"""

import os
import sys
from contextlib import suppress
from stat import S_IMODE, S_IRWXG, S_IRWXO, S_IRWXU

from toolchain.base import fs

if sys.platform == "win32":
    from toolchain.base import permissions_windows as windows


def is_private(mode: int) -> bool:
    return not mode & (S_IRWXG | S_IRWXO)


def of(path: "str | os.PathLike[str]") -> int:
    """The mode of a file, with any link followed."""
    mode = S_IMODE(fs.stat(path).st_mode)
    if sys.platform == "win32" and windows.is_private(fs.long(path)):
        return mode & S_IRWXU
    return mode


def change(path: str, mode: int) -> None:
    os.chmod(fs.long(path), mode)
    if sys.platform == "win32" and is_private(mode):
        windows.make_private(fs.long(path))


def create(path: str, flags: int, mode: int) -> int:
    """Open a new file for writing, as `os.open` does. It has its mode from its first moment."""
    if sys.platform == "win32" and is_private(mode):
        return windows.create_private_file(path)
    return os.open(path, flags, mode)


def make_private_folder(path: str) -> None:
    """Make a folder for its owner alone, unless it exists."""
    os.makedirs(fs.long(os.path.dirname(path)), exist_ok=True)
    with suppress(FileExistsError):
        if sys.platform == "win32":
            windows.create_private_folder(fs.long(path))
        else:
            os.mkdir(path, S_IRWXU)
