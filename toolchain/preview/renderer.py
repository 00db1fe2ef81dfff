"""Bundle the official Lit elements of `@a2ui/web_core` into one script, once, in the user's cache."""

import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

from toolchain.a2ui.client import npm, player
from toolchain.base import files, programs
from toolchain.base.diagnostics import CannotRun, Diagnostic
from toolchain.formats import jsontext

ASSETS = Path(__file__).parent / "assets"
# This locks the same web_core as `--client` runs, so that the gallery draws what the check passes.
LOCK = Path(__file__).with_name("renderer.npm.json")


@dataclass(frozen=True)
class Renderer:
    script: str
    """Defines the global `A2UI`, which holds the exports of the sources in `load_renderer`."""
    notices: str
    """The licence of each package in the script."""


def load_renderer() -> Renderer:
    """Read the renderer from the user's cache, bundling it first if it is not there."""
    sources = (ASSETS / "entry.js", player.DRIVER / "catalog.mjs", ASSETS / "placeholder.js")
    entry = b"".join(map(files.read, sources))
    bundler = files.read(ASSETS / "bundle.cjs")
    key = files.digest(b"\0".join([files.read(LOCK), entry, bundler]))
    path = files.user_cache() / "renderer" / f"{key[:16]}.json"
    if not path.is_file():
        files.write(path, jsontext.dumps(asdict(_bundle(entry))))
    return Renderer(**jsontext.Document(files.read(path), files.shown(path)).value)


def _bundle(entry: bytes) -> Renderer:
    args, env = programs.command([npm.program("node"), str(ASSETS / "bundle.cjs")])
    done = subprocess.run(args, env=env, cwd=npm.install(LOCK), input=entry, capture_output=True)
    if done.returncode:
        notes = tuple(done.stderr.decode(errors="replace").strip().splitlines()[:6])
        message = "esbuild could not bundle the renderer"
        raise CannotRun(Diagnostic("preview/bundle-failed", message, notes=notes))
    return Renderer(**jsontext.Document(done.stdout).value)
