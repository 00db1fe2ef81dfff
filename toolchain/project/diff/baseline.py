"""The project as it was at the merge base with a git ref.

It comes from history, with the settings of that time, so nothing in the working tree can alter it.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from toolchain.base.diagnostics import CannotRun, Diagnostic, Findings, Refused
from toolchain.project.diff.snapshot import Snapshot
from toolchain.project.settings import SETTINGS_FILES, Project, project_in


class Baseline(NamedTuple):
    project: Project | None
    """None if there was no project yet."""
    history: Snapshot


@contextmanager
def baseline(project: Project, ref: str, findings: Findings) -> Iterator[Baseline]:
    """Open the earlier project in a temporary folder.

    Only its settings are on disk at first. `history.export` brings whatever else is needed.
    """
    with tempfile.TemporaryDirectory(prefix="planish-") as folder:
        history = Snapshot(project.root, ref, Path(folder).resolve())
        commit = history.commit[:12]
        try:
            old = _find(history)
            if old is None:
                findings.warn("diff/no-baseline", f"there was no project at {commit}, so all of it is new")
            yield Baseline(old, history)
        except Refused as refused:
            is_about_history = any(folder in (fault.place.file or "") for fault in refused.diagnostics)
            if not is_about_history:
                raise
            faults = (f"{d.place.file}: {d.message}" for d in refused.diagnostics[:5])
            notes = tuple(fault.replace(f"{folder}/", "") for fault in faults)
            message = f"the project at {commit} cannot be read, so there is nothing to compare with"
            raise CannotRun(Diagnostic("git/unreadable-ref", message, notes=notes)) from None


def _find(history: Snapshot) -> Project | None:
    """Find the earlier project in the same folder, or else in the one folder that has since lost one."""
    settings = [path for path in history.paths if path.name in SETTINGS_FILES]
    history.export(*settings)
    if project := project_in(history.here):
        return project
    gone = {path.parent for path in settings if not history.in_working_tree(path).exists()}
    moved = list(filter(None, map(project_in, sorted(gone))))
    return moved[0] if len(moved) == 1 else None
