"""The commands, as click sees them. Only the module of the chosen one is loaded."""

from importlib import import_module
from itertools import pairwise

import click

# By command: the module that defines it.
COMMANDS = {
    "init": "project",
    "build": "project",
    "check": "project",
    "adopt": "project",
    "diff": "diff",
    "preview": "preview",
    "validate": "files",
    "lower": "files",
    "act": "files",
    "inspect": "files",
    "schema": "files",
    "bundle": "bundle",
    "run": "tasks",
    "exec": "tasks",
    "graph": "tasks",
    "cache": "tasks",
    "controls": "evidence",
    "receipt": "evidence",
    "rehearse": "rehearse",
    "explain": "explain",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"toolchain.cli.{COMMANDS[cmd_name]}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from toolchain.base.diagnostics import suggest

            raise click.UsageError(f"there is no command `{args[0]}`; {suggest(args[0], COMMANDS)}", ctx)
        return super().resolve_command(ctx, args)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="planish", message="planish %(version)s")
def planish() -> None:
    """Build and verify plugin surfaces and bundles."""


def dispatch(arguments: list[str]) -> int:
    status = 0
    try:
        try:
            status = planish.main(arguments, "planish", standalone_mode=False, obj=arguments)
        except click.ClickException as error:
            status = 2
            _show_misuse(error, "--format=json" in arguments or ("--format", "json") in pairwise(arguments))
        except click.Abort:
            status = 130
    except OSError as error:
        from toolchain.cli.outcome import unwritten

        return unwritten(error, status)
    return int(status or 0)


def _show_misuse(error: click.ClickException, as_json: bool) -> None:
    from toolchain.cli.render import inert, render_misuse

    if as_json:
        render_misuse(error.format_message())
    elif isinstance(error, click.exceptions.NoArgsIsHelpError):
        error.show()
    else:
        click.UsageError(inert(error.format_message()), getattr(error, "ctx", None)).show()
