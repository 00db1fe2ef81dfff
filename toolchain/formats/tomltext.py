"""Read a TOML file, and say on which line each of its values is."""

import re
import tomllib
from functools import cached_property
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Place, Refused, refusal
from toolchain.formats.jsontext import MAX_DEPTH, Json, Pointer, Word, nests_too_deep, pointer_text


class Document:
    """A parsed TOML file, which can say on which line each of its values is."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.content = files.read(path, 16 * files.MIB)
        try:
            # tomllib names no line for an error at the very end of the text, so the text gets a last newline.
            self._text = self.content.decode("utf-8-sig") + "\n"
            # tomllib's memory grows with the square of a dotted key's parts, so a long one is refused first.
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
        """Find the place of a value, or of the nearest one around it if it is absent."""
        known = pointer
        while known and known not in self._scanned.lines:
            known = known[:-1]
        return Place(files.shown(self.path), self._scanned.lines.get(known), pointer_text(pointer) or None)

    def _malformed(self, fault: str) -> Refused:
        stated = re.search(r"at line (\d+)", fault)
        line = int(stated[1]) if stated else None
        help = None
        faulty_line = self._text.split("\n")[line - 1] + "\n" if line else ""
        if hidden := re.search(_LOOK_ALIKE, faulty_line):
            help = f"the line holds U+{ord(hidden[0]):04X}, which only looks like TOML's own"
        elif faulty_line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            help = "the line is a merge-conflict marker; `planish resolve` merges a `bundle.toml`"
        elif "\\" in fault or "hex value" in fault:
            help = "in double quotes a backslash starts an escape; write paths with `/`"
        return refusal("toml/malformed", f"this is not TOML: {fault}", files.place(self.path, line), help)

    def _too_deep(self) -> Refused:
        message = f"the TOML nests deeper than the limit of {MAX_DEPTH} levels"
        return refusal("toml/malformed", message, files.place(self.path))

    @property
    def keys(self) -> list[Word]:
        """Every place where a key, or one part of a dotted key, is written. A BOM is not counted."""
        return self._scanned.keys

    @property
    def scalars(self) -> list[Word]:
        """Where each value is written that is no array or table."""
        return self._scanned.scalars

    @cached_property
    def _scanned(self) -> "_Scanner":
        scanner = _Scanner(self._text)
        scanner.document()
        return scanner


class _Scanner:
    """Note where every key and value is, which tomllib does not keep. The text is known to be valid TOML."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0
        self._line = 1
        self.lines: dict[Pointer, int] = {}
        self.keys: list[Word] = []
        self.scalars: list[Word] = []
        self._last_index: dict[Pointer, int] = {}
        """For each array of tables, the index of the table that was begun last."""

    def document(self) -> None:
        table: Pointer = ()
        self._advance(_GAP)
        while self._position < len(self._text):
            if self._take(r"\[\["):
                table = self._next_table(self._key(()))
                self._take(r"\]\]")
            elif self._take(r"\["):
                table = self._key(())
                self._take(r"\]")
            else:
                self._pair(table)
            self._advance(_GAP)

    def _next_table(self, array: Pointer) -> Pointer:
        self._last_index[array] = self._last_index.get(array, -1) + 1
        table = (*array, self._last_index[array])
        self.lines[table] = self._line
        return table

    def _pair(self, table: Pointer) -> None:
        at = self._key(table)
        self._take("=")
        self._value(at)

    def _key(self, at: Pointer) -> Pointer:
        """Read a dotted key. A part that names an array of tables stands for its last table."""
        key = self._take(_KEY)
        start = self._position - len(key)
        for part in re.finditer(_PART, key):
            if at in self._last_index:
                at = (*at, self._last_index[at])
            (name,) = tomllib.loads(f"{part[0]} = 0")
            at = (*at, name)
            self.lines.setdefault(at, self._line)
            self.keys.append(Word(at, start + part.start(), start + part.end()))
        return at

    def _value(self, at: Pointer) -> None:
        self._advance(_GAP)
        self.lines[at] = self._line
        if self._take(r"\["):
            index = 0
            while not self._take(r"\]"):
                self._value((*at, index))
                index += 1
        elif self._take(r"\{"):
            while not self._take(r"\}"):
                self._pair(at)
        else:
            start = self._position
            self._take(_SCALAR)
            self.scalars.append(Word(at, start, self._position))

    def _take(self, pattern: str) -> str:
        """Pass any gap, and then the pattern. Return the text that matched, which is empty if none did."""
        self._advance(_GAP)
        return self._advance(pattern)

    def _advance(self, pattern: str) -> str:
        match = re.compile(pattern).match(self._text, self._position)
        text = match[0] if match else ""
        self._position += len(text)
        self._line += text.count("\n")
        return text


# A lone CR, a space from outside ASCII, a zero-width space or a curly quote.
_LOOK_ALIKE = r"\r(?!\n)|[^\S\x00-\x7f]|[\u200b\u201c\u201d]"
_STRING = r'"(?:[^"\\\n]++|\\.)*+"' + r"|'[^'\n]*+'"
_PART = rf"[\w-]+|{_STRING}"
_KEY = rf"(?:{_PART})(?:[ \t]*\.[ \t]*(?:{_PART}))*"
_LONG_KEY = rf"(?:\.[ \t]*+(?>{_PART})[ \t]*+){{{MAX_DEPTH}}}"
# Up to two quotes may end a multi-line string's own text, just before the three that close it.
_MULTILINE_STRING = r'"{3}(?:[^\\]|\\[\s\S])*?"{3,5}' + r"|'{3}[\s\S]*?'{3,5}"
_SCALAR = rf"{_MULTILINE_STRING}|{_STRING}|[^,\]}}#\n]+"
# Whatever stands between tokens: space, commas and comments.
_GAP = r"(?:[\s,]++|#.*+)*+"
