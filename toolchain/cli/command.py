"""What all commands share on the command line: `--format`, `-C`, and paths that may be `-`."""

import os
from collections.abc import Callable, Iterable
from contextlib import chdir
from pathlib import Path
from typing import Any

import click

from toolchain.base import files
from toolchain.cli.outcome import Outcome, run_command

__all__ = ["PATH", "Outcome", "command", "directory", "directory_option"]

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
            with files.naming(_paths_among(options.values())):
                status = run_command(
                    lambda findings: function(findings, **options), format, passed_on, directory()
                )
            raise click.exceptions.Exit(status)

        made: click.Command = click.command(name or function.__name__, **settings)(function)
        choices = ["text", "json", *(("github", "sarif") if gates else formats)]
        made.params.append(
            click.Option(["--format"], type=click.Choice(choices), default="text", help="How to report.")
        )
        made.params.append(directory_option())
        made.callback = callback
        return made

    return decorate


def directory_option() -> click.Option:
    """Make `-C`, which every command and every group of commands takes."""
    help = "Run as if started in DIR."
    return click.Option(
        ["-C"],
        metavar="DIR",
        type=click.Path(readable=False),
        multiple=True,
        expose_value=False,
        callback=_enter,
        help=help,
    )


def directory() -> str:
    """The way from the folder that the user is in to where `-C` led. It is empty without that option."""
    return str(click.get_current_context().meta.get("directory", "")).replace(os.sep, "/")


def _enter(ctx: click.Context, _: click.Parameter, folders: tuple[str, ...]) -> None:
    # As in git, each folder is named from the one before it, and an empty name changes nothing.
    for folder in filter(None, folders):
        try:
            ctx.find_root().with_resource(chdir(folder))
        except OSError as error:
            raise click.BadParameter(f"cannot enter `{folder}`: {str(error.strerror).lower()}") from error
        ctx.meta["directory"] = os.path.join(ctx.meta.get("directory", ""), folder)


def _paths_among(values: Iterable[object]) -> list[Path]:
    """Every argument that could be a path. Some, such as those of `diff`, arrive as text."""
    flat = (item for value in values for item in (value if isinstance(value, tuple) else [value]))
    return [Path(item) for item in flat if isinstance(item, str | Path)]
