"""The manual's `console` examples print what they say, and its links lead somewhere."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, needs, planish
from tests.tasks.observing import _observable  # noqa: F401
from toolchain.cli.group import COMMANDS

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]
FOR_EVERY_SHELL = ["README.md", "docs/tutorial.md"]
COMMITTER = {
    f"GIT_{who}_{what}": "test@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}
SEPARATOR = "--- next command ---"
SAVE = """
import pathlib, sys
_, path, text = sys.argv
pathlib.Path(path).parent.mkdir(parents=True, exist_ok=True)
pathlib.Path(path).write_bytes(text.encode())
"""
EDIT = """
import pathlib, sys
_, path, old, new = sys.argv
before, after = pathlib.Path(path).read_bytes().decode().split(old)
pathlib.Path(path).write_bytes((before + new + after).encode())
"""


def steps_of(text):
    """Each command of a page, with its output.

    A block with a path after its language is a step too. A `diff` edits that file, and any other is saved.
    Its command is a list of arguments for Python.
    """
    for language, path, body in re.findall(r"^```(\w+) ?(.*)\n((?s:.*?))^```", text, re.MULTILINE):
        if language == "console":
            for command, output in re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                yield command.replace("\n> ", "\n"), output
        elif path:
            lines = body.splitlines(keepends=True)
            sides = ["".join(line[1:] for line in lines if line[0] != other) for other in "+-"]
            arguments = [EDIT, path, *sides] if language == "diff" else [SAVE, path, body]
            yield ["-c", *arguments], ""


@pytest.mark.posix
@pytest.mark.observer
@pytest.mark.parametrize(
    "page",
    [
        *FOR_EVERY_SHELL,
        "docs/guides/author/authoring.md",
        "docs/guides/parts.md",
        pytest.param("docs/guides/author/changes.md", marks=pytest.mark.slow),
        pytest.param("docs/guides/author/rehearsal.md", marks=pytest.mark.slow),
        pytest.param("docs/guides/ci/gates.md", marks=pytest.mark.slow),
        pytest.param("docs/guides/ci/receipts.md", marks=pytest.mark.slow),
        pytest.param("docs/guides/tasks/first-task.md", marks=pytest.mark.slow),
    ],
)
def test_the_examples_of_a_page_run_in_order(page):
    follow(page)


@pytest.mark.posix
@pytest.mark.observer
def test_a_host_gates_its_own_goldens():
    needs("node")
    follow("docs/guides/host/host.md")


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.observer
def test_the_surprises_of_tasks_happen_as_shown():
    needs("make")
    follow("docs/guides/tasks/troubleshooting.md")


@pytest.mark.slow
@pytest.mark.observer
@pytest.mark.parametrize("page", FOR_EVERY_SHELL)
@pytest.mark.parametrize(
    "shell",
    [
        "pwsh",
        pytest.param("powershell", marks=pytest.mark.windows),
        pytest.param("cmd", marks=pytest.mark.windows),
    ],
)
def test_the_first_pages_run_in_the_shells_of_windows(page, shell):
    needs("git")
    program = needs(shell)

    def run(line, folder):
        if shell == "cmd":
            return output_of(line, folder, shell=True)
        return output_of([program, "-NoProfile", "-NonInteractive", "-Command", line], folder)

    follow_line_by_line(page, Path.cwd(), run)


@pytest.mark.parametrize("page", FOR_EVERY_SHELL)
def test_the_first_pages_use_nothing_that_shells_read_differently(page):
    """Windows PowerShell 5, which CI cannot run, has no `&&`, and its `>` writes UTF-16."""
    text = (REPOSITORY / page).read_text("utf-8")
    lines = [command for command, _ in steps_of(text) if isinstance(command, str)]
    lines += re.findall(r"(?m)^python3 .*\n", text)
    plain = r'(planish|git|cd|python3)( [\w./-]+| "[\w ]+")+\n'
    assert [line for line in lines if not re.fullmatch(plain, line)] == []


def test_the_concepts_and_the_tutorial_show_the_starter():
    assert planish("init", ".").status == 0
    surface = json.loads(Path("surfaces/todo.main.surface.json").read_bytes())
    case = json.loads(Path("goldens/todo.main/typical.data.json").read_bytes())
    assert list(map(json.loads, blocks_of("docs/concepts.md", "json"))) == [surface, case]
    assert list(map(json.loads, blocks_of("docs/tutorial.md", "json"))) == [
        surface["sections"][0],
        surface["intents"]["finish"],
    ]
    [wit] = blocks_of("docs/concepts.md", "wit")
    assert wit in Path("bundles/todo/wit/todo.wit").read_text("utf-8")


def blocks_of(page, language):
    """The blocks of a page that only show something, and are no step."""
    return re.findall(rf"(?s)```{language}\n(.*?)```", (REPOSITORY / page).read_text("utf-8"))


def follow(page):
    """Run the steps of a page as one bash script."""
    steps = list(steps_of((REPOSITORY / page).read_text("utf-8")))
    lines = (it if isinstance(it, str) else shlex.join(["python", *it]) + "\n" for it, _ in steps)
    outputs = output_of([needs("bash"), "-c", f"echo {SEPARATOR}\n".join(lines)], ".")
    for (command, expected), output in zip(steps, outputs.split(f"{SEPARATOR}\n"), strict=True):
        assert_prints(command, expected, output)


def follow_line_by_line(page, folder, run):
    """Give each command of a page to `run`, with the folder that it is typed in."""
    for command, expected in steps_of((REPOSITORY / page).read_text("utf-8")):
        if isinstance(command, list):
            subprocess.run([sys.executable, *command], cwd=folder, check=True)
            continue
        assert_prints(command, expected, run(command.strip(), folder))
        if command.startswith("cd "):
            folder /= command.split()[1]


def output_of(command, folder, **options):
    """Both streams of a command, which finds this `planish` on PATH and can commit."""
    env = {
        **os.environ,
        **COMMITTER,
        "PATH": f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}",
    }
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return subprocess.run(command, cwd=folder, env=env, **streams, **options).stdout


def assert_prints(command, expected, output):
    pattern = ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n|\.\.\.", expected)))
    assert re.fullmatch(pattern, output, re.DOTALL), f"$ {command}{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_every_page_and_command_is_listed():
    readme, commands = (
        page.read_text("utf-8") for page in (PAGES[0], REPOSITORY / "docs/reference/commands.md")
    )
    assert [page for page in PAGES[1:] if page.relative_to(REPOSITORY).as_posix() not in readme] == []
    assert [name for name in COMMANDS if f"`{name}" not in commands] == []
