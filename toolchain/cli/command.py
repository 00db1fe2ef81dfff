"""What all commands share on the command line: `--format`, and paths that may be `-`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from toolchain.cli.outcome import Outcome, run_command

__all__ = ["PATH", "Outcome", "command"]

PATH = click.Path(path_type=Path, allow_dash=True, readable=False)


def command(
    name: str | None = None, *, gates: bool = False, formats: tuple[str, ...] = (), **settings: Any
) -> Callable[[Callable[..., Outcome]], click.Command]:
    """Make a command of a function that takes the run's `Findings` and then its options.

    Every command reports as text or JSON. One that `gates` also reports for GitHub and in SARIF, and
    any other also in its own `formats`. The `settings` go to `click.command`.
    """

    def decorate(function: Callable[..., Outcome]) -> click.Command:
        def callback(format: str, **options: object) -> None:
            passed_on = (click.ClickException, click.Abort)
            status = run_command(lambda findings: function(findings, **options), format, passed_on)
            raise click.exceptions.Exit(status)

        made: click.Command = click.command(name or function.__name__, **settings)(function)
        choices = ["text", "json", *(("github", "sarif") if gates else formats)]
        made.params.append(
            click.Option(["--format"], type=click.Choice(choices), default="text", help="How to report.")
        )
        made.callback = callback
        return made

    return decorate
