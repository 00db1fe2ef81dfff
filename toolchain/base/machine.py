"""What this machine offers: a cache folder, and cores over which to split work."""

import os
import sys
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def cache_folder() -> str:
    """Planish's folder in the user's cache. It may not exist yet."""
    variable, default = "XDG_CACHE_HOME", "~/Library/Caches" if sys.platform == "darwin" else "~/.cache"
    if sys.platform == "win32":
        variable, default = "LOCALAPPDATA", "~/AppData/Local"
    return os.path.join(os.environ.get(variable) or os.path.expanduser(default), "planish")


def cores() -> int:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1


def shares(work: Callable[[int, int], T], most: int) -> list[T]:
    """Call `work(index, count)` for each share, in forked processes where that is cheap and safe."""
    threads = sys.modules.get("threading")
    may_fork = sys.platform == "linux" and (not threads or threads.active_count() == 1)
    count = min(most, cores()) if may_fork else 1
    if count <= 1:
        return [work(0, 1)]
    import pickle
    import signal

    children = []
    try:
        for index in range(1, count):
            answers, theirs = os.pipe()
            if not (pid := os.fork()):
                try:
                    with open(theirs, "wb") as stream:
                        stream.write(pickle.dumps(work(index, count)))
                finally:
                    os._exit(0)
            os.close(theirs)
            children.append((pid, open(answers, "rb")))  # noqa: SIM115
        results = [work(0, count)]
        for index, (_, answer) in enumerate(children, 1):
            try:
                results.append(pickle.loads(answer.read()))
            except (EOFError, pickle.UnpicklingError):
                # The child failed. Doing its share here either works, or raises the cause.
                results.append(work(index, count))
        return results
    finally:
        for pid, answer in children:
            answer.close()
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
