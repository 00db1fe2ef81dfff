"""Change several files, all of them or none.

Each step is noted in `.planish/` before it is taken. An error undoes the steps at once, and after
a kill the next command that takes the project's lock does. Undoing never replaces a newer save.
"""

import os
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from toolchain.base import atomic, files, fs, git, locations
from toolchain.base.diagnostics import Findings, Refused, refusal
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.gate import displaced


class Write(NamedTuple):
    """Replace what a file holds. None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None


class Move(NamedTuple):
    """Give a file or a folder another name."""

    path: Path
    target: Path


Step = Write | Move


class Journal:
    """The steps of one command so far."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.steps: list[Step] = []

    def take(self, steps: Sequence[Step], *, last: bool = False) -> None:
        """Note the steps, and then take them. Once the `last` ones are taken, the change stands."""
        planned = [step for step in steps if isinstance(step, Move) or step.before != step.after]
        noted = [_step_json(step, self._root) for step in (*self.steps, *planned)]
        locations.make_state_folder(self._root)
        content = jsontext.dumps({"complete": last, "steps": noted})
        # The journal holds the content of files that may be private.
        atomic.write(str(_file(self._root)), [content], 0o600, durable=True)
        for step in planned:
            _take(step)
            self.steps.append(step)


@contextmanager
def all_or_none(root: Path, findings: Findings) -> Iterator[Journal]:
    """Give a journal, and undo its steps if the block raises. The caller holds the project's lock."""
    journal = Journal(root)
    try:
        yield journal
    except BaseException:
        # Ctrl-C can come between a step and its entry in `journal.steps`, so the file says what to undo.
        if is_unfinished(root):
            _undo(root, _read(root)[0], set(journal.steps), findings)
        raise
    if is_unfinished(root):
        fs.unlink(_file(root))


def is_unfinished(root: Path) -> bool:
    return _file(root).exists()


def recover(root: Path, findings: Findings) -> None:
    """Undo what a killed command left half done. The caller holds the project's lock."""
    if not is_unfinished(root):
        return
    steps, is_complete = _read(root)
    if is_complete and all(map(_is_taken, steps[-1:])):
        fs.unlink(_file(root))
        return
    _undo(root, steps, set(steps), findings)
    message = "an earlier `new`, `rename` or `remove` was cut short, so its changes were undone"
    findings.warn("author/undone", message, help="run that command again if you still want it")


def present(path: Path) -> bytes | None:
    """What a file holds now, or None if there is none."""
    return files.read(path) if files.exists(path) else None


def saved_meanwhile(path: Path) -> Refused:
    message = f"`{files.shown(path)}` changed while the command ran, so it was left as it is"
    return refusal("build/saved-meanwhile", message, files.place(path), "run the command again")


def _take(step: Step) -> None:
    def look_again() -> None:
        if not _is_pending(step):
            raise saved_meanwhile(step.path)

    if isinstance(step, Move):
        look_again()
        fs.rename(step.path, step.target)
    elif step.after is not None:
        files.write(step.path, step.after, durable=True, last_look=look_again)
    else:
        look_again()
        fs.unlink(step.path)
        _remove_empty_folders(step.path)


def _remove_empty_folders(path: Path) -> None:
    """Remove the folders above a path for as long as they are empty. The working directory stays."""
    with suppress(OSError):
        for folder in takewhile(lambda folder: not folder.samefile(os.curdir), path.parents):
            folder.rmdir()


def _undo(root: Path, steps: Sequence[Step], taken: Set[Step], findings: Findings) -> None:
    """Take back each step whose result is still there.

    If a file was saved after a step that may have been `taken`, its earlier content is kept aside.
    """
    for step in reversed(steps):
        if _is_taken(step):
            _take(_inverse(step))
        elif isinstance(step, Write) and step.before and step in taken and not _is_pending(step):
            copy = displaced.keep(root, step.path, step.before)
            name = files.shown(step.path)
            message = (
                f"`{name}` was saved since, so it stays; the earlier one is kept as `{files.shown(copy)}`"
            )
            findings.warn("build/displaced", message, files.place(step.path), "compare the two")
    fs.unlink(_file(root))


def _is_pending(step: Step) -> bool:
    """Whether the files are as the step expects to find them."""
    if isinstance(step, Move):
        return os.path.lexists(step.path) and not os.path.lexists(step.target)
    return present(step.path) == step.before


def _is_taken(step: Step) -> bool:
    return _is_pending(_inverse(step))


def _inverse(step: Step) -> Step:
    return (
        Move(step.target, step.path) if isinstance(step, Move) else Write(step.path, step.after, step.before)
    )


def _step_json(step: Step, root: Path) -> Json:
    path = git.relative(step.path, root)
    if isinstance(step, Move):
        return {"path": path, "target": git.relative(step.target, root)}
    # Latin-1 has a character for every byte.
    before, after = (None if side is None else side.decode("latin-1") for side in (step.before, step.after))
    return {"path": path, "before": before, "after": after}


def _read(root: Path) -> tuple[list[Step], bool]:
    """Read the noted steps, and whether they are all that the command meant to take."""

    def step(noted: Json) -> Step:
        path = files.normal(root / noted["path"])
        if "target" in noted:
            return Move(path, files.normal(root / noted["target"]))
        sides = (noted["before"], noted["after"])
        return Write(path, *(None if side is None else side.encode("latin-1") for side in sides))

    journal = jsontext.read(_file(root)).value
    return [step(noted) for noted in journal["steps"]], journal["complete"]


def _file(root: Path) -> Path:
    return root / locations.STATE / "unfinished.json"
