"""The calls of Windows with which a debugger waits for a process, looks into it and lets it go on.

The layouts are those of x86-64.
"""

import sys

assert sys.platform == "win32"

import _winapi
import ctypes
import os
import stat
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import wintypes
from enum import IntEnum
from typing import Any, NamedTuple

DEBUG_PROCESS = 0x1
LOW_HALF = 0xFFFFFFFF
"""The mask for a 32-bit value in a register, whose upper half may hold anything."""


class Happening(IntEnum):
    EXCEPTION = 1
    THREAD_STARTED = 2
    PROCESS_STARTED = 3
    THREAD_ENDED = 4
    PROCESS_ENDED = 5
    LIBRARY_LOADED = 6


class Event(NamedTuple):
    """DEBUG_EVENT. What the three words hold depends on `what`."""

    what: int
    pid: int
    thread: int
    first: int
    second: int
    third: int


class Unreadable(Exception):
    """An argument of a call points at no memory, or its process was killed."""


def next_event(seconds: float) -> Event | None:
    """Wait for a process of this thread's task to stop. It stays so until `resume`."""
    event = ctypes.create_string_buffer(_EVENT_BYTES)
    if not _wait_for_event(event, int(1000 * seconds)):
        return None
    return Event._make(struct.unpack_from("<III4xQQQ", event))


def resume(event: Event, *, handled: bool) -> None:
    _continue_event(event.pid, event.thread, _HANDLED if handled else _NOT_HANDLED)


def address_of(call: str) -> int | None:
    """Where ntdll has a call's stub. That is the same in every 64-bit process until the next boot."""
    stub = getattr(_ntdll, call, None)
    return stub and ctypes.cast(stub, _POINTER).value


class Registers:
    """The registers of one stopped thread at a time."""

    def __init__(self) -> None:
        self._space = ctypes.create_string_buffer(8 * _CONTEXT_WORDS + 16)
        aligned = (ctypes.addressof(self._space) + 15) & ~15
        self._words = (ctypes.c_uint64 * _CONTEXT_WORDS).from_address(aligned)

    def load(self, thread: int) -> bool:
        """Read a stopped thread's registers. False if the thread was killed."""
        self._words[_FLAGS] = _CONTROL_AND_INTEGERS
        return bool(_get_context(thread, self._words))

    def arguments(self, process: "Process", count: int) -> list[int]:
        """The arguments of the function that the thread has just entered."""
        words = self._words
        on_stack = process.unpack(f"{count - 4}Q", words[_RSP] + _FIFTH_ARGUMENT) if count > 4 else ()
        return [words[_RCX], words[_RDX], words[_R8], words[_R9], *on_stack]

    def go_on_at(self, thread: int, address: int, result: int = 0) -> None:
        """Do the `mov r10, rcx` that a breakpoint covers, and jump."""
        self._words[_R10] = self._words[_RCX]
        self._words[_RAX] = result
        self._words[_RIP] = address
        _set_context(thread, self._words)


class Process:
    """A process that we debug. Windows closes its handle when it has ended."""

    def __init__(self, pid: int, handle: int, program: str) -> None:
        self.pid = pid
        self.program = program
        self._handle = handle

    def is_32_bit(self) -> bool:
        answer = wintypes.BOOL()
        return not _is_wow64(self._handle, ctypes.byref(answer)) or bool(answer)

    def read(self, address: int, size: int) -> bytes:
        buffer = ctypes.create_string_buffer(min(size, _LONGEST_READ))
        if size and not _read_memory(self._handle, address, buffer, len(buffer), None):
            raise Unreadable
        return buffer.raw

    def patch(self, address: int, code: bytes) -> bool:
        written = _write_memory(self._handle, address, code, len(code), None)
        return bool(written and _flush_instructions(self._handle, address, len(code)))

    def unpack(self, layout: str, address: int) -> tuple[int, ...]:
        return struct.unpack(f"<{layout}", self.read(address, struct.calcsize(f"<{layout}")))

    def text(self, address: int, size: int) -> str:
        return self.read(address, size & ~1).decode("utf-16-le", "surrogatepass")

    def string(self, address: int) -> str:
        """The text of a UNICODE_STRING, which may be left out."""
        if not address:
            return ""
        size, characters = self.unpack("H6xQ", address)
        return self.text(characters, size)

    def name_of(self, handle: int) -> str | None:
        """What one of its handles stands for, as `name_of` gives it. Raises `Unreadable` if it is closed."""
        try:
            ours = _winapi.DuplicateHandle(
                self._handle, handle, _winapi.GetCurrentProcess(), 0, False, _winapi.DUPLICATE_SAME_ACCESS
            )
        except OSError as error:
            if error.winerror == _NO_SUCH_HANDLE:
                raise Unreadable from None
            raise
        return name_of(ours)

    def words(self) -> list[str]:
        """Its command line."""
        count = ctypes.c_int()
        split = ctypes.WinDLL("shell32").CommandLineToArgvW
        split.restype = ctypes.POINTER(wintypes.LPWSTR)
        words = split(self.string(self._parameters() + _COMMAND_LINE), ctypes.byref(count))
        try:
            return list(words[: count.value])
        finally:
            _kernel.LocalFree(words)

    def variables(self) -> list[str]:
        """Its environment, as `NAME=VALUE`."""
        parameters = self._parameters()
        (block,) = self.unpack("Q", parameters + _ENVIRONMENT)
        (size,) = self.unpack("Q", parameters + _ENVIRONMENT_SIZE)
        return self.text(block, size).partition("\0\0")[0].split("\0")

    def _parameters(self) -> int:
        """The address of its RTL_USER_PROCESS_PARAMETERS."""
        basics = (ctypes.c_uint64 * 6)()
        _ntdll.NtQueryInformationProcess(_POINTER(self._handle), 0, basics, ctypes.sizeof(basics), None)
        return self.unpack("Q", basics[1] + _PARAMETERS)[0]


