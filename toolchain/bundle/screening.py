"""Refuse a file whose bytes the author cannot have meant to ship, while they are being copied."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterable, Iterator
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Fix, refusal
from toolchain.bundle import checkout, secrets

_BOMS = b"\xef\xbb\xbf\xff\xfe"
_LFS_POINTER = re.compile(rb"version https?://\S+\s+(?:ext-.*\s+)*oid sha256:[0-9a-f]{64}\s+size \d+\s*")
# A locked file of git-annex is a link, whose target is its content where links cannot be made.
_ANNEX_POINTER = re.compile(rb"(?:/|(?:\.\./)*\.git/(?:\S+/)?)annex/objects/\S+--.*\s*")
_CONFLICT_MARKERS = (b"<", b"=", b">")
_MARKER_OR_FENCE = re.compile(rb"\n(?:(<{7,}|={7,}(?=\r?\n)|>{7,})(?=\s)| *(```|~~~))")
# The bytes that UTF-16 has for `BEGIN`, in either byte order.
_WIDE_HEADER = b"B\0E\0G\0I\0N"


def screened(chunks: Iterable[bytes], source: Path) -> Iterator[bytes]:
    """Pass the chunks of `source` on. Raises `Refused` for a placeholder, a conflict or a private key."""
    conflicts = _Conflicts(source)
    tail = b""
    is_wide = is_text = False
    for index, chunk in enumerate(chunks):
        if index == 0:
            is_wide = chunk.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
            is_text = is_wide or b"\0" not in chunk
        narrow = chunk.replace(b"\0", b"") if is_wide else chunk
        if index == 0:
            _refuse_placeholder(narrow, source)
        window = tail + narrow
        if (index == 0 and secrets.is_binary_key(chunk)) or _has_key(window, is_text=is_text):
            message = f"`{files.shown(source)}` holds a private key, which is never packed"
            help = "move the key out of the bundle"
            raise refusal("package/private-key", message, files.place(source), help)
        if is_text:
            conflicts.read(narrow.lstrip(_BOMS) if index == 0 else narrow)
        tail = window[-secrets.SPAN :]
        yield chunk
    # The last line may have no end.
    conflicts.read(b"\n")


def _has_key(window: bytes, *, is_text: bool) -> bool:
    if secrets.has_pem_key(window):
        return True
    if is_text:
        return secrets.has_headless_key(window)
    return _WIDE_HEADER in window and secrets.has_pem_key(window.replace(b"\0", b""))


def _refuse_placeholder(start: bytes, source: Path) -> None:
    """Raise `Refused` if a file that starts so only stands for the one that was meant."""
    fixes: tuple[Fix, ...] = ()
    if _LFS_POINTER.fullmatch(start.lstrip(_BOMS)):
        what = "a Git LFS pointer, not the file that it stands for"
        help = "run `git lfs pull`"
        fixes = (Fix(("git", "lfs", "pull"), destroys=False),)
    elif _ANNEX_POINTER.fullmatch(start):
        what = "a git-annex pointer, not the file that it stands for"
        help = "run `git annex get`"
    elif start.startswith(b"\0GITCRYPT\0"):
        what = "still encrypted by git-crypt"
        help = "run `git-crypt unlock`"
    elif checkout.is_link_as_text(source, start):
        what = "a link that git checked out as a text file"
        help = "name its target with `from`"
    else:
        return
    raise refusal(
        "package/placeholder", f"`{files.shown(source)}` is {what}", files.place(source), help, fixes
    )


class _Conflicts:
    """Looks for git's three conflict markers, in order. Markdown may show them in a code block."""

    def __init__(self, source: Path) -> None:
        self._source = source
        self._is_markdown = source.suffix.lower() in (".md", ".mdx", ".markdown")
        self._is_in_code_block = False
        self._markers_seen = 0
        self._open_line = b"\n"

    def read(self, chunk: bytes) -> None:
        """Read the next chunk. Raises `Refused` at the end of a conflict."""
        text = self._open_line + chunk
        end = text.rfind(b"\n")
        # Only the start of a line can be a marker, so a long line is not carried from chunk to chunk.
        self._open_line = text[end : end + 100]
        if not (self._markers_seen or self._is_markdown or b"<<<<<<<" in text):
            return
        for found in _MARKER_OR_FENCE.finditer(text, 0, end + 1):
            marker, fence = found.groups()
            if fence:
                self._is_in_code_block ^= self._is_markdown
            elif marker.startswith(_CONFLICT_MARKERS[self._markers_seen]):
                self._count_marker()

    def _count_marker(self) -> None:
        if self._markers_seen or not self._is_in_code_block:
            self._markers_seen += 1
        if self._markers_seen == len(_CONFLICT_MARKERS):
            message = f"`{files.shown(self._source)}` holds the markers of a merge conflict"
            raise refusal("package/conflict", message, files.place(self._source), "resolve the conflict")
