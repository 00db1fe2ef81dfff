"""Read models in MPS's XML persistence, version 9: single-file and file-per-root.

Indexes are private to a file, so they are turned into keys here and go no further.
What MPS itself would load is read, dangling references included; judging those is
left to whoever knows the language.
"""

import os
from collections import deque
from pathlib import Path
from xml.parsers.expat import XMLParserType

from toolchain.base import files
from toolchain.base.diagnostics import Findings, Refused, clipped, counted, refusal
from toolchain.mps import ids, markup
from toolchain.mps.markup import RESTORE, Attributes, Element
from toolchain.mps.nodes import REGISTRY_TAGS, Model, ModelFile, Node, Reference

HEADER = ".model"
ROOT_SUFFIX = ".mpsr"


def read_model(path: Path, findings: Findings) -> Model:
    """The model in a file, or the file-per-root model that a `.model` or `.mpsr` belongs to."""
    nodes: list[Node] = []
    if path.name == HEADER or path.suffix == ROOT_SUFFIX:
        parts = _read_folder(path, nodes, findings)
    else:
        parts = [read_file(path, nodes)]
    model = Model(parts, {node.id: node for node in nodes})
    if len(model.nodes) < len(nodes):
        model.nodes.clear()
        for node in nodes:
            if (first := model.nodes.setdefault(node.id, node)) is not node:
                message = f"the node id `{node.id}` is already used at {first.place.file}:{first.line}"
                help = "a merge or a copied file usually does this; delete one node, or copy it in MPS"
                findings.error("mps/duplicate-id", message, node.place, help)
    return model


def read_file(path: Path, nodes: list[Node] | None = None, content: bytes | None = None) -> ModelFile:
    """One file by itself. Its nodes are added to `nodes`."""
    content = files.read(path) if content is None else content
    file = ModelFile(path, Element("model"))
    started = False

    def take_over(parser: XMLParserType, head: Element, element: Element) -> bool:
        nonlocal started
        if started := element.tag == "node":
            _read_nodes(parser, file, _read_head(file, head), element, [] if nodes is None else nodes)
        return started

    head = markup.read_elements(content, path, take_over)
    if not started:
        _read_head(file, head)
    file.bom = content.startswith(b"\xef\xbb\xbf")
    file.newline = "\r\n" if b"\r\n" in content[:100] else "\n"
    file.final_newlines = content.count(b"\n", content.rfind(b">"))
    return file


def _read_folder(entry: Path, nodes: list[Node], findings: Findings) -> list[ModelFile]:
    folder = entry.parent
    if not os.path.lexists(entry):
        # Reading it raises the usual refusal for a missing file.
        files.read(entry)
    names = [name for name in os.listdir(folder) if name.endswith(ROOT_SUFFIX) and not name.startswith("._")]
    if not os.path.lexists(folder / HEADER):
        message = f"`{files.shown(folder)}` holds .mpsr files but no `.model` header"
        help = "restore `.model`, which a merge or a copy that skips dot-files can lose"
        raise refusal("mps/missing-header", message, files.place(entry), help)
    parts = []
    broken = Findings()
    # MPS orders roots by file name, in UTF-16 code units.
    for name in [HEADER, *sorted(names, key=lambda name: name.encode("utf-16-be", "surrogatepass"))]:
        with broken.collecting():
            content = files.read(folder / name)
            if name == HEADER and names and not content:
                message = "the `.model` header is empty, so only the roots beside it were read"
                findings.warn("mps/missing-header", message, files.place(folder / name), RESTORE)
                continue
            parts.append(read_file(folder / name, nodes, content))
            _check_part(parts[-1], parts[0])
    broken.refuse_if_failed()
    return parts


def _check_part(part: ModelFile, first: ModelFile) -> None:
    content, roots = ("header", 0) if part.path.name == HEADER else ("root", 1)
    if part.head.attributes.get("content") != content or len(part.roots) != roots:
        fault = f'a file of this name must have content="{content}" and {counted(roots, "root")}'
        raise _malformed(part, 2, fault)
    if part.model_id != first.model_id:
        message = f"the file belongs to the model `{part.model_id}`, but its folder holds `{first.model_id}`"
        raise refusal("mps/malformed", message, files.place(part.path, 2), "move roots in MPS, not as files")


# For each registry tag, and for `import`: what every index of the file stands for.
_Indexes = dict[str, dict[str, str]]
_HEAD_TAGS = {"persistence", "attribute", "languages", "imports", "registry"}
_REGISTRY_LEVELS = {"language": 0, "concept": 1, "property": 2, "reference": 2, "child": 2}


