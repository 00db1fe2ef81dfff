"""`planish run`, with observation on, beside the fastest of doit, Turborepo and moon.

A floor takes Planish's place in its row. It is a bare Python that asks for the status of each source and
output once, and compares nothing. It then runs the tasks that must run, two at a time and in any order,
under a tracer that looks at nothing.
"""

import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import runners
from benchmarks.runners import Runner
from benchmarks.timing import Comparison, Work, process
from benchmarks.tracing import only_continued
from benchmarks.workspaces import SHAPES, Step, Workspace

FASTEST = "doit"
SLOWEST = "moon"
"""The last of the peers. It sits out the rows with options, where a peer only repeats the row before."""
FLOOR = "import os, sys\nfor path in open(sys.argv[1]).read().split(): os.stat(path)"


def comparisons(scratch: Path) -> Iterator[Comparison]:
    for shape, make in SHAPES.items():
        yield from _comparisons(shape, make(), scratch / shape)


def _comparisons(shape: str, workspace: Workspace, folder: Path) -> Iterator[Comparison]:
    ours = Runner(folder / "planish", workspace, runners.planish)
    peers = {name: Runner(folder / name, workspace, set_up) for name, set_up in runners.PEERS.items()}
    everyone = [ours, *peers.values()]
    paths = folder / "paths"

    def compare(
        job: str, run: Work, share: float | None, rounds: int, prepare: Callable[[Runner], None]
    ) -> Comparison:
        return Comparison(
            f"{shape}: {job}",
            run,
            {name: peer.run for name, peer in peers.items() if run is not with_options or name != SLOWEST},
            # The targets are set for about 600 tasks.
            1 / share if share and shape != "small" else None,
            rounds,
            lambda index: prepare(everyone[index]),
            against_fastest=True,
        )

    def with_options() -> None:
        ours.run("-j", "2", "-C", ours.here, "--tag", "all", "--format", "json")

    def floor(job: str, steps: list[Step], rounds: int, prepare: Callable[[Runner], None]) -> Comparison:
        def run() -> None:
            process("unshare", "--net", sys.executable, "-c", FLOOR, paths, cwd=ours.here)()
            only_continued(*(process("sh", "-ec", _script(it), cwd=ours.here) for it in halves if it))

        def set_up(index: int) -> None:
            if index:
                prepare(peers[FASTEST])
            else:
                ours.bring_up_to_date()
                paths.write_text("\n".join([*workspace.contents(), *(it.output for it in workspace.steps)]))

        halves = (steps[::2], steps[1::2])
        return Comparison(f"{shape}: {job}, floor", run, {FASTEST: peers[FASTEST].run}, None, rounds, set_up)

    yield compare("cold", ours.run, 1.5, 1, Runner.check_out_cold)
    yield compare("nothing to do", ours.run, 0.5, 7, Runner.bring_up_to_date)
    yield compare("nothing to do, with options", with_options, 0.5, 7, Runner.bring_up_to_date)
    yield compare("one edit", ours.run, 0.5, 7, Runner.edit)
    yield compare("one edit, with options", with_options, 0.5, 7, Runner.edit)
    yield compare("fresh checkout", ours.run, None, 1, Runner.check_out_fresh)
    # These come last, since they write to Planish's checkout.
    yield floor("nothing to do", [], 7, Runner.bring_up_to_date)
    yield floor("one edit", workspace.affected(), 7, Runner.edit)
    yield floor("cold", workspace.steps, 1, Runner.check_out_cold)


def _script(steps: list[Step]) -> str:
    return "\n".join(f"cd {step.folder}; {shlex.join(step.argv)}; cd -" for step in steps)
