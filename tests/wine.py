"""Start Windows programs from Linux, in the Wine prefix that `.ci/wine.py` sets up.

Python, Node and `planish` are on drive C:, projects go on D:, and Z: is Linux's root.
"""

import os
import subprocess
from pathlib import Path, PureWindowsPath

from tests.driver import REPOSITORY, Run

TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "planish-ci")
# A prefix imports one checkout, so each worktree has its own.
HOME = TOOLS / f"wine-{REPOSITORY.name}"
C = HOME / "prefix/drive_c"
D = HOME / "d"
READY = HOME / "ready"
WINE = "/usr/lib/wine/wine64"
SERVER = "/usr/lib/wine/wineserver"

# Wine hands its variables on to Windows programs, so it gets none of ours that name a Linux path.
VARIABLES = {
    "HOME": str(HOME),
    "USER": "tester",
    "LC_ALL": "C.UTF-8",
    "PATH": os.defpath,
    "WINEPREFIX": str(C.parent),
    "WINEDEBUG": "-all",
    "WINEPATH": r"C:\Python;C:\Python\Library\bin;C:\Python\Scripts",
    # The first four would open dialogs. Wine's own ucrtbase sets no errno when a lock is refused.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b",
    "PIP_NO_INDEX": "1",
    "PIP_FIND_LINKS": r"C:\wheels",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    **{name: os.environ[name] for name in ["CI"] if name in os.environ},
}

# Under Wine, Node cannot write to a Linux pipe, so a program writes to Windows pipes that this copies.
RELAY = """
import os, sys, threading
from subprocess import DEVNULL, PIPE, Popen

def copy(pipe, descriptor):
    with open(descriptor, "wb") as stream:
        while chunk := pipe.read1():
            stream.write(chunk)
            stream.flush()

_, kind, *words = sys.argv
command = words[0] if kind == "line" else words
child = Popen(command, shell=kind == "line", stdin=DEVNULL, stdout=PIPE, stderr=PIPE)
threading.Thread(target=copy, args=(child.stderr, 2)).start()
copy(child.stdout, 1)
sys.exit(child.wait())
"""


def run(command, *, cwd=D, env=None, timeout=600):
    """Run a line of cmd.exe, or a list of words. Its output comes back with Linux's line ends."""
    done = start(command, cwd=cwd, env=env, timeout=timeout, capture_output=True)
    texts = (output.decode(errors="replace").replace("\r\n", "\n") for output in (done.stdout, done.stderr))
    return Run(done.returncode, *texts)


def planish(*arguments, **options):
    return run(["planish", *arguments], **options)


def spelled(path):
    """A Linux path as Windows programs write it."""
    drives = {"C:/": C, "D:/": D, "Z:/": Path("/")}
    drive = next(drive for drive, top in drives.items() if Path(path).is_relative_to(top))
    return str(PureWindowsPath(drive, Path(path).relative_to(drives[drive])))


def start(command, *, env=None, **options):
    """Run a command as `run` does, with the options and the result of `subprocess.run`."""
    boot()
    words = ["line", command] if isinstance(command, str) else ["words", *map(str, command)]
    relay = [WINE, r"C:\Python\python.exe", "-I", "-S", "-c", RELAY, *words]
    return subprocess.run(relay, env=VARIABLES | (env or {}), stdin=subprocess.DEVNULL, **options)


def boot():
    """Start Wine's server and services, which would otherwise hold the pipes of the first program open."""
    # The server ends by itself after five idle minutes. This call fails, harmlessly, if it is running.
    _quietly(SERVER, "-p300")
    _quietly(WINE, "cmd", "/c", "exit").check_returncode()


def stop():
    """End every program in this prefix, and its server."""
    _quietly(SERVER, "--kill")
    _quietly(SERVER, "--wait")


def _quietly(*command):
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.run(command, cwd="/", env=VARIABLES, timeout=600, **streams)
