"""Run one process under the observer, with no engine around it."""

import os
from contextlib import closing
from types import SimpleNamespace

from tests.tasks.observing import python
from toolchain.tasks.execute.processes.launch import Launch
from toolchain.tasks.execute.processes.pool import Processes
from toolchain.tasks.observe.trace import Use

_PRELUDE = """
import ctypes, os
libc = ctypes.CDLL(None, use_errno=True)
buffer = ctypes.create_string_buffer(4096)
def syscall(*arguments):
    return libc.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
"""


def traced(command, mirror=None, **variables):
    """Run a shell script, or a list of words, in the working directory or in its place in a mirror."""
    words = ["sh", "-ec", command] if isinstance(command, str) else command
    cwd = (mirror.top if mirror else "") + os.getcwd()
    env = {"PATH": os.environ["PATH"], "LC_ALL": "C", **variables}
    launch = Launch(words, cwd, env, timeout=120, observe=not mirror, mirror=mirror)
    chunks = []
    with closing(Processes()) as processes:
        ended = processes.run(launch, lambda _, chunk: chunks.append(chunk))
    return SimpleNamespace(**ended._asdict(), log=b"".join(chunks))


def calling(code):
    """A Python program that has `os`, `libc`, `syscall` and a `buffer` at hand."""
    return python(_PRELUDE + code)


def uses(ended, path):
    """The names of what a task did with a path."""
    bits = {access.path: access.uses for access in ended.trace.accesses}.get(os.path.abspath(path), 0)
    return {use.name for use in Use if bits & use}
