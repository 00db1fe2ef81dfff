"""Receipts: a folder that says what ran, on which bytes, and how it ended.

    receipt.json    the run, and each task with its digests
    logs/           each task's output
    SHA256SUMS      the digests of those files. Its own digest is the receipt's

A receipt is judged by content, never by commit or place. It shows damage, but only a
signature over its digest can show who wrote it. `recording` writes one, `vouching` judges it, and
`versions` knows its earlier formats.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from toolchain.base import files
from toolchain.base.diagnostics import Refused, refusal
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.tasks.cache.differences import file_differences
from toolchain.tasks.cache.facts import About, Fact, Facts
from toolchain.tasks.evidence.foreign import System
from toolchain.tasks.evidence.versions import FORMAT, upgraded
from toolchain.tasks.execute.outcome import Status
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Isolation
from toolchain.tasks.state.checkout import ROOT
from toolchain.tasks.state.states import Kind, State, States, parse_state, parsed, spelled

SUMS = "SHA256SUMS"
RECORD = "receipt.json"
KEPT_FACTS = (About.FILE, About.TOOL, About.EXISTENCE, About.GIT_EXCLUDES)
"""The kinds of facts that are about a tree. Listings are too, and are kept as names."""
# How the target of a link names the checkout.
_REPOSITORY = "<repository>"

_Made = TypeVar("_Made")


@dataclass(frozen=True)
class Input:
    """One pattern of a task, with the files that it matched."""

    pattern: str
    excluded: list[str]
    files: States

    def matches(self, name: str) -> bool:
        is_excluded = any(patterns.parse(text).matches(name) for text in self.excluded)
        return patterns.parse(self.pattern).matches(name) and not is_excluded


@dataclass(frozen=True)
class Looks:
    """What a task, or the loading of the noxfile, looked at in the tree besides its inputs."""

    facts: Facts
    listed: dict[str, list[str]]
    """The sources in each folder that it listed."""
    everything: bool = False
    """Whether it counts as having read every file that git tracks or would add."""
    history: bool = False
    """Whether it read git's own files, and so may depend on the commit."""


@dataclass(frozen=True)
class Origin:
    """Where the files that something read came from, other than the commit."""

    built: dict[str, str]
    """The files that an earlier task of the run made, each with that task."""
    uncommitted: list[str]
    """The other files that the commit lacks, and those of the commit that were missing when it looked."""
    unchecked: str | None
    """Why it may have read more, as the end of a sentence about it."""


@dataclass(frozen=True)
class TaskRecord:
    name: str
    status: Status
    isolation: Isolation
    reasons: list[str]
    key: str | None
    """None for a task that ran in a copy for a check, or did not run."""
    sound: bool
    """Whether its inputs were all seen, and stayed as they were while it ran."""
    remote: bool
    inputs: list[Input]
    looks: Looks
    outputs: States
    writes: list[str]
    """The globs of its outputs."""
    committed: bool
    log: str
    requires: list[str]
    """The tasks that it requires, at any distance."""
    arguments: list[str]
    """The words after `--` on the command line, if it was given them."""
    untouched: list[str]
    """The outputs of an uncached task that were there before the run, and that it did not write."""
    origin: Origin

    @property
    def is_group(self) -> bool:
        return self.isolation is Isolation.NONE and not self.looks.everything

    def read(self) -> States:
        """The files that it declared, or was seen to look at."""
        facts = self.looks.facts.items()
        seen = {fact.name: state for fact, state in facts if fact.about is About.FILE and state.is_file}
        return seen | {name: state for part in self.inputs for name, state in part.files.items()}


@dataclass(frozen=True)
class ControlRecord:
    name: str
    task: str
    caught: bool
    log: str


@dataclass(frozen=True)
class Record:
    format: int
    system: System
    commit: str | None
    dirty: bool | None
    folder: str
    """The noxfile's folder, from the top of the repository."""
    command: list[str]
    noxfile: States
    """The files that loading the noxfile read."""
    loading: Looks
    origin: Origin
    """Where the files came from that loading the noxfile read."""
    scratch: list[str]
    leftovers: list[str]
    """The paths that its tasks wrote, besides the outputs that they gave."""
    left: States
    """The files that git does not ignore, and that are leftovers or were new after an unobserved task."""
    tree: States | None
    """Every source that git tracked or would add, if something counts as having read those."""
    ok: bool
    tasks: list[TaskRecord]
    controls: list[ControlRecord]

    def executables(self) -> set[str]:
        """The files that it names as executable."""
        looks = (self.loading, *(task.looks for task in self.tasks))
        tables = [self.noxfile, self.left, self.tree or {}, *(task.outputs for task in self.tasks)]
        tables += [part.files for task in self.tasks for part in task.inputs]
        tables += [{fact.name: state for fact, state in it.facts.items() if state.is_file} for it in looks]
        return {name for states in tables for name, state in states.items() if state.executable}

    def unobserved(self) -> dict[str, Isolation]:
        """The tasks that ran unseen, by name. A group counts if any task behind it does."""
        unseen = {it.name for it in self.tasks if it.isolation is not Isolation.OBSERVE and not it.is_group}
        return {
            task.name: task.isolation
            for task in self.tasks
            if task.name in unseen or (task.is_group and unseen.intersection(task.requires))
        }


