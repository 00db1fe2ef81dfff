"""Bundles as zips.

`zipfile` reads the directory, but the members are read here, because it believes their
stated sizes. Whatever two unzip programs could see differently is refused: bytes that
belong to no member, a local name that differs, or a stream longer than it claims.
"""

import io
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Refused, clipped, refusal
from toolchain.bundle.contents import CHUNK, MAX_FILE_BYTES, MAX_FILES, Contents, too_large, too_many_files

MAX_DIRECTORY_BYTES = 32 * files.MIB


def write_zip(contents: Contents, path: Path) -> None:
    """The same bytes on every machine, so nothing is compressed: zlib's builds differ in their output."""
    with zipfile.ZipFile(path, "x") as archive:
        for name in sorted(contents.names):
            info = zipfile.ZipInfo(name, (1980, 1, 1, 0, 0, 0))
            info.create_system, info.external_attr = 3, 0o100644 << 16
            with archive.open(info, "w") as member:
                for chunk in contents.chunks(name):
                    member.write(chunk)


class Archive(Contents):
    def __init__(self, location: Path) -> None:
        super().__init__(location)
        self._members: dict[str, tuple[zipfile.ZipInfo, int]] = {}
        self._folders: set[str] = set()
        self._stream = _Bounded(io.FileIO(location))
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
        for chunk in self._stored(name) if info.compress_type == zipfile.ZIP_STORED else self._inflated(name):
            if (size := size + len(chunk)) > info.file_size:
                message = f"`{name}` holds more than the {info.file_size:,} bytes that the zip states"
                raise too_large(message, self.place(name))
            checksum = zlib.crc32(chunk, checksum)
            yield chunk
        if (size, checksum) != (info.file_size, info.CRC):
            self.damaged.add(name)

    def _stored(self, name: str) -> Iterator[bytes]:
        info, start = self._members[name]
        end = start + info.compress_size
        for offset in range(start, end, CHUNK):
            yield self._at(offset, min(CHUNK, end - offset))

    def _inflated(self, name: str) -> Iterator[bytes]:
        inflater = zlib.decompressobj(-15)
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
        try:
            with zipfile.ZipFile(self._stream) as archive:
                infos, directory, comment = archive.infolist(), archive.start_dir, archive.comment
        except MemoryError:
            raise too_many_files(files.place(self.location)) from None
        except (zipfile.BadZipFile, ValueError, OverflowError, NotImplementedError, struct.error, OSError):
            raise self._malformed("its directory cannot be read") from None
        if len(infos) > MAX_FILES:
            raise too_many_files(files.place(self.location))
        if self._at(self._stream.seek(0, io.SEEK_END) - len(comment) - 22, 4) != b"PK\5\6":
            raise self._malformed("something follows its end")
        infos.sort(key=lambda info: info.header_offset)
        offsets = [*(info.header_offset for info in infos), directory]
        if offsets[0] != 0:
            raise self._malformed("something comes before its first member")
        for info, end in zip(infos, offsets[1:], strict=True):
            self._add(info, end)
        # A folder's own entry is harmless only if some file needs that folder anyway.
        if self._folders:
            needed = {name[: cut.end()] for name in self.names for cut in re.finditer("/", name)}
            self.names.update(self._folders - needed)

    def _add(self, info: zipfile.ZipInfo, end: int) -> None:
        # Without the UTF-8 flag, `zipfile` decodes a name as code page 437, where most programs meant UTF-8.
        raw_name = info.orig_filename.encode("utf-8" if info.flag_bits & 0x800 else "cp437")
        name = raw_name.decode(errors="surrogateescape")
        start = self._data_offset(info, raw_name, end, clipped(name, 200))
        kind = stat.S_IFMT(info.external_attr >> 16)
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
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise self._malformed(f"`{name}` is encrypted, or neither stored nor deflated")
        header = self._at(info.header_offset, _LOCAL.size) if info.header_offset < end else b""
        if len(header) < _LOCAL.size:
            raise self._malformed(f"`{name}` overlaps another member")
        magic, flags, method, packed, size, name_length, extra_length = _LOCAL.unpack(header)
        local = self._at(info.header_offset + _LOCAL.size, name_length + extra_length)
        streamed = flags & 8
        sizes_agree = packed in (info.compress_size, _ZIP64) and size in (info.file_size, _ZIP64)
        rest_agrees = magic == b"PK\3\4" and method == info.compress_type and local[:name_length] == raw_name
        if not (rest_agrees and (streamed or sizes_agree)):
            raise self._malformed(f"the two headers of `{name}` disagree")
        extras = (info.extra, local[name_length:])
        if any(other != raw_name for extra in extras for other in _unicode_names(extra)):
            raise self._malformed(f"`{name}` has a second name")
        start = info.header_offset + _LOCAL.size + name_length + extra_length
        # A streamed member is followed by its sizes, in one of four forms.
        if end - start - info.compress_size not in ((12, 16, 20, 24) if streamed else (0,)):
            raise self._malformed(f"`{name}` is not followed directly by the next member")
        return int(start)

    def _at(self, offset: int, size: int) -> bytes:
        with self._lock:
            self._stream.seek(offset)
            return self._stream.read(size)

    def _malformed(self, fault: str) -> Refused:
        message = f"`{files.shown(self.location)}` is not a sound zip: {fault}"
        help = "fetch it again, or pack it again"
        return refusal("package/malformed", message, files.place(self.location), help)


_LOCAL = struct.Struct("<4s2xHH8xIIHH")
_ZIP64 = 0xFFFFFFFF


class _Bounded(io.BufferedReader):
    """`zipfile` reads a directory of whatever size the file claims."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > MAX_DIRECTORY_BYTES:
            raise MemoryError
        return super().read(size)


def _unicode_names(extra: bytes) -> Iterator[bytes]:
    """The names in Info-ZIP's Unicode path fields, which some programs prefer to the real one."""
    offset = 0
    while offset + 4 <= len(extra):
        tag, size = struct.unpack_from("<HH", extra, offset)
        if tag == 0x7075:
            yield extra[offset + 9 : offset + 4 + size]
        offset += 4 + size
