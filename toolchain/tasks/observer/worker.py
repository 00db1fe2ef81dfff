"""The worker's loop: take a request, run it, end whatever it left running, and answer.

Requests and answers are marshalled over two pipes. A task writes to the worker's own
standard output, which the engine reads.
"""

import marshal
import os
import signal
import sys
import time

from toolchain.tasks.observer import tracer

_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36


class Worker:
    def __init__(self) -> None:
        self.child = 0
        self.stopped_by = 0

    def serve(self, answers: int) -> None:
        # Orphans are handed to us, so that not even a process in a session of its own can outlive its task.
        tracer.libc.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        tracer.libc.prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGTERM, 0, 0, 0)
        signal.signal(signal.SIGTERM, self.stop)
        signal.signal(signal.SIGALRM, self.stop)
        os.set_inheritable(answers, False)
        with open(answers, "wb") as stream:
            while self.stopped_by != signal.SIGTERM and (size := int.from_bytes(sys.stdin.buffer.read(4))):
                answer = marshal.dumps(self.run(*marshal.loads(sys.stdin.buffer.read(size))))
                stream.write(len(answer).to_bytes(4) + answer)
                stream.flush()

    def stop(self, number: int, _: object) -> None:
        self.stopped_by = number
        if self.child:
            os.kill(self.child, signal.SIGKILL)
        elif number == signal.SIGTERM:
            _end_descendants()
            os._exit(0)

    def run(
        self, argv: list[str], cwd: str, env: dict[str, str], timeout: float, observe: bool
    ) -> dict[str, object]:
        self.stopped_by = 0
        wait, go = os.pipe()
        if not (child := os.fork()):
            os.close(go)
            _become_task(argv, cwd, env, wait, observe)
        self.child = child
        signal.setitimer(signal.ITIMER_REAL, timeout)
        follower = tracer.Tracer()
        try:
            if observe:
                tracer.seize(child)
            os.write(go, b"!")
            status = follower.follow(child) if observe else os.waitpid(child, 0)[1]
        except tracer.Unobservable as error:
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
            "paths": [(os.fsdecode(path), seen.before[path], use) for path, use in seen.uses.items()],
            "listings": {
                os.fsdecode(path): os.fsdecode(b"/".join(names)) for path, names in seen.listings.items()
            },
            "unseen": sorted(follower.unseen),
        }


def _become_task(argv: list[str], cwd: str, env: dict[str, str], wait: int, observe: bool) -> None:
    reason = "no such program on PATH"
    try:
        os.setsid()
        tracer.libc.prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)
        for number in (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.chdir(cwd)
        if not os.read(wait, 1):
            os._exit(1)
        if observe:
            tracer.install_filter()
        for folder in [""] if "/" in argv[0] else env.get("PATH", os.defpath).split(":"):
            try:
                os.execve(os.path.join(folder, argv[0]), argv, env)
            except OSError as error:
                if "/" in argv[0] or not isinstance(error, FileNotFoundError | NotADirectoryError):
                    reason = error.strerror or reason
    except BaseException as error:
        reason = str(error)
    finally:
        os.write(2, os.fsencode(f"cannot run `{argv[0]}`: {reason}\n"))
        os._exit(127)


def _end_descendants() -> None:
    """Killing a child hands its children to us, so this goes on until none is left."""
    while True:
        try:
            pid, status = os.waitpid(-1, os.WNOHANG | tracer.WAIT_ALL)
        except ChildProcessError:
            return
        doomed = [pid] if pid and os.WIFSTOPPED(status) else [] if pid else _children()
        for victim in doomed:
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
