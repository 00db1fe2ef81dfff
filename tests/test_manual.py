"""The manual's `console` examples print what they say, and its links lead somewhere."""

import os
import re
import shlex
import subprocess
import sys

import pytest

from tests.driver import REPOSITORY, needs
from tests.tasks.observing import _observable  # noqa: F401
from toolchain.cli.group import COMMANDS

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
SEPARATOR = "--- next command ---"
SAVE = """
import pathlib, sys
_, path, text = sys.argv
pathlib.Path(path).parent.mkdir(parents=True, exist_ok=True)
open(path, "w").write(text)
"""
EDIT = """
import sys
_, path, old, new = sys.argv
before, after = open(path).read().split(old)
open(path, "w").write(before + new + after)
"""


def steps_of(text):
    """Each command of a page, with its output.

    A block with a path after its language is a step too. A `diff` edits that file, and any other is saved.
    """
    for language, path, body in re.findall(r"^```(\w+) ?(.*)\n((?s:.*?))^```", text, re.MULTILINE):
        if language == "console":
            for command, output in re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                yield command.replace("\n> ", "\n"), output
        elif path:
            lines = body.splitlines(keepends=True)
            sides = ["".join(line[1:] for line in lines if line[0] != other) for other in "+-"]
            arguments = [EDIT, path, *sides] if language == "diff" else [SAVE, path, body]
            yield shlex.join(["python", "-c", *arguments]) + "\n", ""


@pytest.mark.observer
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/authoring.md", "docs/parts.md"])
def test_the_examples_of_a_page_run_in_order(page):
    follow(page)


@pytest.mark.observer
def test_a_host_gates_its_own_goldens():
    needs("node")
    follow("docs/host.md")


def follow(page):
    steps = list(steps_of((REPOSITORY / page).read_text("utf-8")))
    script = f"echo {SEPARATOR}\n".join(command for command, _ in steps)
    identity = {
        f"GIT_{who}_{what}": "test@example.com"
        for who in ("AUTHOR", "COMMITTER")
        for what in ("NAME", "EMAIL")
    }
    env = {
        **os.environ,
        **identity,
        "PATH": f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}",
    }
    done = subprocess.run(
        [needs("bash"), "-c", script], env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    for (command, expected), output in zip(steps, done.stdout.split(f"{SEPARATOR}\n"), strict=True):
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
    readme, commands = (page.read_text("utf-8") for page in (PAGES[0], REPOSITORY / "docs/commands.md"))
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    assert [name for name in COMMANDS if f"`{name}" not in commands] == []
