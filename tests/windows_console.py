"""Run Planish in a Windows console of its own, at which a test can press Ctrl-C and read the screen."""

import ctypes
import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

PIPED = "piped.txt"
"""The file into which a piped command's output is copied as it comes."""
_CTRL_C = 0
_COLUMNS_AND_ROWS = 120 * 20


def in_console(*arguments, code_page=437, until=None, piped=False):
    """Return the exit status, and the screen or the piped text. Ctrl-C is pressed once `until` exists."""
    request = json.dumps([list(map(str, arguments)), code_page, until, piped])
    done = subprocess.run(
        [sys.executable, "-P", __file__, request],
        creationflags=subprocess.CREATE_NO_WINDOW,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=300,
    )
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


def _serve(arguments, code_page, until, piped):
    import msvcrt

    kernel = ctypes.WinDLL("kernel32")
    assert kernel.SetConsoleOutputCP(code_page)
    # A process may have inherited deafness to Ctrl-C, and would hand it on.
    kernel.SetConsoleCtrlHandler(None, False)
    signal.signal(signal.SIGINT, lambda *_: None)

    def press_when_due():
        while not Path(until).exists():
            time.sleep(0.05)
        kernel.GenerateConsoleCtrlEvent(_CTRL_C, 0)

    if until:
        threading.Thread(target=press_when_due, daemon=True).start()
    with open("CONOUT$", "wb", buffering=0) as screen:
        command = [sys.executable, "-m", "toolchain", *arguments]
        out = subprocess.PIPE if piped else screen
        with (
            subprocess.Popen(command, stdout=out, stderr=subprocess.STDOUT) as done,
            open(PIPED, "wb", 0) as copy,
        ):
            copy.writelines(done.stdout or ())
        text = ctypes.create_unicode_buffer(_COLUMNS_AND_ROWS + 1)
        handle = ctypes.c_void_p(msvcrt.get_osfhandle(screen.fileno()))
        kernel.ReadConsoleOutputCharacterW(handle, text, _COLUMNS_AND_ROWS, 0, ctypes.byref(ctypes.c_ulong()))
    print(
        json.dumps(
            [done.returncode, Path(PIPED).read_text("utf-8") if piped else " ".join(text.value.split())]
        )
    )


if __name__ == "__main__":
    _serve(*json.loads(sys.argv[1]))
