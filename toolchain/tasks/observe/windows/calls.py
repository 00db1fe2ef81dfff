"""The system calls that name a file, and what each does with it."""

import sys

assert sys.platform == "win32"

import os
from collections.abc import Callable

from toolchain.base import paths
from toolchain.tasks.observe.guard import Guard
from toolchain.tasks.observe.trace import Trace, Use
from toolchain.tasks.observe.windows import names
from toolchain.tasks.observe.windows.accesses import WindowsAccesses
from toolchain.tasks.observe.windows.kernel import LOW_HALF, Process
from toolchain.tasks.observe.windows.names import Kind, Named
from toolchain.tasks.observe.windows.network import Network
from toolchain.tasks.state.states import stamp_at

Decode = Callable[["Decoder", Process, list[int]], None]

# The rights that an open asks for: GENERIC_ALL, another generic one, and those that are particular to files.
_TO_READ = 0x10000000 | 0xA0000000 | 0x21
_TO_WRITE = 0x10000000 | 0x40000000 | 0x2
_TO_APPEND = 0x4
_ALL_THAT_IS_ALLOWED = 0x02000000
_DISPOSITIONS = (
    os.O_CREAT | os.O_TRUNC,
    0,
    os.O_CREAT | os.O_EXCL,
    os.O_CREAT,
    os.O_TRUNC,
    os.O_CREAT | os.O_TRUNC,
)
"""The flags of `os.open` for each of NT's dispositions, from FILE_SUPERSEDE to FILE_OVERWRITE_IF."""
# The options of an open.
_FOLDER = 0x1
_DELETE_ON_CLOSE = 0x1000
_BY_ID = 0x2000
_LINK_ITSELF = 0x200000
# The kinds of information that can be set.
_ATTRIBUTES = 4
_RENAMES = (10, 56, 65, 66)
_LINKS = (11, 57, 72, 73)
_DELETES = (13, 64)
_SIZES = (19, 20)
_CHANGES_A_LINK = (0x900A4, 0x900AC, 0x9040C)
# The attributes of a new process.
_PROGRAM = 0x20005
_OTHER_PARENT = 0x60000
_OTHER_DEBUGGER = 0x60001


