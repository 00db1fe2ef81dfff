"""Receipts: a folder that says what ran, on which bytes, and how it ended.

    receipt.json    the run, and each task with its digests
    logs/           each task's output
    SHA256SUMS      the digests of those files. Its own digest is the receipt's

A receipt is judged by content, never by commit or place. It shows damage, but only a
signature over its digest can show who wrote it.
"""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from toolchain import files, git, jsontext
from toolchain.diagnostics import Findings, Refused, counted, refusal
from toolchain.jsontext import Json
from toolchain.tasks import environment, facts, patterns
from toolchain.tasks.controls import Trial
from toolchain.tasks.disk import ABSENT, Disk
from toolchain.tasks.outcome import Outcome
from toolchain.tasks.patterns import Pattern
from toolchain.tasks.runs import Opened
from toolchain.tasks.task import GROUP

FORMAT = 1
SUMS, RECORD = "SHA256SUMS", "receipt.json"


class Receipt(NamedTuple):
    folder: Path
    digest: str
    record: Json

    def digests(self) -> set[str]:
        """Of every file that a task of this run read or wrote."""
        tables = (
            table
            for task in self.record["tasks"]
            for table in (task["outputs"], *(p["files"] for p in task["inputs"]))
        )
        return {state[:64] for table in tables for state in table.values()}


class Recorder:
    """Made before the run, when the tree is as the tasks will find it."""

    def __init__(self, folder: Path, opened: Opened, command: Sequence[str]) -> None:
        if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
            message = f"`{files.shown(folder)}` already exists, and a receipt is never overwritten"
            raise refusal("receipt/exists", message, files.place(folder), "name a new folder")
        self._folder, self._opened = folder, opened
        plan, checkout = opened
        commit, dirty = git.head(Path(plan.root))
        self._head = {
            "format": FORMAT,
            "commit": commit,
            "dirty": dirty,
            "folder": os.path.relpath(plan.root, checkout.repository).replace(os.sep, "/"),
            "command": [os.fsdecode(self._masked(os.fsencode(word))) for word in command],
            "noxfile": {
                name: state
                for name in plan.reads
                for state in checkout.disk.group(Pattern(name, ""), ()).states().values()
            },
        }

    def write(self, ok: bool, outcomes: Sequence[Outcome], trials: Sequence[Trial] = ()) -> None:
        contents: dict[str, bytes] = {}

        def keep(name: str, log: bytes) -> str:
            path = f"logs/{len(contents) + 1:03}-{re.sub(r'[^A-Za-z0-9_.-]', '_', name)[:80]}.log"
            contents[path] = self._masked(log)
            return path

        record = {
            **self._head,
            "ok": ok,
            "tasks": [self._task(outcome) | {"log": keep(outcome.name, outcome.log)} for outcome in outcomes],
            "controls": [
                {"name": control.name, "task": control.task, "caught": caught, "log": keep(control.name, log)}
                for control, caught, log, _ in trials
            ],
        }
        contents[RECORD] = jsontext.dumps(record)
        contents[SUMS] = _sums({name: files.digest(content) for name, content in contents.items()})
        with files.folder_aside(self._folder.parent) as draft:
            for name, content in contents.items():
                files.write(draft / name, content)
            # A rename replaces an empty folder and no other.
            draft.rename(self._folder)

    def _task(self, outcome: Outcome) -> dict[str, Json]:
        task, result = self._opened.plan.tasks[outcome.name], outcome.result
        parts = outcome.fingerprint.parts.values() if outcome.fingerprint else ()
        observed = result.facts.items() if result else ()
        absent = [fact[5:] for fact, value in observed if fact.startswith("file:") and value == ABSENT]
        return {
            **outcome.to_json(),
            "key": outcome.fingerprint.key or None if outcome.fingerprint else None,
            "sound": result is not None or task.kind == GROUP,
            "remote": bool(result and result.remote),
            "inputs": [
                {
                    "pattern": _text(part.pattern),
                    "except": list(map(_text, part.excluded)),
                    "files": part.group.states(),
                }
                for part in parts
            ],
            "absent": sorted(
                name
                for name in absent
                if not patterns.is_outside(name) and not name.startswith(("~", ".git/"))
            ),
            "outputs": result.outputs if result else {},
            "writes": list(task.outputs),
            "committed": task.committed,
        }

    def _masked(self, text: bytes) -> bytes:
        """A plain session sees every variable, so whatever is named like a secret is masked too."""
        plan, checkout = self._opened
        names = [
            name
            for name in checkout.environ
            if re.search("TOKEN|SECRET|PASS|CREDENTIAL|AUTH|_KEY", name.upper())
        ]
        keyed = environment.chosen(
            (name for task in plan.tasks.values() for name in task.env), checkout.environ
        )
        names = [name for name in (*names, *keyed) if len(checkout.environ[name]) >= 8]
        return environment.masked(
            text, [*names, *(n for task in plan.tasks.values() for n in task.passenv)], checkout.environ
        )


