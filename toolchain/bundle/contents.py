"""What a folder or a zip holds, read within limits and with no side effects.

Nothing is followed or extracted. A size that a header states is used only to refuse
early, never to decide how much is there.
"""

import os
import stat
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path

from toolchain.base import files, fs
from toolchain.base.diagnostics import Place, Refused, refusal

GIB = 1024 * files.MIB
MAX_FILES = 250_000
MAX_FILE_BYTES = 512 * files.MIB
MAX_TOTAL_BYTES = 16 * GIB
CHUNK = 256 * 1024


class Contents(ABC):
    """The files of one bundle, by their paths within it."""

    def __init__(self, location: Path) -> None:
        self.location = location
        self.names: set[str] = set()
        """The regular files."""
        self.irregular: dict[str, str] = {}
        """Links and the like, each with what it is."""
        self.damaged: set[str] = set()
        """Files that were read, and then failed the archive's own checksum."""
        self._spent = 0
        self._lock = threading.Lock()

    @abstractmethod
    def chunks(self, name: str, limit: int = MAX_FILE_BYTES) -> Iterator[bytes]:
        """A file's bytes. Raises `Refused` past `limit`. Several threads may read at once."""

    def close(self) -> None:  # noqa: B027
        """Release the archive, if there is one."""

    def read(self, name: str, limit: int) -> bytes:
        return b"".join(self.chunks(name, limit))

    def place(self, name: str) -> Place:
        return Place(f"{files.shown(self.location)}/{name}")

    def _spend(self, name: str, size: int, limit: int) -> None:
        """Count a file's size against its own limit and the bundle's."""
        if size > limit:
            message = f"`{name}` is larger than the limit of {limit // files.MIB} MiB"
            raise too_large(message, self.place(name))
        with self._lock:
            self._spent += size
        if self._spent > MAX_TOTAL_BYTES:
            raise bundle_too_large(files.place(self.location))


class Folder(Contents):
    def __init__(self, location: Path) -> None:
        super().__init__(location)
        self._prefix = os.path.join(location, "")
        pending = [""]
        for folder in pending:
            with os.scandir(fs.long(self._prefix + folder)) as listing:
                for entry in listing:
                    name = folder + _utf8(entry.name)
                    if entry.is_file(follow_symlinks=False):
                        self.names.add(name)
                    elif fs.entry_is_link(entry):
                        self.irregular[name] = "a link"
                    elif entry.is_dir():
                        pending.append(name + "/")
                    else:
                        self.irregular[name] = "a device, pipe or socket"
            if len(self.names) + len(pending) > MAX_FILES:
                raise too_many_files(files.place(location))

    def chunks(self, name: str, limit: int = MAX_FILE_BYTES) -> Iterator[bytes]:
        descriptor = os.open(fs.long(self._prefix + name).encode(errors="surrogateescape"), _OPEN)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise refusal("package/not-a-file", f"`{name}` is no longer a regular file", self.place(name))
            self._spend(name, status.st_size, limit)
            left = status.st_size
            # Asking for one byte more than is left shows whether the file grew.
            while chunk := os.read(descriptor, min(CHUNK, left + 1)):
                left -= len(chunk)
                if left < 0:
                    message = f"`{name}` grew while it was being read"
                    raise refusal("package/changed", message, self.place(name))
                yield chunk
        finally:
            os.close(descriptor)


def too_large(message: str, place: Place) -> Refused:
    return refusal("artifact/too-large", message, place)


def too_many_files(place: Place) -> Refused:
    return too_large(f"the bundle has more than the limit of {MAX_FILES:,} files", place)


def bundle_too_large(place: Place) -> Refused:
    return too_large(f"the bundle is larger than the limit of {MAX_TOTAL_BYTES // GIB} GiB", place)


# Follow no link and wait on no pipe, should a file be swapped for one. Each platform has some of these flags.
_OPEN = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def _utf8(name: str) -> str:
    """Decode a file's name as UTF-8, whatever the locale made of it."""
    return name if name.isascii() else os.fsencode(name).decode(errors="surrogateescape")
