"""Module descriptors, and the project file that lists them.

A descriptor says where a module's models are. This module reads that, and `descriptors` writes them.
"""

import re
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files
from toolchain.base.diagnostics import Findings, counted, listed, refusal
from toolchain.mps import jars
from toolchain.mps.document import read_elements
from toolchain.mps.markup import Element
from toolchain.mps.variables import PathVariables

PROJECT_FILE = Path(".mps/modules.xml")
SUFFIXES = (".mpl", ".msd", ".mpst", ".devkit")


class Module(NamedTuple):
    """What Planish takes from a descriptor."""

    path: Path
    kind: str
    """`language`, `solution`, `generator` or `dev-kit`."""
    id: str
    name: str
    version: int
    """A language's version; 0 for other modules."""
    source_roots: tuple[Path, ...]


def listed_descriptors(project: Path, variables: PathVariables, findings: Findings) -> list[Path]:
    """The descriptors that a project lists. Those that do not exist are one error in `findings`."""
    path = project / PROJECT_FILE
    root = read_elements(files.read(path), path)
    present = []
    missing = {}
    for entry in root.find("component", "projectModules", "modulePath"):
        descriptor = variables.expand(entry, "path", project, path)
        if descriptor and descriptor.is_file():
            present.append(descriptor)
        elif descriptor:
            missing[files.shown(descriptor)] = entry.line
    if missing:
        message = (
            f"the project lists {counted(len(missing), 'module')} that cannot be found: {listed(missing)}"
        )
        help = "restore each one, or remove it from the project in MPS"
        findings.error("mps/missing-module", message, files.place(path, next(iter(missing.values()))), help)
    return present


def read_module(path: Path, variables: PathVariables | None = None) -> Module:
    """Read a descriptor. The source roots include those of a language's generators."""
    root = read_elements(jars.read(path), path)
    if root.tag not in ("language", "solution", "generator", "dev-kit"):
        message = f"`{files.shown(path)}` is not a module descriptor: its root element is `{root.tag}`"
        raise refusal("mps/malformed", message, files.place(path, root.line))
    source_roots = []
    for owner in [root, *root.find("generators", "generator")]:
        for model_root in owner.find("models", "modelRoot"):
            if model_root.attributes.get("type", "default") == "default":
                source_roots += _source_roots(model_root, path, variables or PathVariables({}))
    about = root.attributes
    version = about.get("languageVersion", "")
    return Module(
        path,
        root.tag,
        id=about.get("uuid", ""),
        name=about.get("namespace") or about.get("name") or path.stem,
        version=int(version) if re.fullmatch("[0-9]{1,9}", version) else 0,
        source_roots=tuple(dict.fromkeys(source_roots)),
    )


def _source_roots(model_root: Element, descriptor: Path, variables: PathVariables) -> list[Path]:
    """The folders that a `modelRoot` element names, in any of the three forms that MPS has used."""

    def expand(element: Element, attribute: str) -> Path | None:
        return variables.expand(element, attribute, descriptor.parent, descriptor)

    def folder(source: Element) -> Path | None:
        if "path" in source.attributes:
            return expand(source, "path")
        content = expand(model_root, "contentPath")
        return content and files.normal(content / source.attributes.get("location", "."))

    sources = [model_root] if "path" in model_root.attributes else model_root.find("sourceRoot")
    return list(filter(None, map(folder, sources)))
