"""The worker's loop: take a request, run it, end whatever it left running, and answer.

Requests and answers are marshalled over two pipes. A task writes to the worker's own
standard output, which the engine reads.
"""

import sys

assert sys.platform == "linux"

import marshal
import os
import signal
import time
from typing import TYPE_CHECKING

from toolchain.base import paths
from toolchain.base.diagnostics import inert
from toolchain.tasks.execute.processes.launch import NOT_STARTED, Launch
from toolchain.tasks.observe.guard import Guard
from toolchain.tasks.observe.linux import kernel, tracer
from toolchain.tasks.observe.linux.accesses import LinuxAccesses
from toolchain.tasks.observe.trace import Mirror, Unobservable, Use

if TYPE_CHECKING:
    from toolchain.tasks.observe.linux.mirror import Copy


class Worker:
    def __init__(self) -> None:
        self.child = 0
        self.stopped_by = 0

    def serve(self, answers: int) -> None:
        kernel.adopt_orphans()
        kernel.signal_when_parent_dies(signal.SIGTERM)
        signal.signal(signal.SIGTERM, self.stop)
        signal.signal(signal.SIGALRM, self.stop)
        # A task would inherit a signal that is ignored here, but gets the default for one that is handled.
        for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT):
            signal.signal(number, lambda *_: None)
        os.set_inheritable(answers, False)
        with open(os.dup(0), "rb") as requests, open(answers, "wb") as stream, open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
            while self.stopped_by != signal.SIGTERM and (size := int.from_bytes(requests.read(4))):
                launch = _launch_of(requests.read(size))
                answer = marshal.dumps(self.run(launch))
                stream.write(len(answer).to_bytes(4) + answer)
                stream.flush()

    def stop(self, number: int, _: object) -> None:
        self.stopped_by = number
        if self.child:
            os.kill(self.child, signal.SIGKILL)
        elif number == signal.SIGTERM:
            _end_descendants()
            os._exit(0)

    def run(self, launch: Launch) -> dict[str, object]:
        self.stopped_by = 0
        guard = launch.guard()
        copy = _copy_for(launch, guard)
        # In the fork, each page of memory that is touched must first be copied. So it does little.
        programs = _places_of(launch.argv[0], launch.env)
        wait, go = os.pipe()
        if not (child := os.fork()):
            os.close(go)
            _become_task(launch, programs, wait)
        self.child = child
        signal.setitimer(signal.ITIMER_REAL, launch.timeout or 0)
        follower = tracer.Tracer(guard, copy)
        try:
            if launch.observe:
                kernel.seize(child)
            os.write(go, b"!")
            status = follower.follow(child) if launch.observe else os.waitpid(child, 0)[1]
        except Unobservable as error:
            return {"unobservable": str(error)}
        finally:
            self.child = 0
            signal.setitimer(signal.ITIMER_REAL, 0)
            os.close(wait)
            os.close(go)
            _end_descendants()
        seen = follower.accesses
        return {
            "status": os.waitstatus_to_exitcode(status),
            "timed_out": self.stopped_by == signal.SIGALRM,
            "paths": [
                (os.fsdecode(path), (stamp := seen.before[path]) and tuple(stamp), int(uses))
                for path, uses in seen.uses.items()
            ],
            "listings": {
                os.fsdecode(path): list(map(os.fsdecode, names)) for path, names in seen.listings.items()
            },
            "gaps": sorted(follower.gaps),
            "reached_index": follower.sockets.reached_index,
            "refused_writes": tuple(sorted(map(os.fsdecode, guard.refused))),
            "lapses": tuple(sorted(copy.failures)) if copy else (),
        }


def _launch_of(request: bytes) -> Launch:
    launch = Launch(**marshal.loads(request))
    return launch._replace(observe=True, mirror=Mirror._make(launch.mirror)) if launch.mirror else launch


def _copy_for(launch: Launch, guard: Guard) -> "Copy | None":
    """Start the copy of a task that runs in a mirror, with its working directory in it."""
    if launch.mirror is None:
        return None
    from toolchain.tasks.observe.linux.mirror import Copy

    copy = Copy(launch.mirror, guard)
    LinuxAccesses(guard, copy).look(os.fsencode(launch.cwd), Use.LOOKED, follow=True)
    return copy


def _places_of(program: str, env: dict[str, str]) -> list[str]:
    """The files that a command's first word may stand for, in order."""
    if "/" in program:
        return [program]
    return [paths.child(folder, program) for folder in paths.search_folders(env.get("PATH", os.defpath))]


def _become_task(launch: Launch, programs: list[str], wait: int) -> None:
    """Turn this fork into the task, once a byte on `wait` says that the tracer is ready."""
    argv = launch.argv
    reason = "no such program on PATH"
    try:
        os.setsid()
        kernel.signal_when_parent_dies(signal.SIGKILL)
        os.chdir(launch.cwd)
        if not os.read(wait, 1):
            os._exit(1)
        if launch.observe and not kernel.install_filter():
            os._exit(tracer.FILTER_REFUSED)
        for program in programs:
            try:
                os.execve(program, argv, launch.env)
            except OSError as error:
                if "/" in argv[0] or not isinstance(error, FileNotFoundError | NotADirectoryError):
                    reason = error.strerror or reason
    except BaseException as error:
        reason = str(error)
    finally:
        os.write(2, os.fsencode(inert(f"cannot run `{argv[0]}`: {reason}") + "\n"))
        os._exit(NOT_STARTED)


def _end_descendants() -> None:
    """Kill every descendant. Killing a child hands its children to us, so this goes on until none is left."""
    while True:
        try:
            pid, status = os.waitpid(-1, os.WNOHANG | kernel.WAIT_ALL)
        except ChildProcessError:
            return
        if pid and not os.WIFSTOPPED(status):
            continue
        for victim in [pid] if pid else _children():
            try:
                os.kill(victim, signal.SIGKILL)
            except ProcessLookupError:
                continue
            except PermissionError:
                return
        if not pid:
            time.sleep(0.001)


def _children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as stream:
                if int(stream.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    found.append(int(name))
        except (OSError, IndexError):
            continue
    return found
