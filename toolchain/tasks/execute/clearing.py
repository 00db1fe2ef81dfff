"""Clear away what tasks made earlier, so that a run finds what it would on a clean checkout."""

from contextlib import suppress
from pathlib import Path

from toolchain.base import fs, git, paths
from toolchain.tasks import known_tools
from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.execute.outputs import Outputs, delete
from toolchain.tasks.execute.shelf import displace
from toolchain.tasks.graph.owners import Owners
from toolchain.tasks.graph.task import Task
from toolchain.tasks.observe.installed import Tools
from toolchain.tasks.state.states import FOLDER, States, stamp_at

_NO_LONGER_MADE = "a task wrote it, but it is no task's output any more, so a clean checkout would lack it"


def delete_own(task: Task, freshness: Freshness, tools: Tools) -> States:
    """Delete what a task made earlier, and return that. Its outputs and its leftovers go together."""
    plan = freshness.plan
    checkout = freshness.checkout
    ledger = checkout.ledger
    in_use = {path for path in ledger.leftovers(task.name) if tools.is_in_use(paths.joined(plan.root, path))}
    made = ledger.other_files.get(task.name) or {}
    if made:
        # What git has taken in since, such as a lock file or a snapshot, is part of a clean checkout.
        tracked, _, refusal = freshness.leftovers.index.tracked()
        if refusal:
            message = f"all leftovers of `{task.name}` count as untracked, since {refusal}"
            freshness.findings.warn("git/refused", message)
        for spared in (set(map(paths.folded, in_use)), tracked):
            made = {path: it for path, it in made.items() if not paths.is_in_any(paths.folded(path), spared)}
    if not task.committed:
        made |= Outputs(task, plan, checkout).ours
    delete(made, checkout.disk, freshness.leftovers.files(task, ledger.leftovers(task.name)))
    checkout.disk.forget(made)
    ledger.other_files.set(task.name, None)
    return made


def delete_bytecode(inputs: list[str], kept_until: int) -> None:
    """Delete the `.pyc` files beside some inputs.

    Python trusts one by its source's size and time, which an edit can keep. One that was written by
    the time `kept_until` stays, if nothing has touched its source since it was written.
    """
    for file in known_tools.bytecode_beside(inputs):
        bytecode = stamp_at(file)
        if bytecode and bytecode.changed <= kept_until:
            source = stamp_at(paths.real(known_tools.source_of(file)))
            if source and 0 < source.changed < bytecode.changed:
                continue
        with suppress(OSError):
            fs.unlink(file)


def release_outputs(names: list[str], freshness: Freshness) -> None:
    """See to the outputs of tasks that are gone, or that declare others by now.

    Each passes to the task that declares it now. Of the rest, those that git ignores are displaced.
    One that git tracks or would add has become a source, and so has one that was edited.
    """
    plan = freshness.plan
    disk = freshness.checkout.disk
    ledger = freshness.checkout.ledger
    owners = Owners(plan)
    inherited: dict[str, States] = {}
    abandoned: States = {}
    for name in names:
        for path, state in (ledger.outputs.get(name) or {}).items():
            heirs = owners.of(path)
            (inherited.setdefault(heirs[0], {}) if heirs else abandoned)[path] = state
        ledger.outputs.set(name, None)
        ledger.declared.set(name, None)
    for name, states in inherited.items():
        ledger.own(plan, name, states | (ledger.outputs.get(name) or {}))

    folders = {path: state for path, state in abandoned.items() if state == FOLDER}
    files = {path for path in abandoned.keys() - folders if disk.state(path) == abandoned[path]}
    if files:
        files = git.ignored(Path(plan.root), files)
    displace({path: disk.path(path) for path in files}, plan, freshness.findings, _NO_LONGER_MADE)
    delete(folders, disk)
    disk.forget_all()
