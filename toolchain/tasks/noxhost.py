"""The process in which a noxfile is loaded, to describe its tasks or to run one session.

    python -m toolchain.tasks.noxhost plan NOXFILE ANSWER
    python -m toolchain.tasks.noxhost session|plain NOX-ARGUMENTS...

nox has no public way to list what a session requires, so `plan` uses its private workflow.
"""

import json
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from typing import Any

import nox
from nox import _options, tasks
from nox.manifest import Manifest
from nox.sessions import SessionRunner

from toolchain.base.diagnostics import Findings, Refused, refusal, suggest
from toolchain.tasks import declarations
from toolchain.tasks.environment import PACKAGE, SYSTEM
from toolchain.tasks.patterns import is_within
from toolchain.tasks.rules import check_plan
from toolchain.tasks.task import PLAIN, Plan, Task

EVERYTHING = "*"


def describe(noxfile: str) -> dict[str, Any]:
    variables, opened = _watch()
    sys.argv = ["nox", "--noxfile", noxfile]
    config = _options.options.parse_args()
    of_nox = set(variables)
    variables.clear()
    opened.clear()
    # nox only warns of a second session with one name, and drops the first.
    warnings.filterwarnings("error", message=".*already been registered")
    # A cached `.pyc` would hide an edit that kept the file's size and time.
    sys.pycache_prefix, sys.dont_write_bytecode = os.devnull, True
    module = tasks.load_nox_module(config)
    if isinstance(module, int):
        raise refusal("task/noxfile-failed", "nox refused the noxfile")
    own_variables, reads = sorted(variables), _project_files(opened, noxfile)
    manifest = tasks.discover_manifest(tasks.merge_noxfile_options(module, config), config)

    findings = Findings()
    plan = Plan(os.path.dirname(noxfile), {}, os.path.basename(noxfile))
    runners = [runner for runner, _ in manifest.list_all_sessions()]
    plan.tasks.update({runner.friendly_name: _task(runner) for runner in runners})
    for runner in runners:
        task = plan.tasks[runner.friendly_name]
        plan.tasks[task.name] = task._replace(requires=_required(task, runner.func.requires, plan, findings))
    findings.refuse_if_failed()
    check_plan(plan, findings)
    findings.refuse_if_failed()
    return {
        "tasks": list(plan.tasks.values()),
        "defaults": _defaults(manifest, config),
        "reads": reads,
        "variables": [name for name in own_variables if name != EVERYTHING],
        "envdir": os.path.relpath(config.envdir or ".nox", plan.root).replace(os.sep, "/"),
        "controls": declarations.controls,
        "depends on": sorted(of_nox | variables),
    }


def _watch() -> tuple[set[str], set[str]]:
    """From now on, collect the variables that are read and the files that are opened."""
    variables: set[str] = set()
    opened: set[str] = set()
    iterating = False

    class Watched(type(os.environ)):  # type: ignore[misc]
        def __getitem__(self, name: Any) -> Any:
            if not iterating:
                variables.add(os.fsdecode(name))
            return super().__getitem__(name)

        def __iter__(self) -> Iterator[Any]:
            nonlocal iterating
            # Copying the environment reads every variable, which must not hand them all to every task.
            iterating = True
            variables.add(EVERYTHING)
            try:
                yield from super().__iter__()
            finally:
                iterating = False

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if isinstance(path, str | bytes | os.PathLike) and not flags & os.O_WRONLY:
                opened.add(os.path.abspath(os.fsdecode(path)))
        elif event in ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork"):
            variables.add(EVERYTHING)

    for environ in (os.environ, getattr(os, "environb", os.environ)):
        environ.__class__ = Watched
    sys.addaudithook(audit)
    return variables, opened


