"""A task's process: its command line and environment, and the verdict on how it ended."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from toolchain.base import fs, paths
from toolchain.base.diagnostics import Findings, listed
from toolchain.tasks.copy.redirection import Copy
from toolchain.tasks.execute import environment, masking
from toolchain.tasks.execute.logs import LogWriter
from toolchain.tasks.execute.outcome import Log, Watcher
from toolchain.tasks.execute.processes.launch import Launch
from toolchain.tasks.execute.processes.pool import Processes
from toolchain.tasks.graph.task import Plan, Task, TaskKind
from toolchain.tasks.observe.trace import EMPTY, Trace
from toolchain.tasks.state.checkout import Checkout

HOST = [sys.executable, "-P", "-m", "toolchain.tasks.noxfile.host"]
_REPORT = ".nox-report.json"
_UNPINNED = ".unpinned"


@contextmanager
def workplace() -> Iterator[str]:
    """An empty folder outside the project, for one run of one task."""
    folder = tempfile.mkdtemp(prefix="planish-")
    try:
        yield paths.real(folder)
    finally:
        fs.remove_tree(folder)


class Ran(NamedTuple):
    status: int | None
    log: Log
    timed_out: bool = False
    trace: Trace = EMPTY


class Launcher:
    def __init__(self, plan: Plan, checkout: Checkout, watcher: Watcher, processes: Processes) -> None:
        self.plan = plan
        self.checkout = checkout
        self.watcher = watcher
        self.processes = processes

    def run(
        self, task: Task, folder: str, findings: Findings, *, tree: Copy | None = None, observe: bool = False
    ) -> Ran:
        """Run a task with a `workplace`, and mask the secrets in its log. A failure joins `findings`."""
        temporary = folder
        if tree:
            # The copy lies in the workplace too.
            temporary = f"{folder}/tmp"
            os.mkdir(temporary)
        env = self._environment(task, temporary)
        argv = list(task.argv) if task.kind is TaskKind.COMMAND else self._nox_command(task, temporary)
        if tree:
            argv = tree.command(argv)
            env = tree.environment(env)
        cwd = paths.joined(tree.root if tree else self.checkout.root, task.cwd)
        place = self.plan.place(task.line)
        mirror = tree.mirror if tree else None
        if not os.path.isdir(self.checkout.disk.path(task.cwd) if mirror else cwd):
            findings.error("task/invalid", f"`{task.name}`: its `cwd`, `{task.cwd}`, is not a folder", place)
            return Ran(1, Log())
        log = LogWriter(task.name, masking.secrets_of_log(task, env, self.checkout), self.watcher)
        self.watcher.started(task.name)
        launch = Launch(argv, cwd, {**env, "PWD": cwd}, task.timeout, observe, mirror)
        if tree:
            launch = launch._replace(protected=tree.protected, writable=(tree.top,))
        ended = self.processes.run(launch, log.write)
        if ended.timed_out:
            findings.error("task/timed-out", f"`{task.name}` was ended after {task.timeout:g} seconds", place)
        elif ended.status is None:
            message = f"the process that watched `{task.name}` died, and the task with it"
            findings.error("task/worker-lost", message, place)
        elif ended.status:
            how = f"exit status {ended.status}" if ended.status > 0 else f"signal {-ended.status}"
            help = (
                "it ran in a copy that holds only what it declares; is an input missing?"
                if tree and task.cache and not observe
                else None
            )
            findings.error("task/failed", f"`{task.name}` failed with {how}", place, help)
        elif task.kind is not TaskKind.COMMAND and not _all_passed(os.path.join(temporary, _REPORT)):
            findings.error("task/skipped", f"`{task.name}` was skipped, and a skip is not a pass", place)
        elif task.cache and (names := _unpinned(temporary)):
            message = f"`{task.name}` installs {listed(names)} unpinned, so its pass is reused for only a day"
            findings.warn(
                "task/unpinned-install", message, place, "pin each with `==`, or in a `-r` or `-c` file"
            )
        return Ran(ended.status, log.finish(), ended.timed_out, ended.trace)

    def _environment(self, task: Task, temporary: str) -> dict[str, str]:
        if task.kind is TaskKind.PLAIN:
            return environment.PRINTING | self.checkout.environ
        of_noxfile = self.plan.variables if task.kind is TaskKind.SESSION else ()
        return environment.task_environment((*task.env, *task.passenv, *of_noxfile), self.checkout, temporary)

    def _nox_command(self, task: Task, temporary: str) -> list[str]:
        options = [
            "--no-dependencies",
            "--non-interactive",
            "--error-on-missing-interpreters",
            "--script-mode=none",
        ]
        # What a venv held before would decide the result unseen.
        options += ["--reuse-venv=never"] if task.cache else []
        options += [f"--noxfile={self.plan.noxfile}", f"--report={os.path.join(temporary, _REPORT)}"]
        return [
            *HOST,
            task.kind.value,
            os.path.join(temporary, _UNPINNED),
            *options,
            "--sessions",
            task.name,
            "--",
            *task.argv,
        ]


def _unpinned(temporary: str) -> list[str]:
    with suppress(OSError), open(os.path.join(temporary, _UNPINNED)) as stream:
        return list(dict.fromkeys(stream.read().split()))
    return []


def _all_passed(report: str) -> bool:
    with suppress(OSError, ValueError), open(report) as stream:
        sessions = json.load(stream)["sessions"]
        return bool(sessions) and all(session["result"] == "success" for session in sessions)
    return False
