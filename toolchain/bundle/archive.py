"""Bundles as zips.

`zipfile` reads the directory, but the members are read here, because it believes their
stated sizes. Whatever two unzip programs could see differently is refused: bytes that
belong to no member, a local name that differs, or a stream longer than it claims.
"""

import io
import os
import stat
import struct
import sys
import zipfile
import zlib
from bisect import bisect
from collections.abc import Iterator
from pathlib import Path

from zlib_ng.zlib_ng import crc32

from toolchain.base import files
from toolchain.base.diagnostics import Refused, clipped, refusal
from toolchain.bundle.contents import CHUNK, MAX_FILE_BYTES, MAX_FILES, Contents, too_large, too_many_files

MAX_DIRECTORY_BYTES = 32 * files.MIB

# The zip format's own numbers, from PKWARE's APPNOTE.
_EARLIEST_DATE = (1980, 1, 1, 0, 0, 0)
_MADE_ON_UNIX = 3
_MODE_SHIFT = 16
_FLAG_ENCRYPTED = 0x1
_FLAG_STREAMED = 0x8
_FLAG_UTF8 = 0x800
_LOCAL_MAGIC = b"PK\3\4"
_LOCAL_HEADER = struct.Struct("<4s2xHH4xIIIHH")
_END_MAGIC = b"PK\5\6"
_END_RECORD_BYTES = 22
_SIZE_IS_IN_ZIP64 = 0xFFFFFFFF
# A streamed member is followed by its sizes, in 32 or 64 bits, with or without a magic number.
_DESCRIPTOR_BYTES = (12, 16, 20, 24)
_EXTRA_HEADER = struct.Struct("<HH")
_UNICODE_PATH_TAG = 0x7075
# In a Unicode path field, a version and a checksum come before the name.
_UNICODE_PATH_PREFIX_BYTES = 5


def write_zip(contents: Contents, path: Path) -> None:
    """Write the files as a zip that has the same bytes on every machine.

    Nothing is compressed, because zlib's builds differ in their output.
    """
    with zipfile.ZipFile(path, "x") as archive:
        for name in sorted(contents.names):
            info = zipfile.ZipInfo(name, _EARLIEST_DATE)
            info.create_system = _MADE_ON_UNIX
            info.external_attr = (stat.S_IFREG | 0o644) << _MODE_SHIFT
            with archive.open(info, "w") as member:
                for chunk in contents.chunks(name):
                    member.write(chunk)


