"""Small projects as a newcomer writes them: each tool on its defaults, and only inputs and outputs declared.

In each, one source holds the number 111, and the project's own test fails once that is 999.
"""

import sys
from pathlib import Path
from typing import NamedTuple

from toolchain.a2ui.client import npm


class Project(NamedTuple):
    programs: list[str]
    files: dict
    ignored: str
    """What its `.gitignore` names, separated by spaces."""
    noxfile: str
    plain: str
    """The shell command that does the same without Planish."""
    outputs: tuple[str, ...] = ()
    lock: str = ""
    """The shell command that writes its lock file, before the first commit."""
    install: str = ""
    """The shell command that each new checkout needs first."""


OTHER_PYTHON = "3.13" if sys.version_info[:2] == (3, 12) else "3.12"
PYTHONS = ["{}.{}".format(*sys.version_info), OTHER_PYTHON]
PYPROJECT = """\
[build-system]
requires = ["setuptools==80.9.0"]
build-backend = "setuptools.build_meta"

[project]
name = "one"
version = "1.0"
requires-python = ">=3.11"

[dependency-groups]
dev = ["pytest==8.4.2"]
"""


def python_files(package):
    return {
        "pyproject.toml": PYPROJECT,
        f"{package}/__init__.py": "VALUE = 111\n",
        "tests/test_one.py": "import one\n\n\ndef test_one():\n    assert one.VALUE < 500\n",
    }


def setuptools(package, *target, pythons=None):
    return Project(
        programs=[f"python{version}" for version in pythons or ()],
        files=python_files(package),
        ignored="__pycache__ *.egg-info build .nox .venv",
        noxfile=f"""
            @task(inputs=["pyproject.toml", {package.partition("/")[0]!r}, "tests"], python={pythons!r})
            def tests(session):
                session.install("pytest==8.4.2", *{target!r})
                session.run("pytest")
        """,
        plain=f"python -m venv .venv && .venv/bin/pip install pytest {' '.join(target)} && .venv/bin/pytest",
    )


def uv(package, script):
    return Project(
        programs=["uv"],
        files=python_files(package),
        ignored="__pycache__ *.egg-info build .venv",
        noxfile=f"""
            INPUTS = ["pyproject.toml", "uv.lock", {package.partition("/")[0]!r}, "tests"]
            command("tests", ["sh", "-c", {script!r}], inputs=INPUTS)
        """,
        plain=script,
        lock="uv lock",
    )


def typescript():
    lock = Path(__file__).with_name("typescript.npm.json").read_bytes()
    return Project(
        programs=["npm"],
        files={
            "package.json": {
                "name": "one",
                "type": "module",
                "scripts": {"build": "tsc", "test": "vitest run"},
                "dependencies": npm.requested(lock),
            },
            "package-lock.json": lock.decode(),
            "tsconfig.json": {
                "compilerOptions": {
                    "incremental": True,
                    "module": "nodenext",
                    "rootDir": "src",
                    "outDir": "dist",
                    "types": [],
                    "lib": ["es2020"],
                },
                "include": ["src"],
            },
            "src/value.ts": "export const value: number = 111;\n",
            "src/index.ts": 'export { value } from "./value.js";\n',
            "test/one.test.js": (
                'import { expect, test } from "vitest";\n'
                'import { value } from "../dist/index.js";\n\n'
                'test("value", () => expect(value).toBeLessThan(500));\n'
            ),
        },
        ignored="node_modules dist *.tsbuildinfo",
        noxfile="""
            SETTINGS = ["package.json", "tsconfig.json"]
            command("build", ["npm", "run", "build"], inputs=[*SETTINGS, "src"], outputs=["dist"])
            command("tests", ["npm", "test"], inputs=[*SETTINGS, "test"], requires=["build"])
        """,
        plain="npm run build && npm test",
        outputs=("dist/index.js", "dist/value.js"),
        install="npm ci --ignore-scripts --prefer-offline",
    )


CMAKE_BUILD = "cmake -B build && cmake --build build && ctest --test-dir build"
CMAKE = Project(
    programs=["cmake", "make", "gcc"],
    files={
        "CMakeLists.txt": (
            "cmake_minimum_required(VERSION 3.20)\n"
            "project(one C)\n"
            "add_executable(one src/main.c)\n"
            "enable_testing()\n"
            "add_test(NAME one COMMAND one)\n"
        ),
        "src/value.h": "#define VALUE 111\n",
        "src/main.c": '#include "value.h"\nint main(void) { return VALUE > 500; }\n',
    },
    ignored="build",
    noxfile=f"""
        INPUTS = ["CMakeLists.txt", "src"]
        command("build", ["sh", "-c", {CMAKE_BUILD!r}], inputs=INPUTS, outputs=["build/one"])
    """,
    plain=CMAKE_BUILD,
    outputs=("build/one",),
)
CARGO = Project(
    programs=["cargo"],
    files={
        "Cargo.toml": '[package]\nname = "one"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/value.rs": "pub const VALUE: u32 = 111;\n",
        "src/main.rs": (
            'mod value;\nfn main() { println!("{}", value::VALUE); }\n'
            "#[test]\nfn small() { assert!(value::VALUE < 500); }\n"
        ),
    },
    ignored="target",
    noxfile="""
        INPUTS = ["Cargo.toml", "Cargo.lock", "src"]
        command("build", ["cargo", "build", "--release"], inputs=INPUTS, outputs=["target/release/one"])
        command("tests", ["cargo", "test"], inputs=INPUTS)
    """,
    plain="cargo build --release && cargo test",
    outputs=("target/release/one",),
    lock="cargo generate-lockfile",
)

PROJECTS = {
    "setuptools": setuptools("one", ".", pythons=PYTHONS),
    "setuptools-editable": setuptools("src/one", "-e", ".", pythons=PYTHONS),
    "uv-run": uv("one", "uv run pytest"),
    "uv-sync": uv("src/one", "uv sync --no-editable && .venv/bin/pytest"),
    "tsc-vitest": typescript(),
    "cmake": CMAKE,
    "cargo": CARGO,
}
