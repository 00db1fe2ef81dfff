"""One checkout during one run: its disk, its variables, and what is remembered of it."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from functools import cached_property

from toolchain.base import locations, paths
from toolchain.base.diagnostics import refusal
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.graph.task import Isolation
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.ledger import Ledger
from toolchain.tasks.state.memo import Memo, Table
from toolchain.tasks.state.proofs import Proof
from toolchain.tasks.state.states import digest_text

ROOT = "\0root\0"
"""Stands for the repository's path in what other checkouts may read."""
NATIVE_ROOT = "\0native root\0"
"""The same, where the path is written with backslashes."""
CACHE_PARTS = ("ac", "cas", "memos")
"""The folders within the cache's that are ours. It may hold more, even the project."""
_NESTED = "this run is itself being traced, and tracers do not nest"


class Checkout:
    def __init__(self, folder: str, environ: Mapping[str, str]) -> None:
        self.root = paths.real(folder)
        self.environ = dict(environ)
        self._variables_by_start: dict[str, dict[str, str]] = {}
        self.isolation = _isolation(environ.get("PLANISH_ISOLATION"))
        """`TREE` if the user wants every task in a copy."""
        self.cache = cache_folder(environ)
        self.cache_parts = [f"{self.cache}/{name}" for name in CACHE_PARTS]
        self._memos: dict[str, Memo] = {}
        self.memo = self._memo(self.root)
        self.ledger = Ledger(self.root)
        self.disk = Disk(self.root, self.memo, lambda: self._memo("the machine"), self._bulk_memo)
        self._tool_proofs = Table[Proof](self.memo, "proofs", tuple, Proof._make)
        """For a set of facts about tools that was found true, by its `tools_subject`."""
        self.unobservable = _why_unobservable()
        """Why no task can be observed here, if none can."""

    @cached_property
    def home(self) -> str:
        return paths.real(self.environ.get("USERPROFILE" if os.name == "nt" else "HOME") or "/nonexistent")

    @cached_property
    def program_folders(self) -> tuple[str, ...]:
        """The real folders that the absolute entries of `PATH` lead to, in order."""
        entries = paths.search_folders(self.environ.get("PATH", ""))
        return tuple(dict.fromkeys(paths.real(entry) for entry in entries if paths.is_absolute(entry)))

    @cached_property
    def repository(self) -> str:
        """The top of the git checkout, or else the root. Paths within it are recorded as relative."""
        top = locations.repository_top(self.root)
        # A repository of dot-files in the home folder does not make one project of all that is in it.
        return self.root if top is None or top == self.home or paths.is_root(top) else top

    @cached_property
    def planish_digest(self) -> str:
        """The digest of all of Planish, since a result is only as sound as the code that judged it."""
        return Disk(locations.PACKAGE, self.memo, bulk=self._bulk_memo).digest(Pattern("", ""))

    def variables(self, names: Iterable[str]) -> dict[str, str]:
        """Those of the named variables that are set. A final `*` matches any ending."""
        found: dict[str, str] = {}
        for name in names:
            # Windows compares names without case, and `os.environ` has them all in upper case.
            wanted = name.upper() if os.name == "nt" else name
            if name.endswith("*"):
                found |= self._starting_with(wanted[:-1])
            elif (value := self.environ.get(wanted)) is not None:
                found[name] = value
        return found

    @cached_property
    def marks(self) -> dict[str, str]:
        """The spelling of the repository's path that each mark stands for."""
        native = {NATIVE_ROOT: self.repository.replace("/", "\\")} if paths.HAS_DRIVES else {}
        return {ROOT: self.repository, **native}

    def portable(self, text: str) -> str:
        """The text with this checkout's place taken out, so that another checkout gives the same."""
        for mark, spelling in self.marks.items():
            if spelling in text and not paths.is_root(self.root):
                text = re.sub(rf"(?<![\w.-]){re.escape(spelling)}(?![\w.-])", mark, text)
        return text

    def tools_subject(self, facts: str) -> str:
        """The name of the proof of some facts about tools."""
        return digest_text(f"{self.home} {self.repository} {self.program_folders} {facts}")

    def tools_are_proven(self, subject: str) -> bool:
        """Whether stamps alone show that those facts are still true."""
        confirmed = self.disk.confirmed
        if subject not in confirmed:
            proof = self._tool_proofs.get(subject)
            confirmed[subject] = proof is not None and proof.holds()
        return confirmed[subject]

    def keep_tools_proof(self, subject: str, proof: Proof | None) -> None:
        self._tool_proofs.set(subject, proof)
        self.disk.confirmed.pop(subject, None)

    def save(self) -> None:
        """Write the memos. Raises `OSError`."""
        for memo in self._memos.values():
            memo.save()

    def _starting_with(self, start: str) -> dict[str, str]:
        if start not in self._variables_by_start:
            found = {name: value for name, value in self.environ.items() if name.startswith(start)}
            self._variables_by_start[start] = found
        return self._variables_by_start[start]

    def _bulk_memo(self) -> Memo:
        return self._memo(f"the groups of {self.root}")

    def _memo(self, name: str) -> Memo:
        known = self._memos.get(name)
        return known or self._memos.setdefault(name, Memo(f"{self.cache}/memos/{digest_text(name)}"))


def cache_folder(environ: Mapping[str, str]) -> str:
    return locations.movable_cache(environ, "tasks")


def _isolation(setting: str | None) -> Isolation:
    if setting and setting not in (Isolation.OBSERVE, Isolation.TREE):
        raise refusal("task/invalid", f"PLANISH_ISOLATION is `{setting}`, not `observe` or `tree`")
    return Isolation(setting or Isolation.OBSERVE)


def _why_unobservable() -> str | None:
    if sys.platform == "win32":
        import ctypes

        return _NESTED if ctypes.WinDLL("kernel32").IsDebuggerPresent() else None
    if sys.platform != "linux":
        return "only Linux and Windows can observe a task"
    try:
        with open("/proc/self/status", "rb") as stream:
            traced = b"\nTracerPid:\t0\n" not in stream.read()
    except OSError:
        return "/proc is not mounted"
    return _NESTED if traced else None
