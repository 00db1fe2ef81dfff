"""`planish preview --live`: serve the gallery, and report after each save, until Ctrl-C."""

from contextlib import closing, suppress
from typing import NoReturn

import click

from toolchain.base.diagnostics import Findings, counted
from toolchain.cli.command import directory
from toolchain.cli.outcome import INTERRUPTED, Outcome, run_command
from toolchain.cli.transcript import ending_on_signals
from toolchain.live.server import serving
from toolchain.live.session import Session
from toolchain.project.settings import find_project


def keep_serving(port: int, format: str) -> NoReturn:
    """Print the page's address, and then reload the project after each save."""
    with (
        ending_on_signals(),
        suppress(KeyboardInterrupt),
        closing(Session(find_project())) as session,
        serving(session, port) as url,
    ):

        def reload(findings: Findings) -> Outcome:
            written = [path.as_posix() for path in session.reload(findings).written]
            running = session.running()
            lines = [*(f"wrote {path}" for path in written), f"{counted(len(running), 'screen')} live"]
            return Outcome({"written": written, "live": running}, lines)

        run_command(lambda _: Outcome({"url": url}, [f"open {url}", "Ctrl-C ends the preview"]), format)
        while run_command(reload, format, directory=directory()) != INTERRUPTED:
            session.wait_for_save()
    raise click.Abort
