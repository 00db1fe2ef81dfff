"""The commands of the task graph."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolchain.cli.command import PATH, Outcome, command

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
    match = re.fullmatch("([0-9]{1,6})/([0-9]{1,6})", text or "")
    if text is not None and not (match and 1 <= int(match[1]) <= int(match[2])):
        raise click.BadParameter("write I/N, with I from 1 to N")
    return (int(match[1]), int(match[2])) if match else None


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
    from toolchain.tasks.runs import Options

    return run_named(findings, names, Options(**flags), reporting(receipt), tags, shard, arguments)


@command("exec", gates=True, context_settings={"allow_interspersed_args": False})
@click.option("--input", "inputs", multiple=True, metavar="GLOB", help="Files of this project that it reads.")
@click.option(
    "--corpus", "corpora", multiple=True, metavar="GLOB", help="Files of another project that it reads."
)
@click.option("--output", "outputs", multiple=True, metavar="GLOB", help="Files that it writes.")
@click.option("--committed", is_flag=True, help="The outputs are in git.")
@click.option("--env", multiple=True, metavar="NAME", help="A variable that enters the key.")
@click.option(
    "--passenv", multiple=True, metavar="NAME", help="A variable that is handed on outside the key."
)
@click.option(
    "--tool", "tools", multiple=True, metavar="DIR", help="Another place that holds installed tools."
)
@click.option("--scratch", multiple=True, metavar="DIR", help="A folder of incremental state.")
@click.option(
    "--timeout", type=click.FloatRange(0, 1e8), default=0, metavar="SECONDS", help="End it after this long."
)
@click.option("--isolation", type=click.Choice(["observe", "tree"]))
@_engine_options
@click.argument("argv", metavar="-- CMD...", nargs=-1, required=True)
def exec(
    findings: Findings, dry_run: bool, force: bool, check: bool, receipt: Path | None, **fields: Any
) -> Outcome:
    """Run one command as a cached task, with no noxfile."""
    import os

    from toolchain.cli.running import run_tasks
    from toolchain.tasks import runs
    from toolchain.tasks.checkout import digest_text
    from toolchain.tasks.task import Task

    # The name is what ties a command to its own earlier runs, among all that share a folder.
    words = "\0".join(fields["argv"]).replace(os.getcwd(), "")
    task = Task(f"{os.path.basename(fields['argv'][0])}#{digest_text(words)[:6]}", **fields)
    task = task._replace(committed=task.committed or (check and bool(task.outputs)))
    opened, options = runs.open_command(task, findings), runs.Options(1, force, dry_run, check)
    return run_tasks(findings, opened, [task.name], options, reporting(receipt)._replace(alone=True))


@command(formats=("mermaid",))
@click.argument("names", metavar="[TASK]...", nargs=-1)
@click.option("--mermaid", is_flag=True, help="The same as --format mermaid.")
def graph(findings: Findings, names: Sequence[str], mermaid: bool) -> Outcome:
    """Print the task graph, with its corpora marked."""
    from toolchain.tasks import graph, runs

    plan = runs.open_noxfile().plan
    tasks = [plan.tasks[name] for name in plan.closure(plan.select(names, findings) if names else plan.tasks)]
    findings.refuse_if_failed()
    draw = (
        graph.graph_mermaid
        if mermaid or click.get_current_context().params["format"] == "mermaid"
        else graph.graph_text
    )
    return Outcome({"tasks": graph.graph_json(tasks)}, list(draw(tasks)))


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
    from toolchain.tasks.prune import prune
    from toolchain.tasks.store import Store, default_folder

    if max_size is None and max_age is None:
        max_size, max_age = 5 * _BYTES["g"], 30 * _SECONDS["d"]
    pruned = prune(Store(default_folder()), max_size, max_age)
    text = f"removed {counted(pruned.removed, 'result')} and freed {pruned.freed / 2**20:,.1f} MiB"
    return Outcome(pruned._asdict(), f"{text}; kept {pruned.kept:,} in {pruned.size / 2**20:,.1f} MiB")


cache = click.Group("cache", [prune], help="Look after the task cache.")


def reporting(receipt: Path | None) -> Reporting:
    from toolchain.cli.running import Reporting

    context = click.get_current_context()
    if context.params.get("dry_run") and (context.params["check"] or receipt):
        raise click.UsageError("`--dry-run` runs nothing, so it goes with neither `--check` nor `--receipt`")
    return Reporting(context.params["format"], receipt, ("planish", *context.obj))
