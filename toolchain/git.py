"""The few questions we ask git.

Git is optional. Without it, or outside a repository, every answer is "nothing known",
and no verdict may depend on an answer. Nothing here writes to the repository.
"""

import io
import os
import subprocess
from collections.abc import Collection
from pathlib import Path


def stored(folder: Path, paths: Collection[Path], revision: str = "HEAD") -> dict[Path, bytes]:
    """The content of each path that `revision` holds. The empty revision is the index."""
    names = {path: _relative(path, folder) for path in paths if "\n" not in str(path)}
    if not names:
        return {}
    requests = b"".join(os.fsencode(f"{revision}:./{name}\n") for name in names.values())
    answers = io.BytesIO(_ask(folder, "cat-file", "--batch", stdin=requests) or b"")
    found = {}
    for path in names:
        *about, size = answers.readline().split() or [b""]
        if size.isdigit():
            content = answers.read(int(size) + 1)[:-1]
            if about[-1] == b"blob":
                found[path] = content
    return found


def last_commit(folder: Path, paths: Collection[Path]) -> str | None:
    """The short name of the newest commit that touched any of the paths."""
    names = [_relative(path, folder) for path in paths]
    answer = _ask(
        folder, "--literal-pathspecs", "log", "-1", "--no-show-signature", "--format=%h", "--", *names
    )
    return answer.decode().strip() if answer else None


def setting(folder: Path, name: str) -> str | None:
    answer = _ask(folder, "config", "--get", name)
    return answer.decode(errors="replace").strip() if answer else None


def _relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder)).as_posix()


def _ask(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    # A hook is given GIT_DIR, under which git would take `folder` for the top of the work tree.
    environment = {name: value for name, value in os.environ.items() if name != "GIT_DIR"}
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", *arguments],
            cwd=folder,
            env=environment,
            input=stdin,
            capture_output=True,
        )
    except OSError:
        return None
    return done.stdout if done.returncode == 0 else None
