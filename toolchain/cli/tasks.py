"""The commands of the task graph."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolchain.cli.command import PATH, Outcome, command, directory_option
from toolchain.cli.usual import read_shard
from toolchain.tasks.graph.options import OPTIONS

if TYPE_CHECKING:
    from toolchain.base.diagnostics import Findings
    from toolchain.cli.running import Reporting

JOBS = click.option(
    "-j", "--jobs", type=click.IntRange(1), metavar="N", help="How many at once. Default: one for each core."
)
RECEIPT = click.option(
    "--receipt", type=PATH, metavar="DIR", help="Write the evidence of this run into a new folder."
)


class _WithArguments(click.Command):
    """Keeps what follows `--` apart from the names before it."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:cut])
        ctx.params["arguments"] = args[cut + 1 :]
        return rest


def _shard(ctx: click.Context, _: click.Parameter, text: str | None) -> tuple[int, int] | None:
    try:
        return None if text is None else read_shard(text)
    except ValueError:
        raise click.BadParameter("write I/N, with I from 1 to N") from None


def _engine_options(function: Any) -> Any:
    for option in (
        RECEIPT,
        click.option(
            "--check", is_flag=True, help="Run in copies, compare committed outputs, and write nothing."
        ),
        click.option("--force", is_flag=True, help="Replay nothing, and overwrite edited committed outputs."),
        click.option("--dry-run", is_flag=True, help="Say what would run and why, and run nothing."),
    ):
        function = option(function)
    return function


def _task_options(function: Any) -> Any:
    """Add a flag for each option of a task that has one."""
    single_values = {"SECONDS": click.FLOAT, "[observe|tree]": click.Choice(["observe", "tree"])}
    for name, (_, flag, metavar, help) in reversed(OPTIONS.items()):
        if metavar is None:
            form: dict[str, Any] = {"is_flag": True}
        elif metavar in single_values:
            form = {"metavar": metavar, "type": single_values[metavar]}
        else:
            form = {"metavar": metavar, "multiple": True}
        if flag:
            function = click.option(flag, name, help=help, **form)(function)
    return function


@command(gates=True, cls=_WithArguments)
@click.argument("names", metavar="[TASK]... [-- ARGUMENT...]", nargs=-1)
@JOBS
@click.option("-t", "--tag", "tags", multiple=True, metavar="TAG", help="Only tasks with this tag.")
@click.option("--shard", callback=_shard, metavar="I/N", help="Run the I-th of N shares of the tasks.")
@_engine_options
def run(
    findings: Findings,
    names: Sequence[str],
    arguments: Sequence[str],
    tags: Sequence[str],
    shard: tuple[int, int] | None,
    receipt: Path | None,
    **flags: Any,
) -> Outcome:
    """Run the noxfile's tasks, or replay those whose inputs are unchanged."""
    from toolchain.cli.running import run_named
    from toolchain.tasks.execute.run import Options

    return run_named(findings, names, Options(**flags), reporting(receipt), tags, shard, arguments)


@command("exec", gates=True, context_settings={"allow_interspersed_args": False})
@_task_options
@_engine_options
@click.argument("argv", metavar="-- CMD...", nargs=-1, required=True)
def exec(
    findings: Findings,
    argv: tuple[str, ...],
    dry_run: bool,
    force: bool,
    check: bool,
    receipt: Path | None,
    **written: Any,
) -> Outcome:
    """Run one command as a cached task, with no noxfile."""
    from toolchain.cli.running import run_tasks
    from toolchain.tasks.execute.run import Options
    from toolchain.tasks.noxfile.loading import open_command

    written["committed"] |= check and bool(written["outputs"])
    opened = open_command(argv, written, findings)
    options = Options(jobs=1, force=force, dry_run=dry_run, check=check)
    return run_tasks(findings, opened, [*opened.plan.tasks], options, reporting(receipt)._replace(alone=True))


@command(formats=("mermaid",))
@click.argument("names", metavar="[TASK]...", nargs=-1)
@click.option("--mermaid", is_flag=True, help="The same as --format mermaid.")
def graph(findings: Findings, names: Sequence[str], mermaid: bool) -> Outcome:
    """Print the task graph, with its corpora marked."""
    from toolchain.tasks.graph import drawing
    from toolchain.tasks.noxfile.loading import open_noxfile

    plan = open_noxfile().plan
    tasks = [plan.tasks[name] for name in plan.closure(plan.select(names, findings) if names else plan.tasks)]
    findings.refuse_if_failed()
    as_mermaid = mermaid or click.get_current_context().params["format"] == "mermaid"
    draw = drawing.graph_mermaid if as_mermaid else drawing.graph_text
    return Outcome({"tasks": drawing.graph_json(tasks)}, list(draw(tasks)))


def _quantity(units: dict[str, int], example: str) -> Any:
    def parse(ctx: click.Context, _: click.Parameter, text: str | None) -> float | None:
        match = re.fullmatch(r"([0-9]{1,15}(?:\.[0-9]+)?) *([a-z]?)(?:i?b)?", (text or "").lower())
        if text is not None and not (match and match[2] in units):
            raise click.BadParameter(f"write it like {example}")
        return float(match[1]) * units[match[2]] if match else None

    return parse


_BYTES = {"": 1, "b": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30, "t": 1 << 40}
_SECONDS = {"": 86_400, "s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


@command()
@click.option(
    "--max-size", callback=_quantity(_BYTES, "500M or 5G"), metavar="SIZE", help="Such as 500M or 5G."
)
@click.option(
    "--max-age",
    callback=_quantity(_SECONDS, "12h or 30d"),
    metavar="AGE",
    help="Since last use, such as 30d.",
)
def prune(findings: Findings, max_size: float | None, max_age: float | None) -> Outcome:
    """Drop the results that were used longest ago. With no option: 5G and 30d."""
    from toolchain.base.diagnostics import counted
    from toolchain.tasks.cache.prune import prune
    from toolchain.tasks.cache.store import Store
    from toolchain.tasks.state.checkout import cache_folder

    if max_size is None and max_age is None:
        max_size = 5 * _BYTES["g"]
        max_age = 30 * _SECONDS["d"]
    pruned = prune(Store(cache_folder(os.environ)), max_size, max_age)
    text = f"removed {counted(pruned.removed, 'result')} and freed {pruned.freed / 2**20:,.1f} MiB"
    return Outcome(pruned._asdict(), f"{text}; kept {pruned.kept:,} in {pruned.size / 2**20:,.1f} MiB")


cache = click.Group("cache", [prune], params=[directory_option()], help="Look after the task cache.")


def reporting(receipt: Path | None) -> Reporting:
    from toolchain.cli.running import Reporting

    context = click.get_current_context()
    if context.params.get("dry_run") and (context.params["check"] or receipt):
        raise click.UsageError("`--dry-run` runs nothing, so it goes with neither `--check` nor `--receipt`")
    return Reporting(context.params["format"], receipt, ("planish", *context.obj))
