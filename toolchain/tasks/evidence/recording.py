"""Write the receipt of a run.

Invariant: no variable is recorded, and all text that could hold a secret is masked.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from toolchain.base import files, fs, git, paths
from toolchain.base.diagnostics import refusal
from toolchain.tasks.cache.entry import Result
from toolchain.tasks.cache.fingerprint import Fingerprinter
from toolchain.tasks.evidence.controls import Trial
from toolchain.tasks.evidence.foreign import HERE
from toolchain.tasks.evidence.gathering import Gatherer, Start
from toolchain.tasks.evidence.origins import Work, origins
from toolchain.tasks.evidence.receipt import ControlRecord, Input, Origin, Record, TaskRecord, receipt_files
from toolchain.tasks.evidence.versions import FORMAT
from toolchain.tasks.execute import masking
from toolchain.tasks.execute.outcome import Outcome
from toolchain.tasks.execute.run import Opened
from toolchain.tasks.graph.task import Isolation, Task, TaskKind
from toolchain.tasks.noxfile.loading import facts_of_loading
from toolchain.tasks.state.states import States


class Recorder:
    """Writes one receipt. It must be made before the run, when the tree is as the tasks will find it."""

    def __init__(self, folder: Path, opened: Opened, command: Sequence[str]) -> None:
        _require_free(folder)
        self._folder = folder
        self._plan = opened.plan
        self._checkout = opened.checkout
        self._command = command
        self._secrets = masking.secrets_of_receipt(self._plan.tasks.values(), command, self._checkout)
        self._commit, self._dirty = git.head(Path(self._plan.root))
        self._noxfile = self._checkout.disk.files(self._plan.reads)
        self._loading = facts_of_loading(self._plan.noxfile, self._checkout) if self._plan.noxfile else {}
        self._scratch = [it.text for it in Fingerprinter(self._plan, self._checkout).scratch]
        self._start = Start(opened, folder, self._scratch)
        self._logs: dict[str, bytes] = {}

    def write(self, ok: bool, outcomes: Sequence[Outcome], trials: Sequence[Trial] = ()) -> None:
        """Write the receipt, whole or not at all."""
        evidence = Gatherer(self._start, outcomes)
        of_loading = self._work_of_loading(evidence)
        loading = of_loading.looks
        works = [self._work(outcome, evidence) for outcome in outcomes]
        origin, *task_origins = origins([of_loading, *works], self._checkout, self._commit)
        parts = zip(outcomes, works, task_origins, strict=True)
        tasks = [self._task(*part, evidence) for part in parts]
        needs_tree = loading.everything or any(task.looks.everything for task in tasks)
        record = Record(
            FORMAT,
            HERE,
            self._commit,
            self._dirty,
            folder=paths.relative(self._plan.root, self._checkout.repository),
            command=self._masked_words(self._command),
            noxfile=self._noxfile,
            loading=loading,
            origin=origin,
            scratch=self._scratch,
            leftovers=sorted(evidence.leftovers),
            left=evidence.left,
            tree=evidence.tree if needs_tree else None,
            ok=ok,
            tasks=tasks,
            controls=list(map(self._control, trials)),
        )
        with files.folder_aside(self._folder.parent) as draft:
            for name, content in receipt_files(record, self._logs).items():
                files.write(draft / name, content)
            # Only an empty folder can be removed, and on Windows a rename replaces none.
            with suppress(FileNotFoundError):
                fs.rmdir(self._folder)
            fs.rename(draft, self._folder)

    def _work_of_loading(self, evidence: Gatherer) -> Work:
        is_observed = self._loading is not None
        facts = self._loading or {}
        inputs = [Input(name, [], {name: state}) for name, state in self._noxfile.items()]
        return Work("", inputs, evidence.looks(facts, everything=not is_observed), facts, is_observed, {})

    def _work(self, outcome: Outcome, evidence: Gatherer) -> Work:
        task = self._plan.tasks[outcome.name]
        fingerprint = outcome.fingerprint
        result = outcome.result
        is_group = task.kind is TaskKind.GROUP
        # An uncached task may work through a server, which no observer of a check would see.
        is_unseen = not is_group and (outcome.isolation is Isolation.NONE or not task.cache)
        facts = result.observed.all() if result else {}
        looks = evidence.looks(facts | evidence.users_outputs(task, outcome), everything=is_unseen)
        inputs = list(map(evidence.input, fingerprint.matched.values())) if fingerprint else []
        if outcome.isolation is Isolation.TREE:
            inputs += evidence.tools_in_the_tree(task)
        made = self._made(task.name, result) if result else {}
        is_observed = is_group or (outcome.isolation is Isolation.OBSERVE and task.cache)
        return Work(task.name, inputs, looks, facts, is_observed, made, task.outputs, task.committed)

    def _made(self, task: str, result: Result) -> States:
        """A task's outputs, and the files among its leftovers that are wholly its own work."""
        written = self._checkout.ledger.other_files.get(task) or {}
        left = {name: it for name, it in written.items() if paths.is_in_any(name, result.leftovers.keys())}
        return left | result.products.owned()

    def _task(self, outcome: Outcome, work: Work, origin: Origin, evidence: Gatherer) -> TaskRecord:
        task = self._plan.tasks[outcome.name]
        fingerprint = outcome.fingerprint
        result = outcome.result
        is_group = task.kind is TaskKind.GROUP
        return TaskRecord(
            outcome.name,
            outcome.status,
            outcome.isolation,
            list(outcome.reasons),
            key=fingerprint.key if fingerprint and fingerprint.key else None,
            sound=is_group or (result is not None and evidence.stood_still(work.looks)),
            remote=bool(result and result.remote),
            inputs=work.inputs,
            looks=work.looks,
            outputs=result.products.files if result else {},
            writes=list(task.outputs),
            committed=task.committed,
            log=self._keep_log(outcome.name, outcome.log),
            requires=self._plan.closure(task.requires),
            arguments=self._masked_words(self._arguments_of(task)),
            untouched=evidence.untouched(work.made),
            origin=origin,
        )

    def _control(self, trial: Trial) -> ControlRecord:
        control = trial.control
        log = self._keep_log(control.name, trial.log)
        return ControlRecord(control.name, control.task, trial.caught, log)

    def _keep_log(self, name: str, log: bytes) -> str:
        """Add a log to the receipt, and return its path there."""
        safe_name = re.sub(r"[^A-Za-z0-9_.-]", "_", name)[:80]
        path = f"logs/{len(self._logs) + 1:03}-{safe_name}.log"
        self._logs[path] = self._masked(log)
        return path

    def _arguments_of(self, task: Task) -> Sequence[str]:
        """The words after `--` on the command line, if this task was given them."""
        words = tuple(self._command)
        given = words[words.index("--") + 1 :] if "--" in words else ()
        return given if task.argv[-len(given) :] == given else ()

    def _masked_words(self, words: Sequence[str]) -> list[str]:
        return [os.fsdecode(self._masked(os.fsencode(word))) for word in words]

    def _masked(self, text: bytes) -> bytes:
        return masking.masked(text, self._secrets)


def _require_free(folder: Path) -> None:
    """Raise unless a receipt can be written to the folder, which must be new or empty."""
    if os.path.lexists(folder) and (not fs.is_folder(folder) or any(folder.iterdir())):
        message = f"`{files.shown(folder)}` already exists, and a receipt is never overwritten"
        raise refusal("receipt/exists", message, files.place(folder), "name a new folder")
    # A place that cannot be written is better found before the run than after it.
    try:
        with files.folder_aside(folder.parent):
            pass
    except OSError as error:
        error.filename = files.shown(folder)
        raise
