"""Find Node, and install pinned npm packages once into the user's cache."""

import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from toolchain.base import atomic, files
from toolchain.base.diagnostics import CannotRun, Diagnostic


def program(name: str) -> str:
    """Find `node` or `npm` on PATH."""
    if path := shutil.which(name):
        return path
    message = f"the A2UI client runs in Node, and `{name}` is not on PATH"
    raise CannotRun(Diagnostic("client/no-node", message, help="install Node.js 20 or later, with npm"))


def install(packages: Sequence[str]) -> Path:
    """Install the packages, each given as `NAME@VERSION`. Return the folder that holds `node_modules`."""
    folder = files.user_cache() / "npm" / files.digest(" ".join(packages).encode())[:16]
    if folder.is_dir():
        return folder
    draft = Path(atomic.draft_beside(str(folder)))
    files.write(draft / "package.json", b'{"private": true}\n')
    quiet = ["--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"]
    try:
        # The renderer and its Markdown plugin declare peer ranges that do not meet.
        command = [program("npm"), "install", "--ignore-scripts", "--legacy-peer-deps", *quiet, *packages]
        done = subprocess.run(command, cwd=draft, stdin=subprocess.DEVNULL, capture_output=True)
        if done.returncode:
            notes = tuple(done.stderr.decode(errors="replace").strip().splitlines()[:6])
            message = f"npm could not install {', '.join(packages)}"
            raise CannotRun(Diagnostic("client/install-failed", message, notes=notes))
        try:
            draft.rename(folder)
        except OSError:
            # Another run may have finished the same install first.
            if not folder.is_dir():
                raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return folder
