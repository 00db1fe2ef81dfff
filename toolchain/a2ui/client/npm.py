"""Find Node, and install locked npm packages once into the user's cache.

A lock is a `package-lock.json` under the name `*.npm.json`, as `relock.py` writes it.

Invariant: nothing is installed but what a lock names by version and digest, and no install script runs.
"""

import json
import subprocess
from pathlib import Path

from toolchain.base import atomic, files, fs, programs
from toolchain.base.diagnostics import CannotRun, Diagnostic

SUFFIX = ".npm.json"

_OPTIONS = (
    "--ignore-scripts",
    # The renderer and its Markdown plugin declare peer ranges that do not meet.
    "--legacy-peer-deps",
    # esbuild's binary is an optional package, which a user's `.npmrc` may omit.
    "--include=optional",
    "--no-audit",
    "--no-fund",
    "--no-update-notifier",
    "--loglevel=error",
)


def program(name: str) -> str:
    """Find `node` or `npm` on PATH."""
    if path := programs.find(name):
        return path
    message = f"the A2UI client runs in Node, and `{name}` is not on PATH"
    raise CannotRun(Diagnostic("client/no-node", message, help="install Node.js 20 or later, with npm"))


def install(lock: Path) -> Path:
    """Install the packages of a lock, and return the folder that holds `node_modules`."""
    locked = files.read(lock)
    folder = files.user_cache() / "npm" / files.digest(locked)[:16]
    if folder.is_dir():
        return folder
    draft = Path(atomic.draft_beside(str(folder)))
    try:
        files.write(draft / "package-lock.json", locked)
        run(draft, requested(locked), "ci")
        try:
            fs.rename(draft, folder)
        except OSError:
            # Another run may have finished the same install first.
            if not folder.is_dir():
                raise
    finally:
        fs.remove_tree(draft)
    return folder


def requested(locked: bytes) -> dict[str, str]:
    """List the packages that a lock was made for, each with its version."""
    return dict(json.loads(locked)["packages"][""]["dependencies"])


def run(folder: Path, packages: dict[str, str], *arguments: str) -> None:
    """Make the folder a project that depends on the packages, and run npm in it."""
    files.write(folder / "package.json", json.dumps({"name": "locked", "dependencies": packages}).encode())
    args, env = programs.command([program("npm"), *arguments, *_OPTIONS], cwd=str(folder))
    done = subprocess.run(args, env=env, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        notes = tuple(done.stderr.decode(errors="replace").strip().splitlines()[:6])
        names = ", ".join(f"{name}@{version}" for name, version in packages.items())
        raise CannotRun(Diagnostic("client/install-failed", f"npm could not install {names}", notes=notes))
