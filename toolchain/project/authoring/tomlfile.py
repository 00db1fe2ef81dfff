"""Edit a TOML file that an author wrote. Its comments, layout and line ends stay."""

import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from toolchain.base.diagnostics import refusal
from toolchain.formats import tomltext
from toolchain.formats.jsontext import Pointer, Word
from toolchain.formats.respelling import respelled
from toolchain.gate.compare import BOM
from toolchain.project.journal import Write


class TomlFile(tomltext.Document):
    """A method that returns a `Write` plans one edit to the file as it was read."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._bom = BOM if self.content.startswith(BOM) else b""
        self._written = self.content.removeprefix(BOM).decode()

    def keys_at(self, pointers: Collection[Pointer]) -> list[Word]:
        """Find every place where these keys are written."""
        return _at(self.keys, pointers)

    def strings_at(self, pointers: Collection[Pointer]) -> list[Word]:
        return _at(self.scalars, pointers)

    def matches_at(self, pointers: Collection[Pointer], pattern: str) -> list[Word]:
        """Find what the first group of a pattern matches within these strings."""
        search = re.compile(pattern).finditer
        return [
            Word(word.pointer, *match.span(1))
            for word in self.strings_at(pointers)
            for match in search(self._written, word.start, word.end)
        ]

    def with_name(self, name: str, words: Iterable[Word]) -> Write:
        return self._step(respelled(self._written, words, name))

    def with_dotted_key(self, table: Pointer, parts: Pointer, name: str) -> Write:
        """Put `name` in the place of a key of a table, which may be written in several parts."""
        last = next(word for word in self.keys if word.pointer == (*table, *parts))
        first = [
            word for word in self.keys if word.pointer == (*table, parts[0]) and word.start <= last.start
        ][-1]
        if not {"]", "="}.isdisjoint(self._written[first.start : last.end]):
            dotted = ".".join(map(str, parts))
            message = f"the key `{dotted}` is spread over several tables, so it cannot be renamed"
            raise refusal("author/still-used", message, self.locate(last.pointer), "write it as one key")
        return self.with_name(name, [Word(last.pointer, first.start, last.end)])

    def without(self, pointer: Pointer) -> Write:
        """Take out a key, or an item of an array."""
        return self._edited(pointer[:-1], lambda owner: owner.pop(pointer[-1]))

    def with_item(self, table: Pointer, key: str, item: str) -> Write:
        """Add an item at the end of an array, which is made if the table lacks it."""
        return self._edited(table, lambda owner: owner.setdefault(key, []).append(item))

    def _edited(self, pointer: Pointer, edit: Callable[[Any], object]) -> Write:
        import tomlkit

        # tomlkit ends the lines that it adds with LF.
        has_crlf = self._written.count("\r\n") == self._written.count("\n")
        document = tomlkit.parse(self._written.replace("\r\n", "\n") if has_crlf else self._written)
        owner: Any = document
        for step in pointer:
            owner = owner[step]
        edit(owner)
        text = document.as_string()
        return self._step(text.replace("\n", "\r\n") if has_crlf else text)

    def _step(self, text: str) -> Write:
        return Write(self.path, self.content, self._bom + text.encode())


def _at(words: Iterable[Word], pointers: Iterable[Pointer]) -> list[Word]:
    wanted = set(pointers)
    return [word for word in words if word.pointer in wanted]
