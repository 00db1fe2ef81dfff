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
from toolchain.tasks.execute.processes.launch import MAX_LOG_BYTES, Ended, Launch
from toolchain.tasks.observe.trace import Access, Trace, Unobservable
from toolchain.tasks.state.states import Stamp

WORKER = "toolchain.tasks.execute.processes.linux_worker"
_SIZE_BYTES = 4


class LinuxRunner:
    def __init__(self) -> None:
        self._answers, their_answers = os.pipe()
        self._output, their_output = os.pipe()
        script = f"import sys; sys.path.append({paths.parent(locations.PACKAGE)!a})"
        script += f"; from {WORKER} import Worker; Worker().serve({their_answers})"
        self._worker = subprocess.Popen(
            [sys.executable, "-I", "-S", "-X", f"utf8={sys.flags.utf8_mode}", "-c", script],
            stdin=subprocess.PIPE,
            stdout=their_output,
            stderr=their_output,
            pass_fds=[their_answers],
            start_new_session=True,
        )
        os.close(their_answers)
        os.close(their_output)

    def run(self, launch: Launch) -> Ended:
        request = marshal.dumps(launch._asdict() | {"mirror": launch.mirror and tuple(launch.mirror)})
        assert self._worker.stdin
        with suppress(BrokenPipeError):
            self._worker.stdin.write(len(request).to_bytes(_SIZE_BYTES) + request)
            self._worker.stdin.flush()
        log, answer = self._collect()
        if answer is None:
            return Ended(None, log)
        reply = marshal.loads(answer)
        if "unobservable" in reply:
            raise Unobservable(reply["unobservable"])
        accesses = [
            Access(path, before and Stamp._make(before), uses) for path, before, uses in reply["paths"]
        ]
        trace = Trace(
            accesses, reply["listings"], reply["gaps"], reply["reached_index"], reply["refused_writes"]
        )
        return Ended(reply["status"], log, reply["timed_out"], trace)

    def stop(self) -> None:
        self._worker.terminate()

    def close(self) -> None:
        self.stop()
        os.close(self._answers)
        os.close(self._output)
        with suppress(OSError), self._worker:
            pass

    def _collect(self) -> tuple[bytes, bytes | None]:
        """Read the task's output and the worker's answer. There is no answer if the worker has died."""
        log = bytearray()
        answer = bytearray()
        # The answer comes when every process has ended, so by then all output is in the pipe.
        while not _is_whole(answer) or select.select([self._output], [], [], 0)[0]:
            ready = select.select([self._output, self._answers], [], [])[0][0]
            chunk = os.read(ready, 1 << 16)
            if not chunk:
                return bytes(log), None
            (log if ready == self._output else answer).extend(chunk)
            del log[:-MAX_LOG_BYTES]
        return bytes(log), bytes(answer[_SIZE_BYTES:])


def _is_whole(answer: bytearray) -> bool:
    return len(answer) >= _SIZE_BYTES + int.from_bytes(answer[:_SIZE_BYTES])
