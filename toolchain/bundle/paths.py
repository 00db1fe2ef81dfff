"""Which paths a bundle may hold: only those that name the same file on Linux, macOS and Windows."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

MAX_PATH_BYTES = 1024
MAX_NAME_BYTES = 255


def path_fault(path: str) -> str | None:
    """What is wrong with a path, if anything."""
    # Nearly every path is short and plain, and a bundle may have a quarter of a million.
    if len(path) <= MAX_NAME_BYTES and _PLAIN.fullmatch(path) and not _DEVICE.search(path):
        return None
    names = path.split("/")
    if re.search("[\ud800-\udfff]", path):
        return "is not valid UTF-8"
    too_long = len(path.encode()) > MAX_PATH_BYTES or any(len(n.encode()) > MAX_NAME_BYTES for n in names)
    faults = {
        "is empty": not path,
        "is absolute": path.startswith("/") or bool(re.match("[A-Za-z]:", path)),
        "has a backslash; write `/`": "\\" in path,
        "has a `..` part, which would leave the bundle": ".." in names,
        "has an empty or `.` part": "" in names or "." in names,
        "has a control character": bool(_CONTROL.search(path)),
        'has one of `< > : " | ? *`, which Windows forbids': bool(re.search('[<>:"|?*]', path)),
        "has a part that ends in a dot or a space, which Windows drops": any(n[-1:] in ". " for n in names),
        "has a part that Windows takes for a device": bool(_DEVICE.search(path)),
        "is not in Unicode's composed form (NFC)": not unicodedata.is_normalized("NFC", path),
        "is `-`, which programs take for standard input": path == "-",
        "is too long": too_long,
    }
    return next((fault for fault, holds in faults.items() if holds), None)


def collisions(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each path that cannot stand beside an earlier one, with the reason."""
    files: dict[str, str] = {}
    folders: dict[str, str] = {}
    for path in paths:
        key = _folded(path)
        if other := files.get(key) or folders.get(key):
            twice = files.get(key) == path
            yield path, "is listed twice" if twice else f"collides with `{other}`"
            continue
        folder = path.rpartition("/")[0]
        while folder:
            folder_key = _folded(folder)
            if folders.get(folder_key) == folder:
                break  # An earlier path has checked this folder and those above it.
            if other := files.get(folder_key) or folders.get(folder_key):
                yield path, f"is in the folder `{folder}`, which collides with `{other}`"
                break
            folders[folder_key] = folder
            folder = folder.rpartition("/")[0]
        files[key] = path


_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.-]*+(?<!\.)"
_PLAIN = re.compile(f"{_NAME}(?:/{_NAME})*")
_DEVICE = re.compile(
    r"(?:^|/)(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:[./]|$)", re.IGNORECASE
)
# Control codes, and the invisible characters that join letters or change the writing direction.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u200c-\u200f\u2028-\u202e\u2066-\u206f\ufeff]")


def _folded(path: str) -> str:
    """The form that two paths share if a file system that ignores case takes them for one."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path.upper().casefold())
