"""Print model files as MPS does, and make new ones.

A file that was read prints back to its own bytes. After its nodes were edited,
`refresh` must bring the registry up to date first. It follows MPS's rules for order
and indexes, so the next save in MPS has nothing to change there.
"""

from collections.abc import Collection, Iterator
from pathlib import Path

from toolchain.mps import ids
from toolchain.mps.markup import DECLARATION, Element, start_tag
from toolchain.mps.nodes import REGISTRY_TAGS, ModelFile, Node, Registry
from toolchain.mps.reader import HEADER, ROOT_SUFFIX


def print_file(file: ModelFile) -> bytes:
    lines = [DECLARATION, *file.head.lines()]
    lines[-1:-1] = [line for root in file.roots for line in _node_lines(root, file, "  ")]
    text = file.newline.join(lines) + file.newline * file.final_newlines
    return text.encode("utf-8-sig" if file.bom else "utf-8")


def new_file(path: Path, reference: str) -> ModelFile:
    """An empty `.mps`, `.model` or `.mpsr` file, as its name asks, of the model `r:UUID(name)`."""
    if path.suffix == ROOT_SUFFIX:
        content, parts = {"content": "root"}, ["imports", "registry"]
    elif path.suffix:
        content, parts = {}, ["languages", "imports", "registry"]
    else:
        content, parts = {"content": "header"}, ["languages", "imports"]
    persistence = Element("persistence", {"version": "9"})
    head = Element("model", {"ref": reference, **content}, persistence, *map(Element, parts))
    return ModelFile(path, head, *ids.split_model_reference(reference))


def root_file_name(root_name: str, taken: Collection[str]) -> str:
    """The name of a root's file in a folder that already holds `taken`."""

    def safe(character: str) -> str:
        if character in '\\/:"*?<>|#':
            return "_"
        if character.isascii():
            return character if character.isprintable() else ""
        if character.isspace():
            return " "
        return character if character.isalnum() else "_"

    stem = "".join(map(safe, root_name)).strip()
    used = {name.lower() for name in taken}
    candidates = (f"{stem}{number if number > 1 else ''}{ROOT_SUFFIX}" for number in range(1, len(used) + 2))
    return next(name for name in candidates if name.lower() not in used)


def use_language(file: ModelFile, id: str, name: str, version: int) -> None:
    for languages in file.head.find("languages"):
        uses = languages.find("use")
        if all(use.attributes.get("id") != id for use in uses):
            use = Element("use", {"id": id, "name": name, "version": str(version)})
            languages.children.insert(len(uses), use)


def refresh(file: ModelFile, known: Registry) -> None:
    """List exactly what the nodes use. `known` names whatever the file did not list before."""
    if file.path.name == HEADER:
        return
    used: dict[str, set[str]] = {tag: set() for tag in REGISTRY_TAGS}
    for node in (node for root in file.roots for node in root.walk()):
        used["concept"].add(node.concept)
        used["property"].update(node.properties)
        used["reference"].update(node.references)
        used["child"].update([node.role] if node.role else [])
    used["concept"].update(_owner(key) for tag in _FEATURE_TAGS for key in used[tag])
    used["language"].update(map(_owner, used["concept"]))

    registry: Registry = {tag: {} for tag in REGISTRY_TAGS}
    taken: dict[str, set[str]] = {tag: set() for tag in REGISTRY_TAGS}

    def entries(tag: str, owner: str) -> Iterator[Element]:
        keys = sorted(key for key in used[tag] if _owner(key) == owner)
        for key in sorted(keys, key=lambda key: ids.registry_order(key.rpartition("/")[2])):
            entry = registry[tag][key] = dict(file.registry[tag].get(key) or known[tag][key])
            if tag != "language":
                entry["index"] = ids.registry_index(entry["id"], taken[tag])
                taken[tag].add(entry["index"])
            children = [child for inner in _INNER.get(tag, ()) for child in entries(inner, key)]
            yield Element(tag, entry, *children)

    languages = list(entries("language", ""))
    file.head.children = [element for element in file.head.children if element.tag != "registry"]
    file.head.children.append(Element("registry", {}, *languages))
    file.registry = registry


_FEATURE_TAGS = ("property", "reference", "child")
_INNER = {"language": ("concept",), "concept": _FEATURE_TAGS}


def _owner(key: str) -> str:
    return key.rpartition("/")[0]


def _node_lines(node: Node, file: ModelFile, indent: str) -> list[str]:
    registry, inner = file.registry, indent + "  "
    attributes = {"concept": registry["concept"][node.concept]["index"], "id": node.id}
    if node.role:
        attributes["role"] = registry["child"][node.role]["index"]
    leaves = [
        ("property", {"role": registry["property"][key]["index"], "value": value})
        for key, value in node.properties.items()
    ]
    for key, reference in node.references.items():
        via, id = reference.via, reference.node
        target = {"node": id} if via is None else {"to": f"{via}:{id}"}
        hint = {} if reference.resolve is None else {"resolve": reference.resolve}
        leaves.append(("ref", {"role": registry["reference"][key]["index"], **target, **hint}))
    leaves += [("uo", user_object) for user_object in file.user_objects.get(node, ())]
    body = [inner + start_tag(tag, leaf, empty=True) for tag, leaf in leaves]
    for child in node.children:
        body += _node_lines(child, file, inner)
    opening = indent + start_tag("node", attributes, empty=not body)
    return [opening, *body, f"{indent}</node>"] if body else [opening]
