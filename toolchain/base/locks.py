"""The one lock between processes. The system drops it when its process dies."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256

from toolchain.base import locations, paths

_READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)
_POLL_SECONDS = 0.02


def label(name: str) -> str:
    """A short file name that stands for `name`, whatever characters that has."""
    return sha256(name.encode(errors="surrogatepass")).hexdigest()[:16]


def of_checkout(root: str, name: str) -> str:
    """The file of one of a checkout's locks."""
    with suppress(OSError):
        locations.make_state_folder(root)
    return f"{root}/{locations.STATE}/{name}.lock"


def of_file(path: "str | os.PathLike[str]") -> str:
    """The file of the lock for a path, beside which nothing of ours may stay."""
    return f"{locations.user_cache()}/locks/{label(os.path.normcase(paths.real(path)))}.lock"


@contextmanager
def held(file: str, give_up: Callable[[], bool] = lambda: False) -> Iterator[bool]:
    """Hold a lock during the block. Yields False if `give_up` ended the wait for it.

    A read-only place can hold no lock, and needs none, since nothing there can be written.
    """
    with ExitStack() as stack:
        ours = True
        try:
            take = stack.enter_context(_lock_at(file))
            while ours and not take():
                time.sleep(_POLL_SECONDS)
                ours = not give_up()
        except OSError as error:
            if error.errno not in _READ_ONLY:
                raise
        yield ours


if sys.platform == "win32":

    @contextmanager
    def _lock_at(file: str) -> Iterator[Callable[[], bool]]:
        """Yield a function that takes the lock if it is free, and says whether it was."""
        # Importing this takes longer than many a run that needs no lock.
        from filelock import FileLock, Timeout

        lock = FileLock(file, blocking=False)

        def take() -> bool:
            with suppress(Timeout):
                lock.acquire()
            return lock.is_locked

        try:
            yield take
        finally:
            lock.release()

else:

    @contextmanager
    def _lock_at(file: str) -> Iterator[Callable[[], bool]]:
        """The same with one system call. Importing filelock would add a tenth to the run of a short task."""
        import fcntl

        def take() -> bool:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return True
            return False

        if not os.path.isdir(folder := os.path.dirname(file) or os.curdir):
            os.makedirs(folder, exist_ok=True)
        descriptor = os.open(file, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        try:
            yield take
        finally:
            os.close(descriptor)
