"""The copy for a task that `--check` cannot observe. It is filled beforehand, and compared afterwards."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from toolchain.base import fs, paths
from toolchain.tasks import known_tools
from toolchain.tasks.copy.layers import Changes
from toolchain.tasks.copy.links import make_link
from toolchain.tasks.copy.tree import Tree
from toolchain.tasks.graph.task import Task
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.states import Stamp, await_tick_after, stamp_at


class FilledTree(Tree):
    def __init__(
        self, folder: str, task: Task, checkout: Checkout, sources: Mapping[str, str], *, with_git: bool
    ) -> None:
        """`sources` says where the bytes of each file are."""
        super().__init__(folder, task, checkout, sources)
        self._links: dict[str, str] = {}
        """The real link behind each among its tools. They come last, as a junction needs its target."""
        # This is slower than linking them, but no write can then reach the real ones.
        for real, copy in self._tools():
            self._copy_tool(real, copy)
        followed = {name: paths.real(it) if os.path.isfile(it) else it for name, it in sources.items()}
        disk = Disk("/")
        self.fill({name: disk.state(it) for name, it in followed.items()}, lambda name, _: followed[name])
        if with_git:
            self._copy_git()
        for path, stamp in self._all_stamps().items():
            if stamp.is_link and paths.is_within(target := paths.real(path), checkout.repository):
                os.unlink(path)
                make_link(self.translate(target), path)
        for copy, real in self._links.items():
            target = paths.real(real)
            leads_back = paths.is_within(target, checkout.repository)
            make_link(self.translate(target) if leads_back else target, copy)
        self._before = self._all_stamps()
        await_tick_after(max((stamp.changed for stamp in self._before.values()), default=0))

    def changes(self) -> Changes:
        after = self._all_stamps()
        written = (path for path, stamp in after.items() if self._before.get(path) != stamp)
        removed = self._before.keys() - after.keys()
        return Changes(frozenset(map(self._name, written)), frozenset(map(self._name, removed)))

    def _copy_tool(self, real: str, copy: str) -> None:
        if not os.path.isdir(real):
            shutil.copy2(real, copy)
            return
        os.mkdir(copy)
        names = os.listdir(real)
        for name in set(names).difference(self._warm_state(real, names)):
            if fs.is_link(f"{real}/{name}"):
                self._links[f"{copy}/{name}"] = f"{real}/{name}"
            else:
                self._copy_tool(f"{real}/{name}", f"{copy}/{name}")

    def _copy_git(self) -> None:
        """Give the copy a repository of its own, which borrows the objects of the real one."""
        git = known_tools.git_folders(self._checkout.repository)
        if not os.path.isdir(git.shared):
            return
        copy = self.translate(git.entry)

        def left_out(folder: str, names: list[str]) -> list[str]:
            return [name for name in names if name in _NOT_COPIED] if paths.entered(folder) in git else []

        for folder in dict.fromkeys((git.shared, git.own)):
            shutil.copytree(folder, copy, ignore=left_out, dirs_exist_ok=True)
        os.makedirs(f"{copy}/objects/info")
        Path(copy, "objects/info/alternates").write_bytes(os.fsencode(f"{git.shared}/objects\n"))

    def _all_stamps(self) -> dict[str, Stamp]:
        """Of each file and link, but for those of git."""
        found = []
        for folder, folders, files in os.walk(self.top):
            found += [f"{paths.entered(folder)}/{name}" for name in (*folders, *files)]
            folders[:] = [it for it in folders if it != known_tools.GIT and not fs.is_link(f"{folder}/{it}")]
        return {path: stamp for path in found if (stamp := stamp_at(path)) and not stamp.is_folder}

    def _name(self, path: str) -> str:
        return paths.relative(path, self.root)


_NOT_COPIED = {"objects", "worktrees", "modules", "lfs", "commondir", "gitdir", "fsmonitor--daemon.ipc"}
"""The parts of a git folder that are large, or that lead back to the real checkout."""
