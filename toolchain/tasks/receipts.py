"""Receipts: a folder that says what ran, on which bytes, and how it ended.

    receipt.json    the run, and each task with its digests
    logs/           each task's output
    SHA256SUMS      the digests of those files. Its own digest is the receipt's

A receipt is judged by content, never by commit or place. It shows damage, but only a
signature over its digest can show who wrote it. Writing one is `recording`'s job.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files
from toolchain.base.diagnostics import Findings, Refused, counted, refusal
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.tasks import facts, patterns
from toolchain.tasks.disk import CACHES, Disk
from toolchain.tasks.patterns import Pattern
from toolchain.tasks.task import NONE

FORMAT = 1
SUMS, RECORD = "SHA256SUMS", "receipt.json"


class Receipt(NamedTuple):
    folder: Path
    digest: str
    record: Json

    def digests(self) -> set[str]:
        """Of every file that a task of this run read or wrote."""
        tasks = self.record["tasks"]
        tables = [task["outputs"] for task in tasks]
        tables += [part["files"] for task in tasks for part in task["inputs"]]
        return {state[:64] for table in tables for state in table.values()}


def read_receipt(folder: Path) -> Receipt:
    """Raises `Refused` unless it is intact."""
    if not (folder / SUMS).is_file():
        raise _damaged(folder, f"it has no `{SUMS}`" if folder.exists() else "it does not exist")
    present = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if not path.is_dir()}
    sums = files.read(present.pop(SUMS))
    lines = (line.partition("  ") for line in sums.decode(errors="replace").splitlines())
    listed = {name: digest for digest, _, name in lines}
    contents = {name: files.read(path) for name, path in present.items() if name in listed and path.is_file()}
    found = {name: files.digest(contents[name]) if name in contents else "" for name in present}
    for _, change in _changes(listed, found):
        raise _damaged(folder, change)
    if sums != sums_text(found) or RECORD not in found:
        raise _damaged(folder, f"changed {SUMS}")
    record = jsontext.Document(contents[RECORD], files.shown(folder / RECORD)).value
    if not _is_record(record):
        raise _damaged(folder, f"`{RECORD}` is not a receipt of format {FORMAT}")
    return Receipt(folder, f"sha256:{files.digest(sums)}", record)


def require_passed(receipt: Receipt, findings: Findings) -> None:
    tasks, place = receipt.record["tasks"], files.place(receipt.folder)
    if not receipt.record["ok"] or not tasks:
        how = "failed" if tasks else "ran nothing"
        findings.error("receipt/failed", f"the receipt is of a run that {how}", place)
    elif unsound := [task["name"] for task in tasks if not task["sound"]]:
        message = f"`{unsound[0]}` passed, but its inputs changed while it ran or could not all be seen"
        findings.error("receipt/failed", message, place)


def present_root(receipt: Receipt) -> str:
    """Where its paths start from: the same folder of this repository, or else this noxfile's."""
    folders = [Path.cwd(), *Path.cwd().parents]
    top = next((folder for folder in folders if (folder / ".git").exists()), None)
    if top and receipt.record["commit"]:
        return os.path.realpath(top / str(receipt.record["folder"]))
    with_noxfile = [folder for folder in folders if (folder / "noxfile.py").exists()]
    return str(with_noxfile[0] if with_noxfile and receipt.record["noxfile"] else folders[0])


def compare(receipt: Receipt, root: str, findings: Findings) -> None:
    """Whether the tree at `root` holds the bytes that the receipt's tasks ran on."""
    tasks, place = receipt.record["tasks"], files.place(receipt.folder)
    if changes := list(dict(_Comparison(receipt, root).changes()).values()):
        shown = "; ".join(changes[:5]) + ("; and more" if len(changes) > 5 else "")
        count = counted(len(changes), "file")
        message = f"the receipt is for another tree, in which {count} differed: {shown}"
        findings.error("receipt/stale", message, place, "run the tasks again")
    uncached = [task for task in tasks if task["key"] and task["isolation"] == NONE]
    if blind := [task["name"] for task in uncached if not task["inputs"]]:
        report = findings.warn if any(task["inputs"] for task in tasks) else findings.error
        message = f"`{blind[0]}` declares no inputs, so nothing ties its pass to a tree"
        report("receipt/undeclared", message, place)


def sums_text(digests: Mapping[str, str]) -> bytes:
    return os.fsencode("".join(f"{digests[name]}  {name}\n" for name in sorted(digests)))


# Each path that differs, with how it does.
_Changes = Iterator[tuple[str, str]]


