"""Give a copy a git repository of its own, which borrows the objects of the real one."""

import os
import shutil
from pathlib import Path

from toolchain.base import paths
from toolchain.tasks.known_tools import GitFolders

BULK = frozenset({"objects", "worktrees", "modules", "lfs"})
"""The parts of a git folder that are too large to copy."""
_LEADING_BACK = frozenset({"commondir", "gitdir", "fsmonitor--daemon.ipc"})
"""The parts that lead to the real checkout."""


def copy_without_objects(git: GitFolders, copy: str) -> None:
    """Make one git folder at `copy`, of a worktree's own folder and the one that it shares."""
    if not os.path.isdir(git.shared):
        return

    def left_out(folder: str, _: list[str]) -> frozenset[str]:
        is_top = paths.entered(folder) in git
        return BULK | _LEADING_BACK if is_top else frozenset()

    for folder in dict.fromkeys((git.shared, git.own)):
        shutil.copytree(folder, copy, ignore=left_out, dirs_exist_ok=True)
    borrow_objects(copy, git.shared)


def borrow_objects(copy: str, real: str) -> None:
    """Let the git folder `copy` read the objects of the git folder `real`."""
    alternates = Path(copy, "objects/info/alternates")
    alternates.parent.mkdir(parents=True)
    alternates.write_bytes(os.fsencode(f"{real}/objects\n"))
