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
MOST_LINKS = 4


def stored(folder: Path, paths: Collection[Path], revision: str = "HEAD") -> dict[Path, bytes]:
    """The content of each path that `revision` holds. The empty revision is the index."""
    names = {path: f"{revision}:./{_relative(path, folder)}" for path in paths if "\n" not in str(path)}
    return {
        path: blob
        for path, blob in zip(names, _blobs(folder, list(names.values())), strict=True)
        if blob is not None
    }


def versions(folder: Path, path: Path) -> dict[str, bytes]:
    """What a file held, by revision, newest first: the index, then the latest commits that touched it."""
    name = _relative(path, folder)
    log = _ask(folder, "--literal-pathspecs", "rev-list", f"-{MOST_VERSIONS}", "HEAD", "--", name) or b""
    revisions = ["", *log.decode().split()]
    blobs = _blobs(folder, [f"{revision}:./{name}" for revision in revisions])
    return {revision: blob for revision, blob in zip(revisions, blobs, strict=True) if blob}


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
        self.paths: dict[Path, str] = {}
        """The object behind each regular file."""
        self._links: dict[Path, Path | None] = {}
        """Where each link leads. None for a submodule, and for a link out of the repository."""
        links: dict[Path, str] = {}
        for row in listing.split(b"\0")[:-1]:
            about, _, name = row.partition(b"\t")
            mode, _, id = about.decode().split()
            if b"/../" in b"/%s/" % name:
                continue
            if mode == "160000":
                self._links[top / os.fsdecode(name)] = None
            else:
                (links if mode == "120000" else self.paths)[top / os.fsdecode(name)] = id
        for link, written in zip(links, _blobs(folder, list(links.values())), strict=True):
            target = files.normal(link.parent / os.fsdecode(written or b""))
            self._links[link] = target if written and target.is_relative_to(top) else None

    def export(self, *places: Path) -> None:
        """Write these files, and those under these folders. A link becomes a copy of what it leads to."""
        wanted = {path: id for path, id in self._under(places, ()).items() if not path.exists()}
        for path, blob in zip(wanted, _blobs(self._folder, list(wanted.values())), strict=True):
            if blob is None:
                raise _unreadable(self._ref, f"`{_relative(path, self._top)}` is not in this clone")
            files.write(path, blob)

    def require_inside(self, *places: Path) -> None:
        """What history cannot show must not pass for something that did not exist."""
        elsewhere = [link for link, target in self._links.items() if target is None]
        for place in places:
            if not place.is_relative_to(self._top) or any(map(place.is_relative_to, elsewhere)):
                name = _relative(place, self.here)
                message = (
                    f"`{self._ref}` cannot be read: `{name}` is in a submodule or outside the repository"
                )
                help = "compare two files or bundles, with `planish diff OLD NEW`"
                raise CannotRun(Diagnostic("git/unreadable-ref", message, help=help))

    def _under(self, places: Sequence[Path], followed: tuple[Path, ...]) -> dict[Path, str]:
        prefixes = tuple(f"{place}{os.sep}" for place in places)
        found = {path: id for path, id in self.paths.items() if f"{path}{os.sep}".startswith(prefixes)}
        for link, target in self._links.items():
            if target is None or link in followed or len(followed) >= MOST_LINKS:
                continue
            beyond = [target / place.relative_to(link) for place in places if place.is_relative_to(link)]
            if f"{link}{os.sep}".startswith(prefixes) and not link.is_relative_to(target):
                beyond = [target]
            for path, id in self._under(beyond, (*followed, link)).items() if beyond else ():
                found[link / path.relative_to(target)] = id
        return found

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
