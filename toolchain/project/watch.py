"""Wait until a project's files have changed and come to rest.

This polls, which also works on network drives and in containers, where events are lost.
"""

import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path

from toolchain.base import files, fs
from toolchain.base.diagnostics import Findings, Refused
from toolchain.bundle.recipe import read_recipe
from toolchain.mps import jars
from toolchain.mps.discovery import discover, model_files
from toolchain.project.bundles import recipe_paths
from toolchain.project.settings import Project

POLL_SECONDS = 0.15

Stamps = dict[Path, tuple[int, int, int]]


def stamps(project: Project) -> Stamps:
    """Stamp every file that a build reads or writes, so that a later change to one shows."""
    paths = [project.settings_file, *project.surface_files.values()]
    if project.exporter:
        paths += project.exporter[0].parent.glob("*.py")
    # Any file or folder can vanish while an editor saves.
    for folder in filter(None, [project.surfaces, project.goldens]):
        with suppress(OSError):
            paths += model_files(folder)
    if project.models:
        with suppress(OSError):
            ignored = Findings()
            found = discover([project.models, *project.more_models], project.path_variables, ignored, ignored)
            paths += {jars.holding(path) or path for path in found.seen}
    return stamps_of(paths)


def stamps_with_bundles(project: Project) -> Stamps:
    """Stamp also each recipe, what it packs, its WIT, and the other TOML files beside it."""
    found = stamps(project)
    with suppress(OSError):
        for path in recipe_paths(project):
            found |= stamps_of(path.parent.glob("*.toml"))
            with suppress(Refused):
                recipe = read_recipe(path)
                found |= stamps_of(item.source for item in recipe.items)
                found |= stamps_of(interface.wit for interface in recipe.interfaces.values())
    return found


def stamps_of(paths: Iterable[Path]) -> Stamps:
    """Stamp each of these files, and each file in these folders."""
    found = {}
    for top in paths:
        with suppress(OSError):
            for path in files.walk(top) if files.is_folder(top) else [top]:
                with suppress(OSError):
                    status = fs.stat(path)
                    found[path] = (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
    return found


def with_own_writes(project: Project, before: Stamps, ours: Collection[Path]) -> Stamps:
    """Stamp again the paths that a build has just written or removed, which are no change."""
    others = {path: stamp for path, stamp in before.items() if path not in ours}
    return others | {path: stamp for path, stamp in stamps(project).items() if path in ours}


def wait_for_change(project: Project, before: Stamps, look: Callable[[Project], Stamps] = stamps) -> None:
    """Return once the files differ from `before`, and have stayed the same for one poll.

    `before` was taken before the last build, so a save during that build is not missed.
    """
    latest = look(project)
    while True:
        time.sleep(POLL_SECONDS)
        earlier = latest
        latest = look(project)
        if latest != before and latest == earlier:
            return