def name_of(handle: int) -> str | None:
    """Close a handle of ours, and return the NT name of its file, or None if the file has no path.

    All pipes get one name, and all devices another.
    """
    try:
        kind = _file_type(handle)
        if kind != _DISK:
            return "\\Device\\NamedPipe" if kind == _PIPE else "\\Device\\Null"
        buffer = ctypes.create_unicode_buffer(_LONGEST_PATH)
        size = _final_path(handle, buffer, len(buffer), 0)
        return buffer.value.replace("\\\\?", "\\??", 1) if 0 < size < len(buffer) else None
    finally:
        _winapi.CloseHandle(handle)


def program_of(pid: int) -> str:
    """The file that any process runs, or nothing if it has gone."""
    try:
        handle = _winapi.OpenProcess(_QUERY_LIMITED, False, pid)
    except OSError:
        return ""
    buffer = ctypes.create_unicode_buffer(_LONGEST_PATH)
    _image_name(handle, 0, buffer, ctypes.byref(wintypes.DWORD(len(buffer))))
    _winapi.CloseHandle(handle)
    return buffer.value


def name_on_disk(path: str) -> str | None:
    """The last name of a path that exists, in its long form and the disk's own case."""
    found = wintypes.WIN32_FIND_DATAW()
    search = _find_first(path, ctypes.byref(found))
    if search == _INVALID_HANDLE:
        return None
    _find_close(search)
    return str(found.cFileName)


def minds_case(folder: str) -> bool:
    """Whether a folder may hold both `a` and `A`, as one that was made for WSL does."""
    flags = wintypes.ULONG()
    with suppress(OSError), _opened(folder, _READ_ATTRIBUTES) as handle:
        _information(handle, _CASE_SENSITIVE_INFO, ctypes.byref(flags), ctypes.sizeof(flags))
    return bool(flags.value)


