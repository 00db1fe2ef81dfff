"""Whether a task talked to a server or a pipe that it did not make. What such a server read is unseen.

An installer of packages is excused whatever it reaches. Sockets work by requests to the driver AFD.
"""

import sys

assert sys.platform == "win32"

from ipaddress import IPv4Address, IPv6Address, ip_address

from toolchain.tasks.observe.installers import is_installing
from toolchain.tasks.observe.windows import kernel
from toolchain.tasks.observe.windows.kernel import Process

_BIND = 0x12003
_CONNECTS = (0x12007, 0x120BB, 0x120C7, 0x12032C)
"""connect, WSAJoinLeaf and ConnectEx, and Wine's request for all three."""
_SENDS_TO = (0x12023, 0x120D3)
"""sendto and WSASendMsg."""
_WINE_SEND = 0x120338
_ADDRESSES = ((28, 23, slice(8, 24)), (16, 2, slice(4, 8)))
"""For IPv6 and IPv4: the size of a socket's address, its family, and where it has the host."""
_LONGEST_REQUEST = 256


class Network:
    def __init__(self) -> None:
        self.own_processes: set[int] = set()
        self.own_pipes: set[str] = set()
        self.reached_index = False
        self._pipes: set[str] = set()
        self._ports: set[int] = set()
        self._reached: set[str] = set()
        self._unanswered: dict[str, int] = {}
        """The local addresses that it tried while nobody listened there, with their ports."""

    def strangers(self) -> set[str]:
        """The servers and pipes that the task reached or tried, other than those that it opened itself."""
        closed = {name for name, port in self._unanswered.items() if port not in self._ports}
        return self._reached | closed | {f"the pipe {name}" for name in self._pipes - self.own_pipes}

    def open_pipe(self, process: Process, name: str) -> None:
        if name not in self.own_pipes and not self._excuse(process):
            self._pipes.add(name)

    def request(self, process: Process, code: int, address: int, size: int) -> None:
        """Note a request to a driver, whose input is at this address."""
        if code == _BIND:
            self._ports.add(int.from_bytes(process.read(address + 6, 2)))
        elif code in _CONNECTS:
            self._connect(process, process.read(address, min(size, _LONGEST_REQUEST)))
        elif code in _SENDS_TO or (code == _WINE_SEND and process.unpack("Q", address)[0]):
            self._reach(process, "a server that takes datagrams")

    def _connect(self, process: Process, request: bytes) -> None:
        address = _address_in(request)
        if address is None:
            return self._reach(process, "a socket")
        host, port = address
        name = f"{host} port {port}"
        if not (host.is_loopback or host.is_unspecified):
            return self._reach(process, name)
        listeners = kernel.listeners(port)
        if not listeners <= self.own_processes:
            self._reach(process, name)
        elif not listeners and not self._excuse(process):
            self._unanswered[name] = port
        return None

    def _reach(self, process: Process, name: str) -> None:
        if not self._excuse(process):
            self._reached.add(name)

    def _excuse(self, process: Process) -> bool:
        """Excuse a connection if an installer makes it, and say whether one does."""
        try:
            excused = is_installing(process.program, process.words(), process.variables())
        except kernel.Unreadable:
            return False
        self.reached_index |= excused
        return excused


def _address_in(request: bytes) -> tuple[IPv4Address | IPv6Address, int] | None:
    """Read the host and the port from a request. Requests differ, but each ends with the address."""
    for size, family, place in _ADDRESSES:
        address = request[-size:]
        if len(address) == size and int.from_bytes(address[:2], "little") == family:
            host = ip_address(address[place])
            return getattr(host, "ipv4_mapped", None) or host, int.from_bytes(address[2:4])
    return None
