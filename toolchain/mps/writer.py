"""Print model files as MPS does, and make new ones.

A file that was read prints back to its own bytes. After its nodes were edited,
`refresh` must bring the registry up to date first. It follows MPS's rules for order
and indexes, so the next save in MPS has nothing to change there.
"""

from collections.abc import Container, Iterator
from itertools import count
from pathlib import Path

from toolchain.mps import ids
from toolchain.mps.markup import DECLARATION, Attributes, Element, start_tag
from toolchain.mps.nodes import (
    FEATURE_TAGS,
    INNER_TAGS,
    REGISTRY_TAGS,
    Model,
    ModelFile,
    Node,
    Reference,
    Registry,
    owner_of,
)
from toolchain.mps.reader import HEADER, ROOT_SUFFIX


def print_file(file: ModelFile) -> bytes:
    """Print a file, with the line ends and the BOM that it was read with."""
    *head, end_tag = file.head.lines()
    nodes = [line for root in file.roots for line in _node_lines(root, file, "  ")]
    lines = [DECLARATION, *head, *nodes, end_tag]
    text = file.newline.join(lines) + file.newline * file.final_newlines
    return text.encode("utf-8-sig" if file.bom else "utf-8")


def new_file(path: Path, reference: str) -> ModelFile:
    """An empty `.mps`, `.model` or `.mpsr` file, as its name asks, of the model `r:UUID(name)`."""
    attributes = {"ref": reference}
    if path.suffix == ROOT_SUFFIX:
        attributes["content"] = "root"
        parts = ["imports", "registry"]
    elif path.name == HEADER:
        attributes["content"] = "header"
        parts = ["languages", "imports"]
    else:
        parts = ["languages", "imports", "registry"]
    persistence = Element("persistence", {"version": "9"})
    head = Element("model", attributes, persistence, *map(Element, parts))
    return ModelFile(path, head, *ids.split_model_reference(reference))


def root_file_name(root_name: str, taken: Container[str]) -> str:
    """The name of a root's file in a folder that already holds `taken`, which are in lower case."""

    def safe(character: str) -> str:
        if character in '\\/:"*?<>|#':
            return "_"
        if character.isascii():
            return character if character.isprintable() else ""
        if character.isspace():
            return " "
        return character if character.isalnum() else "_"

    stem = "".join(map(safe, root_name)).strip()
    name = stem + ROOT_SUFFIX
    number = 1
    while name.lower() in taken:
        number += 1
        name = f"{stem}{number}{ROOT_SUFFIX}"
    return name


def use_language(file: ModelFile, id: str, name: str, version: int) -> None:
    """Add a language to those that a model says it uses, unless it is there."""
    for languages in file.head.find("languages"):
        uses = languages.find("use")
        if all(use.attributes.get("id") != id for use in uses):
            use = Element("use", {"id": id, "name": name, "version": str(version)})
            languages.children.insert(len(uses), use)


def implicit_imports(model: Model) -> dict[str, Attributes]:
    """The imports that only a reference accounts for, by model id. MPS offers no node of such a model."""
    stated = {id for id, entry in model.files[0].imports.items() if entry.get("implicit") != "true"}
    return {id: entry for file in model.files for id, entry in file.imports.items() if id not in stated}


def state_import(header: ModelFile, entry: Attributes) -> None:
    """Make one of a model's `implicit_imports` explicit. MPS lists the explicit ones first."""
    for imports in header.head.find("imports"):
        others = [other for other in imports.children if other.attributes is not entry]
        index = entry["index"]
        # Each file has indexes of its own, so the header may use this one already.
        while any(other.attributes.get("index") == index for other in others):
            index += "0"
        stated = Element("import", {"index": index, "ref": entry["ref"]})
        imports.children = sorted([*others, stated], key=lambda other: "implicit" in other.attributes)


def skip_generation(header: ModelFile) -> None:
    """Mark a new model so that Make in MPS passes over it."""
    header.head.children.insert(1, Element("attribute", {"name": "doNotGenerate", "value": "true"}))


