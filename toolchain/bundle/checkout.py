"""Refuse a recipe whose files git has not fully checked out.

Git is asked only where the disk shows a sign of that. A task that reads git's index is reused in no
other clone, so an ordinary `pack` must not read it.
"""

import os
import re
from collections.abc import Iterable, Iterator
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files, fs, git, locations
from toolchain.base.diagnostics import Findings
from toolchain.base.paths import entered
from toolchain.bundle.recipe import Recipe

_GIT = ".git"
_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"
# Git keeps the first in a sparse checkout, and the second while a merge, rebase or cherry-pick is stopped.
_SIGNS = ("info/sparse-checkout", "MERGE_MSG")
_ONE_PATH = re.compile(rb"[^\0-\x1f]{1,1024}")


class _Gap(Enum):
    """A reason why a path is not as the repository has it: a code, a fact and the way out."""

    SUBMODULE = (
        "package/not-checked-out",
        "is a submodule that is not checked out",
        "run `git submodule update --init --recursive`",
    )
    SPARSE = (
        "package/not-checked-out",
        "is left out of this sparse checkout",
        "add its folder with `git sparse-checkout add`",
    )
    UNMERGED = ("package/conflict", "has a merge conflict", "resolve the conflict, and `git add` the file")


class _Entry(NamedTuple):
    """A row of git's index."""

    path: Path
    mode: str
    is_skipped: bool
    is_unmerged: bool


def require_checked_out(recipe: Recipe) -> None:
    """Raise `Refused` if a resource, or part of one, is not checked out or is still being merged."""
    sources = {files.real(item.source): item for item in recipe.items}
    folders = {folder for source in sources for folder in _folders_of(source)}
    listings = {folder: set(os.listdir(fs.long(folder))) for folder in folders}
    hollow = {folder for folder in folders if listings[folder] <= {_GIT}}
    # Any other folder is in the same repository as its parent.
    outermost = [folder for folder in folders if _GIT in listings[folder] or folder.parent not in folders]
    findings = Findings()
    for path, gap in _gaps(outermost, hollow):
        around = [sources[folder] for folder in (path, *path.parents) if folder in sources]
        within = (item for source, item in sources.items() if source.is_relative_to(path))
        if item := next(iter(around), None) or (next(within, None) if path in hollow else None):
            code, fact, help = gap.value
            name = git.relative(path, Path.cwd())
            findings.error(code, f"`{name}` {fact}", recipe.locate(item.at), help)
    findings.refuse_if_failed()


def is_link_as_text(source: Path, content: bytes) -> bool:
    """Tell whether a file is a link that git wrote as text, as it does with `core.symlinks` off."""
    if not _ONE_PATH.fullmatch(content):
        return False
    target = os.fsdecode(content)
    if not (target.startswith(("../", "./")) or fs.lexists(source.parent / target)):
        return False
    real = files.real(source)
    return any(entry.mode == _LINK_MODE for entry in _index(real.parent, real.name))


def _folders_of(source: Path) -> Iterator[Path]:
    """List the folders of a folder, itself included. For anything else, give the nearest one around it."""
    if not source.is_dir():
        yield next(folder for folder in source.parents if folder.is_dir())
    for folder, inner, _ in os.walk(fs.long(source)):
        inner[:] = [name for name in inner if name != _GIT and not fs.is_link(Path(folder, name))]
        yield Path(entered(folder))


def _gaps(folders: Iterable[Path], hollow: set[Path]) -> Iterator[tuple[Path, _Gap]]:
    """Find the gaps in the repositories of these folders. Those in `hollow` hold no more than a `.git`."""
    suspects = {top for top in set(map(_top, folders)) if top and _shows_a_sign(top)}
    for folder in hollow:
        if top := _top(folder.parent):
            suspects.add(top)
        elif _is_in_gitmodules(folder):
            yield folder, _Gap.SUBMODULE
    for top in suspects:
        for entry in _index(top, "."):
            if entry.is_unmerged:
                yield entry.path, _Gap.UNMERGED
            elif entry.is_skipped and not fs.lexists(entry.path):
                yield entry.path, _Gap.SPARSE
            elif entry.mode == _SUBMODULE_MODE and entry.path in hollow:
                yield entry.path, _Gap.SUBMODULE


def _top(folder: Path) -> Path | None:
    top = locations.repository_top(folder.as_posix())
    return Path(top) if top else None


def _shows_a_sign(top: Path) -> bool:
    own = top / _GIT
    # In a worktree or a submodule, `.git` is a file that names the folder.
    if own.is_file():
        own = top / os.fsdecode(files.read(own)).removeprefix("gitdir:").strip()
    return any(os.path.exists(own / sign) for sign in _SIGNS)


def _is_in_gitmodules(folder: Path) -> bool:
    """Tell whether a folder is a submodule, in an export that has no repository to ask."""
    for top in folder.parents:
        if os.path.isfile(listing := top / ".gitmodules"):
            paths = re.findall(r"(?m)^\s*path\s*=\s*(.*?)\s*$", os.fsdecode(files.read(listing)))
            return git.relative(folder, top) in paths
    return False


def _index(folder: Path, name: str) -> Iterator[_Entry]:
    """Read the index's rows for a file or a folder, which is named from `folder`."""
    question = ("--literal-pathspecs", "ls-files", "-z", "-t", "--stage", "--", name)
    for (tag, mode, _, stage), path in git.rows(folder, *question):
        yield _Entry(folder / path, mode, is_skipped=tag == "S", is_unmerged=stage != "0")
