"""Read a TOML file, and say on which line each of its keys is."""

import re
import tomllib
from functools import cached_property
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Place, Refused, refusal
from toolchain.formats.jsontext import MAX_DEPTH, Json, Pointer, nests_too_deep, pointer_text


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            # With a last line end, tomllib gives every error a line.
            self._text = files.read(path, 16 * files.MIB).decode("utf-8-sig") + "\n"
            # tomllib's memory grows with the square of a key's parts.
            if self._text.count(".") >= MAX_DEPTH and re.search(_LONG_KEY, self._text):
                raise self._too_deep()
            self.value: dict[str, Json] = tomllib.loads(self._text)
        except UnicodeDecodeError:
            message = "the text is not UTF-8"
            raise refusal("toml/malformed", message, files.place(path), "save it as UTF-8") from None
        except RecursionError:
            raise self._too_deep() from None
        except ValueError as error:
            raise self._malformed(str(error)) from None
        if nests_too_deep(self.value):
            raise self._too_deep()

    def locate(self, pointer: Pointer) -> Place:
        """The place of a key, or of the nearest one around it that starts a line."""
        known = pointer
        while known and known not in self._lines:
            known = known[:-1]
        return Place(files.shown(self.path), self._lines.get(known), pointer_text(pointer) or None)

    def _malformed(self, fault: str) -> Refused:
        stated = re.search(r"at line (\d+)", fault)
        line = int(stated[1]) if stated else None
        help = None
        if line and (hidden := re.search(_LOOK_ALIKE, self._text.split("\n")[line - 1] + "\n")):
            help = f"the line holds U+{ord(hidden[0]):04X}, which only looks like TOML's own"
        elif "\\" in fault or "hex value" in fault:
            help = "in double quotes a backslash starts an escape; write paths with `/`"
        return refusal("toml/malformed", f"this is not TOML: {fault}", files.place(self.path, line), help)

    def _too_deep(self) -> Refused:
        message = f"the TOML nests deeper than the limit of {MAX_DEPTH} levels"
        return refusal("toml/malformed", message, files.place(self.path))

    @cached_property
    def _lines(self) -> dict[Pointer, int]:
        lines: dict[Pointer, int] = {}
        counts: dict[Pointer, int] = {}
        table: Pointer = ()
        for number, line in enumerate(self._text.split("\n"), 1):
            if not (match := _KEY.match(line)):
                continue
            at: Pointer = () if match[1] else table
            *outer, last = (part.strip("\"'") for part in re.findall(_PART, match[2]))
            for part in outer:
                at = (*at, part)
                at = (*at, counts[at]) if at in counts else at
                lines.setdefault(at, number)
            at = (*at, last)
            lines.setdefault(at, number)
            if match[1] == "[[":
                counts[at] = counts.get(at, -1) + 1
                at = (*at, counts[at])
                lines[at] = number
            table = at if match[1] else table
        return lines


# A lone CR, a space from outside ASCII, a zero-width space or a curly quote.
_LOOK_ALIKE = r"\r(?!\n)|[^\S\x00-\x7f]|[\u200b\u201c\u201d]"
_PART = r"""[\w-]+|"[^"]*"|'[^']*'"""
_LONG_KEY = rf"(?:\.[ \t]*+(?>{_PART})[ \t]*+){{{MAX_DEPTH}}}"
_KEY = re.compile(rf"\s*+(\[\[?)?\s*+((?:{_PART})(?:\s*\.\s*(?:{_PART}))*)\s*(?(1)\]|=)")
