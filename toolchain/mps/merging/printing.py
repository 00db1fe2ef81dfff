"""Print merged nodes into files, each with the registry and the imports that its nodes need."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from toolchain.base import files
from toolchain.base.diagnostics import refusal
from toolchain.mps import writer
from toolchain.mps.markup import Attributes, Element
from toolchain.mps.merging.elements import to_element
from toolchain.mps.merging.nodes import Merge
from toolchain.mps.merging.table import (
    CONCEPT,
    IMPORTS,
    LOCATION,
    NAMED,
    REFERENCE,
    SETTINGS,
    USER_OBJECTS,
    Key,
    Target,
)
from toolchain.mps.nodes import ModelFile, Node, Reference
from toolchain.mps.reader import HEADER


def print_models(merge: Merge) -> dict[Path, bytes]:
    """Print every file of the merged models. One that says what a side's file says keeps those bytes."""
    printer = _Printer(merge)
    contents: dict[Path, bytes] = {}
    for model in (key for key in merge.result.items if not key.node):
        for path, content in printer.model(model):
            if contents.setdefault(path, content) is not content:
                message = f"each side has another model in `{files.shown(path)}`"
                raise refusal("resolve/cannot-merge", message, files.place(path), "rename one on its branch")
    return contents


class _Printer:
    def __init__(self, merge: Merge) -> None:
        self.sides = list(merge.sides.values())
        self.base = merge.base
        self.table = merge.result
        self.items: dict[Key, dict[Any, Any]] = merge.result.items
        self.children = merge.children()
        self.saved_children = [side.children() for side in self.sides]

    def model(self, model: Key) -> Iterator[tuple[Path, bytes]]:
        location: Path = self.items[model][LOCATION]
        roots = self.children[model]
        if location.name != HEADER:
            yield location, self.file(location, model, roots)
            return
        yield location, self.file(location, model, [])
        taken: set[str] = set()
        for root in roots:
            path = location.with_name(self.file_name(root, taken))
            taken.add(path.name.lower())
            yield path, self.file(path, root, [root])

    def file_name(self, root: Key, taken: set[str]) -> str:
        """Take a root's file name from a side that gives the root its merged name, and prefer a new one."""
        name = self.items[root].get(NAMED)
        saved = [side for side in self.sides if root in side.files and side.items[root].get(NAMED) == name]
        names = [side.files[root].path.name for side in saved]
        if root in self.base.files:
            names.sort(key=lambda file_name: file_name == self.base.files[root].path.name)
        if names and names[0].lower() not in taken:
            return names[0]
        return writer.root_file_name(name or root.node, taken)

    def file(self, path: Path, owner: Key, roots: list[Key]) -> bytes:
        """Print the file of `owner`, which is a model or a root."""
        model = self.items[Key(owner.model)]
        keys = [key for root in roots for key in self.walk(root)]
        earlier = [side.files[owner] for side in self.sides if owner in side.files]
        if same := self.same_file(path, owner, roots, keys):
            return same.content or b""
        if any(b"<!--" in (saved.content or b"") for saved in earlier):
            message = f"`{files.shown(path)}` holds an XML comment, which rewriting the file would lose"
            raise refusal("resolve/cannot-merge", message, files.place(path), "remove it on its branch")

        file = writer.new_file(path, model[REFERENCE])
        if earlier:
            file.bom = earlier[0].bom
            file.final_newlines = earlier[0].final_newlines
            file.head.attributes |= {
                name: value for name, value in earlier[0].head.attributes.items() if name == "doNotGenerate"
            }
        imports = self.imports(owner, keys, earlier)
        settings = file.head.find("persistence") if owner.node else map(to_element, model[SETTINGS])
        entries = (Element("import", entry) for entry in imports.values())
        file.head.children = [*settings, Element("imports", {}, *entries)]
        file.roots = [self.node(root, file, imports) for root in roots]
        writer.refresh(file, self.table.registry)
        return writer.print_file(file)

    def same_file(self, path: Path, owner: Key, roots: list[Key], keys: list[Key]) -> ModelFile | None:
        """Find a side's file that already says what the merged one must. `keys` are all its nodes."""
        reference = self.items[Key(owner.model)][REFERENCE]
        for side, children in zip(self.sides, self.saved_children, strict=True):
            saved = side.files.get(owner)
            if (
                saved
                and saved.path.suffix == path.suffix
                and saved.head.attributes["ref"] == reference
                and [root.id for root in saved.roots] == [root.node for root in roots]
                and all(side.items.get(key) == self.items[key] for key in (owner, *keys))
                and all(children[key] == self.children[key] for key in keys)
            ):
                return saved
        return None

    def imports(self, owner: Key, keys: list[Key], earlier: list[ModelFile]) -> dict[str, Attributes]:
        """List the imports that the model states and the file needs, each with an index of its own."""
        # MPS marks every import of a root's file as implicit, even one that the header states.
        stated = self.items[owner].get(IMPORTS, [])
        used = dict.fromkeys(target.key.model for key in keys for _, target in self.table.targets(key))
        wanted = dict.fromkeys([*stated, *used])
        saved = {id: entry for file in reversed(earlier) for id, entry in file.imports.items()}
        in_order = [id for file in earlier for id in file.imports if id in wanted] + list(wanted)
        imports: dict[str, Attributes] = {}
        for id in sorted(dict.fromkeys(in_order), key=lambda id: id not in stated):
            if id in stated or id not in ("", owner.model):
                entry = saved.get(id) or self.table.imports[id]
                taken = {other["index"] for other in imports.values()}
                indexes = (f"{entry['index']}{number or ''}" for number in count())
                imports[id] = {"index": next(i for i in indexes if i not in taken), "ref": entry["ref"]}
                if id not in stated:
                    imports[id]["implicit"] = "true"
        return imports

    def node(self, key: Key, file: ModelFile, imports: dict[str, Attributes]) -> Node:
        item = self.items[key]
        node = Node(item[CONCEPT], file, key.node)
        node.properties = {feature.key: value for feature, value in item.items() if feature.tag == "property"}
        for feature, target in self.table.targets(key):
            model, id = target.key
            via = None if model == key.model else imports.get(model, {}).get("index", "")
            node.references[feature.key] = Reference(model, id, self.hint(target), via)
        if USER_OBJECTS in item:
            file.user_objects[node] = item[USER_OBJECTS]
        for child in self.children[key]:
            home = self.table.home(child)
            node.add((home and home.role) or "", self.node(child, file, imports))
        return node

    def hint(self, target: Target) -> str | None:
        """The name to save with a reference. It follows a rename of the target."""
        names = [table.items.get(target.key, {}).get(NAMED) for table in self.sides]
        if target.hint and target.hint in names and target.key in self.items:
            return str(self.items[target.key].get(NAMED, target.hint))
        return target.hint

    def walk(self, key: Key) -> Iterator[Key]:
        yield key
        for child in self.children[key]:
            yield from self.walk(child)
