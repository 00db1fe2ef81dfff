"""Scratch: a build's incremental state, which is kept only while it cannot decide a result.

A warm build looks at neither its compiler nor an undeclared header, and believes
modification times. So scratch survives only from a pass, untouched, to a run in which
nothing but declared files changed, each to a newer time. The old facts then carry over.
"""

import os
import shutil
import time
from hashlib import sha256

from toolchain.tasks import patterns
from toolchain.tasks.checkout import Checkout
from toolchain.tasks.disk import stamp_of
from toolchain.tasks.facts import Facts
from toolchain.tasks.fingerprint import Fingerprint, differences
from toolchain.tasks.store import make_writable
from toolchain.tasks.task import Task

MARKER = ".planish-scratch"


def foreign(task: Task, checkout: Checkout) -> str | None:
    """A scratch folder that holds files and that we did not create, and so may not empty."""
    for name, path in _folders(task, checkout).items():
        usable = not os.path.islink(path) and os.path.isdir(path)
        if os.path.lexists(path) and not (
            usable and (os.path.exists(f"{path}/{MARKER}") or not os.listdir(path))
        ):
            return name
    return None


def prepare(task: Task, fingerprint: Fingerprint, facts: Facts, *, force: bool) -> dict[str, str]:
    """Keep or empty the scratch. Returns the facts that carry over."""
    checkout = facts.checkout
    carried = None if force else _carried(task, fingerprint, facts)
    checkout.remember("scratch", task.name, None)
    if carried is None:
        for path in _folders(task, checkout).values():
            os.makedirs(path, exist_ok=True)
            _empty(path)
    return carried or {}


def finish(task: Task, checkout: Checkout, passed: tuple[Fingerprint, dict[str, str]] | None) -> None:
    for path in _folders(task, checkout).values():
        # A task may have removed its scratch and made it again.
        if os.path.isdir(path) and not os.path.islink(path):
            _mark(path)
    if passed:
        checkout.remember(
            "scratch", task.name, (passed[0].declared, passed[1], time.time_ns(), _stamps(task, checkout))
        )


def _carried(task: Task, fingerprint: Fingerprint, facts: Facts) -> dict[str, str] | None:
    checkout = facts.checkout
    match checkout.recall("scratch", task.name):
        case (dict(declared), dict(observed), int(ended), str(stamps)):
            modified = {
                name: known[0][2]
                for part in fingerprint.parts.values()
                for name, known in part.group.known().items()
            }
            changes = differences(declared, fingerprint, checkout.store)
            only_edits = all(old and new and modified.get(name, 0) > ended for name, old, new in changes)
            if only_edits and stamps == _stamps(task, checkout) and facts.hold(observed):
                return observed
    return None


def _folders(task: Task, checkout: Checkout) -> dict[str, str]:
    return {
        pattern.base: checkout.disk.path(pattern.base) for pattern in patterns.select(task.scratch).included
    }


def _empty(top: str) -> None:
    make_writable(top)
    _mark(top)
    for folder, folders, _ in os.walk(top):
        for name in folders:
            make_writable(f"{folder}/{name}")
    for entry in list(os.scandir(top)):
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry.path)
        elif entry.name != MARKER:
            os.unlink(entry.path)


def _mark(path: str) -> None:
    if not os.path.exists(f"{path}/{MARKER}"):
        with open(f"{path}/{MARKER}", "w") as stream:
            stream.write("Planish made this folder, and empties it whenever its contents could be stale.\n")


def _stamps(task: Task, checkout: Checkout) -> str:
    digest = sha256()
    for top in _folders(task, checkout).values():
        for folder, folders, names in sorted(os.walk(top)):
            stamps = [(name, stamp_of(os.lstat(f"{folder}/{name}"))) for name in sorted(folders + names)]
            digest.update(repr(stamps).encode())
    return digest.hexdigest()
