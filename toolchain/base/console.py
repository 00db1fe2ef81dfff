"""Make text readable on Windows, where programs print in a code page and a pipe has no encoding.

Invariant: there too, all that Planish prints or keeps as a log is UTF-8. Only `exec` hands on other bytes.
"""

import codecs
import errno
import io
import os
import sys
from contextlib import suppress

_ESCAPE_CODES = 0x4


def prepare() -> None:
    """Make our two streams give the bytes that they give on Linux, and a console obey escape codes."""
    if sys.platform != "win32":
        return
    import ctypes
    import msvcrt

    kernel = ctypes.WinDLL("kernel32")
    encoding = None if os.environ.get("PYTHONIOENCODING") else "utf-8"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")
        if stream.isatty():
            handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
            mode = ctypes.c_ulong()
            if kernel.GetConsoleMode(handle, ctypes.byref(mode)):
                kernel.SetConsoleMode(handle, mode.value | _ESCAPE_CODES)


def is_closed_pipe(error: BaseException) -> bool:
    """Whether a write failed because the reader has gone."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return True
    return isinstance(error, BrokenPipeError)


def code_pages() -> list[str]:
    """The encodings, beside UTF-8, in which programs print here. The console's comes first."""
    if sys.platform != "win32":
        return []
    import ctypes

    kernel = ctypes.WinDLL("kernel32")
    numbers = filter(None, (kernel.GetConsoleOutputCP(), kernel.GetOEMCP(), kernel.GetACP()))
    names = []
    for number in numbers:
        with suppress(LookupError):
            names.append(codecs.lookup(f"cp{number}").name)
    return [name for name in names if name != "utf-8"]


class Recoder:
    """Turns one stream into UTF-8, however it is split into chunks.

    Several programs may share a stream, so each line is judged alone: it stays if it is UTF-8,
    and is otherwise read as the console would read it. With no code page, nothing changes.
    """

    def __init__(self) -> None:
        self._code_page = next(iter(code_pages()), None)
        self._held = b""

    def feed(self, chunk: bytes, *, last: bool = False) -> bytes:
        """Return the text so far. Only half a character waits for the next chunk."""
        if self._code_page is None or (chunk.isascii() and not self._held):
            return chunk
        pieces = []
        for line in (self._held + chunk).splitlines(keepends=True):
            decoder: codecs.IncrementalDecoder = codecs.getincrementaldecoder("utf-8")()
            try:
                pieces.append(decoder.decode(line, last))
            except UnicodeDecodeError:
                decoder = codecs.getincrementaldecoder(self._code_page)("backslashreplace")
                pieces.append(decoder.decode(line, last))
            self._held = decoder.getstate()[0]
        return "".join(pieces).encode()