def reference_to(target: Node, file: ModelFile) -> Reference:
    """Make a reference from `file` to a node. If that is in another model, the file imports the model."""
    model_id = target.file.model_id
    if model_id == file.model_id:
        return Reference(model_id, target.id, target.name)
    if model_id not in file.imports:
        # Any unused index will do, and MPS replaces it with its own when it next saves the file.
        taken = {entry["index"] for entry in file.imports.values()}
        index = next(f"m{number}" for number in count() if f"m{number}" not in taken)
        entry = {"index": index, "ref": target.file.head.attributes["ref"], "implicit": "true"}
        (imports,) = file.head.find("imports")
        imports.children.append(Element("import", entry))
    return Reference(model_id, target.id, target.name, file.imports[model_id]["index"])


def refresh(file: ModelFile, known: Registry) -> None:
    """Rebuild a file's registry to list exactly what its nodes use. New entries are taken from `known`."""
    if file.path.name == HEADER:
        return
    used = _used_keys(file)
    registry: Registry = {tag: {} for tag in REGISTRY_TAGS}
    taken: dict[str, set[str]] = {tag: set() for tag in REGISTRY_TAGS}

    def entries(owner_tag: str, owner: str) -> Iterator[Element]:
        """Make the entries below one owner, and give each its index."""
        for tag in INNER_TAGS[owner_tag]:
            keys = [key for key in used[tag] if owner_of(key) == owner]
            for key in sorted(keys, key=_registry_order):
                entry = dict(file.registry[tag].get(key) or known[tag][key])
                registry[tag][key] = entry
                if tag != "language":
                    entry["index"] = ids.registry_index(entry["id"], taken[tag])
                    taken[tag].add(entry["index"])
                yield Element(tag, entry, *entries(tag, key))

    languages = list(entries("registry", ""))
    file.head.children = [element for element in file.head.children if element.tag != "registry"]
    file.head.children.append(Element("registry", {}, *languages))
    file.registry = registry


def _used_keys(file: ModelFile) -> dict[str, set[str]]:
    """The keys that a file's registry must list, by tag."""
    used: dict[str, set[str]] = {tag: set() for tag in REGISTRY_TAGS}
    for root in file.roots:
        for node in root.walk():
            used["concept"].add(node.concept)
            used["property"].update(node.properties)
            used["reference"].update(node.references)
            if node.role:
                used["child"].add(node.role)
    # A feature is listed under the concept that declares it, and a concept under its language.
    used["concept"].update(owner_of(key) for tag in FEATURE_TAGS for key in used[tag])
    used["language"].update(map(owner_of, used["concept"]))
    return used


def _registry_order(key: str) -> tuple[int, str]:
    id = key.rpartition("/")[2]
    return ids.registry_order(id), key


def _node_lines(node: Node, file: ModelFile, indent: str) -> list[str]:
    """Print a node and all below it."""
    registry = file.registry
    attributes = {"concept": registry["concept"][node.concept]["index"], "id": node.id}
    if node.role:
        attributes["role"] = registry["child"][node.role]["index"]
    inner = indent + "  "
    body = [inner + start_tag(tag, leaf, empty=True) for tag, leaf in _leaves(node, file)]
    for child in node.children:
        body += _node_lines(child, file, inner)
    opening = indent + start_tag("node", attributes, empty=not body)
    return [opening, *body, f"{indent}</node>"] if body else [opening]


def _leaves(node: Node, file: ModelFile) -> Iterator[tuple[str, Attributes]]:
    """The tag and the attributes of each element that comes before a node's children."""
    for key, value in node.properties.items():
        yield "property", {"role": file.registry["property"][key]["index"], "value": value}
    for key, reference in node.references.items():
        yield "ref", {"role": file.registry["reference"][key]["index"], **_target_attributes(reference)}
    for user_object in file.user_objects.get(node, ()):
        yield "uo", user_object


def _target_attributes(reference: Reference) -> Attributes:
    if reference.via is None:
        attributes = {"node": reference.node}
    else:
        attributes = {"to": f"{reference.via}:{reference.node}"}
    if reference.resolve is not None:
        attributes["resolve"] = reference.resolve
    return attributes
