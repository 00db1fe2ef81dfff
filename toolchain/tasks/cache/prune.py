"""Shrink the store by age and by size, dropping what was used longest ago."""

import os
import re
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from toolchain.base import atomic, fs
from toolchain.tasks.cache.store import Store
from toolchain.tasks.state.checkout import CACHE_PARTS

# A run writes its blobs before the entry that names them, so a blob this new may yet be claimed.
GRACE_SECONDS = 600


class Pruned(NamedTuple):
    removed: int
    freed: int
    kept: int
    size: int


class _File(NamedTuple):
    used: float
    path: str
    size: int


def prune(store: Store, max_bytes: float | None, max_seconds: float | None) -> Pruned:
    now = time.time()
    entries, blobs, memos = (_files(f"{store.folder}/{part}") for part in CACHE_PARTS)
    needs = {file: _blobs_of(store, key).intersection(blobs) for key, file in entries.items()}
    users = Counter(digest for digests in needs.values() for digest in digests)
    size = size_before = sum(file.size for part in (entries, blobs, memos) for file in part.values())

    def must_go(file: _File) -> bool:
        too_old = max_seconds is not None and now - file.used >= max_seconds
        return too_old or (max_bytes is not None and size > max_bytes)

    def remove(file: _File) -> None:
        nonlocal size
        size -= file.size
        with suppress(FileNotFoundError):
            fs.unlink(file.path)

    for digest, blob in blobs.items():
        if not users[digest] and (now - blob.used > GRACE_SECONDS or must_go(blob)):
            remove(blob)
    for file in filter(must_go, sorted([*entries.values(), *memos.values()])):
        remove(file)
        for digest in needs.pop(file, ()):
            users[digest] -= 1
            if not users[digest]:
                remove(blobs[digest])
    return Pruned(len(entries) - len(needs), size_before - size, len(needs), size)


def _files(folder: str) -> dict[str, _File]:
    """The files with names that the store gives. The folder may be shared with something else."""
    found = {}
    with suppress(FileNotFoundError), os.scandir(fs.long(folder)) as listing:
        for entry in listing:
            if atomic.is_draft(entry.name) or re.fullmatch("[0-9a-f]{64}", entry.name):
                with suppress(FileNotFoundError):
                    status = entry.stat(follow_symlinks=False)
                    found[entry.name] = _File(status.st_mtime, entry.path, status.st_size)
    return found


def _blobs_of(store: Store, key: str) -> set[str]:
    entry = store.entry(key)
    if entry is None:
        return set()
    return {*entry.parts.values(), *(blob for result in entry.results for blob in result.blobs())}
