"""`planish run`, with observation on, beside Turborepo, moon and doit.

Each project has three chained tasks (`sh` running `cat | cksum`) over files of 1 KiB, and all
share a corpus of 20 files. Every runner gets a job for each core, a workspace of its own and no network.
"""

import itertools
import json
import random
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks import peers
from benchmarks.timing import Comparison, Work, process
from toolchain.base import files

STEPS = ("one", "two", "three")
QUIET = {
    "DO_NOT_TRACK": "1",
    "TURBO_TELEMETRY_DISABLED": "1",
    "TURBO_NO_UPDATE_NOTIFIER": "1",
    "MOON_TOOLCHAIN_FORCE_GLOBALS": "true",
}
IGNORED = "out/\n.turbo/\n.moon/cache/\n.planish/\n.doit*\n__pycache__/\n"


def script(step: str) -> str:
    earlier = "".join(f" out/{before}" for before, after in itertools.pairwise(STEPS) if after == step)
    return f"mkdir -p out && cat src/* ../../corpus/*{earlier} | cksum > out/{step}"


SCRIPTS = {step: script(step) for step in STEPS}
BEFORE = {step: list(STEPS[index - 1 : index]) if index else [] for index, step in enumerate(STEPS)}

NOXFILE = f"""
import os
from toolchain.nox import command
for name in sorted(os.listdir("packages")):
    for step, script in {SCRIPTS}.items():
        here = f"packages/{{name}}"
        command(f"{{name}}-{{step}}", ["sh", "-c", script], cwd=here,
                inputs=[f"{{here}}/src/**"], corpora=["corpus/**"], outputs=[f"{{here}}/out/{{step}}"],
                requires=[f"{{name}}-{{b}}" for b in {BEFORE}[step]])
"""
DODO = f"""
import glob, os
def task_all():
    corpus = glob.glob("corpus/*")
    for name in sorted(os.listdir("packages")):
        here = f"packages/{{name}}"
        sources = glob.glob(f"{{here}}/src/*") + corpus
        for step, script in {SCRIPTS}.items():
            yield dict(name=f"{{name}}-{{step}}", actions=[f"cd {{here}} && {{script}}"],
                       targets=[f"{{here}}/out/{{step}}"],
                       file_dep=sources + [f"{{here}}/out/{{b}}" for b in {BEFORE}[step]])
"""


@dataclass
class Runner:
    name: str
    command: list[str | Path]
    configuration: Callable[[list[str]], dict[str, object]]
    caches: tuple[str, ...]
    """What a fresh checkout keeps and a cold one lacks, relative to the runner's folder."""

    def set_up(self, folder: Path, projects: int, sources: int) -> None:
        self.folder, self.checkouts = folder, itertools.count()
        names, rng = [f"p{number}" for number in range(projects)], random.Random(1)
        paths = [f"packages/{name}/src/f{number}" for name in names for number in range(sources)]
        contents = {path: rng.randbytes(512).hex() for path in [*paths, *(f"corpus/c{n}" for n in range(20))]}
        for path, content in {**contents, ".gitignore": IGNORED, **self.configuration(names)}.items():
            files.write(
                folder / "origin" / path,
                (content if isinstance(content, str) else json.dumps(content)).encode(),
            )
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
        for arguments in (["init", "-b", "main"], ["add", "."], [*identity, "commit", "-m", "Workspace"]):
            process("git", *arguments, cwd=folder / "origin")()
        self.here = folder / "origin"

    def run(self) -> None:
        env = {**QUIET, "PLANISH_CACHE": str(self.folder / "cache"), "MOON_HOME": str(self.folder / "home")}
        command = [str(word).replace("CACHE", str(self.folder / "cache")) for word in self.command]
        process("unshare", "--net", *command, cwd=self.here, env=env)()

    def edit(self) -> None:
        (self.here / "packages/p3/src/f3").write_text(random.randbytes(512).hex())

    def check_out(self, *, cold: bool) -> None:
        earlier, self.here = self.here, self.folder / f"checkout{next(self.checkouts)}"
        process("git", "clone", self.folder / "origin", self.here)()
        for name in () if cold else self.caches:
            shutil.copytree(earlier / name, self.here / name)
        if cold:
            shutil.rmtree(self.folder / "cache", ignore_errors=True)
        if earlier.name != "origin":
            shutil.rmtree(earlier)
        process("sync")()


def comparisons(scratch: Path) -> Iterator[Comparison]:
    turbo = peers.from_npm("turbo")
    moon = peers.from_npm("moon")
    doit = peers.from_pypi("doit", "doit==0.37.0")
    runners = [
        Runner("planish", ["planish", "run"], lambda _: {"noxfile.py": NOXFILE}, ()),
        Runner("turbo", [turbo, "run", *STEPS, "--concurrency=2", "--cache-dir=CACHE"], _turbo, ()),
        Runner("moon", [moon, "run", ":three", "--concurrency=2"], _moon, (".moon/cache",)),
        Runner("doit", [doit, "-n", "2", "-P", "thread"], lambda _: {"dodo.py": DODO}, ()),
    ]

    def compare(job: str, target: float, rounds: int, prepare: Callable[[Runner], object]) -> Comparison:
        others: dict[str, Work] = {runner.name: runner.run for runner in runners[1:]}
        return Comparison(job, runners[0].run, others, target, rounds, lambda index: prepare(runners[index]))

    for size, projects, sources, rounds in (("small", 10, 20, 15), ("large", 200, 100, 5)):
        for runner in runners:
            runner.set_up(scratch / size / runner.name, projects, sources)
            runner.run()
        yield compare(f"{size}: nothing to do", 2, rounds, lambda _: None)
        yield compare(f"{size}: one file changed", 2, rounds, Runner.edit)
    yield compare("large: fresh checkout", 1.33, 3, lambda runner: runner.check_out(cold=False))
    yield compare("large: cold", 0.5, 1, lambda runner: runner.check_out(cold=True))


def _turbo(names: list[str]) -> dict[str, object]:
    tasks = {
        step: {
            "command": ["sh", "-c", SCRIPTS[step]],
            "dependsOn": BEFORE[step],
            "inputs": ["src/**", "$TURBO_ROOT$/corpus/**"],
            "outputs": [f"out/{step}"],
        }
        for step in STEPS
    }
    members = {f"packages/{name}": {"name": name} for name in names}
    root = {"name": "root", "workspaces": ["packages/*"]}
    return {
        "turbo.json": {"futureFlags": {"experimentalTaskCommand": True}, "tasks": tasks},
        "package.json": {**root, "packageManager": "npm@11.0.0"},
        "package-lock.json": {"name": "root", "lockfileVersion": 3, "packages": {"": root, **members}},
        **{f"{folder}/package.json": member for folder, member in members.items()},
    }


def _moon(names: list[str]) -> dict[str, object]:
    tasks = {
        step: {
            "script": SCRIPTS[step],
            "deps": [f"~:{before}" for before in BEFORE[step]],
            "inputs": ["src/**/*", "/corpus/**/*"],
            "outputs": [f"out/{step}"],
        }
        for step in STEPS
    }
    workspace = {
        "projects": ["packages/*"],
        "telemetry": False,
        "hasher": {"walkStrategy": "glob"},
        "vcs": {"defaultBranch": "main"},
    }
    return {".moon/workspace.yml": workspace, ".moon/tasks/all.yml": {"tasks": tasks}}
