"""Every command as a whole process: those with no input beside bare click, the others at two sizes.

In the rows for scale the "peer" is the same command on a tenth of the input, so the share says how many
times longer the whole input took. Each such row also gives the peak memory at both sizes, which has the
same target of twelve times.
"""

import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from benchmarks.projects import large_project
from benchmarks.timing import REPOSITORY, Comparison, Work, peak_megabytes, process
from toolchain.base import files

GROWTH = 10
MOST_GROWTH = 12

BARE_CLICK = (
    "import click\n@click.group()\ndef main(): pass\n@main.command()\ndef one(): pass\nmain(['--help'])"
)
NOXFILE = """
from toolchain.nox import command, control
for n in range({count}):
    source, output = f"files/{{n}}", f"out/{{n}}"
    command(f"t{{n}}", ["install", "-D", source, output], inputs=[source], outputs=[output])
control("c", task="t0", file="files/0", delete=True, expect="No such file")
"""
CHAIN = """
from toolchain.nox import command
for n in range({count}):
    folder = f"p{{n}}"
    options = dict(cwd=folder, inputs=[f"{{folder}}/in"], outputs=[f"{{folder}}/out"])
    command(f"t{{n}}", ["sh", "-c", "echo * > out; echo > out.map"], requires=[f"t{{n - 1}}"][:n], **options)
"""
RELEASE = """
from toolchain.nox import command
command("pack", ["planish", "bundle", "pack", "source"], inputs=["source"], outputs=["dist"])
"""
CATALOG_TYPES = {"children": "ChildList", "child": "ComponentId", "text": "DynamicString", "action": "Action"}
FINDINGS = "team0.board.findings"
SURFACE = f"surfaces/{FINDINGS}.surface.json"
CASE = f"goldens/{FINDINGS}/typical.data.json"
WIDE = "surfaces/app.wide.surface.json"
BUNDLE = "dist/bench-1.0.0"
COMMIT = "git add --all && git commit --quiet --message Change"
RESET = "rm -rf .planish && git reset --quiet --hard && git clean --quiet -d --force"
MERGE = f"{RESET} && ! git merge --quiet ours"


class Command(NamedTuple):
    line: str
    before: str = ""
    """A shell command that is run, untimed, before each turn."""


class Input(NamedTuple):
    """One direction in which an input grows, and the commands that read it."""

    unit: str
    size: int
    """The smaller size. It is as large as a benchmark of a few minutes allows."""
    make: Callable[[Path, int], None]
    commands: list[Command]


def comparisons(scratch: Path) -> Iterator[Comparison]:
    bare = {"bare click": process(sys.executable, "-c", BARE_CLICK)}
    yield Comparison("`--help`", process("planish", "--help"), bare, 1 / 1.3, 30)
    for line in FIXED:
        ours = process("planish", *line.split(), cwd=scratch)
        yield Comparison(f"`{line}`", ours, bare, None, 7, lambda _: _shell(scratch, "rm -rf new"))
    for number, input in enumerate(INPUTS):
        folders = _both_sizes(scratch / str(number), input)
        for command in input.commands:
            yield _scaled(command, input, folders)
    yield from _live_comparisons(_both_sizes(scratch / "live", LIVE))


def _both_sizes(parent: Path, input: Input) -> list[Path]:
    """Make an input at both sizes, each in a git repository of its own. The larger comes first."""
    folders = []
    for size in (GROWTH * input.size, input.size):
        folder = parent / str(size)
        files.make_folder(folder)
        _shell(folder, "git init --quiet --initial-branch main")
        input.make(folder, size)
        folders.append(folder)
    return folders


def _scaled(command: Command, input: Input, folders: list[Path]) -> Comparison:
    def prepare(index: int) -> None:
        _shell(folders[index], command.before)

    words = ["planish", *command.line.split()]
    memory = []
    for index, folder in enumerate(folders):
        prepare(index)
        memory.append(peak_megabytes(words, folder, _environment(folder)))
    work = [process(*words, cwd=folder, env=_environment(folder)) for folder in folders]
    without_folders = re.sub(r"\S*/", "", command.line)
    return _growth(f"`{without_folders}`", input, work, memory, prepare)


def _growth(
    job: str,
    input: Input,
    work: Sequence[Work],
    memory: list[int],
    prepare: Callable[[int], None] | None = None,
) -> Comparison:
    large, small = memory
    verdict = "" if large <= MOST_GROWTH * small else ", memory missed"
    name = f"{job}, {GROWTH * input.size:,} {input.unit}, {large} MB against {small}{verdict}"
    return Comparison(name, work[0], {"a tenth": work[1]}, 1 / MOST_GROWTH, 1, prepare)


