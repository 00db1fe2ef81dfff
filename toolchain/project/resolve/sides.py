"""What git knows of the merge that is under way, and the two changes that `resolve` makes to its index.

A rebase, a cherry-pick, a revert and a stash are merges too, each with a base, our side and theirs.
"""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from toolchain.base import files, git
from toolchain.base.diagnostics import refusal
from toolchain.gate.compare import visible

Tree = dict[Path, str]
"""The id of each file's content."""
T = TypeVar("T")


class Three(NamedTuple, Generic[T]):
    """One thing for each side of a merge, and one for the base from which both started."""

    base: T
    ours: T
    theirs: T


class Operation(NamedTuple):
    revisions: Three[str]
    next: str
    """The command that concludes it."""


class Sides:
    """The three versions of every file of the repository. Paths are named as the project's are."""

    def __init__(self, root: Path) -> None:
        self._root = root
        top = git.ask(root, "rev-parse", "--show-toplevel")
        if not top:
            raise refusal("resolve/no-merge", "the project is in no git repository")
        self._top = Path(os.fsdecode(top.removesuffix(b"\n")))
        self._way_up = root / git.relative(self._top, root.resolve())
        self._prefix = git.relative(root.resolve(), self._top) + "/"
        self._contents: dict[str, bytes] = {}
        self._merged, self.stages = self._index("--stage")
        """The versions of the files that git left unmerged. Git has followed their renames."""
        self.unmerged = {path for stage in self.stages for path in stage}
        _, self._former_stages = self._index("--resolve-undo")
        self.staged = {path for stage in self._former_stages for path in stage} - self.unmerged
        """The files that were unmerged, and have since been declared resolved."""
        operation = self._operation()
        if operation:
            self.trees = Three(*map(self._tree, operation.revisions))
        elif self.unmerged:
            self.trees = Three(*(self._merged | stage for stage in self.stages))
        else:
            message = "no merge, rebase, cherry-pick or revert is under way, and no file is unmerged"
            raise refusal("resolve/no-merge", message)
        self.next = operation.next if operation else "git commit"
        self._revisions = operation and operation.revisions
        self.left_by_git = self._left_by_git()
        base, *sides = self.trees
        self.touched = self.unmerged | {path for side in sides for path, _ in base.items() ^ side.items()}

    def names(self) -> list[str]:
        """Say which commits are ours and theirs."""
        if not self._revisions:
            return []
        base, ours, theirs = self._revisions
        is_revert = base == "REVERT_HEAD"
        their_name = f"the undoing of {self._subject(base)}" if is_revert else self._subject(theirs)
        return [f"ours is {self._subject(ours)}", f"theirs is {their_name}"]

    def read(self, tree: Tree, paths: Collection[Path]) -> dict[Path, bytes]:
        """The content of those of the paths that a tree has, with LF line ends."""
        wanted = {tree[path]: path for path in paths if path in tree and tree[path] not in self._contents}
        for id, blob in zip(wanted, git.blobs(self._root, list(wanted)), strict=True):
            content = git.through_lfs(self._root, git.relative(wanted[id], self._root), blob or b"")
            self._contents[id] = content.replace(b"\r\n", b"\n")
        return {path: self._contents[tree[path]] for path in paths if path in tree}

    def prefetch(self, paths: Collection[Path]) -> None:
        """Read every version of these files now, so that questions about each do not each start git."""
        for tree in (*self.trees, *self.stages, self.left_by_git):
            self.read(tree, paths)

    def versions(self, path: Path) -> list[bytes | None]:
        """A file in the base, in ours and in theirs.

        If git has merged a file that one side added or moved, that result stands for all three.
        """
        if path in self.unmerged:
            trees = self.stages
        elif path in self.staged:
            trees = self._former_stages
        elif all(path in tree for tree in self.trees):
            trees = self.trees
        else:
            trees = Three(self._merged, self._merged, self._merged)
        return [self.read(tree, [path]).get(path) for tree in trees]

    def has_version(self, path: Path, content: bytes) -> bool:
        held = (self.read(tree, [path]).get(path) for tree in (*self.trees, *self.stages))
        return any(version and visible(version) == visible(content) for version in held)

    def still_unmerged(self) -> set[Path]:
        _, stages = self._index("--unmerged")
        return {path for stage in stages for path in stage}

    def unstaged(self) -> set[Path]:
        """The files of the project that are new or changed, and not staged."""
        listing = git.ask(self._root, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
        return {files.normal(self._root / name) for name in os.fsdecode(listing or b"").split("\0")[:-1]}

    def stage(self, paths: Collection[Path]) -> None:
        """Declare files resolved, as `git add` does."""
        names = {git.relative(path, self._root) for path in paths if git.is_inside(path, self._root)}
        listed = b"".join(os.fsencode(f"{name}\0") for name in sorted(names - git.ignored(self._root, names)))
        git.ask(self._root, "update-index", "--add", "--remove", "-z", "--stdin", stdin=listed)

    def unmerge(self, paths: Collection[Path]) -> None:
        """Mark files as unmerged, so that git refuses to commit."""
        rows = []
        for path in set(paths) - self.unmerged:
            name = git.relative(path.resolve(), self._top)
            held = {stage: tree[path] for stage, tree in enumerate(self.trees, 1) if path in tree}
            # Mode 0 removes the merged entry, whatever the id.
            rows += [f"0 {id} 0\t{name}\0" for id in list(held.values())[:1]]
            rows += [f"100644 {id} {stage}\t{name}\0" for stage, id in held.items()]
        git.ask(self._top, "update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)))

    def _operation(self) -> Operation | None:
        """Find the commits that are being merged. Of several candidates, the index shows the right one."""
        stated = list(self._stated_operations())
        stashes = self._words("rev-list", "--walk-reflogs", "refs/stash") if self._has("refs/stash") else []
        popped = [Operation(Three(f"{stash}^", "HEAD", stash), "git stash drop") for stash in stashes]
        candidates = stated or (popped if self.unmerged else [])
        if fitting := next(filter(self._fits_index, candidates), None):
            return fitting
        if stated or self.unmerged:
            return stated[0] if stated else None
        # Git commits at once what it takes for a clean merge.
        concluded = self._merges("HEAD^", "HEAD^2", "git commit --amend") if self._has("HEAD^2") else []
        return next(iter(concluded), None)

    def _stated_operations(self) -> Iterator[Operation]:
        # REBASE_HEAD can outlive its rebase, and the folder cannot.
        folders = (self._line("rev-parse", "--git-path", f"rebase-{kind}") for kind in ("merge", "apply"))
        is_rebase = any((self._root / folder).is_dir() for folder in folders)
        rebase = "git rebase --continue" if is_rebase else None
        if self._has("MERGE_HEAD"):
            yield from self._merges("HEAD", "MERGE_HEAD", rebase or "git commit")
        elif self._has("REVERT_HEAD"):
            for parent in self._parents("REVERT_HEAD"):
                yield Operation(Three("REVERT_HEAD", "HEAD", parent), "git revert --continue")
        elif self._has(picked := "REBASE_HEAD" if is_rebase else "CHERRY_PICK_HEAD"):
            for parent in self._parents(picked):
                yield Operation(Three(parent, "HEAD", picked), rebase or "git cherry-pick --continue")

    def _merges(self, ours: str, theirs: str, next: str) -> list[Operation]:
        bases = self._words("merge-base", "--all", ours, theirs) or [self._empty_tree()]
        return [Operation(Three(base, ours, theirs), next) for base in bases]

    def _parents(self, commit: str) -> list[str]:
        return self._words("rev-parse", f"{commit}^@") or [self._empty_tree()]

    def _fits_index(self, operation: Operation) -> bool:
        revisions = operation.revisions
        pairs = ((self.stages.base, revisions.base), (self.stages.theirs, revisions.theirs))
        return all(set(stage.values()) <= set(self._tree(revision).values()) for stage, revision in pairs)

    def _left_by_git(self) -> Tree:
        """Find what git put into the work tree, markers included, to tell later edits from it."""
        if self._revisions and self._revisions.theirs == "HEAD^2":
            again = ("merge-tree", "--write-tree", "--allow-unrelated-histories", "HEAD^", "HEAD^2")
            return self._tree((git.ask(self._root, *again, no_has_output=True) or b"").split()[0].decode())
        if self._line("rev-parse", "--verify", "--quiet", "AUTO_MERGE"):
            return self._tree("AUTO_MERGE")
        # Only git's default strategy records its result. With another, assume our file, or else theirs.
        return self.trees.theirs | self.trees.ours | self.stages.theirs | self.stages.ours

    def _index(self, option: str) -> tuple[Tree, Three[Tree]]:
        """List the index's merged files, and the versions of its unmerged ones."""
        stages: list[Tree] = [{}, {}, {}, {}]
        for (_, id, stage), path in self._rows("ls-files", "-z", option):
            stages[int(stage)][path] = id
        merged, *unmerged = stages
        return merged, Three(*unmerged)

    def _tree(self, revision: str) -> Tree:
        return {path: id for (_, _, id), path in self._rows("ls-tree", "-z", "-r", revision)}

    def _rows(self, *question: str) -> Iterator[tuple[list[str], Path]]:
        """The columns and the path of each regular file in a listing."""
        for columns, name in git.rows(self._top, *question):
            if columns[0].startswith("100"):
                inside = name.removeprefix(self._prefix)
                path = self._way_up / name if inside == name else self._root / inside
                yield columns, files.normal(path)

    def _has(self, ref: str) -> bool:
        return git.commit_of(self._root, ref) is not None

    def _empty_tree(self) -> str:
        return self._line("hash-object", "-t", "tree", "--stdin")

    def _subject(self, commit: str) -> str:
        return self._line("log", "-1", "--no-show-signature", "--format=%h (%s)", commit, "--")

    def _words(self, *question: str) -> list[str]:
        return self._line(*question).split()

    def _line(self, *question: str) -> str:
        return os.fsdecode(git.ask(self._root, *question) or b"").strip()
