"""Follow a process and all that it starts, and stop each at the system calls that `calls` decodes.

A stub in ntdll starts with `mov r10, rcx`. A breakpoint takes its place, and we make that move
ourselves. So a breakpoint is never lifted, and no thread can slip past one.
Only the thread that started the task gets its events.
"""

import sys

assert sys.platform == "win32"

from contextlib import suppress

from toolchain.tasks.observe.guard import Guard, WriteRefused
from toolchain.tasks.observe.windows import kernel
from toolchain.tasks.observe.windows.calls import CALLS, Decoder
from toolchain.tasks.observe.windows.kernel import LOW_HALF, Event, Happening, Process, Unreadable

STUB_START = b"\x4c\x8b\xd1\xb8"
"""`mov r10, rcx`, and the first byte of the move of the call's number."""
_MOVE_BYTES = 3
_STUB_BYTES = 32
_CALL_AND_RETURN = b"\x0f\x05\xc3"
_INT3 = b"\xcc"
_BREAKPOINTS = (0x80000003, 0x4000001F)
"""The codes of a breakpoint in 64-bit and in 32-bit code."""
_INVALID_HANDLE = 0xC0000008
_WRITE_PROTECTED = 0xC00000A2


class Debugger:
    def __init__(self, guard: Guard) -> None:
        self.decoder = Decoder(guard)
        self.processes: dict[int, Process] = {}
        """The task's processes that are running, by id."""
        self.started = 0
        self._stubs = {address: name for name in CALLS if (address := kernel.address_of(name))}
        self._threads: dict[int, int] = {}
        self._loading: set[tuple[int, int]] = set()
        """The loader raises one breakpoint of each kind in a debugged process. These are still to come."""
        self._registers = kernel.Registers()

    def handle(self, event: Event) -> None:
        """Note what made a process stop, and let it go on."""
        handled = True
        try:
            match event.what:
                case Happening.EXCEPTION:
                    handled = self._take_exception(event, event.first & LOW_HALF, address=event.third)
                case Happening.THREAD_STARTED:
                    self._threads[event.thread] = event.first
                case Happening.THREAD_ENDED:
                    self._threads.pop(event.thread, None)
                case Happening.PROCESS_STARTED:
                    self._threads[event.thread] = event.third
                    self._adopt(event.pid, file=event.first, handle=event.second)
                case Happening.PROCESS_ENDED:
                    self.processes.pop(event.pid, None)
                case Happening.LIBRARY_LOADED if event.first:
                    self.decoder.load(kernel.name_of(event.first))
        finally:
            kernel.resume(event, handled=handled)

    def _adopt(self, pid: int, file: int, handle: int) -> None:
        """Set the breakpoints in a process that has not yet run an instruction."""
        program = kernel.name_of(file) if file else None
        process = self.processes[pid] = Process(pid, handle, program or "")
        self.started += 1
        self._loading |= {(pid, code) for code in _BREAKPOINTS}
        self.decoder.network.own_processes.add(pid)
        self.decoder.load(program)
        if process.is_32_bit():
            self.decoder.lose_track("it ran a 32-bit program")
        elif unarmed := [name for address, name in self._stubs.items() if not _arm(process, address)]:
            self.decoder.lose_track(f"its calls of {unarmed[0]} could not be watched")

    def _take_exception(self, event: Event, code: int, address: int) -> bool:
        """Deal with an exception that debugging caused. False for any other, which the task must handle."""
        if code in _BREAKPOINTS and address in self._stubs:
            self._note_call(self.processes[event.pid], self._threads[event.thread], address)
            return True
        if (event.pid, code) in self._loading:
            self._loading.remove((event.pid, code))
            return True
        # To close a handle twice raises this under a debugger, and otherwise only fails.
        return code == _INVALID_HANDLE

    def _note_call(self, process: Process, thread: int, stub: int) -> None:
        registers = self._registers
        if not registers.load(thread):
            return
        count, decode = CALLS[self._stubs[stub]]
        # With an argument that we cannot read, the call fails.
        with suppress(Unreadable):
            try:
                self.decoder.note(decode, process, registers.arguments(process, count))
            except WriteRefused:
                # The stub's own `ret` keeps the processor's shadow stack in step.
                end = stub + process.read(stub, _STUB_BYTES).index(_CALL_AND_RETURN) + len(_CALL_AND_RETURN)
                registers.go_on_at(thread, end - 1, _WRITE_PROTECTED)
                return
        registers.go_on_at(thread, stub + _MOVE_BYTES)


def _arm(process: Process, stub: int) -> bool:
    """Set a breakpoint on a stub. False if that fails, or if the stub is not as Windows ships it."""
    try:
        code = process.read(stub, _STUB_BYTES)
    except Unreadable:
        return False
    return code.startswith(STUB_START) and _CALL_AND_RETURN in code and process.patch(stub, _INT3)
