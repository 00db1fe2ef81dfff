"""Links in a copy. On Windows a symbolic link needs a privilege, so a junction or a copy stands in for it."""

import os
import shutil
import sys

from toolchain.base import fs, paths


def make_link(target: str, place: str) -> None:
    """Make `place` lead to the absolute `target`. On Windows it may be copied, so it must be complete."""
    if sys.platform != "win32":
        fs.symlink(target, place)
    elif os.path.isfile(target):
        shutil.copy2(fs.long(target), fs.long(place))
    elif os.path.isdir(target):
        try:
            fs.symlink(target, place)
        except OSError:
            # Not every file system has junctions, and none leads to a network share.
            if not paths.is_within(place, target):
                shutil.copytree(fs.long(target), fs.long(place), dirs_exist_ok=True)