class Decoder:
    def __init__(self, guard: Guard) -> None:
        self.accesses = WindowsAccesses(guard)
        self.network = Network()
        self._guard = guard
        self._gaps: set[str] = set()
        self._lapses: set[str] = set()
        self._searches: dict[bytes, set[tuple[int, int]]] = {}
        """For each folder, the processes and handles that have searched it since it was last opened."""

    def trace(self) -> Trace:
        """All that was seen, once the task has ended."""
        accesses = self.accesses
        strangers = {f"it connected to {name}, which it did not start" for name in self.network.strangers()}
        return Trace(
            accesses.all(),
            {accesses.final(real): list(map(os.fsdecode, it)) for real, it in accesses.listings.items()},
            sorted(self._gaps | strangers),
            self.network.reached_index,
            tuple(sorted(map(os.fsdecode, self._guard.refused))),
            tuple(sorted(self._lapses)) if self._guard.protected else (),
            tuple(accesses.sizes.items()),
        )

    def lose_track(self, why: str) -> None:
        """Note that the task may have used, and changed, any file unseen."""
        self._gaps.add(why)
        self._lapses.add(why)

    def note(self, decode: Decode, process: Process, arguments: list[int]) -> None:
        """Note a call that is about to be made. Raises `WriteRefused`."""
        try:
            decode(self, process, arguments)
        except (OSError, RecursionError):
            self.lose_track("a path could not be read from one of its processes")

    def load(self, name: str | None) -> None:
        """Note a program or a library that Windows has mapped into a process."""
        if path := self._path(self._parse(name)):
            self.accesses.look(path, Use.READ, follow=True)

    def create_file(self, process: Process, arguments: list[int]) -> None:
        _, rights, attributes, _, _, _, _, disposition, options = arguments
        if (disposition := disposition & LOW_HALF) < len(_DISPOSITIONS):
            self._open(process, attributes, rights, _DISPOSITIONS[disposition], options)

    def open_file(self, process: Process, arguments: list[int]) -> None:
        _, rights, attributes, _, _, options = arguments
        self._open(process, attributes, rights, 0, options)

    def query_file(self, process: Process, arguments: list[int]) -> None:
        if path := self._path(self._named(process, arguments[0]), process):
            self.accesses.look(path, Use.LOOKED, follow=False)

    def delete_file(self, process: Process, arguments: list[int]) -> None:
        if path := self._path(self._named(process, arguments[0]), process):
            self.accesses.remove(path)

    def search_folder(self, process: Process, arguments: list[int]) -> None:
        """Note a search. Only the first call on a handle has the pattern, and the later ones fetch more."""
        handle = arguments[0]
        if not (folder := self._opened(process, handle)):
            return
        folder = self.accesses.real(folder)
        pattern = process.string(arguments[9])
        searches = self._searches.setdefault(folder, set())
        if pattern or (process.pid, handle) not in searches:
            searches.add((process.pid, handle))
            self.accesses.search(folder, pattern)

    def set_information(self, process: Process, arguments: list[int]) -> None:
        handle, _, information, _, kind = arguments
        kind &= LOW_HALF
        if kind not in (_ATTRIBUTES, *_RENAMES, *_LINKS, *_DELETES, *_SIZES):
            return
        if not (path := self._opened(process, handle)):
            return
        is_set = bool(process.read(information, 1)[0] & 1)
        if kind in _DELETES:
            if is_set:
                self.accesses.remove(path)
        elif kind in _SIZES and process.unpack("Q", information) == (0,):
            self.accesses.empty(path)
        elif kind in (_ATTRIBUTES, *_SIZES):
            self.accesses.change_opened(path)
        elif target := self._target(process, path, information):
            if kind in _RENAMES:
                self.accesses.rename(path, target, replace=is_set, exchange=False)
            else:
                self.accesses.link(path, target, follow=False, replace=is_set)

    def control_file_system(self, process: Process, arguments: list[int]) -> None:
        if arguments[5] & LOW_HALF in _CHANGES_A_LINK and (path := self._opened(process, arguments[0])):
            self.accesses.change_opened(path)
            self.accesses.forget_links()

    def control_device(self, process: Process, arguments: list[int]) -> None:
        code, address, size = arguments[5:]
        self.network.request(process, code & LOW_HALF, address, size & LOW_HALF)

    def create_pipe(self, process: Process, arguments: list[int]) -> None:
        self.network.own_pipes.add(self._named(process, arguments[2]).path)

    def create_process(self, process: Process, arguments: list[int]) -> None:
        """Note the program of a new process. The kernel opens it with no further call, and may find none."""
        if not (attributes := arguments[10]):
            return
        (total,) = process.unpack("Q", attributes)
        for offset in range(8, total, 32):
            kind, size, value = process.unpack("3Q", attributes + offset)
            if kind == _PROGRAM:
                self.load(process.text(value, size))
            elif kind == _OTHER_PARENT or (kind == _OTHER_DEBUGGER and value):
                self.lose_track("it started a process under another parent or debugger")

    def _open(self, process: Process, attributes: int, rights: int, flags: int, options: int) -> None:
        if options & _BY_ID:
            self.lose_track("it opened a file by its id")
            return
        path = self._path(self._named(process, attributes), process, creates=bool(flags & os.O_CREAT))
        if not path:
            return
        accesses = self.accesses
        follow = not options & _LINK_ITSELF
        reads = rights & (_TO_READ | _ALL_THAT_IS_ALLOWED)
        writes = rights & (_TO_WRITE | _TO_APPEND)
        if flags & os.O_CREAT and options & _FOLDER:
            accesses.make(path)
        elif options & _FOLDER or not (reads or writes or flags):
            accesses.look(path, Use.LOOKED, follow)
        elif writes and not reads and not flags & (os.O_TRUNC | os.O_EXCL):
            accesses.open_to_add(path, flags | os.O_WRONLY, follow=follow)
        else:
            accesses.open(path, flags | (os.O_RDWR if writes else os.O_RDONLY), follow=follow)
        if options & _DELETE_ON_CLOSE:
            accesses.remove(accesses.real(path) if follow else path)
        if reads and self._searches:
            # The new handle may get the number of one that was closed.
            self._searches.pop(accesses.real(path), None)

    def _named(self, process: Process, attributes: int) -> Named:
        """What an OBJECT_ATTRIBUTES names."""
        folder, name = process.unpack("8xQQ", attributes)
        return self._within(process, folder, process.string(name))

    def _target(self, process: Process, source: bytes, information: int) -> bytes | None:
        """The new name in a request to rename or to link. A bare one is in the folder of the old."""
        folder, size = process.unpack("8xQI", information)
        name = process.text(information + 20, size)
        if name.startswith(":"):
            self.lose_track("it renamed a stream of a file")
            return None
        if not folder and not name.startswith("\\"):
            return os.fsencode(paths.joined(paths.parent(os.fsdecode(source)), paths.entered(name)))
        return self._path(self._within(process, folder, name), process, creates=True)

    def _within(self, process: Process, folder: int, name: str) -> Named:
        if not folder:
            return self._parse(name)
        start = process.name_of(folder)
        if start and name and not name.startswith(":"):
            start = start.rstrip("\\") + "\\"
        return self._parse(start and start + name)

    def _opened(self, process: Process, handle: int) -> bytes | None:
        return self._path(self._parse(process.name_of(handle)))

    def _parse(self, name: str | None) -> Named:
        if name is None:
            self.lose_track("it used a file that has no path")
        return names.parse(name or "")

    def _path(self, named: Named, process: Process | None = None, *, creates: bool = False) -> bytes | None:
        """The path of a file. Whatever else the name stands for is noted here."""
        path = os.fsencode(named.path)
        match named.kind:
            case Kind.FILE:
                return path
            case Kind.STREAM:
                # To find none is an ordinary absence. Programs look for the mark of a download in this way.
                if creates or stamp_at(path):
                    self._gaps.add(f"it used the stream {named.path}")
                return path
            case Kind.PIPE if process:
                self.network.open_pipe(process, named.path)
            case Kind.UNKNOWN:
                self.lose_track(f"it opened {named.path}, which the observer cannot follow")
        return None


CALLS: dict[str, tuple[int, Decode]] = {
    "NtCreateFile": (9, Decoder.create_file),
    "NtOpenFile": (6, Decoder.open_file),
    "NtQueryAttributesFile": (2, Decoder.query_file),
    "NtQueryFullAttributesFile": (2, Decoder.query_file),
    "NtQueryInformationByName": (1, Decoder.query_file),
    "NtDeleteFile": (1, Decoder.delete_file),
    "NtQueryDirectoryFile": (10, Decoder.search_folder),
    "NtQueryDirectoryFileEx": (10, Decoder.search_folder),
    "NtSetInformationFile": (5, Decoder.set_information),
    "NtFsControlFile": (6, Decoder.control_file_system),
    "NtDeviceIoControlFile": (8, Decoder.control_device),
    "NtCreateNamedPipeFile": (3, Decoder.create_pipe),
    "NtCreateMailslotFile": (3, Decoder.create_pipe),
    "NtCreateUserProcess": (11, Decoder.create_process),
}
"""For each call, the number of arguments to read and its decoder. An older Windows lacks some calls."""