def _environment(folder: Path) -> dict[str, str]:
    """A cache for this folder alone, and a git that has none of the user's settings."""
    return {
        "PLANISH_CACHE": f"{folder}.cache",
        "GIT_CONFIG_GLOBAL": str(Path(folder.parent, "no-settings")),
        "GIT_AUTHOR_NAME": "Benchmark",
        "GIT_COMMITTER_NAME": "Benchmark",
        "EMAIL": "benchmark@example.com",
    }


def _shell(folder: Path, *lines: str) -> None:
    for line in filter(None, lines):
        process("sh", "-c", line, cwd=folder, env=_environment(folder))()


def _write_json(path: Path, value: Any) -> None:
    files.write(path, json.dumps(value).encode())


def _surfaces(folder: Path, count: int) -> None:
    """A committed project, and a branch on which every surface has another label."""
    _shell(large_project(folder, count), COMMIT)
    _relabel(folder, "ours")


def _conflicts(folder: Path, count: int) -> None:
    """The same, with a second branch that changes those labels too."""
    _surfaces(folder, count)
    _relabel(folder, "theirs")


def _relabel(folder: Path, branch: str) -> None:
    """Start a branch that changes the first label in each root's file. Every label starts with a number."""
    edit = f"""sed -i -E '0,/value="[0-9]+ /s//&{branch} /' models/solutions/*/models/*/*.mpsr"""
    _shell(folder, f"git switch --quiet --create {branch} main", edit, "planish build", COMMIT)


def _rows(folder: Path, count: int) -> None:
    """A table whose last commit had one row less, and another value in every tenth row."""
    large_project(folder, 9)
    typical = json.loads(files.read(folder / CASE))
    rows = [{**typical["findings"][row % 2], "id": row, "line": row} for row in range(count)]
    earlier = [{**row, "rule": "earlier"} if row["id"] % 10 == 0 else row for row in rows[1:]]
    _write_json(folder / CASE, {**typical, "findings": earlier})
    _shell(folder, "planish build", f"cp {CASE} earlier.json", COMMIT)
    _write_json(folder / CASE, {**typical, "findings": rows})
    context = {"severities": ["error"], "folders": [f"src/{row}" for row in range(20 * count)]}
    _write_json(folder / "action.json", {"name": "filter", "surfaceId": FINDINGS, "context": context})


def _merged_rows(folder: Path, count: int) -> None:
    """A table, and two branches. Ours replaces every other row, and theirs edits the rest and adds more."""
    large_project(folder, 9)
    typical = json.loads(files.read(folder / CASE))

    def row(number: int) -> dict[str, Any]:
        own = {"id": number, "line": number, "rule": f"rule-{number}", "path": f"src/{number}"}
        return {**typical["findings"][number % 2], **own, "message": f"Finding {number}"}

    base = list(map(row, range(count)))
    ours = [row(count + n) if n % 2 else row(n) for n in range(count)]
    theirs = [row(n) if n % 2 else {**row(n), "id": 2 * count + n} for n in range(count)]
    theirs += map(row, range(3 * count, 4 * count))
    for branch, rows in (("main", base), ("ours", ours), ("theirs", theirs)):
        if branch != "main":
            _shell(folder, f"git switch --quiet --create {branch} main")
        _write_json(folder / CASE, {**typical, "findings": rows})
        _shell(folder, "planish build", COMMIT)


def _messages(folder: Path, count: int) -> None:
    """The messages of a table."""
    _rows(folder, count)
    _lower(folder, SURFACE, CASE)


def _components(folder: Path, count: int) -> None:
    """The messages of a surface with that many fields and intents."""
    _members(folder, count)
    _write_json(folder / "data.json", {"main": {f"f{n}": "text" for n in range(count)}})
    _lower(folder, WIDE, "data.json")


def _lower(folder: Path, surface: str, data: str) -> None:
    """Write messages for the basic catalog and for a host's own, and that catalog."""
    _shell(folder, f"planish lower {surface} {data} > basic.json")
    _shell(folder, f"planish lower {surface} {data} --catalog-id urn:own > own.json")
    _, update, _ = json.loads(files.read(folder / "own.json"))
    common = "https://a2ui.org/specification/v0_9/common_types.json#/$defs/"
    kinds: dict[str, Any] = {}
    for component in update["updateComponents"]["components"]:
        kind = kinds.setdefault(component["component"], {"type": "object", "properties": {}})
        for key in component.keys() - {"id", "component"}:
            kind["properties"][key] = {"$ref": common + CATALOG_TYPES[key]} if key in CATALOG_TYPES else {}
    _write_json(folder / "catalog.json", {"catalogId": "urn:own", "components": kinds})


