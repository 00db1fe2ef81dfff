"""Keep Python's garbage collector out of work that makes many objects and no garbage in cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused() -> Iterator[None]:
    """Pause the collector, whose searches would take a share of the time that grows with the input."""
    if not gc.isenabled():
        # Whoever turned it off, perhaps on another thread, decides when it runs again.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
