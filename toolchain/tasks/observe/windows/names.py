"""What the name in a system call stands for. Such a name is in NT's spelling, as in `\\??\\C:\\a.txt`."""

import re
from enum import Enum, auto
from typing import NamedTuple

from toolchain.base import paths


class Kind(Enum):
    FILE = auto()
    STREAM = auto()
    """A second content that NTFS keeps beside a file's own, as in `a.txt:Zone.Identifier`."""
    PIPE = auto()
    NOTHING = auto()
    """A device, which like `/dev` is never part of a result, or a name that no file can have."""
    UNKNOWN = auto()


class Named(NamedTuple):
    kind: Kind
    path: str = ""
    """In our spelling."""


_DOS_DEVICES = r"(?:/\?\?|/DosDevices|/GLOBAL\?\?)"
_GLOBAL_ROOT = re.compile(rf"^{_DOS_DEVICES}/GLOBALROOT(?=/)", re.I)
_PIPE = re.compile(rf"(?:{_DOS_DEVICES}/(?:pipe|mailslot)|/Device/(?:NamedPipe|Mailslot))(?:/+|$)(.*)", re.I)
_ON_DRIVE = re.compile(rf"{_DOS_DEVICES}/([A-Z]:/.*)", re.I)
_ON_SHARE = re.compile(rf"(?:{_DOS_DEVICES}/UNC|/Device/Mup)(/[^/]+/[^/]+)(.*)", re.I)
_ON_VOLUME = re.compile(rf"({_DOS_DEVICES}/Volume[^/]+|/Device/HarddiskVolume\d+|/SystemRoot)(/.*)", re.I)
_DEVICE = re.compile(rf"(?:{_DOS_DEVICES}|/Device)/(?:[^/]+/?|(?:Afd|ConDrv|DeviceApi|Null)/.*)", re.I)
_OWN_CONTENT = re.compile(r"::\$DATA$|:(\$I30)?:\$INDEX_ALLOCATION$", re.I)
_FORBIDDEN = re.compile(r'[*?<>"|\x00-\x1f]')


def parse(name: str) -> Named:
    """Say what kind of thing an NT name stands for, and give its path in our spelling."""
    name = _GLOBAL_ROOT.sub("", name.replace("\\", "/"))
    if match := _ON_DRIVE.fullmatch(name):
        return _file(match[1])
    if match := _PIPE.fullmatch(name):
        return Named(Kind.PIPE, match[1].lower()) if match[1] else Named(Kind.NOTHING)
    if match := _ON_SHARE.fullmatch(name):
        share, rest = match.groups()
        if share.lower().endswith(("/pipe", "/mailslot")):
            return Named(Kind.PIPE, f"/{share}{rest}")
        return _file(f"/{share}{rest or '/'}")
    if match := _ON_VOLUME.fullmatch(name):
        root = paths.real(f"//?/GLOBALROOT{match[1]}/".replace("/", "\\"))
        return _file(root.rstrip("/") + match[2]) if root[1:3] == ":/" else Named(Kind.UNKNOWN, name)
    if not name or _FORBIDDEN.search(name.removeprefix("/??")) or _DEVICE.fullmatch(name):
        return Named(Kind.NOTHING)
    return Named(Kind.UNKNOWN, name)


def _file(path: str) -> Named:
    if _FORBIDDEN.search(path):
        return Named(Kind.NOTHING)
    path = paths.joined("", paths.entered(_OWN_CONTENT.sub("", path)))
    return Named(Kind.STREAM if ":" in path[2:] else Kind.FILE, path)