def _members(folder: Path, count: int) -> None:
    """One surface with that many fields and intents, an earlier form of it, and the WIT that it calls."""
    functions = "".join(f"do-n{n}: func(text: string);\n" for n in range(count))
    wit = f"package bench:app;\ninterface calls {{\n{functions}}}\nworld app {{ export calls; }}\n"
    files.write(folder / "app.wit", wit.encode())
    files.write(folder / "planish.toml", b"bundles = false\n")
    context = [{"name": "text", "type": "string", "input": True}]
    for path, label in (("earlier.json", "Old"), (WIDE, "New")):
        fields = [{"name": f"f{n}", "label": f"{label} {n}", "type": "string"} for n in range(count)]
        intents = {
            f"i{n}": {"label": f"{label} {n}", "context": context, "call": f"bench:app/calls#do-n{n}"}
            for n in range(count)
        }
        sections = [{"name": "main", "fields": fields, "intents": list(intents)}]
        surface = {"version": 2, "id": "app.wide", "title": "Wide", "sections": sections, "intents": intents}
        _write_json(folder / path, surface)


def _adopted_members(folder: Path, count: int) -> None:
    _members(folder, count)
    _shell(folder, f"planish adopt {WIDE}", COMMIT)


def _files(folder: Path, count: int) -> None:
    """A bundle that a task packed from a commit, signed with that task's receipt."""
    recipe = b'id = "bench"\nversion = "1.0.0"\n[[resource]]\npath = "files/"\n'
    files.write(folder / "source/bundle.toml", recipe)
    files.write(folder / "noxfile.py", RELEASE.encode())
    files.write(folder / ".gitignore", b"/dist\n/evidence\n/k.*\n")
    rng = random.Random(count)
    for number in range(count):
        files.write(
            folder / f"source/files/{number // 100}/{number % 100}", rng.randbytes(512).hex().encode()
        )
    _shell(folder, COMMIT, "planish run --receipt evidence", "planish bundle keygen k")
    _shell(folder, f"planish bundle sign {BUNDLE} --key k.key --receipt evidence")


def _tasks(folder: Path, count: int) -> None:
    files.write(folder / "noxfile.py", NOXFILE.format(count=count).encode())
    files.write(folder / ".gitignore", b"/out\n/evidence\n")
    for number in range(count):
        files.write(folder / f"files/{number}", b"%d\n" % number)
    _shell(folder, COMMIT, "planish run --receipt evidence")


def _chain(folder: Path, count: int) -> None:
    files.write(folder / "noxfile.py", CHAIN.format(count=count).encode())
    files.write(folder / ".gitignore", b"out\n")
    for number in range(count):
        files.write(folder / f"p{number}/in", b"")
    _shell(folder, COMMIT, "planish run")


def _steps(folder: Path, count: int) -> None:
    """A scenario that calls the board example that many times."""
    process("python", "bundles/build_guests.py", "board")()
    process("planish", "bundle", "pack", "bundles/board", "--out", folder / "dist", cwd=REPOSITORY)()
    calls = "".join(f'[[step]]\ncall = "analyze"\nargs = [false]\nreturns = {n + 1}\n' for n in range(count))
    install = '[[step]]\ninstall = "dist/bearpunch.board-0.1.0.zip"\n'
    files.write(folder / "runs.scenario.toml", (install + calls).encode())


def _plugin(folder: Path, count: int) -> None:
    """The plugin that `init` starts, among other surfaces."""
    _shell(folder, "planish init .", "mv planish.toml settings")
    large_project(folder, count)
    _shell(folder, "mv settings planish.toml")


