"""The few questions we ask git.

Git is optional. Without it, or outside a repository, every answer is "nothing known".
A git that refuses to answer is another matter, and raises `GitRefused` with git's own words.
No question here changes the repository, though git may fetch an object that a partial clone or LFS lacks.
"""

import io
import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from toolchain.base import locations
from toolchain.base.diagnostics import CannotRun, Diagnostic, Fix
from toolchain.base.paths import absolute, real
from toolchain.base.paths import relative as relative_text

MOST_VERSIONS = 50
_MOST_NOTES = 8
# A hook is given GIT_DIR, under which git would take any folder for the top of the work tree.
_UNSET = ("GIT_DIR", "GIT_LFS_SKIP_SMUDGE")
_LFS_POINTER = rb"version https://git-lfs\S+\r?\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\r?\nsize \d+\s*"


class GitRefused(CannotRun):
    """There is a repository, and git would not or could not answer from it."""


def stored(folder: Path, paths: Collection[Path]) -> dict[Path, bytes]:
    """The content of each path that the last commit holds.

    A git that refuses holds nothing, so call `require_answers` before refusing anything on that ground.
    """
    names = {path: relative(path, folder) for path in paths if is_inside(path, folder)}
    if not names:
        return {}
    # Git would search a folder anew for each `HEAD:PATH`, so one listing gives the ids of them all.
    around = relative(Path(os.path.commonpath(list(map(absolute, names)))), folder)
    try:
        listing = rows(folder, "--literal-pathspecs", "ls-tree", "-r", "-z", "HEAD", "--", around)
        listed = {name: id for (_, _, id), name in listing}
        ids = {path: listed[name] for path, name in names.items() if name in listed}
        found = blobs(folder, list(ids.values()))
    except GitRefused:
        return {}
    return {path: blob for path, blob in zip(ids, found, strict=True) if blob is not None}


def require_answers(folder: Path) -> None:
    """Raise `GitRefused` if there is a repository whose last commit git will not read."""
    commit_of(folder, "HEAD")


def versions(folder: Path, path: Path, *, elsewhere: bool = False) -> dict[str, bytes]:
    """What a file held, by revision, newest first: the index, then the latest commits that touched it.

    With `elsewhere`, these are the commits that only other branches have.
    """
    name = relative(path, folder)
    if not is_inside(path, folder):
        return {}
    revisions = [""]
    if commit := commit_of(folder, "HEAD"):
        reach = ("--branches", "--remotes", f"^{commit}") if elsewhere else (commit,)
        log = ask(folder, "--literal-pathspecs", "rev-list", f"-{MOST_VERSIONS}", *reach, "--", name) or b""
        revisions += log.decode().split()
    found = blobs(folder, [f"{revision}:./{name}" for revision in revisions])
    return {revision: blob for revision, blob in zip(revisions, found, strict=True) if blob}


def last_commit(folder: Path, paths: Collection[Path]) -> str | None:
    """The short name of the newest commit that touched any of the paths. It is only ever a hint."""
    names = [relative(path, folder) for path in paths]
    newest = ("log", "-1", "--no-show-signature", "--format=%h")
    answer = _hint(folder, "--literal-pathspecs", *newest, "--", *names)
    return answer.decode().strip() if answer else None


def head(folder: Path) -> tuple[str | None, bool | None]:
    """The commit that is checked out, and whether anything differs from it."""
    status = ask(folder, "status", "--porcelain", "-unormal")
    dirty = None if status is None else bool(status)
    return commit_of(folder, "HEAD"), dirty


