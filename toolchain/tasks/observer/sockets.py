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

    def bind(self, pid: int, descriptor: int, address: bytes) -> None:
        self._bound.add(os.readlink(b"/proc/%d/fd/%d" % (pid, descriptor)))
        if path := _unix_path(pid, address):
            self._accesses.make(path)
        self._bound.add(address)

    def stranger(self, pid: int, descriptor: int, address: bytes, *, sending: bool) -> str | None:
        """The address in words, if it belongs to someone else."""
        family = int.from_bytes(address[:2], "little")
        if path := _unix_path(pid, address):
            if self._accesses.wrote(path) or b"/nscd/" in path:
                return None
            if not os.path.exists(path):
                self._accesses.look(path, LOOKED, True)
                return None
            name = os.fsdecode(path)
        elif family == _UNIX and address not in self._bound:
            name = "@" + os.fsdecode(address[3:].rstrip(b"\0"))
        elif family in (_INET, _INET6) and len(address) >= 8:
            (port,) = struct.unpack_from(">H", address, 2)
            host = address[4:8] if family == _INET else address[8:24].removeprefix(bytes(10) + b"\xff\xff")
            local = (len(host) == 4 and host[0] == 127) or not host[:-1].strip(b"\0")
            datagram = os.getxattr(f"/proc/{pid}/fd/{descriptor}", "system.sockprotoname").startswith(b"UDP")
            # To sort addresses libc connects a datagram socket to each, and sends nothing.
            if local and ((datagram and not sending and port != 53) or self._owns(pid, port)):
                return None
            name = f"{'.'.join(map(str, host)) if len(host) == 4 else host.hex(':', 2)} port {port}"
        else:
            return None
        with open(f"/proc/{pid}/environ", "rb") as stream:
            return None if INSTALLING in stream.read().split(b"\0") else name

    def _owns(self, pid: int, port: int) -> bool:
        for table in ("tcp", "tcp6", "udp", "udp6"):
            try:
                with open(f"/proc/{pid}/net/{table}", "rb") as stream:
                    rows = [line.split() for line in stream]
            except OSError:
                continue
            if any(
                row[1].endswith(b":%04X" % port) and b"socket:[%s]" % row[9] in self._bound for row in rows
            ):
                return True
        return False


def _unix_path(pid: int, address: bytes) -> bytes | None:
    path = address[2:].partition(b"\0")[0]
    if int.from_bytes(address[:2], "little") != _UNIX or not path:
        return None
    return os.path.join(os.readlink(b"/proc/%d/cwd" % pid), path)
