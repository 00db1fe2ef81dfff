"""One version of some models, as a flat table of nodes.

Nothing that is private to a file is in an item: no index, no registry, and no implicit import. So a node
compares equal wherever it is saved. A model is an item too, and its roots are its children.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files
from toolchain.base.diagnostics import refusal
from toolchain.mps.markup import Attributes
from toolchain.mps.merging.elements import to_value
from toolchain.mps.nodes import NAME, REGISTRY_TAGS, ModelFile, Node, Registry
from toolchain.mps.reader import HEADER, ROOT_SUFFIX


class Key(NamedTuple):
    model: str
    node: str = ""
    """Empty for the model itself."""


class Home(NamedTuple):
    parent: Key
    role: str | None


@dataclass(frozen=True)
class Target:
    """Where a reference leads."""

    key: Key
    by_name: str | None
    """The name to look up, for a reference that has no id."""
    hint: str | None = field(compare=False)


class Feature(NamedTuple):
    """Names one value of an item. The tag is a registry's, or `model` for a part of a model's head."""

    tag: str
    key: str = ""


CONCEPT = Feature("concept")
HOME = Feature("child")
NAMED = Feature("property", NAME)
USER_OBJECTS = Feature("uo")
LOCATION = Feature("model", "location")
REFERENCE = Feature("model", "name")
SETTINGS = Feature("model", "settings")
IMPORTS = Feature("model", "imports")

Item = dict[Feature, object]


class Table:
    def __init__(self, parts: Iterable[ModelFile] = ()) -> None:
        self.items: dict[Key, Item] = {}
        """Each parent comes before its children, and those are in their saved order."""
        self.files: dict[Key, ModelFile] = {}
        """The file of each model, and of each root that has one of its own."""
        self.registry: Registry = {tag: {} for tag in REGISTRY_TAGS}
        self.imports: dict[str, Attributes] = {}
        """An import of each model that any file imports."""
        for file in sorted(parts, key=lambda file: file.path.suffix == ROOT_SUFFIX):
            self._add_file(file)

    def children(self) -> dict[Key, list[Key]]:
        found: dict[Key, list[Key]] = {key: [] for key in self.items}
        for key in self.items:
            if parent := self.parent(key):
                found.setdefault(parent, []).append(key)
        return found

    def home(self, key: Key) -> Home | None:
        home = self.items[key].get(HOME)
        return home if isinstance(home, Home) else None

    def parent(self, key: Key) -> Key | None:
        return home.parent if (home := self.home(key)) else None

    def lineage(self, key: Key) -> list[Key]:
        """The item and those around it, innermost first. It ends at a model, a circle or a lost parent."""
        keys = [key]
        while (parent := self.parent(keys[-1])) in self.items and parent not in keys:
            keys.append(parent)
        return keys

    def targets(self, key: Key) -> Iterator[tuple[Feature, Target]]:
        return ((feature, value) for feature, value in self.items[key].items() if isinstance(value, Target))

    def renumber(self, keys: dict[Key, Key]) -> None:
        """Give items other keys, and let children and references follow."""
        self.items = {keys.get(key, key): item for key, item in self.items.items()}
        self.files = {keys.get(key, key): file for key, file in self.files.items()}
        self.redirect(self.items, keys)

    def redirect(self, among: Iterable[Key], keys: dict[Key, Key]) -> None:
        """Where one of these items lies in or refers to one of `keys`, put the other key in its place."""
        for key in among:
            item = self.items[key]
            if (home := self.home(key)) and home.parent in keys:
                item[HOME] = Home(keys[home.parent], home.role)
            for feature, target in self.targets(key):
                if target.key in keys:
                    item[feature] = Target(keys[target.key], None, target.hint)

    def _add_file(self, file: ModelFile) -> None:
        model = Key(file.model_id)
        for tag, entries in file.registry.items():
            self.registry[tag] |= entries
        imports = file.imports
        self.imports |= imports
        if file.path.suffix != ROOT_SUFFIX:
            settings = [part for part in file.head.children if part.tag not in ("imports", "registry")]
            head: Item = {
                LOCATION: file.path,
                REFERENCE: file.head.attributes["ref"],
                SETTINGS: [to_value(part) for part in settings],
                IMPORTS: [id for id, entry in imports.items() if "implicit" not in entry],
            }
            self._add(model, head, file)
            self.files[model] = file
        elif model not in self.items:
            message = f"on one side of the merge, `{files.shown(file.path)}` has no `{HEADER}` beside it"
            raise refusal("mps/missing-header", message, files.place(file.path), "restore it on that side")
        for root in file.roots:
            if file.path.suffix == ROOT_SUFFIX:
                self.files[Key(file.model_id, root.id)] = file
            for node in root.walk():
                self._add(Key(file.model_id, node.id), _item(node), file)

    def _add(self, key: Key, item: Item, file: ModelFile) -> None:
        if self.items.setdefault(key, item) is not item:
            message = f"on one side of the merge, the id `{key.node or key.model}` is used twice"
            raise refusal("mps/duplicate-id", message, files.place(file.path), "delete one on that side")


def is_model_file(path: Path) -> bool:
    return path.name == HEADER or (path.suffix in (".mps", ROOT_SUFFIX) and not path.name.startswith("._"))


def _item(node: Node) -> Item:
    parent = Key(node.file.model_id, node.parent.id if node.parent else "")
    item: Item = {CONCEPT: node.concept, HOME: Home(parent, node.role)}
    item |= {Feature("property", key): value for key, value in node.properties.items()}
    for key, reference in node.references.items():
        by_name = reference.resolve if reference.node == "^" else None
        target = Key(reference.model or "", reference.node)
        item[Feature("reference", key)] = Target(target, by_name, reference.resolve)
    if node in node.file.user_objects:
        item[USER_OBJECTS] = node.file.user_objects[node]
    return item
