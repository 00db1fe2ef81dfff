"""Keep two runs in one checkout from writing the same task's outputs at once."""

import errno
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock

from toolchain.tasks.checkout import digest_text


class Locks:
    """One byte of one file for each task. The system drops a lock when its process dies."""

    def __init__(self, root: str) -> None:
        self._folder = f"{root}/.planish"
        self._descriptor: int | None = None
        self._guard = Lock()
        self.cancelled = Event()

    @contextmanager
    def held(self, name: str) -> Iterator[None]:
        offset = _offset(label(name))
        while not self._set(offset, lock=True):
            if self.cancelled.is_set():
                raise KeyboardInterrupt
            time.sleep(0.02)
        try:
            yield
        finally:
            self._set(offset, lock=False)

    @contextmanager
    def if_free(self, label: str) -> Iterator[bool]:
        """Says whether the lock was free, and so is now held."""
        free = self._set(_offset(label), lock=True)
        try:
            yield free
        finally:
            if free:
                self._set(_offset(label), lock=False)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)

    def _set(self, offset: int, *, lock: bool) -> bool:
        with self._guard:
            if self._descriptor is None:
                self._descriptor = self._open()
            if self._descriptor is None:
                return True
            try:
                if sys.platform == "win32":
                    import msvcrt

                    os.lseek(self._descriptor, offset, os.SEEK_SET)
                    msvcrt.locking(self._descriptor, msvcrt.LK_NBLCK if lock else msvcrt.LK_UNLCK, 1)
                else:
                    import fcntl

                    fcntl.lockf(
                        self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if lock else fcntl.LOCK_UN, 1, offset
                    )
            except (BlockingIOError, PermissionError):
                return False
            return True

    def _open(self) -> int | None:
        """None in a read-only checkout, where there is no writing to keep apart."""
        try:
            os.makedirs(self._folder, exist_ok=True)
            with suppress(FileExistsError), open(f"{self._folder}/.gitignore", "x") as stream:
                stream.write("*\n")
            return os.open(f"{self._folder}/locks", os.O_RDWR | os.O_CREAT, 0o666)
        except OSError as error:
            if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
                return None
            raise


def label(name: str) -> str:
    """Stands for a task in `.planish/`, whatever characters its name has."""
    return digest_text(name)[:16]


def _offset(label: str) -> int:
    return int(digest_text(label)[:7], 16)
