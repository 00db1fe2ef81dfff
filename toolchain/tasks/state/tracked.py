"""What git tracks. Git is asked again only once its index has changed, and not for every task."""

from pathlib import Path
from typing import NamedTuple

from toolchain.base import git, paths
from toolchain.tasks import known_tools
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.states import Stamp, clock, stamp_at


class Tracked(NamedTuple):
    """Paths are named from the checkout's root, and folded."""

    files: set[str]
    folders: set[str]
    refusal: str = ""
    """What git said if it would not answer. It then tracks nothing, as if there were no repository."""

    def has(self, path: str) -> bool:
        """Whether a path is a tracked file, or a folder that holds one."""
        return paths.folded(path) in self.files or paths.folded(path) in self.folders


class GitIndex:
    def __init__(self, checkout: Checkout) -> None:
        self._root = Path(checkout.root)
        usual = f"{known_tools.git_folders(checkout.repository).own}/index"
        self._file = paths.joined(checkout.repository, checkout.environ.get("GIT_INDEX_FILE") or usual)
        self._known: tuple[Stamp, Tracked] | None = None

    def tracked(self) -> Tracked:
        started = clock()
        stamp = stamp_at(self._file)
        if (known := self._known) and known[0] == stamp:
            return known[1]
        try:
            files = set(map(paths.folded, git.tracked(self._root)))
        except git.GitRefused as refused:
            return Tracked(set(), set(), refused.diagnostic.message)
        tracked = Tracked(files, {folder for file in files for folder in paths.parents(file)})
        if stamp and stamp.is_file and stamp.is_settled(started):
            self._known = stamp, tracked
        return tracked
