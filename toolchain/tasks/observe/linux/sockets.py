"""Whether a task talked to a server that it did not start. What such a server read is unseen.

An installer of packages is excused whatever it reaches, since that may be a name server, a proxy or a mirror.
"""

import sys

assert sys.platform == "linux"

import os
import struct

from toolchain.tasks.known_tools import Role, known
from toolchain.tasks.observe.installers import is_installing
from toolchain.tasks.observe.linux.accesses import LinuxAccesses
from toolchain.tasks.observe.trace import Use

_UNIX, _INET, _INET6 = 1, 2, 10
_DNS_PORT = 53
_LOOPBACK = 127
_HARMLESS = [part.encode() for part in known(Role.HARMLESS_SOCKET)]
# The columns of the tables in /proc/net, and the states in which a socket takes traffic.
_ADDRESS, _STATE, _INODE = 1, 3, 9
_UNIX_INODE, _UNIX_NAME = 6, 7
_TAKING = {"tcp": (b"0A",), "udp": (b"01", b"07")}


class Sockets:
    def __init__(self, accesses: LinuxAccesses) -> None:
        self.reached_index = False
        self._accesses = accesses
        self._bound: set[bytes] = set()
        """Each socket that it bound, as `/proc` names it."""
        self._ports: set[int] = set()
        self._reached: set[str] = set()
        self._unanswered: dict[str, int] = {}
        """The local addresses that it tried while nobody listened there, with their ports."""

    def strangers(self) -> set[str]:
        """The servers that it reached, and the closed ports that it tried, which may be open next time.

        A port that it went on to open itself does not count: it was waiting for its own server.
        """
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
            servers = [row[_UNIX_INODE] for row in _table(pid, "unix") if b" ".join(row[_UNIX_NAME:]) == name]
            if not self._any_own(servers):
                self._reach(pid, "@" + os.fsdecode(address[3:].rstrip(b"\0")))
        elif _family(address) in (_INET, _INET6) and len(address) >= 8:
            self._connect_to_port(pid, descriptor, address, sending)

    def _connect_to_path(self, pid: int, path: bytes) -> None:
        if self._accesses.wrote(path) or any(part in path for part in _HARMLESS):
            return
        if os.path.exists(path):
            self._reach(pid, os.fsdecode(path))
        else:
            self._accesses.look(path, Use.LOOKED, follow=True)

    def _connect_to_port(self, pid: int, descriptor: int, address: bytes, sending: bool) -> None:
        (port,) = struct.unpack_from(">H", address, 2)
        mapped = bytes(10) + b"\xff\xff"
        host = address[4:8] if _family(address) == _INET else address[8:24].removeprefix(mapped)
        name = f"{'.'.join(map(str, host)) if len(host) == 4 else host.hex(':', 2)} port {port}"
        is_local = (len(host) == 4 and host[0] == _LOOPBACK) or not host[:-1].strip(b"\0")
        if not is_local:
            return self._reach(pid, name)
        datagram = os.getxattr(f"/proc/{pid}/fd/{descriptor}", "system.sockprotoname").startswith(b"UDP")
        protocol = "udp" if datagram else "tcp"
        rows = _table(pid, protocol) + _table(pid, f"{protocol}6")
        on_port = [row for row in rows if row[_ADDRESS].endswith(b":%04X" % port)]
        listeners = [row[_INODE] for row in on_port if row[_STATE] in _TAKING[protocol]]
        if listeners and not self._any_own(listeners):
            self._reach(pid, name)
        elif not listeners and (sending or not datagram or port == _DNS_PORT) and not self._excuse(pid):
            # To sort addresses libc connects a datagram socket to each and sends nothing, so that passes.
            self._unanswered[name] = port
        return None

    def _any_own(self, inodes: list[bytes]) -> bool:
        return any(b"socket:[%s]" % inode in self._bound for inode in inodes)

    def _reach(self, pid: int, name: str) -> None:
        if not self._excuse(pid):
            self._reached.add(name)
            self._accesses.bring_sources()

    def _excuse(self, pid: int) -> bool:
        """Excuse a connection if an installer makes it, and say whether one does."""
        excused = is_installing(
            os.readlink(f"/proc/{pid}/exe"), _words(pid, "cmdline"), _words(pid, "environ")
        )
        self.reached_index |= excused
        return excused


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


def _words(pid: int, name: str) -> list[str]:
    with open(f"/proc/{pid}/{name}", "rb") as stream:
        return os.fsdecode(stream.read()).split("\0")
