"""Whether a task talked to a server that it did not start. What such a server read is unseen."""

import os
import struct

from toolchain.tasks.observer import LOOKED
from toolchain.tasks.observer.accesses import Accesses

_UNIX, _INET, _INET6 = 1, 2, 10
# Set by `session.install`, which is only as fixed as its pins, and is let through.
INSTALLING = b"PLANISH_INSTALLING=1"


class Sockets:
    def __init__(self, accesses: Accesses) -> None:
        self._accesses = accesses
        self._bound: set[bytes] = set()
        """Each socket that it bound, as `/proc` names it."""
        self._ports: set[int] = set()
        self._reached: set[str] = set()
        self._unanswered: dict[str, int] = {}
        """The local addresses that it tried while nobody listened there, with their ports."""

    def strangers(self) -> set[str]:
        """To wait for its own server is harmless. Any other closed port may be open next time."""
        return self._reached | {name for name, port in self._unanswered.items() if port not in self._ports}

    def bind(self, pid: int, descriptor: int, address: bytes) -> None:
        self._bound.add(os.readlink(b"/proc/%d/fd/%d" % (pid, descriptor)))
        if path := _unix_path(pid, address):
            self._accesses.make(path)
        elif _family(address) in (_INET, _INET6):
            self._ports.add(int.from_bytes(address[2:4]))

    def connect(self, pid: int, descriptor: int, address: bytes, *, sending: bool) -> None:
        if path := _unix_path(pid, address):
            self._connect_to_path(pid, path)
        elif _family(address) == _UNIX:
            # /proc shows each zero byte of an abstract name as `@`.
            name = address[2:].replace(b"\0", b"@")
            if not self._any_own([row[6] for row in _table(pid, "unix") if b" ".join(row[7:]) == name]):
                self._reach(pid, "@" + os.fsdecode(address[3:].rstrip(b"\0")))
        elif _family(address) in (_INET, _INET6) and len(address) >= 8:
            self._connect_to_port(pid, descriptor, address, sending)

    def _connect_to_path(self, pid: int, path: bytes) -> None:
        if self._accesses.wrote(path) or b"/nscd/" in path:
            return
        if os.path.exists(path):
            self._reach(pid, os.fsdecode(path))
        else:
            self._accesses.look(path, LOOKED, True)

    def _connect_to_port(self, pid: int, descriptor: int, address: bytes, sending: bool) -> None:
        (port,) = struct.unpack_from(">H", address, 2)
        mapped = bytes(10) + b"\xff\xff"
        host = address[4:8] if _family(address) == _INET else address[8:24].removeprefix(mapped)
        name = f"{'.'.join(map(str, host)) if len(host) == 4 else host.hex(':', 2)} port {port}"
        if not ((len(host) == 4 and host[0] == 127) or not host[:-1].strip(b"\0")):
            return self._reach(pid, name)
        datagram = os.getxattr(f"/proc/{pid}/fd/{descriptor}", "system.sockprotoname").startswith(b"UDP")
        protocol, listening = ("udp", (b"01", b"07")) if datagram else ("tcp", (b"0A",))
        rows = _table(pid, protocol) + _table(pid, f"{protocol}6")
        listeners = [row[9] for row in rows if row[1].endswith(b":%04X" % port) and row[3] in listening]
        if listeners and not self._any_own(listeners):
            self._reach(pid, name)
        elif not listeners and (sending or not datagram or port == 53) and not _is_installing(pid):
            # To sort addresses libc connects a datagram socket to each and sends nothing, so that passes.
            self._unanswered[name] = port
        return None

    def _any_own(self, inodes: list[bytes]) -> bool:
        return any(b"socket:[%s]" % inode in self._bound for inode in inodes)

    def _reach(self, pid: int, name: str) -> None:
        if not _is_installing(pid):
            self._reached.add(name)


def _is_installing(pid: int) -> bool:
    with open(f"/proc/{pid}/environ", "rb") as stream:
        return INSTALLING in stream.read().split(b"\0")


def _table(pid: int, name: str) -> list[list[bytes]]:
    try:
        with open(f"/proc/{pid}/net/{name}", "rb") as stream:
            return [line.split() for line in stream]
    except OSError:
        return []


def _family(address: bytes) -> int:
    return int.from_bytes(address[:2], "little")


def _unix_path(pid: int, address: bytes) -> bytes | None:
    path = address[2:].partition(b"\0")[0]
    if _family(address) != _UNIX or not path:
        return None
    return os.path.join(os.readlink(b"/proc/%d/cwd" % pid), path)