# These take no input that could grow.
FIXED = ["init new", "bundle keygen new/k", "conformance new", "schema surface", "explain gate/changed"]
INPUTS = [
    Input(
        "surfaces",
        100,
        _surfaces,
        [
            Command("check"),
            Command("build"),
            Command("diff main"),
            Command("preview"),
            Command("preview --against main"),
            Command("inspect models"),
            Command("inspect models --concept Intent"),
            Command("inspect models --model *.team0"),
            Command("inspect models --dangling"),
            Command(f"adopt {SURFACE}", f"""{RESET} && sed -i 's/"title": "/&New /' {SURFACE}"""),
            Command("new team0.fresh", RESET),
            Command(f"rename {FINDINGS} team0.renamed", RESET),
            Command(f"remove {FINDINGS}", RESET),
        ],
    ),
    Input("surfaces", 12, large_project, [Command("check --client")]),
    Input("conflicts", 12, _conflicts, [Command("resolve --take theirs", MERGE)]),
    Input("rows", 1000, _merged_rows, [Command("resolve", MERGE)]),
    Input(
        "rows",
        5000,
        _rows,
        [
            Command(f"validate {SURFACE} --data {CASE}"),
            Command(f"lower {SURFACE} {CASE}"),
            Command(f"lower {SURFACE} {CASE} --since earlier.json"),
            Command(f"act {SURFACE} action.json"),
        ],
    ),
    Input("rows", 1000, _rows, [Command("preview --against HEAD")]),
    Input(
        "rows",
        500,
        _messages,
        [
            Command("validate basic.json --client"),
            Command("validate own.json --client --catalog catalog.json"),
        ],
    ),
    Input("fields and intents", 200, _components, [Command("preview own.json --catalog catalog.json")]),
    Input(
        "fields and intents",
        2000,
        _members,
        [
            Command(f"validate {WIDE} --exports app.wit"),
            Command(f"schema {WIDE}"),
            Command(f"schema {WIDE} --wit"),
            Command(f"schema {WIDE} --tools"),
            Command(f"diff earlier.json {WIDE}"),
            Command("inspect app.wit"),
        ],
    ),
    Input(
        "fields and intents",
        300,
        _adopted_members,
        [
            Command("new app.drafted --from-wit app.wit", RESET),
            Command("rename app.wide:main.f0 renamed", RESET),
        ],
    ),
    Input(
        "files",
        2500,
        _files,
        [
            Command("bundle pack source --out again", "rm -rf again"),
            Command(f"bundle check {BUNDLE}.zip"),
            Command(f"bundle id {BUNDLE}"),
            Command(f"bundle sign {BUNDLE} --key k.key --receipt evidence"),
            Command(f"bundle verify {BUNDLE} --key k.pub --require-task pack --require-clean"),
            Command(f"bundle stage {BUNDLE} store --key k.pub", "rm -rf store"),
            Command(f"diff {BUNDLE} {BUNDLE}.zip"),
            Command("exec --input source -- true"),
        ],
    ),
    Input(
        "tasks",
        60,
        _tasks,
        [
            Command("run"),
            Command("run --check"),
            Command("controls"),
            Command("graph"),
            Command("receipt evidence"),
            Command("cache prune"),
        ],
    ),
    Input(
        "tasks in one chain, each with a leftover",
        60,
        _chain,
        [Command("run --force"), Command("run", "git clean --quiet -d -x --force")],
    ),
    Input("steps", 500, _steps, [Command("rehearse runs.scenario.toml")]),
]
LIVE = Input("surfaces", 50, _plugin, [])


class _LivePreview:
    """A running `preview --live`, whose guest has started."""

    def __init__(self, folder: Path) -> None:
        self._case = folder / "goldens/todo.main/typical.data.json"
        command = [Path(sys.executable).with_name("planish"), "preview", "--live"]
        environment = {**os.environ, **_environment(folder), "PYTHONDONTWRITEBYTECODE": ""}
        self._server = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )
        self._address = urlsplit(self._wait_for("open (.*)")[1])
        self._wait_for("1 screen live")

    def press(self) -> None:
        action = {"name": "finish", "surfaceId": "todo.main", "context": {"id": 1}}
        with closing(HTTPConnection(self._address.netloc)) as connection:
            body = json.dumps({"view": "todo.main", "action": action})
            connection.request("POST", f"{self._address.path}press", body)
            answer = json.load(connection.getresponse())
        if "done" not in answer:
            sys.exit(f"the live preview refused a press: {answer}")

    def save(self) -> None:
        self._case.touch()
        self._wait_for("1 screen live")

    def peak_megabytes(self) -> int:
        status = Path(f"/proc/{self._server.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) // 1000

    def close(self) -> None:
        self._server.terminate()
        self._server.communicate()

    def _wait_for(self, pattern: str) -> re.Match[str]:
        for line in self._server.stdout or ():
            if found := re.match(pattern, line):
                return found
        sys.exit("`planish preview --live` ended")


def _live_comparisons(folders: list[Path]) -> Iterator[Comparison]:
    with ExitStack() as stack:
        previews = [stack.enter_context(closing(_LivePreview(folder))) for folder in folders]
        memory = [preview.peak_megabytes() for preview in previews]
        yield _growth("a press in `preview --live`", LIVE, [each.press for each in previews], memory)
        yield _growth("a save in `preview --live`", LIVE, [each.save for each in previews], memory)
    starts: list[Work] = [lambda folder=folder: _LivePreview(folder).close() for folder in folders]
    yield _growth("starting and ending `preview --live`", LIVE, starts, memory)