def commit_of(folder: Path, ref: str) -> str | None:
    """The commit that a ref names, if it names one."""
    answer = ask(folder, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    return answer.decode().strip() if answer else None


def left_out(folder: Path) -> set[str]:
    """The files that a sparse checkout keeps out of the working tree, named from `folder`."""
    tagged = _names(ask(folder, "ls-files", "-z", "-t", "--", ":/"))
    skipped = (row.removeprefix("S ") for row in tagged if row.startswith("S "))
    return {name for name in skipped if not os.path.lexists(folder / name)}


def tracked(folder: Path) -> set[str]:
    """Every file of the repository that the index has, named from `folder`."""
    return _names(ask(folder, "ls-files", "-z", "--", ":/"))


def executable_bits(folder: Path) -> dict[str, bool]:
    """Whether the index has each regular file as executable, named from `folder`."""
    index = rows(folder, "ls-files", "-z", "--stage", "--", ":/")
    return {name: mode == "100755" for (mode, _, _), name in index if mode.startswith("100")}


def checked_out(folder: Path) -> set[str] | None:
    """The `tracked` files, with the new ones that git does not ignore. None outside a repository."""
    answer = ask(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":/")
    return None if answer is None else _names(answer)


def ignored(folder: Path, names: Collection[str]) -> set[str]:
    """Those of the files and folders that git is known to ignore. They must lie within the repository."""
    asked = b"".join(os.fsencode(f"./{name}\0") for name in names)
    found = _names(_hint(folder, "check-ignore", "-z", "--stdin", stdin=asked))
    return {name.removeprefix("./") for name in found}


def setting(folder: Path, name: str) -> str | None:
    answer = _hint(folder, "config", "--get", name)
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


def rows(folder: Path, *question: str) -> list[tuple[list[str], str]]:
    """The columns and the name in each row that `ls-tree -z` or `ls-files -z --stage` prints."""
    listing = os.fsdecode(ask(folder, *question) or b"").split("\0")[:-1]
    return [(columns.split(), name) for columns, _, name in (row.partition("\t") for row in listing)]


def lfs_digest(content: bytes) -> str | None:
    """The SHA-256 of the file that `content` stands for, if it is a pointer of Git LFS."""
    pointer = re.fullmatch(_LFS_POINTER, content)
    return pointer[1].decode() if pointer else None


def through_lfs(folder: Path, name: str, content: bytes) -> bytes:
    """The file that a pointer of Git LFS stands for. Any other content is returned as it is."""
    if not lfs_digest(content):
        return content
    try:
        found = ask(folder, "lfs", "smudge", "--", name, stdin=content)
    except GitRefused as refused:
        notes = (refused.diagnostic.message, *refused.diagnostic.notes)
    else:
        if found is not None and not lfs_digest(found):
            return found
        notes = ()
    message = f"`{name}` is in Git LFS, and its content is not at hand"
    help = "install git-lfs, and run `git lfs fetch --all`"
    fix = Fix(("git", "lfs", "fetch", "--all"), destroys=False)
    raise GitRefused(Diagnostic("git/refused", message, help=help, notes=notes, fixes=(fix,)))


def relative(path: Path, folder: Path) -> str:
    """Name a path from a folder, with `/` on every system, as git does."""
    return relative_text(absolute(path), absolute(folder))


def ask(folder: Path, *arguments: str, stdin: bytes = b"", no_has_output: bool = False) -> bytes | None:
    """Run git, and return its output. None if it is not installed, or there is no repository.

    Git answers "no" with the exit status 1. That gives None too, unless `no_has_output` is set.
    """
    # A gate that passes asks git nothing, and so does not pay for loading this.
    import subprocess

    from toolchain.base import programs

    environment = {name: value for name, value in os.environ.items() if name not in _UNSET}
    environment["LC_ALL"] = "C"
    try:
        args, env = programs.command(["git", "--no-optional-locks", *arguments], environment)
        done = subprocess.run(args, cwd=folder, env=env, input=stdin, capture_output=True)
    except OSError:
        return None
    said = done.stderr.decode(errors="replace")
    # Git reports a damaged object as an error, and may still exit as if the object were merely absent.
    if done.returncode in (0, 1) and not re.search("^(error|fatal|git): ", said, re.MULTILINE):
        return None if done.returncode and not no_has_output else done.stdout
    if _is_no_repository(folder, said):
        return None
    first, *rest = [line.strip() for line in said.splitlines() if line.strip()] or ["it gave no reason"]
    command = next(argument for argument in arguments if not argument.startswith("-"))
    notes = tuple(rest[:_MOST_NOTES])
    raise GitRefused(Diagnostic("git/refused", f"`git {command}` refused: {first}", notes=notes))


def _hint(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """Ask a question for which "nothing known" is a safe answer, even from a git that refuses."""
    with suppress(GitRefused):
        return ask(folder, *arguments, stdin=stdin)
    return None


def _is_no_repository(folder: Path, said: str) -> bool:
    """Whether git failed for want of a repository. It says the same of one whose HEAD is damaged."""
    top = _top(folder)
    if top is None or "up to mount point" in said:
        return True
    was_searched = "GIT_CEILING_DIRECTORIES" not in os.environ
    return "not a git repository (or any" in said and not (was_searched and (top / ".git/objects").is_dir())


def is_inside(path: Path, folder: Path) -> bool:
    """Whether a path is in the repository of `folder`. Git refuses a question about any other."""
    top = _top(folder)
    named = Path(os.path.normpath(folder.resolve() / relative(path, folder)))
    return top is not None and named.is_relative_to(top)


def _top(folder: Path) -> Path | None:
    top = locations.repository_top(real(folder))
    return Path(top) if top else None


def _names(answer: bytes | None) -> set[str]:
    return set(os.fsdecode(answer or b"").split("\0")) - {""}
