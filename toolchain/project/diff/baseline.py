"""The project as it was at the merge base with a git ref.

It comes from history, with the settings of that time, so nothing in the working tree can alter it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files, git
from toolchain.base.diagnostics import CannotRun, Diagnostic, Findings, Refused
from toolchain.project.diff.snapshot import Snapshot
from toolchain.project.settings import SETTINGS_FILES, Project, project_in


class Baseline(NamedTuple):
    project: Project | None
    """None if no project of that time is known to be this one."""
    history: Snapshot


@contextmanager
def baseline(project: Project, ref: str, findings: Findings) -> Iterator[Baseline]:
    """Open the earlier project in a temporary folder.

    Only its settings are on disk at first. `history.export` brings whatever else is needed.
    """
    with files.temporary_folder() as folder:
        history = Snapshot(project.root, ref, folder)
        commit = history.commit[:12]
        try:
            old = _find(history)
            if old is None:
                findings.warn("diff/no-baseline", f"the project was not found at {commit}")
            yield Baseline(old, history)
        except Refused as refused:
            prefix = folder.as_posix()
            is_about_history = any(prefix in (fault.place.file or "") for fault in refused.diagnostics)
            if not is_about_history:
                raise
            faults = (f"{d.place.file}: {d.message}" for d in refused.diagnostics[:5])
            notes = tuple(fault.replace(f"{prefix}/", "") for fault in faults)
            message = f"the project at {commit} cannot be read, so there is nothing to compare with"
            raise CannotRun(Diagnostic("git/unreadable-ref", message, notes=notes)) from None


def _find(history: Snapshot) -> Project | None:
    """Find the earlier project in the same folder, or else in the folder that it was moved from."""
    settings = [path for path in history.paths if path.name in SETTINGS_FILES]
    history.export(*(history.here / name for name in SETTINGS_FILES))
    if project := project_in(history.here):
        return project
    history.export(*settings)
    root = history.in_working_tree(history.here)
    left_out = git.left_out(root)
    folders = {path.parent for path in settings if git.relative(path, history.here) not in left_out}
    gone = (folder for folder in sorted(folders) if not project_in(history.in_working_tree(folder)))
    moved = list(filter(None, map(project_in, gone)))
    if len(moved) > 1:
        moved = _most_alike(moved, history, root)
    return moved[0] if len(moved) == 1 else None


def _most_alike(projects: list[Project], history: Snapshot, root: Path) -> list[Project]:
    """Keep the earlier projects that share the most file contents with the one at `root`."""
    ids = set((git.ask(root, "ls-files", "--stage") or b"").decode(errors="replace").split())
    kept = [path for path, blob in history.paths.items() if blob.id in ids]
    shared = [sum(path.is_relative_to(project.root) for path in kept) for project in projects]
    return [project for project, count in zip(projects, shared, strict=True) if count == max(shared)]
