"""Versions of bundles and of WIT packages: which are valid, their order, and which are compatible.

Importing `semver` takes 5 ms, so only the functions that need it do so.
"""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from semver import Version

_NUMBER = "(?:0|[1-9][0-9]{0,19})"
_LABELS = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*"
STORED_VERSION = rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-{_LABELS})?(?:\+{_LABELS})?"
"""What `plugin.json` and a surface's call may hold: SemVer, and also padded numbers as in `1.0.0-01`.

SemVer forbids those, but signed bundles hold them and cannot be changed.
"""


def is_stored_version(text: str) -> bool:
    """Whether a packed bundle may have this version."""
    return re.fullmatch(STORED_VERSION, text) is not None


def is_semver(text: str) -> bool:
    """Whether an author may write this version, in `bundle.toml` or in WIT."""
    if not is_stored_version(text):
        return False
    if not _is_prerelease(text):
        return True
    from semver import Version

    return Version.is_valid(text)


def precedence(version: str) -> "Version":
    """A key that sorts versions as SemVer does.

    A component binary may name any text as its version. `1` and `0.2` count as `1.0.0` and `0.2.0`,
    and what is no version at all sorts as `0.0.0`.
    """
    from semver import Version

    unpadded = ".".join(map(_unpadded, _prerelease(version).split(".")))
    text = f"{_release(version)}-{unpadded}" if unpadded else _release(version)
    try:
        return Version.parse(text, optional_minor_and_patch=True)
    except ValueError:
        return Version(0)


def is_same(one: str, other: str) -> bool:
    """Whether SemVer counts the two as one version, as it does `1.0.0+a` and `1.0.0+b`."""
    return _release(one) == _release(other) and precedence(one) == precedence(other)


def track(version: str) -> str:
    """What compatible versions share: `1` for 1.x.y, `0.2` for 0.2.y, and all of any other version."""
    stable = re.fullmatch(r"(?P<track>[1-9][0-9]*|0\.[1-9][0-9]*)(\.[0-9]+)+", _without_build(version))
    return stable["track"] if stable else _without_build(version)


def may_break(old: str, new: str) -> bool:
    """Whether a move from the version `old` to `new` announces a breaking change.

    A pre-release of 1.1.0 is on the way to track 1, and so promises what 1.0.0 did.
    The pre-releases of a track's first version, such as 2.0.0, promise nothing yet.
    """
    if precedence(new) <= precedence(old):
        return False
    old_track = track(_release(old))
    if old_track != track(_release(new)):
        return True
    return _is_prerelease(old) and precedence(_release(old)) == precedence(old_track)


def _without_build(version: str) -> str:
    return version.partition("+")[0]


def _release(version: str) -> str:
    return _without_build(version).partition("-")[0]


def _prerelease(version: str) -> str:
    return _without_build(version).partition("-")[2]


def _is_prerelease(version: str) -> bool:
    return _prerelease(version) != ""


def _unpadded(label: str) -> str:
    return (label.lstrip("0") or "0") if label.isdigit() else label