def _read_head(file: ModelFile, head: Element) -> _Indexes:
    file.head = head
    if head.tag != "model":
        message = f"`{files.shown(file.path)}` is not an MPS model: its root element is `{head.tag}`"
        raise refusal("mps/malformed", message, files.place(file.path, head.line))
    _check_persistence(file)
    indexes: _Indexes = {tag: {} for tag in (*REGISTRY_TAGS, "import")}
    element = head
    try:
        file.model_id, file.model_name = ids.split_model_reference(head.attributes["ref"])
        for element in head.children:
            if element.tag not in _HEAD_TAGS:
                raise _malformed(file, element.line, f"`{element.tag}` is not an element of a model")
        for element in head.find("imports", "import"):
            model_id, _ = ids.split_model_reference(element.attributes["ref"])
            indexes["import"][element.attributes["index"]] = model_id
        pending = [("", 0, registry) for registry in head.find("registry")]
        for prefix, level, owner in pending:
            is_id = (ids.DECIMAL if level else ids.UUID).fullmatch
            for element in owner.children:
                entry, tag = element.attributes, element.tag
                if _REGISTRY_LEVELS.get(tag) != level:
                    raise _malformed(file, element.line, f"`{tag}` does not belong there in a registry")
                if not is_id(id := entry["id"]):
                    raise _malformed(file, element.line, f"`{clipped(id)}` is not the id of a {tag}")
                key = prefix + id
                file.registry[tag][key] = entry
                if "name" not in entry:
                    entry["name"] = id
                if level and indexes[tag].setdefault(entry["index"], key) != key:
                    raise _malformed(file, element.line, f"the index `{entry['index']}` has two meanings")
                if element.children:
                    pending.append((key + "/", level + 1, element))
    except KeyError as error:
        raise _malformed(file, element.line, f"`{element.tag}` lacks its `{error.args[0]}`") from None
    return indexes


def _check_persistence(file: ModelFile) -> None:
    stated = file.head.find("persistence")
    version = stated[0].attributes.get("version", "unknown") if stated else "unknown"
    if file.head.find("debugInfo"):
        version = "9 (pre-release)"
    if version != "9":
        name = files.shown(file.path)
        message = f"`{name}` is in persistence version {version}, and Planish reads version 9"
        place = files.place(file.path, stated[0].line if stated else file.head.line)
        newer = version.isdecimal() and (len(version), version) > (1, "9")
        help = (
            "upgrade Planish" if newer else "open the project in a current MPS and let it upgrade the model"
        )
        raise refusal("mps/persistence-version", message, place, help)


def _read_nodes(
    parser: XMLParserType, file: ModelFile, indexes: _Indexes, first: Element, nodes: list[Node]
) -> None:
    """Take over the parser at the first root. Nearly all the time of a load is spent in here."""
    concepts, properties, roles = indexes["concept"], indexes["property"], indexes["child"]
    references, imports = indexes["reference"], indexes["import"]
    # The open tags are kept innermost first, so that closing one needs no call into Python.
    opened = deque(["model"])
    # At each depth, the node that is open there.
    owners: list[Node | None] = [None] * (markup.MAX_DEPTH + 3)

    def start(tag: str, attributes: Attributes) -> None:
        depth = len(opened)
        opened.appendleft(tag)
        current = owners[depth]
        try:
            if tag == "node":
                node = Node()
                node.id = attributes["id"]
                node.concept = concepts[attributes["concept"]]
                node.properties = {}
                node.references = {}
                node.children = []
                node.parent = current
                node.file = file
                node.line = parser.CurrentLineNumber
                if current is not None:
                    node.role = roles[attributes["role"]]
                    current.children.append(node)
                elif depth == 1:
                    node.role = None
                    file.roots.append(node)
                else:
                    raise _malformed(file, node.line, "`node` is out of place")
                if depth > markup.MAX_DEPTH:
                    raise markup.too_deep(file.path, node.line)
                nodes.append(node)
                owners[depth + 1] = node
                return
            owners[depth + 1] = None
            if current is None:
                raise _malformed(file, parser.CurrentLineNumber, f"`{tag}` is out of place")
            if tag == "property":
                if "value" in attributes:
                    current.properties[properties[attributes["role"]]] = attributes["value"]
            elif tag == "ref":
                reference: tuple[str | None, ...]
                if "to" in attributes:
                    via, _, target = attributes["to"].partition(":")
                    reference = (imports.get(via), target, attributes.get("resolve"), via)
                else:
                    reference = (file.model_id, attributes["node"], attributes.get("resolve"), None)
                current.references[references[attributes["role"]]] = tuple.__new__(Reference, reference)
            elif tag == "uo":
                file.user_objects.setdefault(current, []).append(attributes)
            else:
                raise _malformed(file, parser.CurrentLineNumber, f"`{tag}` is not an element of a node")
        except KeyError as error:
            word = error.args[0]
            fault = f"uses the index `{word}`, which the registry does not list"
            fault = fault if word in attributes.values() else f"lacks its `{word}`"
            raise _malformed(file, parser.CurrentLineNumber, f"`{tag}` {fault}") from None

    parser.StartElementHandler = start
    parser.EndElementHandler = opened.remove
    start(first.tag, first.attributes)


def _malformed(file: ModelFile, line: int, fault: str) -> Refused:
    message = f"`{files.shown(file.path)}` is damaged: {fault}"
    return refusal("mps/malformed", message, files.place(file.path, line), RESTORE)