def entries(folder: str) -> dict[str, int | None]:
    """The names in a folder, each with its size if it is a file's.

    Unlike `os.scandir`, this works while a task holds the folder open to rename it.
    """
    found: dict[str, int | None] = {}
    buffer = ctypes.create_string_buffer(1 << 16)
    with _opened(folder, _LIST_FOLDER) as handle:
        while _information(handle, _ENTRIES_INFO, buffer, len(buffer)):
            start = 0
            step = 1
            while step:
                step, size, attributes, length = _ENTRY.unpack_from(buffer, start)
                name = ctypes.wstring_at(ctypes.addressof(buffer) + start + _ENTRY.size, length // 2)
                if name not in (".", ".."):
                    found[name] = None if attributes & stat.FILE_ATTRIBUTE_DIRECTORY else size
                start += step
        if (code := ctypes.get_last_error()) not in _NO_MORE_ENTRIES:
            raise ctypes.WinError(code)
    return found


def listeners(port: int) -> set[int]:
    """The processes that take TCP connections at a port."""
    get_table = ctypes.WinDLL("iphlpapi").GetExtendedTcpTable
    found = set()
    for family, row in _LISTENER_ROWS.items():
        size = wintypes.DWORD(1 << 12)
        status = _BUFFER_TOO_SMALL
        while status == _BUFFER_TOO_SMALL:
            table = ctypes.create_string_buffer(size.value)
            status = get_table(table, ctypes.byref(size), False, family, _LISTENERS_WITH_OWNERS, 0)
        count = 0 if status else int.from_bytes(table.raw[:4], "little")
        rows = struct.iter_unpack(row, table.raw[4 : 4 + count * struct.calcsize(row)])
        found |= {owner for local, owner in rows if int.from_bytes(local) == port}
    return found


def system_program(name: str) -> str:
    return os.path.join(os.environ["SYSTEMROOT"], "System32", name)


@contextmanager
def _opened(folder: str, rights: int) -> Iterator[int]:
    handle = _create_file(folder, rights, _SHARE_ALL, None, _winapi.OPEN_EXISTING, _FOLDERS_TOO, None)
    if handle == _INVALID_HANDLE:
        raise ctypes.WinError(ctypes.get_last_error())
    try:
        yield handle
    finally:
        _winapi.CloseHandle(handle)


_kernel = ctypes.WinDLL("kernel32")
_ntdll = ctypes.WinDLL("ntdll")
_POINTER = ctypes.c_void_p
_SIZE = ctypes.c_size_t
_NUMBER = wintypes.DWORD
_TEXT = wintypes.LPCWSTR


def _function(name: str, *arguments: Any, result: Any = _NUMBER) -> Any:
    return ctypes.WINFUNCTYPE(result, *arguments, use_last_error=True)((name, _kernel))


_wait_for_event = _function("WaitForDebugEvent", _POINTER, _NUMBER)
_continue_event = _function("ContinueDebugEvent", _NUMBER, _NUMBER, _NUMBER)
_get_context = _function("GetThreadContext", _POINTER, _POINTER)
_set_context = _function("SetThreadContext", _POINTER, _POINTER)
_read_memory = _function("ReadProcessMemory", _POINTER, _POINTER, _POINTER, _SIZE, _POINTER)
_write_memory = _function("WriteProcessMemory", _POINTER, _POINTER, _POINTER, _SIZE, _POINTER)
_flush_instructions = _function("FlushInstructionCache", _POINTER, _POINTER, _SIZE)
_is_wow64 = _function("IsWow64Process", _POINTER, _POINTER)
_image_name = _function("QueryFullProcessImageNameW", _POINTER, _NUMBER, _POINTER, _POINTER)
_file_type = _function("GetFileType", _POINTER)
_final_path = _function("GetFinalPathNameByHandleW", _POINTER, _POINTER, _NUMBER, _NUMBER)
_information = _function("GetFileInformationByHandleEx", _POINTER, _NUMBER, _POINTER, _NUMBER)
_create_file = _function(
    "CreateFileW", _TEXT, _NUMBER, _NUMBER, _POINTER, _NUMBER, _NUMBER, _POINTER, result=_POINTER
)
_find_first = _function("FindFirstFileW", _TEXT, _POINTER, result=_POINTER)
_find_close = _function("FindClose", _POINTER)

_EVENT_BYTES = 176
_HANDLED = 0x10002
_NOT_HANDLED = 0x80010001
_INVALID_HANDLE = _POINTER(-1).value
_NO_SUCH_HANDLE = 6
_LONGEST_PATH = 1 << 15
_LONGEST_READ = 1 << 22
_DISK = 1
_PIPE = 3
_QUERY_LIMITED = 0x1000
_READ_ATTRIBUTES = 0x80
_SHARE_ALL = 7
_FOLDERS_TOO = 0x02000000
_CASE_SENSITIVE_INFO = 23
_LIST_FOLDER = 0x1
_ENTRIES_INFO = 10
_ENTRY = struct.Struct("<I36xQ8xII40x")
"""FILE_ID_BOTH_DIR_INFO up to the name: the way to the next, size, attributes and the name's length."""
_NO_MORE_ENTRIES = (2, 18)
_BUFFER_TOO_SMALL = 122
_LISTENERS_WITH_OWNERS = 3
_LISTENER_ROWS = {2: "<8x2s10xI", 23: "<20x2s30xI"}
"""For IPv4 and IPv6, where a row of the TCP table has its local port and its owner."""

# CONTEXT, counted in words of 8 bytes.
_CONTEXT_WORDS = 154
_FLAGS, _RAX, _RCX, _RDX, _RSP, _R8, _R9, _R10, _RIP = 6, 15, 16, 17, 19, 23, 24, 25, 31
_CONTROL_AND_INTEGERS = 0x100003
_FIFTH_ARGUMENT = 40
# Offsets in the PEB, and in the parameters that it points at.
_PARAMETERS = 0x20
_COMMAND_LINE = 0x70
_ENVIRONMENT = 0x80
_ENVIRONMENT_SIZE = 0x3F0
