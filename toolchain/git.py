"""The few questions we ask git.

Git is optional. Without it, or outside a repository, every answer is "nothing known",
and no verdict may depend on an answer. The exception is a `Snapshot`, which was asked for
by name and cannot be done without. Nothing here writes to the repository.
"""

import io
import os
import subprocess
from collections.abc import Collection, Sequence
from pathlib import Path

from toolchain import files
from toolchain.diagnostics import CannotRun, Diagnostic

MOST_VERSIONS = 50


def stored(folder: Path, paths: Collection[Path], revision: str = "HEAD") -> dict[Path, bytes]:
    """The content of each path that `revision` holds. The empty revision is the index."""
    names = {path: f"{revision}:./{_relative(path, folder)}" for path in paths if "\n" not in str(path)}
    return {
        path: blob
        for path, blob in zip(names, _blobs(folder, list(names.values())), strict=True)
        if blob is not None
    }


def versions(folder: Path, path: Path) -> list[bytes]:
    """What the index and the latest commits that touched a file hold for it."""
    name = _relative(path, folder)
    log = _ask(folder, "--literal-pathspecs", "rev-list", f"-{MOST_VERSIONS}", "HEAD", "--", name) or b""
    return [
        blob
        for blob in _blobs(folder, [f"{commit}:./{name}" for commit in ("", *log.decode().split())])
        if blob
    ]


def last_commit(folder: Path, paths: Collection[Path]) -> str | None:
    """The short name of the newest commit that touched any of the paths."""
    names = [_relative(path, folder) for path in paths]
    answer = _ask(
        folder, "--literal-pathspecs", "log", "-1", "--no-show-signature", "--format=%h", "--", *names
    )
    return answer.decode().strip() if answer else None


def head(folder: Path) -> tuple[str | None, bool | None]:
    """The commit that is checked out, and whether anything differs from it."""
    commit, status = (
        _ask(folder, "rev-parse", "--verify", "HEAD"),
        _ask(folder, "status", "--porcelain", "-unormal"),
    )
    return commit.decode().strip() if commit else None, None if status is None else bool(status)


def setting(folder: Path, name: str) -> str | None:
    answer = _ask(folder, "config", "--get", name)
    return answer.decode(errors="replace").strip() if answer else None


class Snapshot:
    """The repository at the merge base of HEAD and a ref, to be written into `top` piece by piece."""

    def __init__(self, folder: Path, ref: str, top: Path) -> None:
        self._folder, self._top = folder, top
        prefix = _ask(folder, "rev-parse", "--show-prefix")
        if prefix is None:
            raise _unreadable(ref, "git is not installed, or this is no repository")
        tip = _ask(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        if not tip:
            raise _unreadable(ref, "git knows no such commit")
        base = _ask(folder, "merge-base", tip.decode().strip(), "HEAD")
        if not base:
            raise _unreadable(ref, "it shares no history with HEAD here")
        self.commit, self._ref = base.decode().strip(), ref
        self.here = top / os.fsdecode(prefix.removesuffix(b"\n"))
        """Where `folder` is in the snapshot."""
        listing = _ask(folder, "ls-tree", "-r", "-z", "--full-tree", self.commit)
        if listing is None:
            raise _unreadable(ref, "its files cannot be listed")
        rows = (row.partition(b"\t") for row in listing.split(b"\0") if row.startswith(b"100"))
        self.paths = {
            top / os.fsdecode(name): about.split()[2].decode()
            for about, _, name in rows
            if b"/../" not in b"/%s/" % name
        }
        """The object behind each regular file."""

    def export(self, *places: Path) -> None:
        """Write these files, and those under these folders."""
        prefixes = tuple(f"{place}{os.sep}" for place in places)
        wanted = [path for path in self.paths if f"{path}{os.sep}".startswith(prefixes) and not path.exists()]
        for path, blob in zip(
            wanted, _blobs(self._folder, [self.paths[path] for path in wanted]), strict=True
        ):
            if blob is None:
                raise _unreadable(self._ref, f"`{_relative(path, self._top)}` is not in this clone")
            files.write(path, blob)

    def in_working_tree(self, path: Path) -> Path:
        return self._folder / _relative(path, self.here)


def _unreadable(ref: str, reason: str) -> CannotRun:
    help = "in CI, fetch the whole history: a shallow clone often lacks the merge base"
    return CannotRun(Diagnostic("git/unreadable-ref", f"`{ref}` cannot be read: {reason}", help=help))


def _blobs(folder: Path, names: Sequence[str]) -> list[bytes | None]:
    requests = b"".join(os.fsencode(f"{name}\n") for name in names)
    answers = io.BytesIO((_ask(folder, "cat-file", "--batch", stdin=requests) if names else None) or b"")
    found: list[bytes | None] = []
    for _ in names:
        *about, size = answers.readline().split() or [b""]
        content = answers.read(int(size) + 1)[:-1] if size.isdigit() else None
        found.append(content if about[-1:] == [b"blob"] else None)
    return found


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
