"""The one lock between processes. The system drops it when its process dies."""

import errno
import os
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
    # Importing this takes longer than many a run that needs no lock.
    from filelock import FileLock, Timeout

    lock = FileLock(file, timeout=_POLL_SECONDS, poll_interval=_POLL_SECONDS)
    with ExitStack() as stack:
        ours = True
        while ours and not lock.is_locked:
            try:
                stack.enter_context(lock)
            except Timeout:
                ours = not give_up()
            except OSError as error:
                if error.errno not in _READ_ONLY:
                    raise
                break
        yield ours
