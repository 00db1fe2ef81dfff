"""Write the receipt of a run. `receipts` describes the folder, and reads it.

Invariant: no variable is recorded, and all text that could hold a secret is masked.
"""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from toolchain.base import files, git
from toolchain.base.diagnostics import refusal
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.tasks import environment, patterns, receipts
from toolchain.tasks.controls import Trial
from toolchain.tasks.disk import ABSENT, CACHES, is_file
from toolchain.tasks.fingerprint import Fingerprinter, Part
from toolchain.tasks.outcome import Outcome
from toolchain.tasks.patterns import Pattern
from toolchain.tasks.runs import Opened
from toolchain.tasks.task import GROUP, Task
from toolchain.tasks.tools import Tools

_SECRET_NAME = re.compile("TOKEN|SECRET|PASS|CREDENTIAL|AUTH|_KEY", re.IGNORECASE)
_SHORTEST_GUESSED_SECRET = 8


class Recorder:
    """Made before the run, when the tree is as the tasks will find it."""

    def __init__(self, folder: Path, opened: Opened, command: Sequence[str]) -> None:
        _require_free(folder)
        self._folder, (self._plan, self._checkout) = folder, opened
        plan, checkout = opened
        self._tools, self._secrets = Tools(checkout), _secret_names(opened)
        commit, dirty = git.head(Path(plan.root))
        self._head = {
            "format": receipts.FORMAT,
            "commit": commit,
            "dirty": dirty,
            "folder": os.path.relpath(plan.root, checkout.repository).replace(os.sep, "/"),
            "command": [os.fsdecode(self._masked(os.fsencode(word))) for word in command],
            "noxfile": checkout.disk.files(plan.reads),
            "scratch": list(map(_text, Fingerprinter(plan, checkout).scratch)),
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
        contents[receipts.RECORD] = jsontext.dumps(record)
        digests = {name: files.digest(content) for name, content in contents.items()}
        contents[receipts.SUMS] = receipts.sums_text(digests)
        with files.folder_aside(self._folder.parent) as draft:
            for name, content in contents.items():
                files.write(draft / name, content)
            # A rename replaces an empty folder and no other.
            draft.rename(self._folder)

    def _task(self, outcome: Outcome) -> dict[str, Json]:
        task, fingerprint, result = self._plan.tasks[outcome.name], outcome.fingerprint, outcome.result
        return {
            **outcome.to_json(),
            "key": fingerprint.key if fingerprint and fingerprint.key else None,
            "sound": result is not None or task.kind == GROUP,
            "remote": bool(result and result.remote),
            "inputs": list(map(_part, fingerprint.parts.values())) if fingerprint else [],
            **self._observed(task, result.facts if result else {}),
            "outputs": result.outputs if result else {},
            "writes": list(task.outputs),
            "committed": task.committed,
        }

    def _observed(self, task: Task, facts: dict[str, str]) -> dict[str, Json]:
        disk, declared = self._checkout.disk, patterns.select(task.inputs + task.corpora)
        states = dict(self._of_project(task, "file", facts))
        listed = {}
        for name, _ in self._of_project(task, "list", facts):
            # Python lists the noxfile's folder to import from it, and any later commit may add to that.
            if name and not declared.matches(name):
                listed[name] = sorted(set(disk.names(name)) - CACHES)
        # A folder that is there by now is one that the run made for itself.
        absent = [name for name in states if states[name] == ABSENT and not os.path.isdir(disk.path(name))]
        seen = {name: state for name, state in states.items() if is_file(state)}
        return {"seen": seen, "absent": absent, "listed": listed}

    def _of_project(self, task: Task, kind: str, facts: dict[str, str]) -> Iterator[tuple[str, str]]:
        """The names and values of the facts of one kind that are about the repository, and not a tool."""
        tools = patterns.select(task.tools)
        for fact, value in sorted(facts.items()):
            its_kind, _, name = fact.partition("\0")[0].partition(":")
            if its_kind != kind or os.path.isabs(name) or tools.matches(name):
                continue
            path = os.path.normpath(self._checkout.disk.path(name))
            if patterns.is_within(path, self._checkout.repository) and not self._tools.hold(f"{path}/"):
                yield name, value

    def _masked(self, text: bytes) -> bytes:
        return environment.masked(text, self._secrets, self._checkout.environ)


def _require_free(folder: Path) -> None:
    if os.path.lexists(folder) and (folder.is_symlink() or not folder.is_dir() or any(folder.iterdir())):
        message = f"`{files.shown(folder)}` already exists, and a receipt is never overwritten"
        raise refusal("receipt/exists", message, files.place(folder), "name a new folder")
    # A place that cannot be written is better found before the run than after it.
    try:
        with files.folder_aside(folder.parent):
            pass
    except OSError as error:
        error.filename = files.shown(folder)
        raise


def _secret_names(opened: Opened) -> list[str]:
    """A plain session sees every variable, so whatever is named like a secret counts too."""
    tasks, environ = opened.plan.tasks.values(), opened.checkout.environ
    keyed = environment.chosen((name for task in tasks for name in task.env), environ)
    suspects = (*filter(_SECRET_NAME.search, environ), *keyed)
    guessed = [name for name in suspects if len(environ[name]) >= _SHORTEST_GUESSED_SECRET]
    return guessed + [name for task in tasks for name in task.passenv]


def _part(part: Part) -> dict[str, Json]:
    excluded = list(map(_text, part.excluded))
    return {"pattern": _text(part.pattern), "except": excluded, "files": part.group.states()}


def _text(pattern: Pattern) -> str:
    return "/".join(filter(None, pattern)) or "."
