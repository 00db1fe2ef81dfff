"""Shrink the store by age and by size, dropping what was used longest ago."""

import os
import time
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from toolchain.tasks.store import Store

# A run writes its blobs before the entry that names them, so a blob this new may yet be claimed.
GRACE_SECONDS = 600


class Pruned(NamedTuple):
    removed: int
    freed: int
    kept: int
    size: int


def prune(store: Store, max_bytes: float | None, max_seconds: float | None) -> Pruned:
    now = time.time()
    entries, blobs, memos = (_files(f"{store.folder}/{part}") for part in ("ac", "cas", "memos"))
    needs = {key: _blobs_of(store, key).intersection(blobs) for key in entries}
    users = Counter(digest for digests in needs.values() for digest in digests)
    size = before = sum(status.st_size for part in (entries, blobs, memos) for status in part.values())

    def too_much(status: os.stat_result) -> bool:
        too_old = max_seconds is not None and now - status.st_mtime >= max_seconds
        return too_old or (max_bytes is not None and size > max_bytes)

    def remove(part: str, name: str, status: os.stat_result) -> None:
        nonlocal size
        size -= status.st_size
        with suppress(FileNotFoundError):
            os.unlink(f"{store.folder}/{part}/{name}")

    for digest, status in blobs.items():
        if not users[digest] and (now - status.st_mtime > GRACE_SECONDS or too_much(status)):
            remove("cas", digest, status)
    removed = 0
    used = [
        (status.st_mtime, part, name, status)
        for part, found in (("ac", entries), ("memos", memos))
        for name, status in found.items()
    ]
    for _, part, name, status in sorted(used, key=lambda item: item[:3]):
        if too_much(status):
            remove(part, name, status)
            removed += part == "ac"
            for digest in needs[name] if part == "ac" else ():
                users[digest] -= 1
                if not users[digest]:
                    remove("cas", digest, blobs[digest])
    return Pruned(removed, before - size, len(entries) - removed, size)


def _files(folder: str) -> dict[str, os.stat_result]:
    """Only names that the store gives, in case the folder is shared with something else."""
    found = {}
    with suppress(FileNotFoundError), os.scandir(folder) as listing:
        for entry in listing:
            if entry.name.startswith(".planish-") or (len(entry.name) == 64 and entry.name.isalnum()):
                with suppress(FileNotFoundError):
                    found[entry.name] = entry.stat(follow_symlinks=False)
    return found


def _blobs_of(store: Store, key: str) -> set[str]:
    entry = store.entry(key)
    if entry is None:
        return set()
    return {*entry.declared.values(), *(blob for result in entry.results for blob in result.blobs())}
