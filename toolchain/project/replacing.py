"""How `build` and `adopt` change a project's files: one command at a time, and never over a newer save."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from toolchain.base import files, fs, locks, paths
from toolchain.base.diagnostics import Findings
from toolchain.gate import displaced
from toolchain.project import journal
from toolchain.project.settings import Project


@contextmanager
def locked(project: Project, findings: Findings) -> Iterator[None]:
    """Wait for the project's lock, and hold it during the block. A change that was cut short is undone."""
    with locks.held(locks.of_checkout(paths.real(project.root), "project")):
        journal.recover(project.root, findings)
        yield


def replace(path: Path, seen: bytes | None, content: bytes | None, *, durable: bool = False) -> bool:
    """Put `content` in the place of what was `seen` at the path. None stands for no file.

    Returns whether the file changed. Raises `Refused` if it was saved since it was seen.
    """
    look_again = unchanged(path, seen)
    if content is not None:
        return files.write(path, content, durable=durable, last_look=look_again)
    if not files.exists(path):
        return False
    look_again()
    fs.unlink(path)
    return True


def unchanged(path: Path, seen: bytes | None) -> Callable[[], None]:
    """Make a check that raises `Refused` unless the file still holds what was seen."""

    def look() -> None:
        if journal.present(path) != seen:
            raise journal.saved_meanwhile(path)

    return look


def keep(project: Project, path: Path, content: bytes, findings: Findings) -> None:
    """Save content that is about to be discarded, and say where."""
    copy = displaced.keep(project.root, path, content)
    message = f"the earlier `{files.shown(path)}` is kept as `{files.shown(copy)}`"
    findings.warn("build/displaced", message, files.place(path), "delete it if you do not need it")
