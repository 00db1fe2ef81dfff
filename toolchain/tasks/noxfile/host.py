"""The process in which a noxfile is loaded, to describe its tasks or to run one session.

python -m toolchain.tasks.noxfile.host plan NOXFILE ANSWER
python -m toolchain.tasks.noxfile.host session|plain UNPINNED NOX-ARGUMENTS...

ANSWER gets the plan, and UNPINNED the names of what the session installs with no exact version.
"""

import logging
import os
import shlex
import sys
import traceback
import warnings
from typing import Any

import nox

from toolchain.base import locations, paths
from toolchain.base.diagnostics import Findings, Refused, inert, suggest
from toolchain.tasks.graph.options import InvalidDeclaration, filled_in
from toolchain.tasks.graph.ordering import with_writers
from toolchain.tasks.graph.rules import check_plan
from toolchain.tasks.graph.task import Plan, Task, TaskKind
from toolchain.tasks.known_tools import Role, known
from toolchain.tasks.noxfile import declarations, description
from toolchain.tasks.noxfile.description import Description, Fault
from toolchain.tasks.noxfile.private_nox import (
    Listed,
    Noxfile,
    missing_script_dependencies,
    start_programs_as_commands_do,
)
from toolchain.tasks.noxfile.unpinned import unpinned
from toolchain.tasks.noxfile.watching import Watch
from toolchain.tasks.observe.trace import INSTALLING


def main(mode: str, *arguments: str) -> None:
    if mode == "plan":
        noxfile, answer = arguments
        text = description.encode(_describe_or_blame(noxfile))
        with open(answer, "w") as stream:
            stream.write(text)
    else:
        unpinned_file, *for_nox = arguments
        declarations.real_bodies = mode == TaskKind.SESSION
        _mark_installs()
        _note_unpinned(unpinned_file)
        if sys.platform == "win32":
            start_programs_as_commands_do()
        _run_nox(for_nox)


def _run_nox(arguments: list[str]) -> None:
    option = next(word for word in arguments if word.startswith("--noxfile="))
    noxfile = os.path.abspath(option.removeprefix("--noxfile="))
    sys.argv = ["nox", *arguments]
    # nox looks for uv even if a session has no use for it, and this line would read as a fault.
    logging.getLogger("nox").addFilter(lambda record: record.msg != "uv binary not found.")
    try:
        nox.main()
    except SystemExit as ending:
        if ending.code and (advice := _advice_on_dependencies(noxfile)):
            sys.stderr.write(f"{inert(advice)}\n")
        raise


def _describe_or_blame(path: str) -> Description:
    try:
        return _describe(path)
    except Refused as refused:
        faults = [Fault(d.code, d.message, d.place.line, d.help) for d in refused.diagnostics]
    except InvalidDeclaration as error:
        faults = [Fault("task/invalid", str(error), _line_of(error, path))]
    except (Exception, SystemExit) as error:
        message = f"the noxfile raised {type(error).__name__}: {error}"
        faults = [Fault("task/noxfile-failed", message, _line_of(error, path), _advice_on_dependencies(path))]
    return Description(None, faults)


def _advice_on_dependencies(noxfile: str) -> str | None:
    """Say what to do, if the noxfile lists dependencies of its own (PEP 723) that are not installed."""
    if missing := missing_script_dependencies(noxfile):
        command = shlex.join([sys.executable, "-m", "pip", "install", *missing])
        return f"Planish does not install a noxfile's inline script dependencies; run `{command}`"
    return None


def _describe(path: str) -> Description:
    watch = Watch()
    noxfile = Noxfile(path)
    read_by_nox = set(watch.variables)
    watch.variables.clear()
    watch.files.clear()
    # nox only warns of a second session with one name, and drops the first.
    warnings.filterwarnings("error", message=".*already been registered")
    # A cached `.pyc` would hide an edit that kept the file's size and time.
    sys.pycache_prefix = os.devnull
    sys.dont_write_bytecode = True
    noxfile.load()
    plan = Plan(
        paths.parent(path),
        {},
        paths.last_name(path),
        variables=tuple(sorted(watch.variables)),
        reads=_project_files(set(watch.files), path),
        controls=tuple(declarations.controls),
    )
    _add_tasks(plan, noxfile.sessions())
    plan = with_writers(plan)._replace(
        defaults=noxfile.defaults(),
        envdir=paths.relative(noxfile.envdir, plan.root),
    )
    variables = None if watch.read_every_variable else sorted(read_by_nox | watch.variables)
    return Description(plan, [], variables)


def _add_tasks(plan: Plan, sessions: list[Listed]) -> None:
    findings = Findings()
    plan.tasks.update({session.name: _task(session) for session in sessions})
    for session in sessions:
        task = plan.tasks[session.name]
        required = [found for name in session.requires for found in _required(task, name, plan, findings)]
        plan.tasks[task.name] = task._replace(requires=tuple(dict.fromkeys(required)))
    findings.refuse_if_failed()
    check_plan(plan, findings)
    findings.refuse_if_failed()


def _task(session: Listed) -> Task:
    declared = (getattr(function, declarations.TASK_ATTRIBUTE, None) for function in session.functions)
    task: Task = next(filter(None, declared), Task("", TaskKind.PLAIN, cache=False))
    task = filled_in(task, session.parameters)
    return task._replace(name=session.name, aliases=session.aliases, tags=session.tags)


def _required(task: Task, name: str, plan: Plan, findings: Findings) -> list[str]:
    found = plan.named(name)
    if not found:
        message = f"`{task.name}` requires `{name}`, but there is no such task"
        findings.error("task/unknown", message, plan.place(task.line), suggest(name, plan.tasks))
    return found


def _project_files(opened: set[str], noxfile: str) -> tuple[str, ...]:
    """Those of the opened files that are neither installed nor the system's, from the noxfile's folder."""
    root = paths.parent(noxfile)
    pythons = map(paths.entered, (sys.prefix, sys.base_prefix))
    installed = [*pythons, locations.PACKAGE, *known(Role.KERNEL, Role.SYSTEM)]
    installed = [folder for folder in installed if not paths.is_within(root, folder)]
    files = map(paths.entered, filter(os.path.isfile, opened))
    kept = [file for file in files if not any(paths.is_within(file, folder) for folder in installed)]
    return tuple(sorted(paths.relative(file, root) for file in {noxfile, *kept}))


def _line_of(error: BaseException, noxfile: str) -> int | None:
    if isinstance(error, SyntaxError) and paths.entered(error.filename or "") == noxfile:
        return error.lineno
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame.lineno for frame in frames if paths.entered(frame.filename) == noxfile), None)


def _mark_installs() -> None:
    """Mark the processes of `session.install`, so that the observer lets them use the network."""

    def marking(install: Any) -> Any:
        def marked(session: nox.Session, *arguments: Any, **options: Any) -> Any:
            options["env"] = {**(options.get("env") or {}), INSTALLING: "1"}
            return install(session, *arguments, **options)

        return marked

    for name in ("install", "conda_install", "run_install"):
        setattr(nox.Session, name, marking(getattr(nox.Session, name)))


def _note_unpinned(file: str) -> None:
    install: Any = nox.Session.install

    def noting(session: nox.Session, *arguments: Any, **options: Any) -> Any:
        with open(file, "a") as stream:
            stream.writelines(f"{name}\n" for name in unpinned(arguments))
        return install(session, *arguments, **options)

    nox.Session.install = noting  # type: ignore[assignment]


if __name__ == "__main__":
    main(*sys.argv[1:])
