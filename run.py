#!/usr/bin/env python3
"""Run a command in this checkout's own environment, which is set up on first use.

python3 run.py planish check
python3 run.py pytest -n auto
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")


def install(extra: str) -> None:
    """Install the project, unless this pyproject.toml was installed from this folder before."""
    stamp = VENV / f"installed{extra}"
    wanted = hashlib.sha256(bytes(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if any(path.exists() and path.read_text() == wanted for path in (stamp, VENV / "installed[dev]")):
        return
    print("Setting up .venv ...", file=sys.stderr)
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [BIN / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extra}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("pip could not install the project")
    if not str(ROOT).isascii():
        point_at_checkout()
    stamp.write_text(wanted)


def point_at_checkout() -> None:
    """Rewrite the editable install's `.pth` file in ASCII.

    It names this folder in UTF-8, which Python before 3.13 reads in the system's code page.
    """
    for path in Path(sysconfig.get_path("purelib", "venv", {"base": str(VENV)})).glob("*planish.pth"):
        path.write_text(f"import sys; sys.path.append({str(ROOT)!a})\n")


def main(command: list[str]) -> int:
    if not command:
        sys.exit(__doc__)
    # The development tools take far longer to install, and most commands need none of them.
    plain = command[0] == "planish" and {"run", "controls", "rehearse"}.isdisjoint(command[1:2])
    install("" if plain else "[dev]")
    os.environ["PATH"] = f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"
    # Left to itself, Windows looks beside this Python before it looks on PATH.
    if not (program := shutil.which(command[0])):
        sys.exit(f"there is no program called {command[0]}")
    return subprocess.call([program, *command[1:]])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
