"""`planish build --watch`: one build and one report after each save, until Ctrl-C."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from toolchain.base.diagnostics import CannotRun, Findings, Refused
from toolchain.cli.command import directory
from toolchain.cli.outcome import INTERRUPTED, PASSED, Outcome, run_command
from toolchain.preview.gallery import write_gallery
from toolchain.project import watch
from toolchain.project.settings import find_project


def keep_building(build: Callable[[Findings], Outcome], preview: Path | None, format: str) -> NoReturn:
    """Build, redraw the preview if the build passed, wait for a change, and begin again."""
    project = find_project()
    before: watch.Stamps = {}
    can_preview = True

    def once(findings: Findings) -> Outcome:
        nonlocal before
        outcome = build(findings)
        # Stamping at once means that a save to one of these files while the preview is drawn still shows.
        touched = set(map(Path, (*outcome.keys["written"], *outcome.keys["removed"])))
        before = watch.with_own_writes(project, before, touched)
        return outcome

    def draw(findings: Findings) -> Outcome:
        nonlocal can_preview
        try:
            write_gallery((), preview, findings)
        except CannotRun as error:
            can_preview = False
            findings.warn(error.diagnostic.code, f"the preview is not kept current: {error}")
        return Outcome({})

    while True:
        # While the settings are broken, the folders that they last named are watched.
        with suppress(Refused, OSError):
            project = find_project()
        before = watch.stamps(project)
        status = run_command(once, format, directory=directory())
        if status == PASSED and can_preview:
            status = run_command(draw, "text", directory=directory())
        if status == INTERRUPTED:
            raise KeyboardInterrupt
        watch.wait_for_change(project, before)