class _Comparison:
    """What tasks built need not be there, as in a fresh clone. If it is, it must be the same."""

    def __init__(self, receipt: Receipt, root: str) -> None:
        self._record, self._disk = receipt.record, Disk(root, {}, dict)
        builders = [task for task in self._record["tasks"] if not task["committed"]]
        self._built = {name for task in builders for name in task["outputs"]}
        # The receipt was not there when it was made, and what a task built aside never was.
        itself = Pattern(os.path.relpath(receipt.folder, root).replace(os.sep, "/"), "")
        self._ignored = [patterns.Selection((itself,), ()), patterns.select(tuple(self._record["scratch"]))]
        self._ignored += [_writes(task) for task in builders if not task["key"]]
        self._transient = self._ignored + [_writes(task) for task in builders]

    def changes(self) -> _Changes:
        yield from self._between(self._record["noxfile"], self._disk.files(self._record["noxfile"]))
        for task in self._record["tasks"]:
            for part in task["inputs"]:
                excluded = tuple(map(patterns.parse, part["except"]))
                group = self._disk.group(patterns.parse(part["pattern"]), excluded)
                yield from self._between(part["files"], group.states())
            now = self._disk.outputs(_writes(task), patterns.select(tuple(self._record["scratch"])).included)
            if not task["committed"]:
                now = {name: state for name, state in now.items() if name in task["outputs"]}
            yield from self._between(task["outputs"], now)
            yield from self._between(task["seen"], self._disk.files(task["seen"]))
            yield from _changes({}, self._lasting(filter(self._exists, task["absent"])))
            for folder, names in task["listed"].items():
                then, there = ([f"{folder}/{n}" for n in side] for side in (names, self._disk.names(folder)))
                yield from _changes(self._lasting(then), self._lasting(there))

    def _between(self, then: Mapping[str, str], now: Mapping[str, str]) -> _Changes:
        for name, change in _changes(then, now):
            unbuilt = name in self._built and name not in now
            if not unbuilt and not any(ignored.matches(name) for ignored in self._ignored):
                yield name, change

    def _lasting(self, names: Iterable[str]) -> dict[str, str]:
        """Without what comes and goes with a build or an install."""
        return {name: facts.PRESENT for name in names if not self._is_transient(name)}

    def _is_transient(self, name: str) -> bool:
        if os.path.basename(name) in (*CACHES, "node_modules") or self._exists(f"{name}/pyvenv.cfg"):
            return True
        return any(
            selection.matches(name) or any(patterns.is_within(p.base, name) for p in selection.included)
            for selection in self._transient
        )

    def _exists(self, name: str) -> bool:
        return os.path.lexists(self._disk.path(name))


def _changes(then: Mapping[str, str], now: Mapping[str, str]) -> _Changes:
    for name in sorted({*then, *now}):
        if then.get(name) != now.get(name):
            yield name, facts.change(name, then.get(name), now.get(name))


def _writes(task: Json) -> patterns.Selection:
    return patterns.select(tuple(task["writes"]))


def _damaged(folder: Path, fault: str) -> Refused:
    message = f"`{files.shown(folder)}` is not an intact receipt: {fault}"
    return refusal("receipt/damaged", message, files.place(folder))


def _is_record(record: Json) -> bool:
    return _fits(record, _RECORD_SHAPE) and record["format"] == FORMAT


def _fits(value: Json, shape: Json) -> bool:
    """A shape is a type, `[ITEM]`, `{str: VALUE}`, or the shapes of the keys that must be there."""
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if not isinstance(shape, dict):
        return isinstance(value, shape) and (shape is not str or (value != "" and "\0" not in value))
    if not isinstance(value, dict):
        return False
    if str in shape:
        return all(_fits(key, str) and _fits(item, shape[str]) for key, item in value.items())
    return all(key in value and _fits(value[key], inner) for key, inner in shape.items())


_STATES = {str: str}
_TASK_SHAPE = {
    **dict.fromkeys(("name", "status", "isolation"), str),
    **dict.fromkeys(("sound", "remote", "committed"), bool),
    "key": object,
    "inputs": [{"pattern": str, "except": [str], "files": _STATES}],
    "seen": _STATES,
    "absent": [str],
    "listed": {str: [str]},
    "outputs": _STATES,
    "writes": [str],
}
_RECORD_SHAPE = {
    "format": int,
    "ok": bool,
    "commit": object,
    "dirty": object,
    "folder": str,
    "noxfile": _STATES,
    "scratch": [str],
    "tasks": [_TASK_SHAPE],
}
