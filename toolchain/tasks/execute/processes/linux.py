"""On Linux, a small worker process runs the tasks, which keeps forks cheap and tracing clear of the GIL.

This is the engine's end of the pipes. `linux_worker` is the other.
"""

import marshal
import os
import select
import subprocess
import sys
from contextlib import suppress

from toolchain.base import locations, paths
from toolchain.tasks.execute.processes.launch import CHUNK_BYTES, Ended, Launch, Sink
from toolchain.tasks.observe.trace import Access, Trace, Unobservable
from toolchain.tasks.state.states import Stamp

WORKER = "toolchain.tasks.execute.processes.linux_worker"
_SIZE_BYTES = 4


class LinuxRunner:
    def __init__(self, *, apart: bool) -> None:
        self._answers, their_answers = os.pipe()
        pipes = {descriptor: os.pipe() for descriptor in ((1, 2) if apart else (1,))}
        self._outputs = {ours: descriptor for descriptor, (ours, _) in pipes.items()}
        their_outputs = [theirs for _, theirs in pipes.values()]
        script = f"import sys; sys.path.append({paths.parent(locations.PACKAGE)!a})"
        script += f"; from {WORKER} import Worker; Worker().serve({their_answers})"
        self._worker = subprocess.Popen(
            [sys.executable, "-I", "-S", "-X", f"utf8={sys.flags.utf8_mode}", "-c", script],
            stdin=subprocess.PIPE,
            stdout=their_outputs[0],
            stderr=their_outputs[-1],
            pass_fds=[their_answers],
            start_new_session=True,
        )
        for pipe in (their_answers, *their_outputs):
            os.close(pipe)

    def run(self, launch: Launch, sink: Sink) -> Ended:
        request = marshal.dumps(launch._asdict() | {"mirror": launch.mirror and tuple(launch.mirror)})
        assert self._worker.stdin
        with suppress(BrokenPipeError):
            self._worker.stdin.write(len(request).to_bytes(_SIZE_BYTES) + request)
            self._worker.stdin.flush()
        answer = self._collect(sink)
        if answer is None:
            return Ended(None)
        reply = marshal.loads(answer)
        if "unobservable" in reply:
            raise Unobservable(reply["unobservable"])
        accesses = [
            Access(path, before and Stamp._make(before), uses) for path, before, uses in reply["paths"]
        ]
        trace = Trace(
            accesses,
            reply["listings"],
            reply["gaps"],
            reply["reached_index"],
            reply["refused_writes"],
            reply["lapses"],
        )
        return Ended(reply["status"], reply["timed_out"], trace)

    def stop(self) -> None:
        self._worker.terminate()

    def close(self) -> None:
        self.stop()
        for pipe in (self._answers, *self._outputs):
            os.close(pipe)
        with suppress(OSError), self._worker:
            pass

    def _collect(self, sink: Sink) -> bytes | None:
        """Pass on the task's output, and return the worker's answer. There is none if the worker has died."""
        answer = bytearray()
        pipes = [*self._outputs, self._answers]
        # The answer comes when every process has ended, so by then all output is in the pipes.
        while ready := select.select(pipes, [], [], None if self._answers in pipes else 0)[0]:
            for pipe in ready:
                chunk = os.read(pipe, CHUNK_BYTES)
                if pipe == self._answers:
                    answer += chunk
                elif chunk:
                    sink(self._outputs[pipe], chunk)
                if not chunk or (pipe == self._answers and _is_whole(answer)):
                    pipes.remove(pipe)
        return bytes(answer[_SIZE_BYTES:]) if _is_whole(answer) else None


def _is_whole(answer: bytearray) -> bool:
    return len(answer) >= _SIZE_BYTES + int.from_bytes(answer[:_SIZE_BYTES])
