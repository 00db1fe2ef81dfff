"""What it costs to really run the tasks of six kinds of project, beside the same commands run plainly.

A first run starts from a new checkout, with an empty store. After an edit the plain commands keep all
that they built, while Planish starts clean unless the task declares `scratch`. The floor is the plain
command under a tracer that only continues each stop. No observer that uses ptrace can be faster.

The sources come from PyPI and npm, but for the Rust workspace, which is made here. It needs uv, Node,
CMake, a C compiler and cargo.
"""

import itertools
import json
import resource
import shutil
import statistics
import sys
import tarfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.timing import REPOSITORY, Comparison, process
from benchmarks.tracing import only_continued
from toolchain.a2ui.client import npm
from toolchain.base import files

TARGET = 1.25
PYTEST = "pytest==8.4.2"
PYFLAKES = ["setup.*", "LICENSE", "AUTHORS", "*.in", "*.rst", "bin", "pyflakes"]
IGNORED = "__pycache__ *.egg-info *.tsbuildinfo .nox .venv .pytest_cache build dist node_modules target"


@dataclass(frozen=True)
class Project:
    tasks: str
    """The body of its noxfile."""
    plain: str
    """The shell command that does the same without Planish."""
    edited: str
    addition: str
    """What an edit appends to that file, with `{}` for a number that differs each time."""
    install: str = ""
    """The shell command that each new checkout needs first."""
    scratch: str | None = None
    """The folder that its tasks may keep warm. The noxfile knows it as `SCRATCH`."""


def nox_session(folder: Path) -> Project:
    """pyflakes, installed as editable into a new venv, and its 700 tests."""
    _unpack_sdist("pyflakes==3.2.0", folder)
    body = f"""def tests(session):
    session.install({PYTEST!r}, "-e", ".")
    session.run("pytest", "pyflakes")
"""
    _write(folder, {"plain_noxfile.py": f"import nox\n@nox.session\n{body}"})
    tasks = f"@task(inputs={PYFLAKES})\n{body}"
    return Project(tasks, "nox -f plain_noxfile.py", "pyflakes/messages.py", "EDIT = {}\n")


def uv(folder: Path) -> Project:
    """click and its 600 tests, less those that start a pager."""
    _unpack_sdist("click==8.1.8", folder)
    process("uv", "add", "--dev", "--no-sync", "--marker", "python_version >= '3.11'", PYTEST, cwd=folder)()
    script = "uv run pytest -k 'not pager'"
    inputs = ["pyproject.toml", "uv.lock", "tox.ini", "README.md", "LICENSE.txt", "src", "tests"]
    return Project(
        _command("tests", script, inputs), script, "src/click/types.py", "EDIT = {}\n", scratch=".venv"
    )


def setuptools(folder: Path) -> Project:
    """A wheel of pyflakes, built in an environment of its own."""
    _unpack_sdist("pyflakes==3.2.0", folder)
    script = "python -m pip wheel --use-pep517 --no-deps --wheel-dir dist ."
    return Project(_command("wheel", script, PYFLAKES, "dist"), script, "pyflakes/messages.py", "EDIT = {}\n")


def pnpm(folder: Path) -> Project:
    """zod 3: an incremental tsc, and vitest on a third of its test files."""
    packages = npm.install(Path(__file__).with_name(f"pnpm{npm.SUFFIX}")) / "node_modules"
    unwanted = shutil.ignore_patterns("tests", "benchmarks")
    shutil.copytree(packages / "zod/src/v3", folder / "src", ignore=unwanted)
    for path in sorted((packages / "zod/src/v3/tests").glob("*.test.ts"))[::3]:
        text = path.read_text().replace('"../', '"../src/').replace('"zod/v3"', '"../src/index.js"')
        if "./Mocker" not in text:
            _write(folder, {f"tests/{path.name}": text})
    lock = (REPOSITORY / "tests/tasks/typescript.npm.json").read_bytes()
    options = {"incremental": True, "strict": True, "module": "nodenext", "target": "es2020", "types": []}
    options |= {"rootDir": "src", "outDir": "dist", "declaration": True, "skipLibCheck": True}
    scripts = {"build": "tsc", "test": "vitest run"}
    manifest = {"name": "zod", "type": "module", "scripts": scripts, "dependencies": npm.requested(lock)}
    _write(
        folder,
        {
            "package.json": json.dumps(manifest),
            "package-lock.json": lock.decode(),
            "tsconfig.json": json.dumps({"compilerOptions": options, "include": ["src"]}),
        },
    )
    program = packages / ".bin/pnpm"
    process(program, "import", cwd=folder)()
    inputs = ["package.json", "pnpm-lock.yaml", "tsconfig.json", "src"]
    tasks = _command("build", f"{program} run build", inputs, "dist")
    tasks += _command("tests", f"{program} test", [*inputs, "tests"], requires="build")
    plain = f"{program} run build && {program} test"
    return Project(tasks, plain, "src/errors.ts", "export const edit{0} = {0};\n", f"{program} install")


