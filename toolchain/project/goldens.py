"""The cases of each surface, and the golden that each one gives.

A case's data belongs to the author: it is read here, and never changed or removed.
"""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from toolchain import files, jsontext
from toolchain.a2ui.lower import Lowering, lower
from toolchain.diagnostics import Findings
from toolchain.gate import Artifact
from toolchain.jsontext import Json
from toolchain.project.settings import is_named
from toolchain.surface.reader import Source

DATA_SUFFIX, GOLDEN_SUFFIX = ".data.json", ".a2ui.json"
STARTER_CASE = "typical"


@dataclass(frozen=True)
class Case:
    surface_id: str
    name: str
    golden_path: Path
    messages: list[Json]


class Goldens:
    """What the goldens folder holds."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.data: dict[Path, list[Path]] = {}
        """By the folder that they are in."""
        self.present: list[Path] = []
        self.strays: list[Path] = []
        for path in files.walk(folder):
            if is_named(path, DATA_SUFFIX):
                self.data.setdefault(path.parent, []).append(path)
            elif is_named(path, GOLDEN_SUFFIX):
                self.present.append(path)
            elif path.suffix.lower() == ".json" and path.parent != folder and not path.name.startswith("."):
                self.strays.append(path)

    def cases(self, source: Source, lowering: Lowering, findings: Findings) -> dict[Path, Case | None]:
        """By the golden's path. A case with a mistake in its data is None."""
        cases: dict[Path, Case | None] = {}
        for path in self.data.get(self.folder / source.surface.id, ()):
            name = path.name.removesuffix(DATA_SUFFIX)
            golden = path.with_name(name + GOLDEN_SUFFIX)
            cases[golden] = None
            with findings.collecting():
                document = files.read_json(path)
                messages = lower(source.surface, document.value, lowering, document.locate)
                cases[golden] = Case(source.surface.id, name, golden, messages)
        return cases

    def starter(self, source: Source, lowering: Lowering) -> tuple[Case, bytes]:
        """A first case for a surface that has none, and the bytes of its data."""
        from toolchain.surface.samples import sample_data

        id, data = source.surface.id, sample_data(source.surface)
        golden = self.folder / id / (STARTER_CASE + GOLDEN_SUFFIX)
        return Case(id, STARTER_CASE, golden, lower(source.surface, data, lowering)), jsontext.dumps(data)

    def report_unused(self, ids: Collection[str], findings: Findings) -> None:
        for path in self.strays:
            message = f"`{files.shown(path)}` is not a case, so nothing checks it"
            findings.warn("golden/unused-case", message, files.place(path), f"name it `CASE{DATA_SUFFIX}`")
        for folder, paths in self.data.items():
            if folder.parent != self.folder or folder.name not in ids:
                message = f"`{files.shown(folder)}` holds cases, but it is the folder of no surface"
                help = f"move them to `{files.shown(self.folder)}/ID`, or delete them"
                findings.warn("golden/unused-case", message, files.place(paths[0]), help)


def data_path(case: Case) -> Path:
    return case.golden_path.with_name(case.name + DATA_SUFFIX)


def artifact(case: Case, source: Source) -> Artifact:
    return Artifact(jsontext.dumps(case.messages), (*source.files, data_path(case)), source_kind="case")