@dataclass(frozen=True)
class Receipt:
    folder: Path
    digest: str
    record: Record


def read_receipt(folder: Path) -> Receipt:
    """Read a receipt, and raise `Refused` unless it is intact."""
    sums, content = _verified(folder)
    value = upgraded(jsontext.Document(content, files.shown(folder / RECORD)).value)
    if value is None:
        raise _damaged(folder, f"`{RECORD}` is not a receipt of format 1 to {FORMAT}")
    return Receipt(folder, f"sha256:{files.digest(sums)}", _record(value))


def receipt_files(record: Record, logs: Mapping[str, bytes]) -> dict[str, bytes]:
    """All the files of a receipt, by their paths in its folder."""
    contents = {**logs, RECORD: jsontext.dumps(_record_json(record))}
    digests = {name: files.digest(content) for name, content in contents.items()}
    return contents | {SUMS: _sums_text(digests)}


def _verified(folder: Path) -> tuple[bytes, bytes]:
    """Check a receipt's files against its `SUMS`, and return the bytes of that and of its `RECORD`."""
    if not (folder / SUMS).is_file():
        raise _damaged(folder, f"it has no `{SUMS}`" if folder.exists() else "it does not exist")
    present = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if not path.is_dir()}
    sums = files.read(present.pop(SUMS))
    lines = (line.partition("  ") for line in sums.decode(errors="replace").splitlines())
    listed = {name: digest for digest, _, name in lines}
    contents = {name: files.read(path) for name, path in present.items() if name in listed and path.is_file()}
    found = {name: files.digest(contents[name]) if name in contents else "" for name in present}
    for difference in file_differences(_as_states(listed), _as_states(found)):
        raise _damaged(folder, difference.describe())
    if sums != _sums_text(found) or RECORD not in found:
        raise _damaged(folder, f"changed {SUMS}")
    return sums, contents[RECORD]


def _record_json(record: Record) -> Json:
    return {
        **vars(record),
        "noxfile": spelled(record.noxfile),
        "loading": _looks_json(record.loading),
        "origin": vars(record.origin),
        "left": spelled(record.left),
        "tree": None if record.tree is None else spelled(record.tree),
        "tasks": list(map(_task_json, record.tasks)),
        "controls": list(map(vars, record.controls)),
    }


def _task_json(task: TaskRecord) -> Json:
    inputs = [
        {"pattern": it.pattern, "except": it.excluded, "files": spelled(it.files)} for it in task.inputs
    ]
    return {
        **vars(task),
        "inputs": inputs,
        "looks": _looks_json(task.looks),
        "origin": vars(task.origin),
        "outputs": spelled(task.outputs),
    }


def _looks_json(looks: Looks) -> Json:
    facts = {
        about.value: {
            fact.name or ".": _spelled_answer(it)
            for fact, it in sorted(looks.facts.items())
            if fact.about is about
        }
        for about in KEPT_FACTS
    }
    listed = {folder or ".": names for folder, names in sorted(looks.listed.items())}
    return {**vars(looks), "facts": facts, "listed": listed}


def _spelled_answer(state: State) -> str:
    return state.text.replace(ROOT, _REPOSITORY)


def _looks(value: Json) -> Looks:
    facts = {
        Fact(about, "" if name == "." else name): parse_state(text.replace(_REPOSITORY, ROOT))
        for about in KEPT_FACTS
        for name, text in value["facts"].get(about.value, {}).items()
    }
    listed = {"" if folder == "." else folder: names for folder, names in value["listed"].items()}
    return Looks(facts, listed, value["everything"], value["history"])


def _record(value: Json) -> Record:
    typed = {
        "system": System(value["system"]),
        "noxfile": parsed(value["noxfile"]),
        "loading": _looks(value["loading"]),
        "origin": _made(Origin, value["origin"]),
        "left": parsed(value["left"]),
        "tree": None if value["tree"] is None else parsed(value["tree"]),
        "tasks": list(map(_task, value["tasks"])),
        "controls": [_made(ControlRecord, control) for control in value["controls"]],
    }
    return _made(Record, value | typed)


def _task(value: Json) -> TaskRecord:
    typed = {
        "status": Status(value["status"]),
        "isolation": Isolation(value["isolation"]),
        "inputs": [Input(it["pattern"], it["except"], parsed(it["files"])) for it in value["inputs"]],
        "looks": _looks(value["looks"]),
        "origin": _made(Origin, value["origin"]),
        "outputs": parsed(value["outputs"]),
    }
    return _made(TaskRecord, value | typed)


def _made(kind: type[_Made], value: Json) -> _Made:
    """Make a value of a dataclass from a JSON object, which may have further keys."""
    return kind(**{name: value[name] for name in kind.__annotations__})


def _as_states(digests: Mapping[str, str]) -> States:
    return {name: State(Kind.FILE, digest) for name, digest in digests.items()}


def _sums_text(digests: Mapping[str, str]) -> bytes:
    return os.fsencode("".join(f"{digests[name]}  {name}\n" for name in sorted(digests)))


def _damaged(folder: Path, fault: str) -> Refused:
    message = f"`{files.shown(folder)}` is not an intact receipt: {fault}"
    return refusal("receipt/damaged", message, files.place(folder))
