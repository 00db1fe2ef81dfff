"""The calls into Linux that Python has no function for: ptrace, prctl, and another process's memory."""

import sys

assert sys.platform == "linux"

import ctypes
import errno
import os
import signal
import struct

from toolchain.tasks.observe.linux import syscalls
from toolchain.tasks.observe.trace import Unobservable

WAIT_ALL = 0x40000000
PAGE = 4096
EVENT_STOP = 128
AT_A_CALL = 7 << 16 | signal.SIGTRAP << 8 | 0x7F
"""The wait status of a process that the filter has stopped."""
CALL_RETURNED = signal.SIGTRAP | 0x80
"""The signal of the stop that `resume_until_return` leads to."""

_PTRACE_POKEUSER = 6
_PTRACE_CONT = 7
_PTRACE_SYSCALL = 24
_PTRACE_SETREGSET = 0x4205
_PTRACE_SEIZE = 0x4206
_PTRACE_LISTEN = 0x4208
_PTRACE_GET_SYSCALL_INFO = 0x420E
_TRACE_FORK, _TRACE_VFORK, _TRACE_CLONE, _TRACE_SECCOMP = 0x2, 0x4, 0x8, 0x80
_MARK_CALL_STOPS = 0x1
_KILL_IF_WE_DIE = 0x100000
_OPTIONS = _TRACE_FORK | _TRACE_VFORK | _TRACE_CLONE | _TRACE_SECCOMP | _KILL_IF_WE_DIE
_X86_RAX, _X86_ORIG_RAX = 80, 120
_NT_PRSTATUS, _NT_ARM_SYSTEM_CALL = 1, 0x404
_PR_SET_PDEATHSIG = 1
_PR_SET_SECCOMP = 22
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_SECCOMP_MODE_FILTER = 2

# These run at every stop, so ctypes is spared both `argtypes` and releasing the GIL.
_libc = ctypes.PyDLL(None, use_errno=True)
_ptrace = _libc.ptrace
_process_vm_readv = _libc.process_vm_readv
_libc.prctl.argtypes = [ctypes.c_long] * 5

_INFO = struct.Struct("4xI16xQ6Q")
_RESULT = struct.Struct("24xq")
_INFO_SIZE = 128
_USUAL_PATH = 256
_info = ctypes.create_string_buffer(_INFO_SIZE)
_text = ctypes.create_string_buffer(PAGE)
_local_vector = (ctypes.c_ulong * 2)(ctypes.addressof(_text), PAGE)
_remote_vector = (ctypes.c_ulong * 2)()
_text_view = memoryview(_text)
_aim = struct.Struct("LL").pack_into
_program = ctypes.create_string_buffer(syscalls.filter_program())
_filter = (ctypes.c_ulong * 2)(len(_program) // 8, ctypes.addressof(_program))

Stop = tuple[int, ...]
"""The architecture and the number of the call at which a process has stopped, and then its six arguments."""


def adopt_orphans() -> None:
    """Have every orphan among our descendants handed to us, even one in a session of its own."""
    _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def signal_when_parent_dies(signal: int) -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, signal, 0, 0, 0)


def install_filter() -> bool:
    """Make this process and its descendants stop at all but the harmless calls. False if refused."""
    refused = _libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    return not (
        refused or _libc.prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(_filter), 0, 0)
    )


def seize(pid: int) -> None:
    if not syscalls.ARCH:
        raise Unobservable(f"the observer does not know {syscalls.MACHINE}")
    if _ptrace(_PTRACE_SEIZE, pid, 0, _OPTIONS | _MARK_CALL_STOPS):
        raise Unobservable(f"ptrace is refused here ({os.strerror(ctypes.get_errno())})")


def resume(pid: int, signal: int = 0) -> None:
    _ptrace(_PTRACE_CONT, pid, 0, signal)


def resume_until_return(pid: int) -> None:
    _ptrace(_PTRACE_SYSCALL, pid, 0, 0)


def result_of(pid: int) -> int | None:
    """What the call returned, at a `CALL_RETURNED` stop. None if the process was killed meanwhile."""
    if _ptrace(_PTRACE_GET_SYSCALL_INFO, pid, _INFO_SIZE, _info) < 0:
        return None
    return int(_RESULT.unpack_from(_info)[0])


def fail_call(pid: int, code: int) -> None:
    """Skip the call at which a process has stopped, and have it fail. If that is refused, kill it."""
    no_call = ctypes.c_long(-1)
    result = ctypes.c_long(-code)
    if syscalls.MACHINE == "x86_64":
        refused = _ptrace(_PTRACE_POKEUSER, pid, _X86_ORIG_RAX, no_call)
        refused |= _ptrace(_PTRACE_POKEUSER, pid, _X86_RAX, result)
    else:
        refused = _set_first_register(pid, _NT_ARM_SYSTEM_CALL, ctypes.c_int(-1))
        refused |= _set_first_register(pid, _NT_PRSTATUS, result)
    if refused:
        os.kill(pid, signal.SIGKILL)


def _set_first_register(pid: int, group: int, value: ctypes.c_int | ctypes.c_long) -> int:
    vector = (ctypes.c_ulong * 2)(ctypes.addressof(value), ctypes.sizeof(value))
    return int(_ptrace(_PTRACE_SETREGSET, pid, group, vector))


def leave_stopped(pid: int) -> None:
    _ptrace(_PTRACE_LISTEN, pid, 0, 0)


def stop_of(pid: int) -> Stop | None:
    """None if the process was killed meanwhile."""
    if _ptrace(_PTRACE_GET_SYSCALL_INFO, pid, _INFO_SIZE, _info) < 0:
        if ctypes.get_errno() == errno.ESRCH:
            return None
        raise Unobservable("the kernel is older than 5.3")
    return _INFO.unpack_from(_info)


def memory(pid: int, address: int, size: int) -> bytes:
    """Read from another process. An address that is not mapped gives no bytes."""
    _aim(_remote_vector, 0, address, size)
    count = _process_vm_readv(pid, _local_vector, 1, _remote_vector, 1, 0)
    if count >= 0:
        return _text_view[:count].tobytes()
    if (code := ctypes.get_errno()) != errno.EFAULT:
        raise OSError(code, os.strerror(code))
    return b""


def string(pid: int, address: int) -> bytes | None:
    """Read a path from another process. None if it has no end, so that the call is bound to fail."""
    # Most paths are short, and a read must not run on into a page that is not mapped.
    rest_of_page = PAGE - address % PAGE
    text, end, _ = memory(
        pid, address, _USUAL_PATH if rest_of_page > _USUAL_PATH else rest_of_page
    ).partition(b"\0")
    while not end:
        start = address + len(text)
        if len(text) > PAGE or not (chunk := memory(pid, start, PAGE - start % PAGE)):
            return None
        more, end, _ = chunk.partition(b"\0")
        text += more
    return text
