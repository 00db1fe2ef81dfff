"""What all commands share: `--format`, the exit statuses, and the one handler of failures."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

if TYPE_CHECKING:
    from toolchain.diagnostics import Findings

PASSED, FINDINGS, COULD_NOT_RUN, INTERRUPTED = 0, 1, 3, 130

PATH = click.Path(path_type=Path, allow_dash=True, readable=False)


class Outcome(NamedTuple):
    """A command's result apart from its diagnostics."""

    keys: dict[str, Any]
    """Joins the JSON document."""
    text: str | Callable[[], bytes] = ""
    """Standard output in the text format: lines for a person, or a maker of exact bytes."""


def command(
    name: str | None = None, *, gates: bool = False, formats: tuple[str, ...] = (), **settings: Any
) -> Callable[[Callable[..., Outcome]], click.Command]:
    """Make a command of a function that takes the run's `Findings` and then its options."""

    def decorate(function: Callable[..., Outcome]) -> click.Command:
        def callback(format: str, **options: object) -> None:
            raise click.exceptions.Exit(run_command(lambda findings: function(findings, **options), format))

        made: click.Command = click.command(name or function.__name__, **settings)(function)
        choices = ["text", "json", *(("github", "sarif") if gates else formats)]
        made.params.append(
            click.Option(["--format"], type=click.Choice(choices), default="text", help="How to report.")
        )
        made.callback = callback
        return made

    return decorate


def run_command(function: Callable[["Findings"], Outcome], format: str) -> int:
    import gc

    from toolchain.cli.render import render
    from toolchain.diagnostics import CannotRun, Findings, Place

    # A command builds large trees and ends. Collecting every 700 objects would double its time.
    gc.set_threshold(1_000_000)
    findings, outcome, status = Findings(), Outcome({}), COULD_NOT_RUN
    try:
        with findings.collecting():
            outcome = function(findings)
        status = FINDINGS if findings.failed else PASSED
    except CannotRun as error:
        findings.append(error.diagnostic)
    except OSError as error:
        about = f"`{error.filename}`: " if error.filename else ""
        findings.error(
            "system/failed",
            about + (error.strerror or str(error)).lower(),
            Place(error.filename and str(error.filename)),
        )
    except (KeyboardInterrupt, click.Abort):
        findings.error("system/interrupted", "interrupted")
        status = INTERRUPTED
    except click.ClickException:
        raise
    except Exception as error:
        import os

        if os.environ.get("PLANISH_TRACEBACK"):
            raise
        help = "please report it; PLANISH_TRACEBACK=1 shows where it happened"
        findings.error("system/bug", f"this is a bug in Planish: {type(error).__name__}: {error}", help=help)
    try:
        render(findings, outcome, format)
    except OSError as error:
        import os
        import sys

        # Python flushes again on exit, and must not meet the broken stream a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            print(f"planish: could not write the result: {error.strerror}", file=sys.stderr)
            return COULD_NOT_RUN
    return status