def cmake(folder: Path) -> Project:
    """cmark-gfm: some 30 files of C, as a static library."""
    _unpack_sdist("cmarkgfm==2024.11.20", folder)
    lists = """
        cmake_minimum_required(VERSION 3.20)
        project(cmark C)
        file(GLOB SOURCES third_party/cmark/src/*.c third_party/cmark/extensions/*.c)
        include_directories(generated/unix third_party/cmark/src third_party/cmark/extensions)
        add_library(cmark STATIC ${SOURCES})
        set_target_properties(cmark PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_SOURCE_DIR}/dist)
    """
    _write(folder, {"CMakeLists.txt": lists})
    script = "cmake -B build && cmake --build build"
    tasks = _command("build", script, ["CMakeLists.txt", "generated", "third_party"], "dist")
    return Project(tasks, script, "third_party/cmark/src/blocks.c", "int edit{0} = {0};\n", scratch="build")


def cargo(folder: Path) -> Project:
    """A chain of four crates, each of 20 modules with a test. The third is edited."""
    module = """
        use std::collections::BTreeMap;
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Token { Word(String), Number(u64) }
        pub fn count(text: &str) -> BTreeMap<Token, usize> {
            let token = |word: &str| word.parse().map_or_else(|_| Token::Word(word.into()), Token::Number);
            let mut counts = BTreeMap::new();
            text.split_whitespace().for_each(|word| *counts.entry(token(word)).or_default() += 1);
            counts
        }
        #[test]
        fn counts() { assert_eq!(count("a 1 a")[&Token::Word("a".into())], 2); }
    """
    contents = {"Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["crates/*"]\n'}
    for number in range(4):
        manifest = f'[package]\nname = "c{number}"\nversion = "1.0.0"\nedition = "2021"\n'
        if number:
            manifest += f'[dependencies]\nc{number - 1} = {{ path = "../c{number - 1}" }}\n'
        contents[f"crates/c{number}/Cargo.toml"] = manifest
        contents[f"crates/c{number}/src/lib.rs"] = "".join(f"pub mod m{it};\n" for it in range(20))
        contents |= {f"crates/c{number}/src/m{it}.rs": module for it in range(20)}
    _write(folder, contents)
    process("cargo", "generate-lockfile", cwd=folder)()
    tasks = _command("tests", "cargo test", ["Cargo.toml", "Cargo.lock", "crates"])
    addition = "pub fn edit{0}() -> u32 {{ {0} }}\n"
    return Project(tasks, "cargo test", "crates/c2/src/m0.rs", addition, scratch="target")


KINDS: dict[str, Callable[[Path], Project]] = {
    "nox": nox_session,
    "uv": uv,
    "setuptools": setuptools,
    "pnpm": pnpm,
    "CMake": cmake,
    "cargo": cargo,
}


def comparisons(scratch: Path) -> Iterator[Comparison]:
    for kind, make in KINDS.items():
        origin = scratch / kind / "origin"
        origin.mkdir(parents=True)
        project = make(origin)
        _write(origin, {".gitignore": "\n".join(IGNORED.split())})
        plain = Checkout(project, origin, "plain", _plainly)
        ours = Checkout(project, origin, "ours", _with_planish)
        floor = Checkout(project, origin, "floor", _only_continued)
        yield from _compare(f"{kind}: first run", Checkout.create, 0, ours, plain, floor)
        yield from _compare(f"{kind}: an edit", Checkout.edit, 2, ours, plain, floor)
        if project.scratch:
            warm = Checkout(project, origin, "warm", _with_planish, [project.scratch])
            yield from _compare(f"{kind}: an edit, with `scratch`", Checkout.edit, 2, warm, plain)


def _plainly(checkout: "Checkout") -> None:
    process("sh", "-c", checkout.project.plain, cwd=checkout.folder)()


def _with_planish(checkout: "Checkout") -> None:
    store = {"PLANISH_CACHE": f"{checkout.folder}-store"}
    report = json.loads(process("planish", "run", "--format=json", cwd=checkout.folder, env=store)())
    # A pass that was not stored, or was only replayed, is not the miss that is timed here.
    if report["diagnostics"] or any(task["status"] != "ran" for task in report["tasks"]):
        sys.exit(f"`planish run` did not run and store every task in {checkout.folder}:\n{report}")


def _only_continued(checkout: "Checkout") -> None:
    only_continued(lambda: _plainly(checkout))


class Checkout:
    """One contender's copy of a project. Calling it runs the contender."""

    def __init__(
        self,
        project: Project,
        origin: Path,
        name: str,
        run: Callable[["Checkout"], None],
        scratch: Sequence[str] = (),
    ) -> None:
        self.project = project
        self.origin = origin
        self.folder = origin.with_name(name)
        self.run = run
        self.scratch = list(scratch)
        self.edits = itertools.count()
        self.wall: list[float] = []
        self.cpu: list[float] = []

    def create(self) -> None:
        shutil.copytree(self.origin, self.folder)
        head = f"from toolchain.nox import command, task\nSCRATCH = {self.scratch}\n"
        _write(self.folder, {"noxfile.py": head + self.project.tasks})
        process("sh", "-c", f"git init && git add . && {self.project.install or ':'}", cwd=self.folder)()

    def edit(self) -> None:
        if not self.folder.exists():
            self.create()
            self.run(self)
        with open(self.folder / self.project.edited, "a") as stream:
            stream.write(self.project.addition.format(next(self.edits)))

    def __call__(self) -> None:
        wall, cpu = time.perf_counter(), _cpu_seconds()
        self.run(self)
        self.wall.append(time.perf_counter() - wall)
        self.cpu.append(_cpu_seconds() - cpu)


def _compare(
    job: str,
    prepare: Callable[[Checkout], None],
    rounds: int,
    ours: Checkout,
    plain: Checkout,
    floor: Checkout | None = None,
) -> Iterator[Comparison]:
    """Have the wall-clock times compared, and then add rows for processor time and for the floor."""
    runs = len(plain.wall)
    yield Comparison(job, ours, {"plain": plain}, 1 / TARGET, rounds, lambda at: prepare((ours, plain)[at]))
    if len(plain.wall) == runs:
        return

    def add_row(title: str, mine: list[float], theirs: list[float]) -> None:
        left, right = (statistics.median(seconds[-max(rounds, 1) :]) for seconds in (mine, theirs))
        times = f"{left * 1000:,.1f} ms | plain | {right * 1000:,.1f} ms"
        print(f"| {job}, {title} | {times} | {left / right:.2f} | none |", flush=True)

    add_row("CPU", ours.cpu, plain.cpu)
    if floor:
        floor.wall.clear()
        floor.cpu.clear()
        prepare(floor)
        floor()
        add_row("floor", floor.wall, plain.wall)
        add_row("floor's CPU", floor.cpu, plain.cpu)


def _cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def _command(name: str, script: str, inputs: list[str], *outputs: str, requires: str = "") -> str:
    options = f"inputs={inputs}, outputs={list(outputs)}, requires={requires.split()}, scratch=SCRATCH"
    return f"command({name!r}, {['sh', '-c', script]}, {options})\n"


def _write(folder: Path, contents: dict[str, str]) -> None:
    for name, text in contents.items():
        files.write(folder / name, text.encode())


def _unpack_sdist(requirement: str, folder: Path) -> None:
    """It is downloaded once, into the user's cache."""
    name = requirement.partition("=")[0]
    kept = files.user_cache() / "peers" / requirement
    if not kept.exists():
        download = ["download", "--no-deps", "--no-binary", name, "--dest", kept, requirement]
        process(sys.executable, "-m", "pip", *download)()
    with tarfile.open(next(kept.glob("*.tar.gz"))) as archive:
        archive.extractall(folder.parent / "unpacked", filter="data")
    shutil.copytree(
        next((folder.parent / "unpacked").iterdir()),
        folder,
        ignore=shutil.ignore_patterns("*.egg-info"),
        dirs_exist_ok=True,
    )
