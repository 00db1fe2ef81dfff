"""What `fs` does on Windows. Nothing else imports this."""

import _winapi
import ctypes
import msvcrt
import os
import sys
import time
from collections.abc import Callable, Iterator
from ctypes import wintypes
from stat import (
    FILE_ATTRIBUTE_DIRECTORY,
    FILE_ATTRIBUTE_READONLY,
    S_IFDIR,
    S_IFLNK,
    S_IFREG,
    S_IREAD,
    S_ISLNK,
    S_IWRITE,
)

from toolchain.base import paths

assert sys.platform == "win32"

AnyPath = str | os.PathLike[str]

PATIENCE = 2.0
"""How many seconds to wait for a virus scanner, an indexer or an editor to close a file."""


def long(path: AnyPath) -> str:
    """The form of a path that may exceed 260 characters. Only `os.path.join` may add to it."""
    whole = os.path.abspath(path)
    if whole.startswith(("\\\\?\\", "\\\\.\\")):
        return whole
    return f"\\\\?\\UNC{whole[1:]}" if whole.startswith("\\\\") else f"\\\\?\\{whole}"


def lstat(path: AnyPath | bytes) -> os.stat_result:
    return _status(os.fsdecode(path), _OPEN_REPARSE_POINT)


def stat(path: AnyPath | bytes) -> os.stat_result:
    return _status(os.fsdecode(path), 0)


def lexists(path: AnyPath) -> bool:
    return os.path.lexists(long(path))


def open_to_read(path: str) -> int:
    """A descriptor that keeps no other program from writing, renaming or removing the file."""
    for _ in _attempts():
        handle = _create_file(long(path), _winapi.GENERIC_READ, _SHARE_ALL, None, _OPEN_EXISTING, 0, None)
        if handle != _INVALID_HANDLE:
            return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)
        if (code := ctypes.get_last_error()) != _SHARING_VIOLATION:
            break
    raise _error(code, path)


def entry_is_link(entry: os.DirEntry[str]) -> bool:
    return bool(entry.stat(follow_symlinks=False).st_reparse_tag & _NAMES_ANOTHER_FILE)


def entry_status(entry: os.DirEntry[str], *, follow_symlinks: bool = True) -> os.stat_result:
    """Ask the file itself, since a listing has no id or change time, and its sizes may be out of date."""
    return stat(entry.path) if follow_symlinks else lstat(entry.path)


def readlink(path: AnyPath) -> str:
    return paths.entered(os.readlink(long(path)))


def symlink(target: str, path: AnyPath) -> None:
    """Make a link. One to a folder's absolute path is a junction, which takes no privilege."""
    native = os.path.normpath(target)
    is_folder = os.path.isdir(long(os.path.join(os.path.dirname(path), native)))
    if is_folder and target[1:3] in (":/", ":\\"):
        _winapi.CreateJunction(native, long(path))
    else:
        os.symlink(native, long(path), is_folder)


def rename(source: AnyPath, target: AnyPath) -> None:
    _patiently(os.rename, source, target)


def replace(source: AnyPath, target: AnyPath) -> None:
    # To Windows a link to a folder is a folder, which nothing replaces.
    if os.path.isdir(long(target)) and S_ISLNK(lstat(target).st_mode):
        unlink(target)
    _patiently(os.replace, source, target)


def unlink(path: AnyPath) -> None:
    _patiently(os.unlink, path)


def rmdir(path: AnyPath) -> None:
    _patiently(os.rmdir, path)


def _patiently(call: Callable[..., None], *names: AnyPath) -> None:
    """Make a call that takes away what its last name holds, even if that is read-only or open for now."""
    unlocked = False
    for _ in _attempts():
        try:
            call(*map(long, names))
        except OSError as error:
            if not (code := error.winerror):
                raise
            if code not in _IN_USE:
                break
            unlocked = unlocked or _unlock(names[-1])
        else:
            return
    if unlocked:
        os.chmod(long(names[-1]), S_IREAD)
    raise _error(code, names[-1] if call is os.replace else names[0])


def _attempts() -> Iterator[None]:
    """Yield at once, and then after ever longer pauses until `PATIENCE` is spent."""
    deadline = time.monotonic() + PATIENCE
    pause = 0.002
    yield
    while True:
        time.sleep(pause)
        yield
        if time.monotonic() > deadline:
            return
        pause = min(2 * pause, 0.2)


def _error(code: int, path: AnyPath) -> OSError:
    return OSError(0, ctypes.FormatError(code), paths.entered(path), code)


def _unlock(path: AnyPath) -> bool:
    """Take the read-only attribute from a file or a folder. False if it had none, or keeps it."""
    try:
        if lstat(path).st_mode & S_IWRITE:
            return False
        os.chmod(long(path), S_IWRITE)
    except OSError:
        return False
    return True


