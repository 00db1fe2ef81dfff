"""The byte gate of `--check`: what a task wrote in its copy, against what the working tree holds."""

import os
import shlex
from collections.abc import Set
from pathlib import Path

from toolchain.base import paths
from toolchain.base.diagnostics import Findings, Fix, Place
from toolchain.gate import compare, explain
from toolchain.tasks.cache.entry import Products
from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.execute import outputs
from toolchain.tasks.graph.task import Plan, Task
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.states import ABSENT, State


def compare_with_working_tree(
    task: Task,
    plan: Plan,
    checkout: Checkout,
    copy: Disk,
    products: Products,
    rewritten: Set[str],
    fingerprint: Fingerprint,
) -> Findings:
    """Report each committed output that differs, and each other file that the task has `rewritten`."""
    disk = checkout.disk
    made = dict(products.files) if task.committed else {}
    now = outputs.found(task, disk) if task.committed else {}
    made |= {name: state for name in rewritten if (state := copy.state(name)) != ABSENT}
    now |= {name: state for name in rewritten if (state := disk.state(name)) != ABSENT}
    differing = {path for path in made.keys() | now.keys() if made.get(path) != now.get(path)}
    findings = Findings()
    if not differing:
        return findings

    def shown(path: str) -> Path:
        return Path(plan.shown(path))

    inputs = fingerprint.files().items()
    sources = tuple(shown(path) for path, state in inputs if state.is_file and not paths.is_outside(path))
    expected = {
        shown(path): compare.Artifact(_content(made[path], copy.path(path)), sources, source_kind="task")
        for path in differing & made.keys()
    }
    found = {shown(path): _content(now[path], disk.path(path)) for path in differing & now.keys()}
    drifts = compare.drifts(expected, found)
    argv = ("planish", "run", task.name)
    rerun = f"run `{shlex.join(argv)}`" if plan.noxfile else "run it again without `--check`"
    fixes = (Fix(argv, destroys=False),) if plan.noxfile else ()
    by_hand = "delete it, or if it is your own, leave it out of the outputs with `!PATH`"
    removed = set(map(shown, rewritten))
    repairs = {it.path: rerun if it.expected or it.path in removed else by_hand for it in drifts}
    for diagnostic in explain.report(drifts, shown("."), repairs):
        findings.append(diagnostic._replace(fixes=fixes) if diagnostic.help == rerun else diagnostic)
    # These differ in state, and yet the gate found the same bytes.
    for path in sorted(expected.keys() - repairs.keys()):
        message = f"`{path.as_posix()}` differs from what its task generates in its executable bit"
        findings.error("gate/changed", message, Place(path.as_posix()), rerun, fixes)
    return findings


def _content(state: State, file: str) -> bytes:
    """The bytes to compare. For anything but a file, such as a link, they are the text of its state."""
    return Path(file).read_bytes() if state.is_file else os.fsencode(state.text)
