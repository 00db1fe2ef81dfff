"""Notes that a run keeps for the next, such as the digests of unchanged files. Any of them may be lost.

A memo is one file of named tables. It stays on this machine, so marshal will do. A save appends a
record with only the rows that changed, and the file is written anew once those outweigh the rest.
"""

import marshal
import os
from _thread import allocate_lock
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar
from zlib import crc32

from toolchain.base import atomic, fs

Value = TypeVar("Value")
Tables = dict[str, dict[str, Any]]

# A new layout of any table needs a new number, under which the old memos count as damaged.
_LAYOUT = 6
# Every Python that Planish runs on reads this one.
_MARSHAL_VERSION = 4
# The width of a file's mark, and of a record's length and checksum.
_FIELD_BYTES = 8
_SMALL_FILE_BYTES = 1 << 16


class Table(Generic[Value]):
    """Values by name. `pack` turns one into plain tuples and strings, and `unpack` turns it back."""

    def __init__(
        self, memo: "Memo", name: str, pack: Callable[[Value], object], unpack: Callable[[Any], Value]
    ) -> None:
        self.memo = memo
        self._name = name
        self._rows = memo.tables.setdefault(name, {})
        self._pack = pack
        self._unpack = unpack
        self.changes: Sequence[str] = memo.changes.setdefault(name, [])
        """The name of each row that was read or set, in order. It only grows."""

    def get(self, name: str) -> Value | None:
        row = self._rows.get(name)
        return None if row is None else self._unpack(row)

    def packed(self, name: str) -> object:
        """The value as it is kept, which is enough to compare it."""
        return self._rows.get(name)

    def items(self) -> list[tuple[str, Value]]:
        return [(name, self._unpack(row)) for name, row in list(self._rows.items()) if row is not None]

    def set(self, name: str, value: Value | None) -> None:
        row = None if value is None else self._pack(value)
        if self._rows.get(name) != row:
            self.memo.learn({self._name: {name: row}})


class _Position(NamedTuple):
    """How far a file has been read."""

    mark: bytes = b""
    """The random bytes at its start, which change when it is written anew."""
    first_end: int = 0
    end: int = 0
    """Where its last whole record ends. Anything after that is damaged."""


class Memo:
    def __init__(self, file: str | None = None) -> None:
        """With no file, it starts empty and is never saved."""
        self._file = file and fs.long(file)
        self._position = _Position()
        self._lock = allocate_lock()
        self.tables: Tables = {}
        self.learned: Tables = {}
        """The rows that were set and are not saved yet."""
        self.changes: dict[str, list[str]] = {}
        self.reload()

    @property
    def size(self) -> int:
        """How many bytes its file had."""
        return self._position.end

    def has_news(self, name: str | None = None) -> bool:
        """Whether a row of this name, or any row, is not saved yet."""
        with self._lock:
            return any(rows if name is None else name in rows for rows in self.learned.values())

    def learn(self, news: Tables) -> None:
        with self._lock:
            self._take_in(news)
            _merge(self.learned, news)

    def reload(self) -> None:
        """Take in what other runs have saved, except for the rows that this one has set."""
        with self._lock:
            self._catch_up()

    def save(self, name: str | None = None) -> None:
        """Write what was learned, or only the rows of this name. Raises `OSError`."""
        with self._lock:
            news = self.learned
            if name is not None:
                news = {table: {name: rows[name]} for table, rows in news.items() if name in rows}
            if not (self._file and any(news.values())):
                return
            self._catch_up()
            if not self._appended(self._file, _record(news)):
                tables, _ = _read(self._file, _Position())
                _merge(tables, news)
                atomic.write(self._file, [os.urandom(_FIELD_BYTES), _record(tables)])
            for table, rows in list(news.items()):
                for saved in list(rows):
                    del self.learned[table][saved]

    def _catch_up(self) -> None:
        if self._file:
            tables, self._position = _read(self._file, self._position)
            for table, rows in self.learned.items():
                for name in rows.keys() & tables.get(table, {}).keys():
                    del tables[table][name]
            self._take_in(tables)

    def _take_in(self, changes: Tables) -> None:
        _merge(self.tables, changes)
        for table, rows in changes.items():
            self.changes.setdefault(table, []).extend(rows)

    def _appended(self, file: str, record: bytes) -> bool:
        """Add a record to the file, unless that is damaged, has grown enough, or has a second name."""
        _, first_end, end = self._position
        if end and end + len(record) < 2 * first_end + _SMALL_FILE_BYTES:
            with suppress(PermissionError), open(file, "ab") as stream:
                status = os.fstat(stream.fileno())
                if status.st_size == end and status.st_nlink == 1:
                    stream.write(record)
                    return True
        return False


def _read(file: str, position: _Position) -> tuple[Tables, _Position]:
    """Read the records that follow a position. In a file that was written anew, those are all."""
    try:
        with open(file, "rb", buffering=0) as stream:
            mark = stream.read(_FIELD_BYTES)
            _, first_end, end = position if mark == position.mark else _Position()
            start = stream.seek(end or _FIELD_BYTES)
            content = memoryview(stream.readall())
    except OSError:
        return {}, _Position()
    tables: Tables = {}
    rest = content
    while body := _first_body(rest):
        _merge(tables, marshal.loads(body))
        rest = rest[2 * _FIELD_BYTES + len(body) :]
        end = start + len(content) - len(rest)
        first_end = first_end or end
    return tables, _Position(mark, first_end, end)


def _record(tables: Tables) -> bytes:
    body = marshal.dumps(tables, _MARSHAL_VERSION)
    return _head(body) + body


def _first_body(records: memoryview) -> memoryview | None:
    """The content of the first record, if that is whole."""
    head = records[: 2 * _FIELD_BYTES]
    body = records[len(head) :][: int.from_bytes(head[:_FIELD_BYTES])]
    return body if head == _head(body) else None


def _head(body: bytes | memoryview) -> bytes:
    return len(body).to_bytes(_FIELD_BYTES) + crc32(body, _LAYOUT).to_bytes(_FIELD_BYTES)


def _merge(tables: Tables, changes: Tables) -> None:
    for name, rows in changes.items():
        tables.setdefault(name, {}).update(rows)
