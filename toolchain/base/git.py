"""The few questions we ask git.

Git is optional. Without it, or outside a repository, every answer is "nothing known",
and no verdict may depend on an answer. Nothing here writes to the repository.
"""

import io
import os
from collections.abc import Collection, Sequence
from pathlib import Path

MOST_VERSIONS = 50


def stored(folder: Path, paths: Collection[Path], revision: str = "HEAD") -> dict[Path, bytes]:
    """The content of each path that `revision` holds. The empty revision is the index."""
    names = {path: f"{revision}:./{relative(path, folder)}" for path in paths if "\n" not in str(path)}
    found = blobs(folder, list(names.values()))
    return {path: blob for path, blob in zip(names, found, strict=True) if blob is not None}


def versions(folder: Path, path: Path) -> dict[str, bytes]:
    """What a file held, by revision, newest first: the index, then the latest commits that touched it."""
    name = relative(path, folder)
    log = ask(folder, "--literal-pathspecs", "rev-list", f"-{MOST_VERSIONS}", "HEAD", "--", name) or b""
    revisions = ["", *log.decode().split()]
    found = blobs(folder, [f"{revision}:./{name}" for revision in revisions])
    return {revision: blob for revision, blob in zip(revisions, found, strict=True) if blob}


def last_commit(folder: Path, paths: Collection[Path]) -> str | None:
    """The short name of the newest commit that touched any of the paths."""
    names = [relative(path, folder) for path in paths]
    newest = ("log", "-1", "--no-show-signature", "--format=%h")
    answer = ask(folder, "--literal-pathspecs", *newest, "--", *names)
    return answer.decode().strip() if answer else None


def head(folder: Path) -> tuple[str | None, bool | None]:
    """The commit that is checked out, and whether anything differs from it."""
    commit = ask(folder, "rev-parse", "--verify", "HEAD")
    status = ask(folder, "status", "--porcelain", "-unormal")
    dirty = None if status is None else bool(status)
    return (commit.decode().strip() if commit else None), dirty


def tracked(folder: Path) -> set[str]:
    """Every file of the repository that the index has, named from `folder`."""
    return _names(ask(folder, "ls-files", "-z", "--", ":/"))


def checked_out(folder: Path) -> set[str] | None:
    """The same, with the new files that git does not ignore. None outside a repository."""
    answer = ask(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":/")
    return None if answer is None else _names(answer)


def ignored(folder: Path, names: Collection[str]) -> set[str]:
    """Those of the files and folders that git ignores. They must lie within the repository."""
    asked = b"".join(os.fsencode(f"./{name}\0") for name in names)
    found = _names(ask(folder, "check-ignore", "-z", "--stdin", stdin=asked))
    return {name.removeprefix("./") for name in found}


def setting(folder: Path, name: str) -> str | None:
    answer = ask(folder, "config", "--get", name)
    return answer.decode(errors="replace").strip() if answer else None


def blobs(folder: Path, names: Sequence[str]) -> list[bytes | None]:
    """The content of each named object, from one run of git. None for whatever is not a file's."""
    if not names:
        return []
    requests = b"".join(os.fsencode(f"{name}\n") for name in names)
    answers = io.BytesIO(ask(folder, "cat-file", "--batch", stdin=requests) or b"")
    found: list[bytes | None] = []
    for _ in names:
        *about, size = answers.readline().split() or [b""]
        content = answers.read(int(size) + 1)[:-1] if size.isdigit() else None
        found.append(content if about[-1:] == [b"blob"] else None)
    return found


def relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder)).as_posix()


def ask(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git prints, or None if it fails or is not installed."""
    # A gate that passes asks git nothing, and so does not pay for loading this.
    import subprocess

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


def _names(answer: bytes | None) -> set[str]:
    return set(os.fsdecode(answer or b"").split("\0")) - {""}
