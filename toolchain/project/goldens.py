"""The cases of each surface, and the golden that each one gives.

A case's data belongs to the author: it is read here, and never changed or removed.
"""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from toolchain.a2ui.lower import Screen
from toolchain.base import files
from toolchain.base.diagnostics import Findings, Refused
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.project.settings import DATA_SUFFIX, GOLDEN_SUFFIX, SURFACE_SUFFIX, is_named
from toolchain.project.skipped import resembles

STARTER_CASE = "typical"


class Case(NamedTuple):
    surface_id: str
    name: str
    data_path: Path
    golden_path: Path
    golden: bytes
    """Only the bytes are kept, because the messages take several times as much memory."""

    @property
    def messages(self) -> list[Json]:
        messages: list[Json] = jsontext.loads(self.golden)
        return messages


class Goldens:
    """What the goldens folder holds for the wanted surfaces."""

    def __init__(self, folder: Path, wanted: Callable[[str], bool] = lambda _: True) -> None:
        self.folder = folder
        self.data: dict[Path, list[Path]] = {}
        """The data files of cases, by the folder that they are in."""
        self.present: list[Path] = []
        """The goldens."""
        self.strays: list[Path] = []
        """JSON files that are named as neither."""
        names = os.listdir(folder) if files.is_folder(folder) else []
        for name in sorted(names):
            if not name.startswith(".") and wanted(name):
                self._sort_files(folder / name)

    def cases(self, screen: Screen, findings: Findings) -> dict[Path, Case | None]:
        """Lower each case of a surface, by its golden's path. A case with a mistake in its data is None."""
        folder = self.folder / screen.surface.id
        cases: dict[Path, Case | None] = {}
        for path in self.data.get(folder, ()):
            name = path.name.removesuffix(DATA_SUFFIX)
            golden = folder / (name + GOLDEN_SUFFIX)
            try:
                document = jsontext.read(path)
                content = screen.golden(document.value, document.locate)
                cases[golden] = Case(screen.surface.id, name, path, golden, content)
            except Refused as refused:
                cases[golden] = None
                findings.extend(refused.diagnostics)
        return cases

    def starter(self, screen: Screen) -> tuple[Case, bytes]:
        """Make a first case for a surface that has none. Return it, and the bytes of its data."""
        from toolchain.surface.samples import sample_data

        id = screen.surface.id
        data = sample_data(screen.surface)
        data_path = self.folder / id / (STARTER_CASE + DATA_SUFFIX)
        golden_path = data_path.with_name(STARTER_CASE + GOLDEN_SUFFIX)
        return Case(id, STARTER_CASE, data_path, golden_path, screen.golden(data)), jsontext.dumps(data)

    def report_unused(self, ids: Collection[str], findings: Findings) -> None:
        """Report each JSON file that is no case of a surface in `ids`."""
        for path in self.strays:
            message = f"`{files.shown(path)}` is not a case, so nothing checks it"
            findings.error("golden/unused-case", message, files.place(path), f"name it `CASE{DATA_SUFFIX}`")
        for folder, paths in self.data.items():
            if folder.parent != self.folder or folder.name not in ids:
                message = f"`{files.shown(folder)}` holds cases, but it is the folder of no surface"
                help = f"move them to `{files.shown(self.folder)}/ID`, or delete them"
                findings.error("golden/unused-case", message, files.place(paths[0]), help)

    def _sort_files(self, top: Path) -> None:
        """Sort the files under one entry of the goldens folder into `data`, `present` and `strays`."""
        for path in files.walk(top) if files.is_folder(top) else [top]:
            if is_named(path, DATA_SUFFIX):
                self.data.setdefault(path.parent, []).append(path)
            elif is_named(path, GOLDEN_SUFFIX):
                self.present.append(path)
            elif resembles(path, DATA_SUFFIX) or (path is not top and _is_other_json(path)):
                self.strays.append(path)


def _is_other_json(path: Path) -> bool:
    return is_named(Path(path.name.lower()), ".json") and not is_named(path, SURFACE_SUFFIX)
