"""Turn parsed JSON or TOML into typed values, reporting each mistake once and going on.

What could not be read becomes `BROKEN`, about which no later rule complains.
"""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar

from toolchain.base.diagnostics import Findings, Refused, clipped, suggest
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate, Pointer

BROKEN: Json = object()
MOST_ERRORS = 100


def is_json_scalar(value: object) -> bool:
    """Whether JSON can write this single value. TOML also has dates, times, `inf` and `nan`."""
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, str | int | None)


class ShapeReader:
    """Each format derives its reader from this, and names its own codes."""

    WRONG_TYPE: ClassVar[str]
    UNKNOWN_KEY: ClassVar[str]
    MISSING_KEY: ClassVar[str]

    def __init__(self, locate: Locate, findings: Findings | None = None) -> None:
        self.locate = locate
        self.findings = Findings() if findings is None else findings
        self.broken = False
        self._errors = 0

    def error(self, code: str, message: str, at: Pointer, help: str | None = None) -> None:
        """Report a mistake. At `MOST_ERRORS` of them, give up."""
        self.broken = True
        self.findings.error(code, message, self.locate(at), help)
        self._errors += 1
        if self._errors == MOST_ERRORS:
            self.finish()

    def finish(self) -> None:
        """Raise `Refused` with the findings, if anything could not be read."""
        if self.broken:
            raise Refused(*self.findings)

    def is_a(self, kind: type, wanted: str, value: Json, at: Pointer) -> bool:
        """Whether a value is of this kind. If not, report that `wanted` was expected."""
        # In Python a bool is also an int.
        if isinstance(value, kind) and (kind is bool or not isinstance(value, bool)):
            return True
        self.broken = True
        if value is not BROKEN:
            self.error(self.WRONG_TYPE, f"expected {wanted}, found {jsontext.describe(value)}", at)
        return False

    def members(
        self, value: Json, at: Pointer, noun: str, required: Sequence[str], optional: Sequence[str] = ()
    ) -> dict[str, Json]:
        """Check an object's keys, and give its members, with `BROKEN` for each missing required one."""
        if not isinstance(value, dict):
            self.is_a(dict, f"an object for the {noun}", value, at)
            return dict.fromkeys(required, BROKEN)
        for key in value:
            if key not in required and key not in optional:
                message = f"`{clipped(str(key))}` is not a key of the {noun}"
                self.error(self.UNKNOWN_KEY, message, (*at, key), suggest(str(key), [*required, *optional]))
        members: dict[str, Json] = value
        for key in required:
            if key not in value:
                self.error(self.MISSING_KEY, f"the {noun} has no `{key}`", at)
                members = {**members, key: BROKEN}
        return members

    def items(self, owner: dict[str, Json], key: str, at: Pointer) -> Iterator[tuple[Json, Pointer]]:
        """Each item of an optional array, with its pointer."""
        if key in owner and self.is_a(list, "an array", owner[key], (*at, key)):
            for index, item in enumerate(owner[key]):
                yield item, (*at, key, index)

    def flag(self, owner: dict[str, Json], key: str, at: Pointer) -> bool:
        """Read an optional boolean. The result is false if it is absent or wrong."""
        return key in owner and self.is_a(bool, "`true` or `false`", owner[key], (*at, key)) and owner[key]

    def string(self, owner: dict[str, Json], key: str, at: Pointer) -> str:
        """Read an optional string that is not empty. The result is empty if it is absent or wrong."""
        return self._string(owner[key], (*at, key)) if key in owner else ""

    def strings(self, owner: dict[str, Json], key: str, at: Pointer) -> tuple[str, ...]:
        """Read an optional array of strings, leaving out the wrong ones."""
        found = (self._string(item, where) for item, where in self.items(owner, key, at))
        return tuple(filter(None, found))

    def _string(self, value: Json, at: Pointer) -> str:
        if not self.is_a(str, "a string", value, at):
            return ""
        # Many of these strings are paths, and no system takes a path with a NUL in it.
        if not value or "\0" in value:
            self.error(self.WRONG_TYPE, f"expected some text, found {jsontext.describe(value)}", at)
            return ""
        return str(value)
