"""The numbers, names and lists of the binary format, read within a budget.

Invariant: a cursor never reads past its end and copies nothing but names. All the cursors
over one file share one budget, so reading a part twice costs twice.
"""

from collections.abc import Callable, Container
from dataclasses import dataclass, field
from enum import IntEnum
from typing import TypeVar

from toolchain.base.diagnostics import Place, Refused, refusal

HEADER = b"\0asm\x0d\0\1\0"
MAX_STEPS = 1_000_000
MAX_DEPTH = 100

# In LEB128, each byte holds seven bits of the number, and its top bit says that more follow.
_MORE = 0x80
_SIGN = 0x40
_NAME_BYTES_PER_STEP = 16

T = TypeVar("T")
E = TypeVar("E", bound=IntEnum)


@dataclass
class _Budget:
    steps: int = MAX_STEPS


@dataclass
class Cursor:
    content: memoryview
    """The file from its first byte up to this cursor's end, so `at` is an offset in the file."""
    file: str
    at: int = 0
    in_section: bool = False
    budget: _Budget = field(default_factory=_Budget)

    @property
    def done(self) -> bool:
        return self.at == len(self.content)

    def copy(self) -> "Cursor":
        return Cursor(self.content, self.file, self.at, self.in_section, self.budget)

    def byte(self) -> int:
        return self.content[self.skip(1)]

    def skip(self, size: int, steps: int = 1) -> int:
        """Move on by `size` bytes, and return where they start."""
        self.budget.steps -= steps
        if self.budget.steps < 0:
            raise too_complex(self.file, f"reading its definitions takes more than {MAX_STEPS:,} steps")
        if self.at + size > len(self.content):
            if self.in_section:
                raise self.malformed("an entry runs past the end of its section")
            message = f"the file ends after {len(self.content):,} bytes, in the middle of a section"
            raise refusal("component/truncated", message, Place(self.file), "build or copy it again")
        self.at += size
        return self.at - size

    def spend(self, steps: int) -> None:
        """Count work that reads no bytes."""
        self.skip(0, steps)

    def number(self, bits: int = 32, signed: bool = False) -> int:
        """A number in LEB128."""
        value = 0
        for shift in range(0, bits, 7):
            byte = self.byte()
            value |= (byte & ~_MORE) << shift
            if not byte & _MORE:
                is_negative = signed and byte & _SIGN
                return value - (_MORE << shift) if is_negative else value
        raise self.malformed("a number is too long")

    def name(self) -> str:
        size = self.number()
        start = self.skip(size, steps=1 + size // _NAME_BYTES_PER_STEP)
        try:
            return str(self.content[start : self.at], "utf-8")
        except UnicodeDecodeError:
            raise self.malformed("a name is not UTF-8") from None

    def each(self, read: Callable[[], T]) -> list[T]:
        """Read a count, and then that many items."""
        return [read() for _ in range(self.number())]

    def optional(self, read: Callable[[], T]) -> T | None:
        """Read a marker, and then the item if the marker says that there is one."""
        return read() if self.choice("optional marker", (0, 1)) else None

    def choice(self, what: str, known: Container[int]) -> int:
        """Read a byte, which must be one of `known`. `what` names it in the refusal."""
        byte = self.byte()
        if byte not in known:
            raise self.unsupported(what, byte)
        return byte

    def member(self, what: str, codes: type[E]) -> E:
        """Read a byte, which must be a member of the enum `codes`."""
        byte = self.byte()
        try:
            return codes(byte)
        except ValueError:
            raise self.unsupported(what, byte) from None

    def section(self) -> "Cursor":
        """A cursor over the sized body that comes next, which this one steps over."""
        start = self.skip(self.number())
        return Cursor(self.content[: self.at], self.file, start, True, self.budget)

    def malformed(self, fault: str) -> Refused:
        message = f"the component is damaged near byte {self.at:,}: {fault}"
        return refusal("component/malformed", message, Place(self.file), "build or copy it again")

    def unsupported(self, what: str, code: int) -> Refused:
        message = f"unsupported {what} `0x{code:02x}` at byte {self.at - 1:,}, so the exports are unknown"
        help = "the file is damaged, or uses a feature of the component model that Planish cannot read"
        return refusal("component/unsupported", message, Place(self.file), help)


def too_complex(file: str, reason: str) -> Refused:
    return refusal("component/too-complex", f"the component is too complex: {reason}", Place(file))
