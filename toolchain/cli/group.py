"""The commands, as click sees them. Only the module of the chosen one is loaded."""

import sys
from importlib import import_module

import click

from toolchain.base.diagnostics import Diagnostic, Findings, suggest
from toolchain.cli.command import directory_option
from toolchain.cli.lines import write
from toolchain.cli.outcome import INTERRUPTED, MISUSED, PASSED, unwritten

# By command: the module that defines it.
COMMANDS = {
    "init": "project",
    "build": "project",
    "check": "project",
    "adopt": "project",
    "new": "authoring",
    "rename": "authoring",
    "remove": "authoring",
    "resolve": "resolve",
    "diff": "diff",
    "preview": "preview",
    "validate": "files",
    "lower": "files",
    "act": "files",
    "inspect": "files",
    "schema": "files",
    "conformance": "conformance",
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
        module = import_module(f"toolchain.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            raise click.UsageError(f"there is no command `{args[0]}`; {suggest(args[0], COMMANDS)}", ctx)
        return super().resolve_command(ctx, args)


@click.group(
    cls=Commands, params=[directory_option()], context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="planish", message="planish %(version)s")
def planish() -> None:
    """Build and verify plugin surfaces and bundles."""


def dispatch(arguments: list[str]) -> int:
    """Run the command that the arguments name, and return its exit status."""
    status = PASSED
    try:
        try:
            status = planish.main(arguments, "planish", standalone_mode=False, obj=arguments)
        except click.ClickException as error:
            status = MISUSED
            _show_misuse(error, _asked_format(arguments))
        except click.Abort:
            status = INTERRUPTED
    except OSError as error:
        return unwritten(error, status)
    return int(status or PASSED)


def _asked_format(arguments: list[str]) -> str | None:
    """Find the value of `--format` in a command line that click has refused.

    click stops at the first mistake, which may come before `--format`. So it parses again, by the
    command's own grammar but forgiving mistakes. A `--format` that is another option's value, or
    that belongs to the child of `exec` or `run`, is therefore not taken for ours.
    """
    command, words = _named_command(arguments)
    # Flags are left out, and so ignored, because a flag with a value would stop the parser again.
    with_values = [
        click.Option(option.opts)
        for option in command.params
        if isinstance(option, click.Option) and not option.is_flag and option.name != "format"
    ]
    forgiving = click.Command(
        command.name,
        context_settings=command.context_settings,
        params=[*with_values, click.Option(["--format"])],
        add_help_option=False,
    )
    context = forgiving.make_context(None, words, resilient_parsing=True, ignore_unknown_options=True)
    return context.params.get("format")


def _named_command(arguments: list[str]) -> tuple[click.Command, list[str]]:
    """Follow the first words to the innermost command that they name. Return it and the other words."""
    command: click.Command = planish
    words = list(arguments)
    while words and isinstance(command, click.Group):
        if words[0].startswith("-C"):
            del words[: 2 if words[0] == "-C" else 1]
            continue
        inner = command.get_command(click.Context(command), words[0])
        if inner is None:
            break
        command = inner
        del words[0]
    return command, words


def _show_misuse(error: click.ClickException, format: str | None) -> None:
    if format == "json":
        from toolchain.cli.render import render

        render(Findings([Diagnostic("usage/invalid", error.format_message())]), format, {})
    elif isinstance(error, click.exceptions.NoArgsIsHelpError):
        error.show()
    else:
        if context := getattr(error, "ctx", None):
            usage = context.get_usage().split("\n")
            for line in (*usage, f"Try '{context.command_path} --help' for help.", ""):
                write(line, sys.stderr)
        write(f"Error: {error.format_message()}", sys.stderr)
