"""Put a pass into the store, so that it travels only as far as it is true."""

import mmap
import os
import stat
from contextlib import suppress

from toolchain.base import paths
from toolchain.tasks.cache.entry import Products, Result
from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.cache.store import Store
from toolchain.tasks.execute.outcome import Log
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.placing import file_chunks


def put_products(store: Store, products: Products, place: Disk, log: Log) -> str:
    """Store the bytes of the outputs and of the log, and return the log's digest."""
    for path, state in products.files.items():
        if state.is_file:
            is_closed = any(not mode & stat.S_IROTH for mode in _modes_around(path, products))
            store.put_chunks(state.content, file_chunks(place.path(path)), private=is_closed)
    return store.put(log.to_blob()) if log else ""


def put_entry(store: Store, fingerprint: Fingerprint, result: Result) -> None:
    for matched in fingerprint.matched.values():
        store.put(matched.group.listing())
    store.add(fingerprint.key, fingerprint.parts, result)


def is_private(products: Products, umask: int) -> bool:
    """Whether an output is for its owner alone, or the task has closed one to others."""
    open_to = (stat.S_IROTH & ~umask) or (stat.S_IRGRP | stat.S_IROTH)
    return any(not mode & open_to for mode in products.modes.values())


def name_the_checkout(products: Products, place: Disk, repository: str) -> bool:
    """Whether an output holds the repository's path, as a program's debug information or rpath does."""
    wanted = os.fsencode(repository)
    for path, state in products.files.items():
        if state.is_link and repository in state.content:
            return True
        # A file of no bytes cannot be mapped.
        with suppress(ValueError, OSError), open(place.path(path), "rb") as stream:
            if state.is_file and mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ).find(wanted) >= 0:
                return True
    return False


def _modes_around(path: str, products: Products) -> list[int]:
    return [products.modes[it] for it in (path, *paths.parents(path)) if it in products.modes]
