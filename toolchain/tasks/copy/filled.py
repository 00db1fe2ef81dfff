"""The copy for a task that `--check` cannot observe. It is filled beforehand, and compared afterwards."""

import os
import shutil
from collections.abc import Mapping

from toolchain.base import fs, paths
from toolchain.tasks import known_tools
from toolchain.tasks.copy import repository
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
        """Fill a copy in `folder`. `sources` says where the bytes of each file are."""
        super().__init__(folder, task, checkout, sources)
        self._links: dict[str, str] = {}
        """For each link in its tools, the real one. These are made last: a junction needs its target."""
        # To copy the tools is slower than to link them, but no write can then reach the real ones.
        for real, copy in self._tools():
            self._copy_tool(real, copy)
        self._copy_sources(sources)
        if with_git:
            git = known_tools.git_folders(checkout.repository)
            repository.copy_without_objects(git, self.translate(git.entry))
        self._make_links()
        self._before = self._all_stamps()
        await_tick_after(max((stamp.changed for stamp in self._before.values()), default=0))

    def changes(self) -> Changes:
        """What was written and removed in the copy since it was filled."""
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

    def _copy_sources(self, sources: Mapping[str, str]) -> None:
        """Copy the files in. A link to a file becomes that file."""
        followed = {name: paths.real(it) if os.path.isfile(it) else it for name, it in sources.items()}
        disk = Disk("/")
        states = {name: disk.state(source) for name, source in followed.items()}
        self.fill(states, lambda name, _: followed[name])

    def _make_links(self) -> None:
        """Make the links of its tools, and turn each link that leads to the repository toward the copy."""
        original = self._checkout.repository
        for path, stamp in self._all_stamps().items():
            if stamp.is_link and paths.is_within(target := paths.real(path), original):
                os.unlink(path)
                make_link(self.translate(target), path)
        for copy, real in self._links.items():
            target = paths.real(real)
            make_link(self.translate(target) if paths.is_within(target, original) else target, copy)

    def _all_stamps(self) -> dict[str, Stamp]:
        """The stamp of each file and link in the copy, but for those of git."""
        found = []
        for folder, folders, files in os.walk(self.top):
            found += [f"{paths.entered(folder)}/{name}" for name in (*folders, *files)]
            folders[:] = [it for it in folders if it != known_tools.GIT and not fs.is_link(f"{folder}/{it}")]
        return {path: stamp for path in found if (stamp := stamp_at(path)) and not stamp.is_folder}

    def _name(self, path: str) -> str:
        return paths.relative(path, self.root)
