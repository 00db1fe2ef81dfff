"""The wrapping of an entry under `ac/`: an `ActionResult` of Bazel's remote execution API.

bazel-remote refuses anything else there. The entry is the message's standard output, and each blob
that it needs is an output file. So bazel-remote keeps those blobs as long as the entry is used, and
answers with a miss once it has dropped one. It also adds fields of its own, which are skipped here.
"""

from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

# The numbers of the fields in remote_execution.proto.
_RESULT_OUTPUT_FILES = 2
_RESULT_STDOUT_RAW = 5
_FILE_PATH = 1
_FILE_DIGEST = 2
_DIGEST_HASH = 1
_DIGEST_SIZE_BYTES = 2

# The wire types of Protocol Buffers. An `ActionResult` has fields of these two only.
_NUMBER = 0
_BYTES = 2


class ActionResult(NamedTuple):
    entry: bytes
    sizes: dict[str, int]
    """The size of each blob, by digest."""

    def encode(self) -> bytes:
        fields = []
        for digest, size in sorted(self.sizes.items()):
            blob = _field(_DIGEST_HASH, digest.encode()) + _field(_DIGEST_SIZE_BYTES, size)
            file = _field(_FILE_PATH, digest.encode()) + _field(_FILE_DIGEST, blob)
            fields.append(_field(_RESULT_OUTPUT_FILES, file))
        return b"".join([*fields, _field(_RESULT_STDOUT_RAW, self.entry)])


def decode_action_result(content: bytes) -> ActionResult | None:
    """Read the message, or return None if it is damaged."""
    try:
        sizes = {}
        for file in _Message(content).every(_RESULT_OUTPUT_FILES):
            blob = _Message(_Message(file).last(_FILE_DIGEST))
            sizes[blob.last(_DIGEST_HASH).decode()] = blob.numbers.get(_DIGEST_SIZE_BYTES, 0)
        return ActionResult(_Message(content).last(_RESULT_STDOUT_RAW), sizes)
    except ValueError:
        return None


class _Message:
    """The fields of one message, by number."""

    def __init__(self, content: bytes) -> None:
        self.numbers: dict[int, int] = {}
        self._bytes: dict[int, list[bytes]] = {}
        stream = BytesIO(content)
        while stream.tell() < len(content):
            field, wire_type = divmod(_read_varint(stream), 8)
            value = _read_varint(stream)
            if wire_type == _NUMBER:
                self.numbers[field] = value
            elif wire_type == _BYTES and value <= len(content) - stream.tell():
                self._bytes.setdefault(field, []).append(stream.read(value))
            else:
                raise ValueError("a field is cut short, or is of an unknown type")

    def every(self, field: int) -> list[bytes]:
        return self._bytes.get(field, [])

    def last(self, field: int) -> bytes:
        return self._bytes.get(field, [b""])[-1]


def _field(field: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return bytes([field * 8 + _NUMBER, *_varint(value)])
    return bytes([field * 8 + _BYTES, *_varint(len(value))]) + value


def _varint(value: int) -> Iterator[int]:
    """Yield seven bits a byte, lowest first. The top bit says that more follow."""
    while value > 0x7F:
        yield value & 0x7F | 0x80
        value >>= 7
    yield value


def _read_varint(stream: BytesIO) -> int:
    value = 0
    for shift in range(0, 64, 7):
        if not (byte := stream.read(1)):
            break
        value |= (byte[0] & 0x7F) << shift
        if byte[0] <= 0x7F:
            return value
    raise ValueError("a number is cut short, or is too long")
