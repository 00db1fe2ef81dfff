"""One checkout during one run: its disk, its variables, its store, and what it remembers."""

import os
import sys
from collections.abc import Mapping
from functools import cached_property
from hashlib import sha256

from toolchain.tasks.disk import Disk, Memo
from toolchain.tasks.environment import PACKAGE
from toolchain.tasks.patterns import Pattern
from toolchain.tasks.store import Store

ROOT = "\0root\0"


class Checkout:
    def __init__(self, root: str, store: Store, environ: Mapping[str, str]) -> None:
        self.root, self.store, self.environ = root, store, dict(environ)
        self._memo_name = digest_text(f"{sys.version_info[:2]} {root}")
        self._memo = store.memo(self._memo_name)
        self.disk = Disk(root, self._memo, lambda: self._shared_memo)
        self.unobservable = _why_unobservable()
        """Why no task can be observed here, if none can."""

    @cached_property
    def repository(self) -> str:
        """The top of the git checkout, or else the root. Paths within it are recorded as relative."""
        folder = self.root
        while not os.path.lexists(os.path.join(folder, ".git")):
            if folder == (folder := os.path.dirname(folder)):
                return self.root
        return self.root if folder == self.environ.get("HOME") or folder == os.sep else folder

    @cached_property
    def engine(self) -> str:
        """The digest of all of Planish, since a result is only as sound as the code that judged it."""
        states = self.disk.group(Pattern(PACKAGE.replace(os.sep, "/"), ""), ()).states()
        return digest_text(" ".join(states.values()))

    def portable(self, text: str) -> str:
        """The text with this checkout's place taken out, so that another checkout gives the same."""
        return text if self.root == os.sep else self.moved(text, ROOT)

    def moved(self, text: str, place: str) -> str:
        """The text with `place` wherever it names the repository."""
        if self.repository not in text:
            return text
        import re

        return re.sub(rf"(?<![\w.-]){re.escape(self.repository)}(?![\w.-])", lambda _: place, text)

    def recall(self, topic: str, name: str) -> object:
        return self._memo.get((topic, name))

    def remember(self, topic: str, name: str, value: object) -> None:
        if self._memo.get((topic, name)) != value:
            self._memo[topic, name] = self.disk.learned[topic, name] = value

    def save(self) -> None:
        """Raises `OSError`."""
        if learned := self.disk.learned:
            self.store.update_memo(self._memo_name, learned)
        tools = {name: known for name, known in learned.items() if isinstance(name, str) and name[0] == "/"}
        if tools and not tools.items() <= self._shared_memo.items():
            self.store.update_memo(_SHARED, tools)

    @cached_property
    def _shared_memo(self) -> Memo:
        return self.store.memo(_SHARED)


def digest_text(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()


_SHARED = digest_text(f"{sys.version_info[:2]} tools")


def _why_unobservable() -> str | None:
    if sys.platform != "linux":
        return "only Linux can observe a task"
    try:
        with open("/proc/self/status", "rb") as stream:
            traced = b"\nTracerPid:\t0\n" not in stream.read()
    except OSError:
        return "/proc is not mounted"
    return "this run is itself being traced, and tracers do not nest" if traced else None
