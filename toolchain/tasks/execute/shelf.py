"""Where the user's files wait while a task runs, and where they go if the task takes their place.

Invariant: nothing on a shelf is deleted unless the same bytes are in the working tree, a task made
it, or the caller says that it exists elsewhere. A killed run leaves its shelf for the next one to empty.
"""

import errno
import filecmp
import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress

from toolchain.base import fs, locations, locks, paths, permissions
from toolchain.base.diagnostics import Findings, Place, counted, listed
from toolchain.gate import displaced
from toolchain.tasks import known_tools
from toolchain.tasks.graph.task import Plan
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk

SHELVES = f"{locations.STATE}/{locations.SHELVES}"
# More than this are displaced as one folder, in which they keep their paths.
_MOST_LOOSE_FILES = 10
_NEAR, _FAR = "near", "far"
_IN_THE_WAY = "a task has taken its place, and Planish did not write it"


class Shelf:
    """The files that are kept for one task. They are named as the disk names them."""

    def __init__(self, checkout: Checkout, label: str) -> None:
        self._checkout = checkout
        self._disk = checkout.disk
        self._folder = f"{checkout.root}/{SHELVES}/{label}"

    def move_in(self, name: str) -> None:
        """Take a file or a folder out of the working tree."""
        self._make_folder()
        if fs.is_folder(self._disk.path(name)) and os.path.ismount(self._disk.path(name)):
            for entry in self._disk.names(name):
                self.move_in(f"{name}/{entry}")
        else:
            _move(self._disk.path(name), self.path(name))

    def copy_in(self, name: str) -> None:
        """Keep a copy of a file or a link, in case the task replaces it."""
        self._make_folder()
        os.makedirs(fs.long(paths.parent(self.path(name))), exist_ok=True)
        with suppress(FileNotFoundError):
            _copy(self._disk.path(name), self.path(name))

    def drop(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(FileNotFoundError):
                fs.make_writable(paths.parent(self.path(name)))
                fs.unlink(self.path(name))
                self._prune(name)

    def path(self, name: str) -> str:
        """Where a file of this name is kept. A checkout that is moved takes its own files along."""
        real = paths.joined(self._checkout.root, name)
        if paths.is_within(real, self._checkout.repository):
            return f"{self._folder}/{_NEAR}/{paths.relative(real, self._checkout.repository)}"
        root = paths.root_of(real)
        drive = root.removesuffix("/").encode().hex()
        return f"{self._folder}/{_FAR}{drive}/{real[len(root) :]}"

    def empty(self, plan: Plan, findings: Findings, removed: Iterable[str] = ()) -> None:
        """Put every file back, or displace it if its place is taken or the task `removed` it."""
        if not os.path.isdir(self._folder):
            return
        unwanted = {name: self.path(name) for name in removed if fs.lexists(self.path(name))}
        self._displace(unwanted, plan, findings)
        homeless: dict[str, str] = {}
        for part in self._disk.names(self._folder):
            if part == _NEAR:
                self._return_all(f"{self._folder}/{part}", self._checkout.repository, homeless)
            elif part.startswith(_FAR):
                drive = bytes.fromhex(part.removeprefix(_FAR)).decode()
                self._return_all(f"{self._folder}/{part}", f"{drive}/", homeless)
        self._displace(homeless, plan, findings)
        fs.remove_tree(self._folder)

    def _make_folder(self) -> None:
        """It is private, since a file may have been private only through the folder that it came from."""
        permissions.make_private_folder(self._folder)

    def _displace(self, files: dict[str, str], plan: Plan, findings: Findings) -> None:
        """What the ledger proves to be some task's work is dropped, as when two tasks share a folder."""
        made_as = self._checkout.ledger.made_as
        disk = Disk(self._folder)
        ours = {name for name in filter(made_as, files) if disk.state(files[name]) in made_as(name)}
        displace({name: file for name, file in files.items() if name not in ours}, plan, findings)
        self.drop(ours)
        for name in files:
            self._prune(name)

    def _prune(self, name: str) -> None:
        """Remove the folders that held only this file, or they would be put back."""
        with suppress(OSError):
            for folder in paths.parents(self.path(name)):
                if folder == self._folder:
                    break
                fs.rmdir(folder)

    def _return_all(self, folder: str, home: str, homeless: dict[str, str]) -> None:
        fs.make_writable(folder)
        for entry in list(os.scandir(fs.long(folder))):
            kept = paths.entered(entry.path)
            place = paths.joined(home, entry.name)
            name = paths.relative(place, self._checkout.root)
            is_folder = fs.entry_is_folder(entry)
            if is_folder and entry.name == known_tools.BYTECODE:
                continue
            if not fs.lexists(place) and _moved_back(kept, place):
                continue
            if is_folder:
                self._return_all(kept, place, homeless)
            elif not _same(kept, place):
                homeless[name] = kept


def displace(files: dict[str, str], plan: Plan, findings: Findings, why: str = _IN_THE_WAY) -> None:
    """Move files to a new place in `.planish/displaced/`, and say so.

    `files` has where each one is now, by its name in the project.
    """
    if not files:
        return
    help = f"{why}; delete it if you do not need it"
    stem = displaced.new_name(plan.root)
    if len(files) > _MOST_LOOSE_FILES:
        for name, file in files.items():
            _move(file, f"{plan.root}/{stem}/{name.removeprefix(paths.root_of(name)).replace('../', '')}")
        message = f"moved {counted(len(files), 'file')} to `{plan.shown(stem)}`: {listed(sorted(files), 3)}"
        findings.warn("task/displaced", message, Place(plan.shown(stem)), help)
        return
    for number, (name, file) in enumerate(sorted(files.items()), 1):
        target = f"{stem}{number}-{paths.last_name(name)[-60:]}"
        _move(file, f"{plan.root}/{target}")
        message = f"moved the earlier `{plan.shown(name)}` to `{plan.shown(target)}`"
        findings.warn("task/displaced", message, Place(plan.shown(name)), help)


def recover(plan: Plan, checkout: Checkout, findings: Findings) -> None:
    """Empty the shelves that killed runs have left, whatever has become of their tasks."""
    for label in checkout.disk.names(SHELVES):
        with locks.held(locks.of_checkout(checkout.root, label), lambda: True) as abandoned:
            if abandoned:
                Shelf(checkout, label).empty(plan, findings)
                checkout.disk.forget_all()


def _same(one: str, other: str) -> bool:
    if fs.is_link(one) or fs.is_link(other):
        return fs.is_link(one) and fs.is_link(other) and fs.readlink(one) == fs.readlink(other)
    return os.path.isfile(fs.long(other)) and filecmp.cmp(fs.long(one), fs.long(other), shallow=False)


def _moved_back(kept: str, place: str) -> bool:
    """False if a file now stands where one of its folders was, or if its folder is read-only."""
    try:
        _move(kept, place)
    except (NotADirectoryError, FileExistsError, FileNotFoundError, PermissionError):
        return False
    return True


def _move(source: str, target: str) -> None:
    os.makedirs(fs.long(paths.parent(target)), exist_ok=True)
    mode = fs.lstat(source).st_mode
    # Only a folder that may be written to can be given another parent.
    fs.make_writable(source)
    try:
        fs.rename(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _move_to_another_disk(source, target)
    if stat.S_ISDIR(mode):
        os.chmod(fs.long(target), stat.S_IMODE(mode))


def _move_to_another_disk(source: str, target: str) -> None:
    if fs.is_folder(source):
        os.makedirs(fs.long(target), stat.S_IRWXU, exist_ok=True)
        for name in os.listdir(fs.long(source)):
            _move(f"{source}/{name}", f"{target}/{name}")
        fs.rmdir(source)
    else:
        _copy(source, target)
        fs.unlink(source)


def _copy(source: str, target: str) -> None:
    if fs.is_link(source):
        fs.symlink(fs.readlink(source), target)
    else:
        shutil.copy2(fs.long(source), fs.long(target))
