"""Check a project and word the result. This loads no click, which a bare `planish check` does without."""

from collections.abc import Sequence

from toolchain.base.diagnostics import Findings, counted
from toolchain.cli.outcome import Outcome


def checked(findings: Findings, ids: Sequence[str] = (), client: bool = False) -> Outcome:
    from toolchain.project.check import check
    from toolchain.project.settings import FOLDERS, find_project

    project = find_project()
    surfaces, goldens, pressed = check(project, ids, findings, client=client)
    left_out = [part for part in FOLDERS if getattr(project, part) is None]
    keys = {"surfaces": surfaces, "goldens": goldens, "left_out": left_out}
    if findings.failed:
        return Outcome(keys)
    lines = [f"ok  {project.surface_path(id).as_posix()}" for id in surfaces]
    lines += [f"left out: {part} (`{part} = false`)" for part in left_out]
    how = "regenerated from MPS models" if project.models else "in canonical form"
    also = f" and {counted(len(goldens), 'golden')}" if project.goldens else ""
    lines.append(f"{counted(len(surfaces), 'surface')}{also} {how}, equal byte for byte")
    if client:
        buttons = counted(pressed, "button")
        lines.append(f"in the real client: no fault, and `act` accepted all {buttons} pressed")
    return Outcome(keys, lines)
