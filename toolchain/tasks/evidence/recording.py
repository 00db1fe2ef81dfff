"""Write the receipt of a run.

Invariant: no variable is recorded, and all text that could hold a secret is masked.
"""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from toolchain.base import files, git, paths
from toolchain.base.diagnostics import refusal
from toolchain.tasks import known_tools
from toolchain.tasks.cache.facts import About, Facts
from toolchain.tasks.cache.fingerprint import Fingerprinter, Matched
from toolchain.tasks.evidence.controls import Trial
from toolchain.tasks.evidence.receipt import ControlRecord, Input, Record, TaskRecord, receipt_files
from toolchain.tasks.execute import masking
from toolchain.tasks.execute.outcome import Outcome
from toolchain.tasks.execute.run import Opened
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Task, TaskKind
from toolchain.tasks.observe.installed import MarkedOnDisk, Tools, machine_of
from toolchain.tasks.state.states import ABSENT, States


class Recorder:
    """Made before the run, when the tree is as the tasks will find it."""

    def __init__(self, folder: Path, opened: Opened, command: Sequence[str]) -> None:
        _require_free(folder)
        self._folder = folder
        self._plan, self._checkout = opened
        self._command = command
        self._tools = Tools(machine_of(self._checkout), MarkedOnDisk())
        self._secrets = masking.secrets_of_receipt(self._plan.tasks.values(), command, self._checkout)
        self._commit, self._dirty = git.head(Path(self._plan.root))
        self._noxfile = self._checkout.disk.files(self._plan.reads)
        self._logs: dict[str, bytes] = {}

    def write(self, ok: bool, outcomes: Sequence[Outcome], trials: Sequence[Trial] = ()) -> None:
        record = Record(
            self._commit,
            self._dirty,
            folder=paths.relative(self._plan.root, self._checkout.repository),
            command=[os.fsdecode(self._masked(os.fsencode(word))) for word in self._command],
            noxfile=self._noxfile,
            scratch=[pattern.text for pattern in Fingerprinter(self._plan, self._checkout).scratch],
            ok=ok,
            tasks=list(map(self._task, outcomes)),
            controls=list(map(self._control, trials)),
        )
        with files.folder_aside(self._folder.parent) as draft:
            for name, content in receipt_files(record, self._logs).items():
                files.write(draft / name, content)
            # A rename replaces an empty folder and no other.
            draft.rename(self._folder)

    def _task(self, outcome: Outcome) -> TaskRecord:
        task = self._plan.tasks[outcome.name]
        fingerprint = outcome.fingerprint
        result = outcome.result
        disk = self._checkout.disk
        facts = result.observed.project if result else {}
        states = self._of_project(task, About.FILE, facts)
        declared = patterns.select(task.inputs + task.corpora)
        # Python lists the noxfile's folder to import from it, and any later commit may add to that.
        folders = [name for name in self._of_project(task, About.LISTING, facts) if name]
        return TaskRecord(
            outcome.name,
            outcome.status,
            outcome.isolation,
            list(outcome.reasons),
            key=fingerprint.key if fingerprint and fingerprint.key else None,
            sound=result is not None or task.kind is TaskKind.GROUP,
            remote=bool(result and result.remote),
            inputs=list(map(_input, fingerprint.matched.values())) if fingerprint else [],
            seen={name: state for name, state in states.items() if state.is_file},
            # A folder that is there by now is one that the run made for itself.
            absent=[name for name in states if states[name] == ABSENT and not os.path.isdir(disk.path(name))],
            listed={
                name: sorted(set(disk.names(name)) - known_tools.CACHES)
                for name in folders
                if not declared.matches(name)
            },
            outputs=result.products.files if result else {},
            writes=list(task.outputs),
            committed=task.committed,
            log=self._keep_log(outcome.name, outcome.log),
        )

    def _control(self, trial: Trial) -> ControlRecord:
        control = trial.control
        return ControlRecord(
            control.name, control.task, trial.caught, self._keep_log(control.name, trial.log)
        )

    def _of_project(self, task: Task, about: About, facts: Facts) -> States:
        """The answers to the facts of one kind that are about the repository, and not about a tool."""
        tools = patterns.select(task.tools)
        found = {}
        for fact, state in sorted(facts.items()):
            if fact.about is not about or fact.in_home or paths.is_absolute(fact.name):
                continue
            path = paths.joined(self._plan.root, fact.name)
            is_tool = tools.matches(fact.name) or self._tools.is_tool_folder(path)
            if paths.is_within(path, self._checkout.repository) and not is_tool:
                found[fact.name] = state
        return found

    def _keep_log(self, name: str, log: bytes) -> str:
        path = f"logs/{len(self._logs) + 1:03}-{re.sub(r'[^A-Za-z0-9_.-]', '_', name)[:80]}.log"
        self._logs[path] = self._masked(log)
        return path

    def _masked(self, text: bytes) -> bytes:
        return masking.masked(text, self._secrets)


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


def _input(matched: Matched) -> Input:
    return Input(matched.pattern.text, [pattern.text for pattern in matched.excluded], matched.group.states())