def _project_files(opened: set[str], noxfile: str) -> list[str]:
    """Those that are neither installed nor the system's."""
    root = os.path.dirname(noxfile)
    installed = [sys.prefix, sys.base_prefix, PACKAGE, "/proc", "/sys", "/dev", *SYSTEM]
    installed = [folder for folder in installed if not is_within(root, folder)]
    read = filter(os.path.isfile, opened.copy())
    kept = [path for path in read if not any(is_within(path, folder) for folder in installed)]
    return sorted(os.path.relpath(path, root).replace(os.sep, "/") for path in {noxfile, *kept})


def _task(runner: SessionRunner) -> Task:
    function: Any = runner.func
    while not hasattr(function, declarations.TASK_ATTRIBUTE) and hasattr(function, "func"):
        function = function.func
    task: Task = getattr(function, declarations.TASK_ATTRIBUTE, None) or Task("", PLAIN, cache=False)
    parameters = getattr(runner.func, "call_spec", {})

    def filled(texts: tuple[str, ...]) -> tuple[str, ...]:
        for name, value in parameters.items():
            texts = tuple(text.replace(f"{{{name}}}", str(value)) for text in texts)
        return texts

    paths: Any = {key: filled(getattr(task, key)) for key in ("inputs", "corpora", "outputs", "scratch")}
    names = dict.fromkeys((runner.name, *runner.signatures))
    aliases = tuple(name for name in names if name != runner.friendly_name)
    return task._replace(name=runner.friendly_name, aliases=aliases, tags=tuple(runner.tags), **paths)


def _required(task: Task, names: list[str], plan: Plan, findings: Findings) -> tuple[str, ...]:
    required = []
    for name in names:
        if not (found := plan.select([name], Findings())):
            message = f"`{task.name}` requires `{name}`, but there is no such task"
            findings.error("task/unknown", message, plan.place(task.line), suggest(name, plan.tasks))
        required += found
    return tuple(dict.fromkeys(required))


def _defaults(manifest: Manifest, config: Any) -> list[str]:
    config.no_dependencies = config.list_sessions = True
    if not manifest:
        return []
    if isinstance(tasks.filter_manifest(manifest, config), int):
        raise refusal("task/noxfile-failed", "nox could not select the default sessions")
    return [runner.friendly_name for runner, selected in manifest.list_all_sessions() if selected]


def _answer(noxfile: str) -> dict[str, Any]:
    try:
        return describe(noxfile)
    except Refused as refused:
        faults = [(d.code, d.message, d.place.line, d.help) for d in refused.diagnostics]
    except declarations.InvalidDeclaration as error:
        faults = [("task/invalid", str(error), _line_of(error, noxfile), None)]
    except (Exception, SystemExit) as error:
        message = f"the noxfile raised {type(error).__name__}: {error}"
        faults = [("task/noxfile-failed", message, _line_of(error, noxfile), None)]
    return {"faults": faults}


def _line_of(error: BaseException, noxfile: str) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == noxfile:
        return error.lineno
    frames = reversed(traceback.extract_tb(error.__traceback__))
    return next((frame.lineno for frame in frames if frame.filename == noxfile), None)


def _mark_installs() -> None:
    """`session.install` may use the network. The observer knows its processes by a variable."""

    def marking(install: Any) -> Any:
        def marked(session: nox.Session, *arguments: Any, **options: Any) -> Any:
            options["env"] = {**(options.get("env") or {}), "PLANISH_INSTALLING": "1"}
            return install(session, *arguments, **options)

        return marked

    for name in ("install", "conda_install", "run_install"):
        setattr(nox.Session, name, marking(getattr(nox.Session, name)))


def main(mode: str, *arguments: str) -> None:
    if mode == "plan":
        answer = _answer(arguments[0])
        with open(arguments[1], "w") as stream:
            json.dump(answer, stream)
    else:
        declarations.real_bodies = mode == "session"
        _mark_installs()
        sys.argv = ["nox", *arguments]
        nox.main()


if __name__ == "__main__":
    main(*sys.argv[1:])
