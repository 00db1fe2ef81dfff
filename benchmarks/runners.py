"""Planish and its peers, each set up for a workspace in the fastest way that was found.

All get the same narrow declarations, two jobs, a checkout of their own and no network.
"""

import itertools
import json
import posixpath
import random
import shlex
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import peers
from benchmarks.timing import process
from benchmarks.workspaces import SCRIPT, Step, Workspace

QUIET = {
    "DO_NOT_TRACK": "1",
    "TURBO_TELEMETRY_DISABLED": "1",
    "TURBO_NO_UPDATE_NOTIFIER": "1",
    "MOON_TOOLCHAIN_FORCE_GLOBALS": "true",
}
IGNORED = "out/\n.turbo/\n.moon/cache/\n.planish/\n.doit*\n__pycache__/\n"


@dataclass(frozen=True)
class Setup:
    command: Sequence[str | Path]
    files: Mapping[str, object]
    """Texts, or values to write as JSON."""
    cache: str | None = None
    """The folder of results, if the runner can keep them only inside the checkout."""


class Runner:
    """One runner's copy of a workspace, made when it is first needed."""

    def __init__(self, folder: Path, workspace: Workspace, set_up: Callable[[list[Step]], Setup]) -> None:
        self.folder = folder
        self.workspace = workspace
        self.set_up = set_up
        self.here = folder / "origin"
        self.has_run = False
        self.checkouts = itertools.count()

    def run(self, *options: str | Path) -> None:
        cache = str(self.folder / "cache")
        places = {"PLANISH_CACHE": cache, "TURBO_CACHE_DIR": cache, "MOON_HOME": str(self.folder / "home")}
        process("unshare", "--net", *self.setup.command, *options, cwd=self.here, env=QUIET | places)()
        self.has_run = True

    def bring_up_to_date(self) -> None:
        if not self.has_run:
            self._create()
            self.run()
        self._require_outputs()

    def edit(self) -> None:
        self.bring_up_to_date()
        (self.here / self.workspace.edited).write_text(random.randbytes(512).hex())

    def check_out_fresh(self) -> None:
        """Move to a new checkout, and keep the cache."""
        self.bring_up_to_date()
        self._check_out(self.setup.cache)

    def check_out_cold(self) -> None:
        """Move to a new checkout, with an empty cache."""
        self._create()
        shutil.rmtree(self.folder / "cache", ignore_errors=True)
        self._check_out(None)

    def _check_out(self, kept: str | None) -> None:
        self._require_outputs()
        earlier = self.here
        self.here = self.folder / f"checkout{next(self.checkouts)}"
        process("git", "clone", self.folder / "origin", self.here)()
        if kept:
            shutil.move(earlier / kept, self.here / kept)
        process("sync", "--file-system", self.here)()

    def _require_outputs(self) -> None:
        """Fail unless the last run made every output. A runner that did less would look fast."""
        for step in self.workspace.steps if self.has_run else ():
            (self.here / step.output).stat()

    def _create(self) -> None:
        if self.folder.exists():
            return
        self.setup = self.set_up(self.workspace.steps)
        for name, content in {**self.workspace.contents(), ".gitignore": IGNORED, **self.setup.files}.items():
            path = self.here / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content if isinstance(content, str) else json.dumps(content))
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        # One pack, written at once, and no tidying in the background while a runner is timed.
        settings = ["-c", "core.bigFileThreshold=1", "-c", "maintenance.auto=false", *identity]
        for arguments in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Workspace"]):
            process("git", *settings, *arguments, cwd=self.here)()


def planish(steps: list[Step]) -> Setup:
    lines = ["from toolchain.nox import command"]
    for step in steps:
        options = {
            "cwd": step.folder,
            "inputs": [SCRIPT, *(f"{tree.folder}/**" for tree in step.sources)],
            "outputs": [step.output],
            "requires": [required.title for required in step.requires],
            "tags": ["all"],
        }
        lines.append(f"command({step.title!r}, {step.argv}, **{options})")
    return Setup(["planish", "run"], {"noxfile.py": "\n".join(lines)})


