"""Keep two runs in one checkout from writing the same task's outputs at once."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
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
        offset = int(digest_text(name)[:7], 16)
        while not self._set(offset, lock=True):
            if self.cancelled.is_set():
                raise KeyboardInterrupt
            time.sleep(0.02)
        try:
            yield
        finally:
            self._set(offset, lock=False)

    def close(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)

    def _set(self, offset: int, *, lock: bool) -> bool:
        with self._guard:
            if self._descriptor is None:
                os.makedirs(self._folder, exist_ok=True)
                with open(f"{self._folder}/.gitignore", "w") as stream:
                    stream.write("*\n")
                self._descriptor = os.open(f"{self._folder}/locks", os.O_RDWR | os.O_CREAT, 0o666)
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