class Archive(Contents):
    def __init__(self, location: Path) -> None:
        super().__init__(location)
        self._members: dict[str, tuple[zipfile.ZipInfo, int]] = {}
        self._folders: set[str] = set()
        self._stream = _Bounded(location)
        try:
            self._read_directory()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._stream.close()

    def chunks(self, name: str, limit: int = MAX_FILE_BYTES) -> Iterator[bytes]:
        info, _ = self._members[name]
        self._spend(name, info.file_size, limit)
        size = checksum = 0
        is_stored = info.compress_type == zipfile.ZIP_STORED
        for chunk in self._stored(name) if is_stored else self._inflated(name):
            size += len(chunk)
            if size > info.file_size:
                message = f"`{name}` holds more than the {info.file_size:,} bytes that the zip states"
                raise too_large(message, self.place(name))
            checksum = crc32(chunk, checksum)
            yield chunk
        if (size, checksum) != (info.file_size, info.CRC):
            self.damaged.add(name)

    def _stored(self, name: str) -> Iterator[bytes]:
        info, start = self._members[name]
        end = start + info.compress_size
        for offset in range(start, end, CHUNK):
            yield self._at(offset, min(CHUNK, end - offset))

    def _inflated(self, name: str) -> Iterator[bytes]:
        # A negative window size tells zlib that the stream has no header.
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        try:
            for block in self._stored(name):
                while not inflater.unused_data and (chunk := inflater.decompress(block, CHUNK)):
                    yield chunk
                    block = inflater.unconsumed_tail
                if inflater.unused_data:
                    break
        except zlib.error:
            raise self._malformed(f"`{name}` cannot be inflated") from None
        if not inflater.eof or inflater.unused_data:
            raise self._malformed(f"`{name}` does not end where the zip says")

    def _read_directory(self) -> None:
        """List the members, and require them to fill the file with no gap."""
        try:
            with zipfile.ZipFile(self._stream) as archive:
                infos = archive.infolist()
        except (zipfile.BadZipFile, ValueError, OverflowError, NotImplementedError, struct.error, OSError):
            raise self._malformed("its directory cannot be read") from None
        if len(infos) > MAX_FILES:
            raise too_many_files(files.place(self.location))
        end_record = self._stream.seek(0, io.SEEK_END) - len(archive.comment) - _END_RECORD_BYTES
        if self._at(end_record, len(_END_MAGIC)) != _END_MAGIC:
            raise self._malformed("something follows its end")
        infos.sort(key=lambda info: info.header_offset)
        offsets = [*(info.header_offset for info in infos), archive.start_dir]
        if offsets[0] != 0:
            raise self._malformed("something comes before its first member")
        for info, end in zip(infos, offsets[1:], strict=True):
            self._add(info, min(end, archive.start_dir))
        # A folder's own entry is harmless only if some file needs that folder anyway.
        in_order = sorted(self.names)
        for folder in self._folders:
            first = bisect(in_order, folder)
            if first == len(in_order) or not in_order[first].startswith(folder):
                self.names.add(folder)

    def _add(self, info: zipfile.ZipInfo, end: int) -> None:
        """Record one member, whose bytes must stop at the offset `end`."""
        # Without the UTF-8 flag, `zipfile` decodes a name as code page 437, where most programs meant UTF-8.
        is_utf8 = info.flag_bits & _FLAG_UTF8 or info.orig_filename.isascii()
        raw_name = info.orig_filename.encode("utf-8" if is_utf8 else "cp437")
        name = raw_name.decode(errors="surrogateescape")
        start = self._data_offset(info, raw_name, end, clipped(name, 200))
        # The kind is 0 in a zip that was made without Unix modes.
        kind = stat.S_IFMT(info.external_attr >> _MODE_SHIFT)
        if name in self._members:
            message = f"the zip holds `{clipped(name, 200)}` twice"
            raise refusal("package/duplicate-member", message, files.place(self.location))
        self._members[name] = (info, start)
        if name.endswith("/") and kind in (0, stat.S_IFDIR) and not info.file_size:
            self._folders.add(name)
        elif kind in (0, stat.S_IFREG) or name.endswith("/"):
            self.names.add(name)
        else:
            self.irregular[name] = "a link" if kind == stat.S_IFLNK else "a device, pipe or folder"

    def _data_offset(self, info: zipfile.ZipInfo, raw_name: bytes, end: int, name: str) -> int:
        """Compare a member's own header with the directory, and return where its data starts."""
        wanted = _LOCAL_HEADER.size + len(raw_name)
        header = self._at(info.header_offset, wanted) if info.header_offset < end else b""
        if len(header) < wanted:
            raise self._malformed(f"`{name}` overlaps another member")
        magic, flags, method, checksum, packed_size, size, name_length, extra_length = (
            _LOCAL_HEADER.unpack_from(header)
        )
        is_readable = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if (flags | info.flag_bits) & _FLAG_ENCRYPTED or not is_readable:
            raise self._malformed(f"`{name}` is encrypted, or neither stored nor deflated")

        streamed = flags & _FLAG_STREAMED
        packed_size_agrees = packed_size in (info.compress_size, _SIZE_IS_IN_ZIP64)
        size_agrees = size in (info.file_size, _SIZE_IS_IN_ZIP64)
        data_agrees = streamed or (packed_size_agrees and size_agrees and checksum == info.CRC)
        name_agrees = name_length == len(raw_name) and header.endswith(raw_name)
        if not (data_agrees and name_agrees and magic == _LOCAL_MAGIC and method == info.compress_type):
            raise self._malformed(f"the two headers of `{name}` disagree")
        extra_offset = info.header_offset + wanted
        if info.extra or extra_length:
            other_names = {*_unicode_names(info.extra), *_unicode_names(self._at(extra_offset, extra_length))}
            if other_names - {raw_name}:
                raise self._malformed(f"`{name}` has a second name")

        start: int = extra_offset + extra_length
        gap = end - start - info.compress_size
        if gap not in (_DESCRIPTOR_BYTES if streamed else (0,)):
            raise self._malformed(f"`{name}` is not followed directly by the next member")
        return start

    def _at(self, offset: int, size: int) -> bytes:
        if sys.platform == "win32":
            with self._lock:
                self._stream.seek(offset)
                return self._stream.read(size)
        return os.pread(self._stream.fileno(), size, offset)

    def _malformed(self, fault: str) -> Refused:
        message = f"`{files.shown(self.location)}` is not a sound zip: {fault}"
        help = "fetch it again, or pack it again"
        return refusal("package/malformed", message, files.place(self.location), help)


class _Bounded(io.BufferedReader):
    """A zip file that refuses a huge read, because `zipfile` reads a directory of any size in one piece."""

    def __init__(self, location: Path) -> None:
        super().__init__(io.FileIO(location))
        self._location = location

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_DIRECTORY_BYTES:
            raise too_many_files(files.place(self._location))
        return super().read(size)


def _unicode_names(extra: bytes) -> Iterator[bytes]:
    """The names in Info-ZIP's Unicode path fields, which some programs prefer to the real one."""
    offset = 0
    while offset + _EXTRA_HEADER.size <= len(extra):
        tag, size = _EXTRA_HEADER.unpack_from(extra, offset)
        body = offset + _EXTRA_HEADER.size
        if tag == _UNICODE_PATH_TAG:
            yield extra[body + _UNICODE_PATH_PREFIX_BYTES : body + size]
        offset = body + size
