"""Read and run the usual command lines of `planish run` without click, which takes long to import.

click defines the command line. Whatever is not plainly valid here is left to it, so it still
gives all help and every error. `tests/tasks/test_usual.py` holds the two to one meaning.
"""

import os
from collections.abc import Sequence
from contextlib import chdir, nullcontext
from typing import NamedTuple

from toolchain.base.diagnostics import Findings
from toolchain.cli.outcome import Outcome, run_command

_FORMATS = ("text", "json", "github", "sarif")
_LONG_NAMES = {"-j": "--jobs", "-t": "--tag", "-C": "-C"}
_SWITCHES = ("--force", "--dry-run")
_MOST_DIGITS = 6


class UsualRun(NamedTuple):
    names: tuple[str, ...]
    arguments: tuple[str, ...]
    jobs: int | None
    tags: tuple[str, ...]
    shard: tuple[int, int] | None
    force: bool
    dry_run: bool
    format: str
    directory: str


def read_run(words: Sequence[str]) -> UsualRun | None:
    """The meaning of a command line, if it is a usual one of `run`."""
    if words[:1] == ["-C"] and words[2:3] == ["run"]:
        words = ["run", *words[:2], *words[3:]]
    if words[:1] != ["run"]:
        return None
    cut = words.index("--") if "--" in words else len(words)
    try:
        names, given = _split(words[1:cut])
        jobs = [_number(text) for text in given.pop("--jobs", ())]
        shards = [read_shard(text) for text in given.pop("--shard", ())]
        # Each of these may be given once.
        (format,) = given.pop("--format", ["text"])
        (directory,) = given.pop("-C", [""])
    except ValueError:
        return None
    line = UsualRun(
        tuple(names),
        tuple(words[cut + 1 :]),
        jobs[-1] if jobs else None,
        tuple(given.pop("--tag", ())),
        shards[-1] if shards else None,
        bool(given.pop("--force", ())),
        bool(given.pop("--dry-run", ())),
        format,
        directory,
    )
    can_enter = not directory or (os.path.isdir(directory) and os.access(directory, os.X_OK))
    return line if not given and format in _FORMATS and can_enter else None


def run_usual(line: UsualRun) -> int:
    """Run the tasks that a command line asks for, and return the exit status."""

    def run_them(findings: Findings) -> Outcome:
        from toolchain.tasks.cache.standing import swept
        from toolchain.tasks.noxfile.finding import find_noxfile

        noxfile = find_noxfile()
        with nullcontext() if line.force or line.dry_run else swept(noxfile.checkout):
            # The other cores check stamps while the rest of the engine is imported.
            from toolchain.cli.running import Reporting, run_named
            from toolchain.tasks.execute.run import Options

            options = Options(line.jobs, force=line.force, dry_run=line.dry_run)
            chosen = (line.tags, line.shard, line.arguments)
            return run_named(findings, line.names, options, Reporting(line.format), *chosen, noxfile=noxfile)

    with chdir(line.directory) if line.directory else nullcontext():
        return run_command(run_them, line.format, directory=line.directory.replace(os.sep, "/"))


def read_shard(text: str) -> tuple[int, int]:
    """Read `I/N`. Raises `ValueError`."""
    index, count = map(_number, text.split("/"))
    if index > count:
        raise ValueError(text)
    return index, count


def _split(words: Sequence[str]) -> tuple[list[str], dict[str, list[str]]]:
    """The names of tasks, and the values of each option. Raises `ValueError`."""
    names = []
    given: dict[str, list[str]] = {}
    rest = iter(words)
    for word in rest:
        if not word.startswith("-"):
            names.append(word)
        elif word in _SWITCHES:
            given[word] = [word]
        else:
            option, _, value = word.partition("=")
            if word[:2] in _LONG_NAMES:
                option, value = _LONG_NAMES[word[:2]], word[2:]
            value = value or ("" if "=" in word else next(rest, ""))
            if not value or option in _SWITCHES:
                raise ValueError(word)
            given.setdefault(option, []).append(value)
    return names, given


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) <= _MOST_DIGITS and int(text)):
        raise ValueError(text)
    return int(text)
