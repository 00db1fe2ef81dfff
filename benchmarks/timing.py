"""Time Planish and its peers side by side, and report medians as Markdown.

The contenders take turns, and the first of a round rotates, so a busy machine slows them
alike. Times are wall-clock, and a share is Planish's time divided by the peer's. A
contender that fails ends the benchmark.
"""

import gc
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
HEADING = "| Job | Planish | Peer | Peer's time | Share | Target |\n|---|---:|---|---:|---:|---|"
OUT_OF_THE_RACE = 3
"""A peer that takes this many times as long as another in the first round is not the fastest."""

Work = Callable[[], object]


@dataclass(frozen=True)
class Comparison:
    job: str
    ours: Work
    peers: Mapping[str, Work]
    target: float | None = 2
    """The least speed-up that we aim for, or none if the peer is only a yardstick."""
    rounds: int = 15
    prepare: Callable[[int], object] | None = None
    """Called, untimed, before each turn with the contender's index. Ours is 0."""
    against_fastest: bool = False
    """Whether only the fastest peer counts. One that is far behind is then timed only once."""


def rows(comparison: Comparison, without: Collection[str] = ()) -> list[str]:
    """Run a comparison, leaving out some peers. One table row for each peer that counts."""
    names = [None, *comparison.peers]
    seconds = _medians(comparison, [index for index, name in enumerate(names) if name not in without])
    ours = seconds.pop(0)
    counted = sorted(seconds, key=seconds.__getitem__)[:1] if comparison.against_fastest else seconds
    lines = []
    for index in counted:
        share = ours / seconds[index]
        verdict = "none"
        if comparison.target:
            verdict = f"{1 / comparison.target:.3g}, {'met' if share <= 1 / comparison.target else 'missed'}"
        peer = f"{names[index]}"
        if comparison.against_fastest and len(seconds) > 1:
            others = (f"{names[other]} {_ms(seconds[other])}" for other in seconds if other != index)
            peer += f" ({', '.join(others)})"
        times = f"{_ms(ours)} | {peer} | {_ms(seconds[index])}"
        lines.append(f"| {comparison.job} | {times} | {share:.2f} | {verdict} |")
    return lines


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.1f} ms"


def _medians(comparison: Comparison, racing: list[int]) -> dict[int, float]:
    """The median seconds of each contender, by index, after one round that only warms the caches."""
    first = {index: _seconds(comparison, index) for index in racing}
    if comparison.against_fastest:
        limit = OUT_OF_THE_RACE * min((first[index] for index in racing[1:]), default=0)
        racing = [index for index in racing if index == 0 or first[index] < limit]
    samples: dict[int, list[float]] = {index: [] for index in first}
    for round in range(1, comparison.rounds + 1):
        for turn in range(len(racing)):
            index = racing[(round + turn) % len(racing)]
            samples[index].append(_seconds(comparison, index))
    return {index: statistics.median(samples[index] or [first[index]]) for index in first}


def _seconds(comparison: Comparison, index: int) -> float:
    work = [comparison.ours, *comparison.peers.values()][index]
    if comparison.prepare:
        comparison.prepare(index)
    gc.collect()
    started = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - started
    # Freeing the result is no part of the work.
    del result
    return seconds


def process(
    *command: str | Path, cwd: Path = REPOSITORY, env: Mapping[str, str] | None = None
) -> Callable[[], bytes]:
    """A whole process, start-up included. Programs installed beside this Python come first."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, **(env or {})}
    # An installed program has its bytecode cached.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def run() -> bytes:
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True)
        if done.returncode:
            output = (done.stdout + done.stderr).decode(errors="replace")
            sys.exit(f"`{' '.join(map(str, command))}` failed:\n{output}")
        return done.stdout

    return run


def peak_megabytes(command: Sequence[str], cwd: Path, env: Mapping[str, str] | None = None) -> int:
    """Of the largest single process."""
    script = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], stdout=s.DEVNULL, check=True)"
    script += "; print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
    return int(process(sys.executable, "-c", script, *command, cwd=cwd, env=env)()) // 1000


def corpus(name: str) -> Path:
    """A folder of third-party files."""
    folder = REPOSITORY.parent / "shared" / "corpora" / name
    if not folder.is_dir():
        sys.exit(f"this benchmark needs the third-party files in {folder}")
    return folder