def _status(path: str, flags: int) -> os.stat_result:
    if "\0" in path:
        raise ValueError("embedded null character")
    name = long(path)
    handle = _create_file(
        name, _READ_ATTRIBUTES, _SHARE_ALL, None, _OPEN_EXISTING, flags | _FOLDERS_TOO, None
    )
    if handle == _INVALID_HANDLE:
        code = ctypes.get_last_error()
        if code not in _IN_USE:
            raise _error(code, path)
        return _status_without_handle(name, flags)
    try:
        file = _FileInformation()
        times = _BasicInformation()
        tags = (wintypes.DWORD * 2)()
        if not _information(handle, ctypes.byref(file)):
            return _status_without_handle(name, flags)
        _more_information(handle, _BASIC_INFO, ctypes.byref(times), ctypes.sizeof(times))
        if file.attributes & _REPARSE_POINT:
            _more_information(handle, _ATTRIBUTE_TAG_INFO, tags, ctypes.sizeof(tags))
        changed = times.changed if _keeps_change_times(handle, file.volume) else 0
    finally:
        _winapi.CloseHandle(handle)
    number = file.index_high << 32 | file.index_low
    size = file.size_high << 32 | file.size_low
    return _result(
        (_mode(file.attributes, tags[1]), number, file.volume, file.links, 0, 0, size),
        _nanoseconds(times.written),
        _nanoseconds(changed),
    )


def _status_without_handle(name: str, flags: int) -> os.stat_result:
    """What Python can tell of a device, or of a file that we may not open. It has no change time."""
    known = os.stat(name, follow_symlinks=not flags)
    is_device = not known.st_file_attributes
    mode = known.st_mode if is_device else _mode(known.st_file_attributes, known.st_reparse_tag)
    return _result((mode, *known[1:7]), known.st_mtime_ns, 0)


def _result(fields: tuple[int, ...], modified: int, changed: int) -> os.stat_result:
    exact = {"st_atime_ns": modified, "st_mtime_ns": modified, "st_ctime_ns": changed}
    return os.stat_result((*fields, modified // 10**9, modified // 10**9, changed // 10**9), exact)


def _mode(attributes: int, reparse_tag: int) -> int:
    if reparse_tag & _NAMES_ANOTHER_FILE:
        return S_IFLNK | 0o777
    mode = S_IFDIR | 0o777 if attributes & FILE_ATTRIBUTE_DIRECTORY else S_IFREG | 0o666
    return mode & ~0o222 if attributes & FILE_ATTRIBUTE_READONLY else mode


def _nanoseconds(ticks: int) -> int:
    return ticks and (ticks - _TICKS_BEFORE_1970) * 100


def _keeps_change_times(handle: int, volume: int) -> bool:
    """FAT has no change time, and its drivers may give the time of writing in its place."""
    if volume not in _volumes:
        system = ctypes.create_unicode_buffer(32)
        _volume_information(handle, None, 0, None, None, None, system, len(system))
        _volumes[volume] = system.value in ("NTFS", "ReFS")
    return _volumes[volume]


class _FileInformation(ctypes.Structure):
    """BY_HANDLE_FILE_INFORMATION"""

    _fields_ = (
        ("attributes", wintypes.DWORD),
        ("times", wintypes.FILETIME * 3),
        ("volume", wintypes.DWORD),
        ("size_high", wintypes.DWORD),
        ("size_low", wintypes.DWORD),
        ("links", wintypes.DWORD),
        ("index_high", wintypes.DWORD),
        ("index_low", wintypes.DWORD),
    )


class _BasicInformation(ctypes.Structure):
    """FILE_BASIC_INFO"""

    _fields_ = (
        ("created", ctypes.c_int64),
        ("accessed", ctypes.c_int64),
        ("written", ctypes.c_int64),
        ("changed", ctypes.c_int64),
        ("attributes", wintypes.DWORD),
    )


_volumes: dict[int, bool] = {}

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_HANDLE = wintypes.HANDLE
_NUMBER = wintypes.DWORD
_POINTER = wintypes.LPVOID
_create_file = _kernel.CreateFileW
_create_file.argtypes = (wintypes.LPCWSTR, _NUMBER, _NUMBER, _POINTER, _NUMBER, _NUMBER, _HANDLE)
_create_file.restype = _HANDLE
_information = _kernel.GetFileInformationByHandle
_information.argtypes = (_HANDLE, _POINTER)
_more_information = _kernel.GetFileInformationByHandleEx
_more_information.argtypes = (_HANDLE, ctypes.c_int, _POINTER, _NUMBER)
_volume_information = _kernel.GetVolumeInformationByHandleW
_volume_information.argtypes = (_HANDLE, _POINTER, _NUMBER, _POINTER, _POINTER, _POINTER, _POINTER, _NUMBER)

_INVALID_HANDLE = _HANDLE(-1).value
_READ_ATTRIBUTES = 0x80
_SHARE_ALL = 7
_OPEN_EXISTING = 3
_FOLDERS_TOO = 0x02000000
_OPEN_REPARSE_POINT = 0x00200000
_REPARSE_POINT = 0x400
_BASIC_INFO = 0
_ATTRIBUTE_TAG_INFO = 9
# Links and junctions have this bit in their tag. OneDrive's placeholders, which are files, lack it.
_NAMES_ANOTHER_FILE = 0x20000000
_TICKS_BEFORE_1970 = 116_444_736_000_000_000
_ACCESS_DENIED = 5
_SHARING_VIOLATION = 32
_LOCK_VIOLATION = 33
_IN_USE = (_ACCESS_DENIED, _SHARING_VIOLATION, _LOCK_VIOLATION)
