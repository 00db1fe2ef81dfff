"""Time Planish and its peers side by side, and report medians as Markdown.

The contenders take turns, and the first of a round rotates, so a busy machine slows them
alike. Times are wall-clock. A contender that fails ends the benchmark.
"""

import gc
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parent.parent
HEADING = "| Job | Planish | Peer | Peer's time | Speed-up | Target |\n|---|---:|---|---:|---:|---|"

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


def rows(comparison: Comparison) -> list[str]:
    """Run a comparison. One table row for each peer."""
    ours, *others = medians(
        [comparison.ours, *comparison.peers.values()], comparison.rounds, comparison.prepare
    )
    lines = []
    for peer, theirs in zip(comparison.peers, others, strict=True):
        target = comparison.target
        verdict = f"{target:.2g}x, {'met' if theirs / ours >= target else 'missed'}" if target else "none"
        times = f"{ours * 1000:,.1f} ms | {peer} | {theirs * 1000:,.1f} ms"
        lines.append(f"| {comparison.job} | {times} | {theirs / ours:.2f}x | {verdict} |")
    return lines


def medians(
    contenders: Sequence[Work], rounds: int, prepare: Callable[[int], object] | None = None
) -> list[float]:
    """The median seconds of each contender, after one round that only warms the caches."""
    samples: list[list[float]] = [[] for _ in contenders]
    for round in range(rounds + 1):
        for turn in range(len(contenders)):
            index = (round + turn) % len(contenders)
            if prepare:
                prepare(index)
            gc.collect()
            started = time.perf_counter()
            result = contenders[index]()
            samples[index].append(time.perf_counter() - started)
            # Freeing the result is no part of the work.
            del result
    return [statistics.median(seconds[1:]) for seconds in samples]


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
