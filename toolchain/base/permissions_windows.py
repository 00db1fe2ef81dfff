"""What `permissions` does on Windows, with access lists written in SDDL. Nothing else imports this."""

import ctypes
import msvcrt
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import byref
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPVOID, LPWSTR
from functools import cache
from typing import TypeVar

assert sys.platform == "win32"

_Pointer = TypeVar("_Pointer", LPVOID, LPWSTR)

_REVISION = 1
_FILE_OBJECT = 1
_ACCESS_LIST = 4
_NOT_INHERITED = DWORD(0x80000000 | _ACCESS_LIST)
_OWN_TOKEN = HANDLE(-4)
_TOKEN_USER = 1
_GENERIC_WRITE = 0x40000000
_CREATE_NEW = 1
_INVALID_HANDLE = HANDLE(-1).value

_ALLOWING = re.compile(r"\(A;(\w*);\w*;;;([\w-]+)\)")
# The system and its administrators can take any file, and `OW` is whoever owns it.
_NOT_OTHERS = ("SY", "BA", "LA", "OW")

_security = ctypes.WinDLL("advapi32", use_last_error=True)
_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = HANDLE


def create_private_file(path: str) -> int:
    with _private(folder=False) as attributes:
        handle = _kernel.CreateFileW(path, _GENERIC_WRITE, 0, byref(attributes), _CREATE_NEW, 0, None)
        _check(handle != _INVALID_HANDLE, path)
    return msvcrt.open_osfhandle(handle, os.O_WRONLY | os.O_NOINHERIT)


def create_private_folder(path: str) -> None:
    with _private(folder=True) as attributes:
        _check(_kernel.CreateDirectoryW(path, byref(attributes)), path)


def make_private(path: str) -> None:
    """Keep other users from a file, or from a folder and all that inherits its list."""
    entries = LPVOID()
    with _private(folder=os.path.isdir(path)) as attributes:
        descriptor = LPVOID(attributes.descriptor)
        _check(_security.GetSecurityDescriptorDacl(descriptor, byref(BOOL()), byref(entries), byref(BOOL())))
        code = _security.SetNamedSecurityInfoW(path, _FILE_OBJECT, _NOT_INHERITED, None, None, entries, None)
    if code:
        raise _error(code, path)


def is_private(path: str) -> bool:
    """Whether it was given a list of its own that lets no other user in."""
    with _freed(LPVOID()) as descriptor, _freed(LPWSTR()) as text:
        unwanted = (None,) * 4
        if _security.GetNamedSecurityInfoW(path, _FILE_OBJECT, _ACCESS_LIST, *unwanted, byref(descriptor)):
            return False
        spell = _security.ConvertSecurityDescriptorToStringSecurityDescriptorW
        _check(spell(descriptor, _REVISION, _ACCESS_LIST, byref(text), None), path)
        entries = _ALLOWING.findall(text.value or "")
    # `ID` marks an inherited entry. Each file in a user's profile has those, so they say nothing of this one.
    return bool(entries) and all(
        "ID" not in flags and who in (_user(), *_NOT_OTHERS) for flags, who in entries
    )


class _Attributes(ctypes.Structure):
    """SECURITY_ATTRIBUTES"""

    _fields_ = (("size", DWORD), ("descriptor", LPVOID), ("inherit_handle", BOOL))


@contextmanager
def _private(*, folder: bool) -> Iterator[_Attributes]:
    """A list that inherits nothing, and gives the current user everything. A folder hands it down."""
    text = f"D:P(A;{'OICI' if folder else ''};FA;;;{_user()})"
    with _freed(LPVOID()) as descriptor:
        parse = _security.ConvertStringSecurityDescriptorToSecurityDescriptorW
        _check(parse(text, _REVISION, byref(descriptor), None))
        yield _Attributes(ctypes.sizeof(_Attributes), descriptor)


@cache
def _user() -> str:
    """The current user's id. In an elevated shell, the owner of a new file is a group instead."""
    # A TOKEN_USER starts with a pointer to the id, which follows it and has at most 68 bytes.
    user = (LPVOID * 32)()
    _check(_security.GetTokenInformation(_OWN_TOKEN, _TOKEN_USER, user, ctypes.sizeof(user), byref(DWORD())))
    with _freed(LPWSTR()) as text:
        _check(_security.ConvertSidToStringSidW(LPVOID(user[0]), byref(text)))
        return str(text.value)


@contextmanager
def _freed(pointer: _Pointer) -> Iterator[_Pointer]:
    try:
        yield pointer
    finally:
        _kernel.LocalFree(pointer)


def _check(succeeded: int, path: str | None = None) -> None:
    if not succeeded:
        raise _error(ctypes.get_last_error(), path)


def _error(code: int, path: str | None) -> OSError:
    return OSError(0, ctypes.FormatError(code), path, code)
