"""Set up Windows Python and Node under Debian's Wine 8, with this checkout installed, and run a command.

python3 run.py python .ci/wine.py                   set up, unless that is done
python3 run.py python .ci/wine.py planish check     then run a command here, and end Wine's server
"""

import hashlib
import os
import shutil
import struct
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest import mock

from tests import wine
from tests.driver import REPOSITORY
from toolchain.a2ui.client import npm

STEP_SECONDS = 900
COMMAND_SECONDS = 2400
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text("utf-8"))["project"]
LOCKS = sorted((REPOSITORY / "toolchain").rglob(f"*{npm.SUFFIX}"))
# Later versions of Python copy files with CopyFile2, which Wine 8 lacks.
PYTHON = "3.11"


def main(command: list[str]) -> int:
    if not os.path.exists(wine.WINE):
        step("apt-get", "update", "-qq")
        step("apt-get", "install", "-y", "-qq", "--no-install-recommends", "wine64")
    set_up()
    return run(command, COMMAND_SECONDS) if command else 0


def run(command: list[str], seconds: int) -> int:
    """Run a Windows program in this folder, show its output as it comes, and then end Wine's server."""
    # Under Wine, Python refuses a Linux file as its output, and ours may be one.
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as cat:
        try:
            return wine.start(command, stdout=cat.stdin, stderr=cat.stdin, timeout=seconds).returncode
        finally:
            wine.stop()


def set_up() -> None:
    """Make the prefix anew, unless it was made from the same script and packages."""
    wanted = fingerprint()
    if wine.READY.exists() and wine.READY.read_text() == wanted:
        return
    print(f"Setting up Wine in {wine.HOME} ...", file=sys.stderr)
    wine.stop()
    wine.READY.unlink(missing_ok=True)
    make_prefix()
    install_python_packages()
    install_npm_packages()
    wine.READY.write_text(wanted)


def fingerprint() -> str:
    sources = [REPOSITORY, PROJECT, *(path.read_bytes() for path in [Path(__file__), *LOCKS])]
    return hashlib.sha256(repr(sources).encode()).hexdigest()


def make_prefix() -> None:
    """Make a Windows 10 with Python and Node on C:, and an empty D:."""
    for folder in (wine.C.parent, wine.D):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    wine.boot()
    step(wine.WINE, "winecfg", "-v", "win10", env=wine.VARIABLES)
    wine.stop()
    # Wine gives letters to the machine's own devices as it boots.
    for link in (wine.C.parent / "dosdevices").glob("d:*"):
        link.unlink()
    (wine.C.parent / "dosdevices/d:").symlink_to(wine.D)
    # Every Rust program imports ProcessPrng. Wine 8 has it only under its older name.
    library = forwarder(b"ProcessPrng", b"advapi32.SystemFunction036")
    (wine.C / "windows/system32/bcryptprimitives.dll").write_bytes(library)
    where = ["--platform", "win-64", "--prefix", wine.C / "Python", "--channel", "conda-forge"]
    step("micromamba", "create", "--quiet", "--yes", *where, f"python={PYTHON}", "nodejs=22")


def install_python_packages() -> None:
    """Fetch Windows wheels with Linux's pip. They stay in C:\\wheels, which is the index of Windows' pip."""
    wanted = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"], "pip", "editables"]
    # pip judges markers by the system that it runs on, so it would leave these out.
    wanted += ["colorama", "pywin32"]
    pip = [sys.executable, "-m", "pip", "-qq", "--disable-pip-version-check"]
    target = ["--platform=win_amd64", f"--python-version={PYTHON}", "--only-binary=:all:"]
    step(*pip, "download", *target, "--dest", wine.C / "wheels", *wanted)
    offline = ["--no-index", "--no-deps", "--no-compile", *(wine.C / "wheels").glob("*.whl")]
    step(*pip, "install", *target, "--target", wine.C / "Python/Lib/site-packages", *offline)
    editable = ["--no-deps", "--no-build-isolation", "--editable", wine.spelled(REPOSITORY)]
    if run(["python", "-m", "pip", "install", "--quiet", *editable], STEP_SECONDS):
        sys.exit("Windows' pip could not install the project")


def install_npm_packages() -> None:
    """Fill Planish's cache on C: with Linux's npm, so that nothing under Wine needs the network."""
    (cache,) = wine.C.glob("users/*/AppData/Local")
    with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(cache), npm_config_os="win32", npm_config_cpu="x64"):
        for lock in LOCKS:
            npm.install(lock)


def forwarder(name: bytes, target: bytes) -> bytes:
    """Make a 64-bit DLL with no code, whose one export is a function of another DLL."""
    # With both alignments at one page, an address in memory is also an offset in the file.
    page = 0x1000
    image = bytearray(2 * page)
    coff = 0x44
    optional = coff + 20
    section = optional + 240
    addresses = page + 40
    names = addresses + 4
    ordinals = names + 4
    name_at = ordinals + 2
    target_at = name_at + len(name) + 1
    fields = [
        (0, "2s", b"MZ"),
        (0x3C, "I4s", 0x40, b"PE"),
        (coff, "HH", 0x8664, 1),  # x86-64, with one section
        (coff + 16, "HH", section - optional, 0x2022),  # a DLL that can load at any address
        (optional, "H", 0x20B),  # PE32+
        (optional + 24, "QII", 0x1_8000_0000, page, page),  # the base, and both alignments
        (optional + 48, "H", 6),  # the oldest Windows that may load it
        (optional + 56, "II", len(image), page),  # the sizes of the image and of its headers
        (optional + 68, "HH", 3, 0x140),  # the console subsystem; relocatable, with no executable data
        (optional + 108, "III", 16, page, page),  # 16 directories, of which the first holds the exports
        (section, "8sIIII", b".edata", page, page, page, page),
        (section + 36, "I", 0x4000_0040),  # data that can be read
        (page + 12, "7I", name_at, 1, 1, 1, addresses, names, ordinals),  # one function, with one name
        # An export whose address lies within the export directory is forwarded to the text there.
        (addresses, "II", target_at, name_at),
        (name_at, f"{len(name) + 1}s{len(target)}s", name, target),
    ]
    for offset, layout, *values in fields:
        struct.pack_into(f"<{layout}", image, offset, *values)
    return bytes(image)


def step(*command: object, env: dict[str, str] | None = None) -> None:
    subprocess.run(list(map(str, command)), env=env, timeout=STEP_SECONDS, check=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
