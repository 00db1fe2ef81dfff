"""Every command as a whole process: `--help` and `check` beside peers, then each at ten times the size.

In the rows for scale the "peer" is the same command on the smaller input, and a speed-up
of 0.083 or more means that ten times the input took at most twelve times as long.
"""

import json
import random
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.projects import large_project
from benchmarks.timing import REPOSITORY, Comparison, peak_megabytes, process
from toolchain.base import files

BARE_CLICK = (
    "import click\n@click.group()\ndef main(): pass\n@main.command()\ndef one(): pass\nmain(['--help'])"
)
MPS_CLI = (
    "from mpscli.model.builder.SSolutionsRepositoryBuilder import SSolutionsRepositoryBuilder as Builder\n"
    "Builder.USE_CACHE = False\nBuilder().build('models')"
)
SURFACE, DATA, BUNDLE = "surfaces/team0.board.findings.surface.json", "rows.json", "dist/bench-1.0.0"
GIT = ["git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]

# Each with what must be undone before it is timed again.
COMMANDS: list[tuple[str, str | None]] = [
    ("check", None),
    ("check --client", None),
    ("build", None),
    (f"adopt {SURFACE}", None),
    ("diff HEAD", None),
    ("preview", None),
    ("inspect models", None),
    (f"validate {SURFACE} --data {DATA}", None),
    (f"lower {SURFACE} {DATA}", None),
    ("validate messages.json --client", None),
    (f"act {SURFACE} action.json", None),
    ("bundle pack source --out again", "again"),
    (f"bundle check {BUNDLE}.zip", None),
    (f"bundle id {BUNDLE}", None),
    (f"bundle stage {BUNDLE} store", "store"),
    (f"bundle sign {BUNDLE} --key k.key", None),
    (f"bundle verify {BUNDLE} --key k.pub", None),
    ("exec --input source -- true", None),
    ("run", None),
    ("run --check", None),
    ("controls", None),
    ("graph", None),
    ("receipt evidence", None),
    ("cache prune", None),
    ("rehearse runs.scenario.toml", None),
]
# These take no input that could grow.
FIXED: list[tuple[str, str | None]] = [
    ("init new", "new"),
    ("bundle keygen new/k", "new"),
    ("schema surface", None),
    ("explain gate/changed", None),
]
NOXFILE = """
from toolchain.nox import command, control
for n in range({count}):
    command(f"t{{n}}", ["grep", "-q", ".", f"source/files/{{n}}/0"], inputs=[f"source/files/{{n}}"])
control("c", task="t0", file="source/files/0/0", delete=True, expect="No such file")
"""


def comparisons(scratch: Path) -> Iterator[Comparison]:
    bare = {"bare click": process(sys.executable, "-c", BARE_CLICK)}
    yield Comparison("`--help`", process("planish", "--help"), bare, 1 / 1.3, 30)
    for line, leftover in FIXED:
        ours = process("planish", *line.split(), cwd=scratch)
        yield Comparison(f"`{line}`", ours, bare, None, 7, _removing(leftover, scratch, scratch))
    process("python", "bundles/build_guests.py", "board")()
    small, large = (_workspace(scratch / str(size), size) for size in (100, 1000))
    peer = {"mps-cli, loading only": process(sys.executable, "-c", MPS_CLI, cwd=large)}
    yield Comparison(
        "`check`, 1,000 surfaces and 3,000 goldens", process("planish", "check", cwd=large), peer, 1, 7
    )
    for line, leftover in COMMANDS:
        command = ["planish", *line.split()]
        ours, smaller = (process(*command, cwd=folder, env=_own_cache(folder)) for folder in (large, small))
        memory = " and ".join(
            str(peak_megabytes(command, folder, _own_cache(folder))) for folder in (large, small)
        )
        name = " ".join(word for word in line.split() if word.isalpha() or word in ("--client", "--check"))
        yield Comparison(
            f"`{name}`, {memory} MB", ours, {"a tenth": smaller}, 1 / 12, 3, _removing(leftover, large, small)
        )


def _removing(name: str | None, *folders: Path) -> Callable[[int], None] | None:
    return (lambda index: shutil.rmtree(folders[index] / name, ignore_errors=True)) if name else None


def _own_cache(folder: Path) -> dict[str, str]:
    return {"PLANISH_CACHE": f"{folder}.cache"}


def _workspace(folder: Path, size: int) -> Path:
    """`size` surfaces and steps, ten times as many rows, values and files, and a tenth as many tasks."""
    large_project(folder, size)
    typical = json.loads((REPOSITORY / "goldens/board.findings/typical.data.json").read_bytes())
    rows = [{**typical["findings"][row % 2], "id": row} for row in range(10 * size)]
    files.write(folder / DATA, json.dumps({**typical, "findings": rows}).encode())
    context = {"severities": ["error"], "folders": [f"src/{row}" for row in range(10 * size)]}
    action = {"name": "filter", "surfaceId": "team0.board.findings", "context": context}
    files.write(folder / "action.json", json.dumps(action).encode())
    process("planish", "bundle", "pack", "bundles/board", "--out", folder / "dist")()
    calls = "".join(f'[[step]]\ncall = "analyze"\nargs = [false]\nreturns = {n + 1}\n' for n in range(size))
    install = '[[step]]\ninstall = "dist/bearpunch.board-0.1.0.zip"\n'
    files.write(folder / "runs.scenario.toml", (install + calls).encode())
    files.write(folder / "noxfile.py", NOXFILE.format(count=size // 10).encode())
    files.write(
        folder / "source/bundle.toml", b'id = "bench"\nversion = "1.0.0"\n[[resource]]\npath = "files/"\n'
    )
    rng = random.Random(size)
    for number in range(10 * size):
        files.write(
            folder / f"source/files/{number // 100}/{number % 100}", rng.randbytes(1024).hex().encode()
        )
    for command in (
        ["sh", "-c", f"planish lower {SURFACE} {DATA} > messages.json"],
        ["planish", "bundle", "keygen", "k"],
        ["planish", "bundle", "pack", "source"],
        ["planish", "bundle", "sign", BUNDLE, "--key", "k.key"],
        [*GIT, "init"],
        [*GIT, "add", "planish.toml", "models", "surfaces"],
        [*GIT, "commit", "-m", "Workspace"],
        ["planish", "run", "--receipt", "evidence"],
    ):
        process(*command, cwd=folder, env=_own_cache(folder))()
    return folder
