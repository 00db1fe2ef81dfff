"""What can be said about one path: its state, which enters keys, and its stamp, which never does."""

import os
import stat
import sys
import time
from collections.abc import Callable
from enum import StrEnum
from functools import cache
from hashlib import sha256
from operator import attrgetter
from typing import NamedTuple

from toolchain.base import fs


class Kind(StrEnum):
    FILE = "file"
    LINK = "link"
    FOLDER = "folder"
    SPECIAL = "special"
    """A pipe, a socket or a device."""
    UNREADABLE = "unreadable"
    ABSENT = "absent"
    PRESENT = "present"
    """Something, where it does not matter what."""
    VALUE = "value"
    """No file at all, but the names in a folder or the value of a variable."""


class State(NamedTuple):
    kind: Kind
    content: str = ""
    """The digest of a file or a value, or the target of a link."""
    executable: bool = False

    @property
    def is_file(self) -> bool:
        return self.kind is Kind.FILE

    @property
    def is_link(self) -> bool:
        return self.kind is Kind.LINK

    @property
    def text(self) -> str:
        """How the store and receipts spell it."""
        if self.kind is Kind.FILE:
            return f"{self.content}+x" if self.executable else self.content
        return f"{self.kind}:{self.content}" if self.content else self.kind.value


States = dict[str, State]
"""By path."""

ABSENT = State(Kind.ABSENT)
PRESENT = State(Kind.PRESENT)
FOLDER = State(Kind.FOLDER)
_KINDS = {kind.value: kind for kind in Kind if kind is not Kind.FILE}


@cache
def parse_state(text: str) -> State:
    """The inverse of `State.text`."""
    word, _, content = text.partition(":")
    if word in _KINDS:
        return State(_KINDS[word], content)
    return State(Kind.FILE, text.removesuffix("+x"), text.endswith("+x"))


def spelled(states: States) -> dict[str, str]:
    return {path: state.text for path, state in states.items()}


def parsed(texts: dict[str, str]) -> States:
    return {path: parse_state(text) for path, text in texts.items()}


def digest_text(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()


def value_state(text: str) -> State:
    return State(Kind.VALUE, digest_text(text))


def describe_change(name: str, old: State | None, new: State | None) -> str:
    if old is None or old == ABSENT:
        return f"added {name}"
    if new is None or new == ABSENT:
        return f"removed {name}"
    if old.is_file and new.is_file and old.content == new.content:
        return f"changed the executable bit of {name}"
    return f"changed {name}"


class Stamp(NamedTuple):
    """What the system says of a file without its being read. Any change to the file gives another."""

    mode: int
    size: int
    modified: int
    changed: int
    """In nanoseconds, as `modified` is. Setting a file's times does not set it. 0 if the disk has none."""
    inode: int

    @property
    def is_file(self) -> bool:
        return stat.S_ISREG(self.mode)

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)

    def is_settled(self, now: int) -> bool:
        """Whether any change after `now` must give another stamp."""
        # A file system that keeps whole seconds may round by two.
        margin = 2 * _SECOND if self.changed % _SECOND == 0 else 0
        return self.changed != 0 and self.changed + margin < now


BareStamp = tuple[int, ...]
"""A stamp's fields as a plain tuple, which equals the stamp. It is quicker to make, and marshal takes it."""
bare_stamp: Callable[[os.stat_result], BareStamp] = attrgetter(
    "st_mode", "st_size", "st_mtime_ns", "st_ctime_ns", "st_ino"
)


def stamp_of(status: os.stat_result) -> Stamp:
    return Stamp._make(bare_stamp(status))


def stamp_at(path: str | bytes) -> Stamp | None:
    """The stamp of what is at a path, with no last link followed."""
    try:
        return stamp_of(fs.lstat(path))
    except (OSError, ValueError):
        return None


def clock() -> int:
    """A time that no later change to a file can be stamped before."""
    if sys.platform == "linux":
        return time.clock_gettime_ns(_CLOCK_REALTIME_COARSE)
    return time.time_ns() - _LONGEST_TICK


def await_tick_after(changed: int) -> None:
    """Wait until a second write to a file that was changed at this time would give another stamp."""
    while 0 <= changed - clock() < 2 * _LONGEST_TICK:
        time.sleep(0.001)


_SECOND = 1_000_000_000
_LONGEST_TICK = 20_000_000
# Linux stamps files from this clock, which Python has no name for.
_CLOCK_REALTIME_COARSE = 5