DODO = """
import functools, os
DOIT_CONFIG = dict(backend="json", check_file_uptodate="timestamp", reporter="zero", verbosity=0,
                   num_process=2, par_type="thread")
@functools.cache
def files(folder):
    found = []
    for entry in os.scandir(folder):
        found += files(entry.path) if entry.is_dir() else [entry.path]
    return found
def task_all():
    for name, action, target, named, folders in STEPS:
        yield dict(name=name, actions=[action], targets=[target], file_dep=sum(map(files, folders), named))
"""


def doit(steps: list[Step]) -> Setup:
    table = [
        (
            step.title,
            f"cd {step.folder} && exec {shlex.join(step.argv)}",
            step.output,
            [SCRIPT, *(required.output for required in step.requires)],
            [tree.folder for tree in step.sources],
        )
        for step in steps
    ]
    return Setup([peers.from_pypi("doit", "doit==0.37.0")], {"dodo.py": f"STEPS = {table}{DODO}"})


def turbo(steps: list[Step]) -> Setup:
    everywhere = _read_by_every_package(steps)
    definitions: dict[str, dict[str, object]] = {}
    for step in steps:
        required = (f"{other.package}#{other.name}" for other in step.requires)
        definitions.setdefault(step.name, {})[f"{step.package}#{step.name}"] = {
            "command": step.argv,
            "dependsOn": [name.removeprefix(f"{step.package}#") for name in required],
            # With no inputs at all, a task would depend on its whole package.
            "inputs": _inputs(step, "$TURBO_ROOT$/", everywhere) or ["package.json"],
            "outputs": [f"out/{step.name}"],
        }
    members = {step.folder: {"name": step.package} for step in steps}
    tasks: dict[str, object] = {}
    for name, by_package in definitions.items():
        first, *others = by_package.values()
        # One definition for all packages is quicker than one for each.
        is_common = len(by_package) == len(members) and all(other == first for other in others)
        tasks |= {name: first} if is_common else by_package
    settings = {
        "futureFlags": {"experimentalTaskCommand": True},
        "globalDependencies": [SCRIPT, *(f"{folder}/**" for folder in everywhere)],
        "tasks": tasks,
    }
    root = {"name": "root", "workspaces": ["packages/*"]}
    files = {
        "turbo.json": settings,
        "package.json": {**root, "packageManager": "npm@11.0.0"},
        "package-lock.json": {"name": "root", "lockfileVersion": 3, "packages": {"": root, **members}},
        **{f"{folder}/package.json": member for folder, member in members.items()},
    }
    flags = ["--concurrency=2", "--output-logs=none", "--ui=stream", "--no-daemon"]
    return Setup([peers.from_npm("turbo"), "run", *definitions, *flags], files)


def moon(steps: list[Step]) -> Setup:
    projects: dict[str, dict[str, object]] = {}
    for step in steps:
        projects.setdefault(step.folder, {})[step.name] = {
            "script": shlex.join(step.argv),
            "deps": [f"{required.package}:{required.name}" for required in step.requires],
            "inputs": [f"/{SCRIPT}", *_inputs(step, "/")],
            "outputs": [f"out/{step.name}"],
        }
    workspace = {
        "projects": ["packages/*"],
        "telemetry": False,
        "hasher": {"walkStrategy": "glob"},
        "vcs": {"defaultBranch": "main"},
    }
    files = {f"{folder}/moon.yml": {"tasks": tasks} for folder, tasks in projects.items()}
    targets = dict.fromkeys(f":{step.name}" for step in steps)
    command = [peers.from_npm("moon"), "run", *targets, "--concurrency=2", "--quiet"]
    return Setup(command, {".moon/workspace.yml": workspace, **files}, ".moon/cache")


PEERS = {"doit": doit, "turbo": turbo, "moon": moon}


def _read_by_every_package(steps: list[Step]) -> list[str]:
    readers: dict[str, set[str]] = {}
    for step in steps:
        for tree in step.sources:
            readers.setdefault(tree.folder, set()).add(step.package)
    packages = {step.package for step in steps}
    return [folder for folder in readers if readers[folder] == packages]


def _inputs(step: Step, root: str, but: Sequence[str] = ()) -> list[str]:
    """A glob for each tree of sources: from the package if it lies there, and else from `root`."""
    return [
        f"{posixpath.relpath(tree.folder, step.folder)}/**/*"
        if tree.folder.startswith(f"{step.folder}/")
        else f"{root}{tree.folder}/**/*"
        for tree in step.sources
        if tree.folder not in but
    ]