def read_receipt(folder: Path) -> Receipt:
    """Raises `Refused` unless it is intact."""
    if not (folder / SUMS).is_file():
        raise _damaged(folder, f"it has no `{SUMS}`" if folder.exists() else "it does not exist")
    present = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if not path.is_dir()}
    sums = files.read(present.pop(SUMS))
    listed = {
        name: digest
        for digest, _, name in (line.partition("  ") for line in sums.decode(errors="replace").splitlines())
    }
    contents = {name: files.read(path) for name, path in present.items() if name in listed and path.is_file()}
    found = {name: files.digest(contents[name]) if name in contents else "" for name in present}
    if sums != _sums(found) or RECORD not in found:
        name = next((name for name in sorted({*listed, *found}) if listed.get(name) != found.get(name)), SUMS)
        raise _damaged(
            folder,
            facts.change(
                name,
                listed.get(name, "" if name == SUMS else None),
                found.get(name, "?" if name == SUMS else None),
            ),
        )
    record = jsontext.Document(contents[RECORD], files.shown(folder / RECORD)).value
    if not _is_record(record):
        raise _damaged(folder, f"`{RECORD}` is not a receipt of format {FORMAT}")
    return Receipt(folder, f"sha256:{files.digest(sums)}", record)


def require_passed(receipt: Receipt, findings: Findings) -> None:
    tasks, place = receipt.record["tasks"], files.place(receipt.folder)
    if not receipt.record["ok"] or not tasks:
        findings.error(
            "receipt/failed", "the receipt is of a run that " + ("failed" if tasks else "ran nothing"), place
        )
    elif unsound := [task["name"] for task in tasks if not task["sound"]]:
        message = f"`{unsound[0]}` passed, but its inputs changed while it ran or could not all be seen"
        findings.error("receipt/failed", message, place)


def present_root(receipt: Receipt) -> str:
    """Where its paths start from: the same folder of this repository, or else this noxfile's."""
    folders = [Path.cwd(), *Path.cwd().parents]
    top = next((folder for folder in folders if (folder / ".git").exists()), None)
    if top and receipt.record["commit"]:
        return os.path.realpath(top / str(receipt.record["folder"]))
    with_noxfile = (
        folder for folder in folders if receipt.record["noxfile"] and (folder / "noxfile.py").exists()
    )
    return str(next(with_noxfile, folders[0]))


def compare(receipt: Receipt, root: str, findings: Findings) -> None:
    """Whether the tree at `root` holds the bytes that the receipt's tasks ran on."""
    disk, tasks, place = Disk(root, {}, dict), receipt.record["tasks"], files.place(receipt.folder)
    # What tasks build need not be there, as in a fresh clone. Nor was the receipt itself, when it was made.
    built = [text for task in tasks if not task["committed"] for text in task["writes"]]
    ignored = patterns.select((*built, os.path.relpath(receipt.folder, root)))
    differences: dict[str, str] = {}

    def against(then: Mapping[str, str], now: Mapping[str, str]) -> None:
        for name in sorted({*then, *now}):
            if then.get(name) != now.get(name) and not ignored.matches(name):
                differences[name] = facts.change(name, then.get(name), now.get(name))

    for name, state in receipt.record["noxfile"].items():
        against({name: state}, disk.group(Pattern(name, ""), ()).states())
    for task in tasks:
        for part in task["inputs"]:
            against(
                part["files"],
                disk.group(
                    patterns.parse(part["pattern"]), tuple(map(patterns.parse, part["except"]))
                ).states(),
            )
        if task["committed"]:
            against(task["outputs"], disk.outputs(patterns.select(tuple(task["writes"])), ()))
        against({}, {name: "there" for name in task["absent"] if os.path.isfile(disk.path(name))})
    if differences:
        shown = "; ".join(list(differences.values())[:5]) + ("; and more" if len(differences) > 5 else "")
        message = (
            f"the receipt is for another tree, in which {counted(len(differences), 'file')} differed: {shown}"
        )
        findings.error("receipt/stale", message, place, "run the tasks again")
    if blind := [
        task["name"] for task in tasks if not task["inputs"] and task["key"] and task["isolation"] == "none"
    ]:
        report = findings.warn if any(task["inputs"] for task in tasks) else findings.error
        report(
            "receipt/undeclared",
            f"`{blind[0]}` declares no inputs, so nothing ties its pass to a tree",
            place,
        )


def _text(pattern: Pattern) -> str:
    return "/".join(filter(None, pattern)) or "."


def _sums(digests: Mapping[str, str]) -> bytes:
    return os.fsencode("".join(f"{digests[name]}  {name}\n" for name in sorted(digests)))


def _damaged(folder: Path, fault: str) -> Refused:
    return refusal(
        "receipt/damaged", f"`{files.shown(folder)}` is not an intact receipt: {fault}", files.place(folder)
    )


def _is_record(record: Json) -> bool:
    def texts(value: Json) -> bool:
        return all(
            isinstance(item, str) and item for item in (value.values() if isinstance(value, dict) else value)
        )

    def is_part(part: Json) -> bool:
        match part:
            case {"pattern": str(), "except": list(excluded), "files": dict(states)}:
                return texts(excluded) and texts(states)
        return False

    def is_task(task: Json) -> bool:
        match task:
            case {
                "name": str(),
                "inputs": list(parts),
                "absent": list(absent),
                "outputs": dict(outputs),
                "writes": list(writes),
            }:
                keys = {"status", "isolation", "key", "sound", "remote", "committed"}
                return (
                    keys <= task.keys()
                    and all(map(is_part, parts))
                    and all(map(texts, (absent, outputs, writes)))
                )
        return False

    match record:
        case {
            "format": 1,
            "ok": bool(),
            "commit": _,
            "dirty": _,
            "folder": str(),
            "noxfile": dict(states),
            "tasks": list(tasks),
        }:
            return texts(states) and all(map(is_task, tasks))
    return False
