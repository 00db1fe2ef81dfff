"""`planish run`, with observation on, beside the fastest of doit, Turborepo and moon.

The floor is a bare Python that asks for the status of each source and output once, and
compares nothing. After an edit it also runs the affected tasks, one by one and unobserved.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import runners
from benchmarks.runners import Runner
from benchmarks.timing import Comparison, Work, process
from benchmarks.workspaces import SHAPES, Workspace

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

    def list_paths(_: int) -> None:
        ours.bring_up_to_date()
        paths.write_text("\n".join([*workspace.contents(), *(step.output for step in workspace.steps)]))

    def floor() -> None:
        process("unshare", "--net", sys.executable, "-c", FLOOR, paths, cwd=ours.here)()

    def floor_of_an_edit() -> None:
        floor()
        for step in workspace.affected():
            process(*step.argv, cwd=ours.here / step.folder)()

    def edit(index: int) -> None:
        list_paths(index)
        if index == 0:
            ours.edit()

    yield compare("cold", ours.run, 1.5, 1, Runner.check_out_cold)
    yield compare("nothing to do", ours.run, 0.5, 7, Runner.bring_up_to_date)
    yield compare("nothing to do, with options", with_options, 0.5, 7, Runner.bring_up_to_date)
    yield Comparison(f"{shape}: nothing to do, floor", ours.run, {"the floor": floor}, None, 7, list_paths)
    yield compare("one edit", ours.run, 0.5, 7, Runner.edit)
    yield compare("one edit, with options", with_options, 0.5, 7, Runner.edit)
    yield Comparison(f"{shape}: one edit, floor", ours.run, {"the floor": floor_of_an_edit}, None, 7, edit)
    yield compare("fresh checkout", ours.run, None, 1, Runner.check_out_fresh)
