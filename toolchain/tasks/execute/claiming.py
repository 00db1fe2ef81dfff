"""After an observed run, enter into the ledger what the task wrote besides its outputs."""

from collections.abc import Set
from pathlib import Path

from toolchain.base import git, paths
from toolchain.tasks import known_tools
from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.execute.judging import Judging
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Related, Task
from toolchain.tasks.known_tools import Role
from toolchain.tasks.observe.footprint import Footprint
from toolchain.tasks.state.ledger import Left, Leftover, Origin
from toolchain.tasks.state.states import FOLDER


def claim_leftovers(
    task: Task, footprint: Footprint, aside: Set[str], freshness: Freshness, judging: Judging, *, warm: bool
) -> None:
    """`aside` was kept out of its way. After a `warm` run, what the earlier ones made is still its own."""
    disk = freshness.checkout.disk
    ledger = freshness.checkout.ledger
    outputs = patterns.select(task.outputs)
    scratch = patterns.select(task.scratch)
    origins = {path: leftover.origin for path, leftover in ledger.leftovers(task.name).items()}

    def origin_of(name: str) -> tuple[str, Origin] | None:
        """The leftover that a written path belongs to."""
        for path in (name, *paths.parents(name)):
            if path in origins or path in aside:
                return path, origins.get(path, Origin.STATE)
        made = freshness.leftovers.outermost(task, name, footprint.created)
        state = known_tools.state_root(name, Role.WARM, Role.RESIDUE)
        if state and (not made or made == state or _is_packages(made)):
            return state, Origin.STATE
        if made:
            is_among_tools = judging.tools.is_tool_folder(paths.parent(paths.joined(disk.root, made)))
            return made, Origin.CHANGED if is_among_tools else Origin.MADE
        is_input = patterns.select(task.inputs + task.corpora).matches(name)
        return None if is_input or name in footprint.folders else (name, Origin.CHANGED)

    written = {name for name in footprint.written if not outputs.matches(name)}
    own = set(filter(scratch.matches, written))
    # A folder is no leftover by itself, but only for the files in it.
    for name in sorted(written - own - footprint.logs - footprint.folders):
        if found := origin_of(name):
            origins.setdefault(*found)
    ours = {path for path, origin in origins.items() if origin is not Origin.CHANGED}
    related = Related(freshness.plan, task)

    def is_in_a_leftover(name: str) -> bool:
        """What it writes in that of a task which it does not require is not the user's either."""
        return paths.is_in_any(name, ours) or any(it not in related for it in ledger.makers_around(name))

    # A file that it only added to may still hold bytes of the user's.
    wholly_written = written - footprint.logs - (set() if warm else footprint.read)
    own.update(filter(is_in_a_leftover, wholly_written))
    own.update(footprint.created & footprint.folders - _around_outputs(task, footprint))

    if made := [path for path, origin in origins.items() if origin is Origin.MADE and not _is_packages(path)]:
        venvs = {path for path in made if known_tools.is_marked(disk.path(path))}
        origins |= dict.fromkeys(git.ignored(Path(disk.root), made) | venvs, Origin.STATE)
    files = (ledger.other_files.get(task.name) or {}) if warm else {}
    seen = freshness.leftovers.files(task, origins)
    files |= {path: seen[path].state if path in seen else disk.state(path) for path in own}
    files |= {base: FOLDER for base, _ in scratch.included}
    ledger.other_files.set(task.name, files or None)
    left = {
        path: Leftover(origin, freshness.leftovers.digest(task, path)) for path, origin in origins.items()
    }
    # That a build tool has left nothing is worth knowing too: its tasks may then run side by side.
    ledger.left.set(task.name, Left(left) if left or known_tools.build_folders(task.argv) else None)


def _around_outputs(task: Task, footprint: Footprint) -> set[str]:
    """The folders among its outputs, and those that lead there, where others may write as well."""
    outputs = patterns.select(task.outputs)
    return {
        folder
        for folder in footprint.folders
        if outputs.matches(folder) or outputs.included.lies_under(folder)
    }


def _is_packages(path: str) -> bool:
    return paths.last_name(path) in known_tools.PACKAGES
