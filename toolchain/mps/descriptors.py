"""Write the files that MPS needs around models: module descriptors, and the files of a project.

`modules` reads them. A descriptor is only ever added to, and keeps its comments and its line ends.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from lxml import etree

from toolchain.mps import markup
from toolchain.mps.document import Xml
from toolchain.mps.markup import Element
from toolchain.mps.nodes import CORE, CORE_NAME

MIGRATION_FILE = Path(".mps/migration.xml")

_VERSION_LISTS = ("languageVersions", "dependencyVersions")
# The parts of a descriptor, in the order in which MPS saves them.
_PARTS = ("models", "facets", "accessoryModels", "generators", "sourcePath", "dependencies", *_VERSION_LISTS)
# MPS 2024.1 refuses a later baseline. The later migrations have nothing to do in a new project.
_MIGRATIONS = {
    "jetbrains.mps.ide.mpsmigration.v_2024_3.LangResourceImport4Migration": "executed",
    "jetbrains.mps.ide.mpsmigration.v_2026_1.UpdateConceptMethodCall": "executed",
    "project.baseline.version": "241",
}


class Descriptor:
    """A descriptor that can be added to. A module is named by its reference, `UUID(name)`."""

    def __init__(self, content: bytes) -> None:
        """Parse a descriptor that `modules.read_module` has accepted."""
        self._root = etree.fromstring(content, etree.XMLParser(resolve_entities=False))
        self._newline = "\r\n" if b"\r\n" in content else "\n"
        self.is_changed = False

    def has_facet(self) -> bool:
        return self._root.find("facets/facet") is not None

    def add_java_facet(self) -> None:
        """Give the module a place for what MPS generates. Without one, Make fails."""
        extends_mps = "yes" if self._root.tag == "language" else "no"
        attributes = {"type": "java", "compile": "mps", "classes": "mps", "ext": extends_mps}
        facet = self._add("facets", "facet", attributes)
        etree.SubElement(facet, "classes", {"generated": "true", "path": "${module}/classes_gen"})

    def uses_language(self, id: str) -> bool:
        entries = self._root.iterfind("languageVersions/language")
        return any(entry.get("slang", "").startswith(f"l:{id}:") for entry in entries)

    def use_language(self, id: str, name: str, version: int) -> None:
        self._list("languageVersions", "language", {"slang": f"l:{id}:{name}", "version": str(version)})

    def dependencies(self) -> dict[str, bool]:
        """The id of each module that it depends on, and whether it passes that on to its own dependents."""
        return {
            _module_id(entry): entry.get("reexport") == "true"
            for entry in self._root.iterfind("dependencies/dependency")
        }

    def depend_on(self, module: str) -> None:
        self._add("dependencies", "dependency", {"reexport": "false"}).text = module
        self.list_module(module)

    def list_module(self, module: str) -> None:
        """Record the version of a module that it can see."""
        self._list("dependencyVersions", "module", {"reference": module, "version": "0"})

    def include(self, other: "Descriptor") -> None:
        """Add the facet, the dependencies and the versions that another has and this one lacks."""
        if not self.has_facet():
            self.add_java_facet()
        for entry in other._root.iterfind("dependencies/dependency"):
            if _module_id(entry) not in self.dependencies():
                self.depend_on(entry.text or "")
        for part in _VERSION_LISTS:
            for entry in other._root.iterfind(f"{part}/*"):
                self._list(part, str(entry.tag), dict(entry.items()))

    def print(self) -> bytes:
        etree.indent(self._root)
        text = etree.tostring(self._root.getroottree(), encoding="unicode", pretty_print=True)
        spaced = re.sub(r"(?<! )/>", " />", text)
        return f"{markup.DECLARATION}\n{spaced}\n".replace("\n", self._newline).encode()

    def _list(self, part: str, tag: str, attributes: dict[str, str]) -> None:
        """Add an entry to a list of versions, unless one has its name. MPS sorts those by name."""
        versions = self._part(part)
        if _listed_name(etree.Element(tag, attributes)) not in map(_listed_name, versions):
            self._add(part, tag, attributes)
            versions[:] = sorted(versions, key=_listed_name)

    def _add(self, part: str, tag: str, attributes: dict[str, str]) -> Xml:
        self.is_changed = True
        return etree.SubElement(self._part(part), tag, attributes)

    def _part(self, tag: str) -> Xml:
        """Find a child of the root, or add it in its place."""
        part = self._root.find(tag)
        if part is None:
            earlier = _PARTS[: _PARTS.index(tag)]
            after = [index + 1 for index, child in enumerate(self._root) if child.tag in earlier]
            part = etree.Element(tag)
            self._root.insert(max(after, default=0), part)
        return part


def new_solution(id: str, name: str) -> Descriptor:
    """Start the descriptor of a solution that keeps its models in `models`."""
    descriptor = _new("solution", {"name": name, "uuid": id}, f"{id}({name})")
    descriptor.use_language(CORE, CORE_NAME, 2)
    return descriptor


def new_language(id: str, name: str, version: int) -> Descriptor:
    """Start the descriptor of a language that keeps its models in `models`."""
    attributes = {"namespace": name, "uuid": id, "languageVersion": str(version)}
    return _new("language", attributes, f"{id}({name})", "accessoryModels", "extendedLanguages")


def print_project(descriptors: Sequence[str]) -> bytes:
    """A `.mps/modules.xml` for descriptors given relative to the project."""
    entries = (Element("modulePath", {"path": f"$PROJECT_DIR$/{path}", "folder": ""}) for path in descriptors)
    return _print_component("MPSProject", Element("projectModules", {}, *entries))


def print_migrations() -> bytes:
    """A `.mps/migration.xml`. Without one, MPS takes a project for one of 2021 and asks to migrate it."""
    entries = (Element("entry", {"key": key, "value": value}) for key, value in _MIGRATIONS.items())
    return _print_component("MigrationProperties", *entries)


def _new(kind: str, attributes: dict[str, str], reference: str, *empty_parts: str) -> Descriptor:
    source_root = Element("sourceRoot", {"location": "models"})
    model_root = Element("modelRoot", {"contentPath": "${module}", "type": "default"}, source_root)
    parts = (Element("models", {}, model_root), *map(Element, empty_parts))
    descriptor = Descriptor(markup.print_element(Element(kind, attributes | {"moduleVersion": "0"}, *parts)))
    descriptor.add_java_facet()
    descriptor.list_module(reference)
    return descriptor


def _module_id(dependency: Xml) -> str:
    return (dependency.text or "").partition("(")[0].strip()


def _listed_name(entry: Xml) -> str:
    """The name in an entry of a list of versions: that of `l:UUID:name` or of `UUID(name)`."""
    return re.split("[:(]", entry.get("slang") or entry.get("reference") or "")[-1].removesuffix(")")


def _print_component(name: str, *parts: Element) -> bytes:
    component = Element("component", {"name": name}, *parts)
    return markup.print_element(Element("project", {"version": "4"}, component), ending="")
