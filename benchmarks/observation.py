"""What observing costs: this repository's tests and its type check, each beside the same run bare."""

import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Comparison, process


def comparisons(scratch: Path) -> Iterator[Comparison]:
    env = {"PLANISH_CACHE": str(scratch / "cache")}
    pytest = [
        sys.executable,
        "-m",
        "pytest",
        "--quiet",
        "--numprocesses=auto",
        "--ignore=tests/tasks",
        "-m",
        "not (corpora or slow or observer)",
    ]
    for name, bare, rounds in (("mypy", ["mypy", "--cache-dir=/dev/null"], 3), ("tests", pytest, 1)):
        observed = process("planish", "run", "--force", name, env=env)
        yield Comparison(f"the task `{name}`", observed, {"unobserved": process(*bare)}, 1 / 1.15, rounds)
