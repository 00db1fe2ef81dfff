"""Notes that a run keeps for the next, such as the digests of unchanged files. No verdict rests on one.

A memo is one file of named tables. It stays on this machine, so marshal will do.
"""

import marshal
from collections.abc import Callable
from typing import Any, Generic, TypeVar
from zlib import crc32

from toolchain.base import atomic, fs

Value = TypeVar("Value")
Tables = dict[str, dict[str, Any]]

# A new layout of any table needs a new number, under which the old memos count as damaged.
_LAYOUT = 3
_CHECKSUM_BYTES = 4
# Every Python that Planish runs on reads this one.
_MARSHAL_VERSION = 4


class Table(Generic[Value]):
    """Values by name. `pack` turns one into plain tuples and strings, and `unpack` turns it back."""

    def __init__(
        self, memo: "Memo", name: str, pack: Callable[[Value], object], unpack: Callable[[Any], Value]
    ) -> None:
        self._rows = memo.tables.setdefault(name, {})
        self._learned = memo.learned.setdefault(name, {})
        self._pack = pack
        self._unpack = unpack

    def get(self, name: str) -> Value | None:
        row = self._rows.get(name)
        return None if row is None else self._unpack(row)

    def items(self) -> list[tuple[str, Value]]:
        return [(name, self._unpack(row)) for name, row in list(self._rows.items()) if row is not None]

    def set(self, name: str, value: Value | None) -> None:
        row = None if value is None else self._pack(value)
        if self._rows.get(name) != row:
            self._rows[name] = self._learned[name] = row


class Memo:
    def __init__(self, file: str | None = None) -> None:
        """With no file, it starts empty and is never saved."""
        self._file = file
        self.tables = self._read()
        self.learned: Tables = {}
        """The rows that were set since it was read."""

    @property
    def has_news(self) -> bool:
        return any(self.learned.values())

    def absorb(self, learned: Tables) -> None:
        """Take in what another process has learned."""
        _merge(self.tables, learned)
        _merge(self.learned, learned)

    def save(self) -> None:
        """Write what was learned. Raises `OSError`."""
        self._write(self.learned)

    def reload_row(self, name: str) -> None:
        """Take in what another run has saved under this name, in every table."""
        for table, rows in self._read().items():
            if name in rows and name not in self.learned.get(table, ()):
                self.tables.setdefault(table, {})[name] = rows[name]

    def save_row(self, name: str) -> None:
        """Write what was learned under this name, and nothing else. Raises `OSError`."""
        self._write({table: {name: rows.pop(name)} for table, rows in self.learned.items() if name in rows})

    def _write(self, news: Tables) -> None:
        if self._file and any(news.values()):
            # Reading again loses little of the notes of a run beside this one.
            tables = self._read()
            _merge(tables, news)
            body = marshal.dumps(tables, _MARSHAL_VERSION)
            atomic.write(self._file, [_checksum(body), body])

    def _read(self) -> Tables:
        try:
            with open(fs.long(self._file) if self._file else "", "rb", buffering=0) as stream:
                content = memoryview(stream.readall())
        except OSError:
            return {}
        body = content[_CHECKSUM_BYTES:]
        return marshal.loads(body) if body and content[:_CHECKSUM_BYTES] == _checksum(body) else {}


def _merge(tables: Tables, changes: Tables) -> None:
    for name, rows in changes.items():
        tables.setdefault(name, {}).update(rows)


def _checksum(body: bytes | memoryview) -> bytes:
    return crc32(body, _LAYOUT).to_bytes(_CHECKSUM_BYTES)
