"""Install the peers once, into the user's cache."""

import sys
from pathlib import Path

from benchmarks.timing import process
from toolchain.base import files


def from_pypi(program: str, *packages: str) -> Path:
    folder = files.user_cache() / "peers" / program
    if not (folder / "bin" / program).exists():
        process(sys.executable, "-m", "venv", folder)()
        process(folder / "bin/pip", "install", *packages)()
    return folder / "bin" / program


def from_npm(program: str) -> Path:
    """The native binary, so that the peer does not pay for starting Node."""
    from toolchain.a2ui.client import npm

    folder = npm.install(Path(__file__).with_name(program + npm.SUFFIX))
    found = (path for path in folder.rglob(program) if path.is_file() and not path.is_symlink())
    binary = max(found, key=lambda path: path.stat().st_size)
    binary.chmod(0o755)
    return binary
