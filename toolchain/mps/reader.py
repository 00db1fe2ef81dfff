"""Read models in MPS's XML persistence, version 9: single-file and file-per-root.

This module reads a file's head, and `saved` its nodes. Indexes are private to a file,
so they are turned into keys and go no further. What MPS itself would load is read,
dangling references included; judging those is left to whoever knows the language.
"""

import codecs
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, clipped, counted, refusal
from toolchain.mps import ids, jars
from toolchain.mps.document import RESTORE, Document, SavedElement, Xml, read_parts
from toolchain.mps.markup import Attributes
from toolchain.mps.nodes import INNER_TAGS, REGISTRY_TAGS, Model, ModelFile, Node
from toolchain.mps.saved import Indexes, NodeReader

HEADER = ".model"
ROOT_SUFFIX = ".mpsr"


def read_model(path: Path, findings: Findings) -> Model:
    """Read the model in a file, or the file-per-root model that a `.model` or `.mpsr` belongs to."""
    if path.name == HEADER or path.suffix == ROOT_SUFFIX:
        model = Model(_read_folder(path, findings))
    else:
        model = Model([read_file(path)])
    if len(model.nodes) < sum(file.saved_count for file in model.files):
        raise Refused(*_repeated_ids(model))
    return model


def read_file(path: Path, content: bytes | None = None) -> ModelFile:
    """Read one file by itself. `content` stands in for the bytes on disk."""
    if content is None:
        content = jars.read(path)
    return read_parts(content, path, _read_parts)


def _read_parts(document: Document, parts: Iterator[Xml]) -> ModelFile:
    """Make a file of the children of its root element: first those of the head, and then the roots."""
    head_parts = []
    roots = parts
    for part in parts:
        if part.tag == "node":
            roots = chain([part], parts)
            break
        head_parts.append(part)

    content = document.content
    file = ModelFile(document.path, _copy_head(document, head_parts), content=content, document=document)
    file.bom = content.startswith(codecs.BOM_UTF8)
    file.newline = "\r\n" if b"\r\n" in content[:100] else "\n"
    file.final_newlines = content.count(b"\n", content.rfind(b">"))
    _check_format(file)

    nodes = NodeReader(document, file, _Head(document, file).read(head_parts))
    file.roots = [nodes.root(part) for part in roots]
    document.drop_tree()
    return file


def _copy_head(document: Document, parts: list[Xml]) -> SavedElement:
    """Copy what every command looks at, so that none needs the tree again."""
    head = SavedElement(document, document.root)
    for copy, part in zip(head.copy_children(parts), parts, strict=True):
        if copy.tag in ("languages", "imports"):
            copy.copy_children(part[:])
    return head


def _repeated_ids(model: Model) -> Iterator[Diagnostic]:
    """Report each node whose id an earlier node has, unless it lies inside another such node."""
    earliest: dict[str, Node] = {}
    repeated = set()
    for root in model.roots:
        for node in root.walk():
            first = earliest.setdefault(node.id, node)
            if node.parent in repeated:
                repeated.add(node)
            elif first is not node:
                repeated.add(node)
                message = f"the node id `{node.id}` is already used at {first.place.file}:{first.line}"
                help = "a merge or a copied file usually does this; delete one node, or copy it in MPS"
                yield Diagnostic("mps/duplicate-id", message, node.place, help)


def _read_folder(entry: Path, findings: Findings) -> list[ModelFile]:
    """Read the header and the roots of the file-per-root model that `entry` is a file of."""
    folder = entry.parent
    # Reading the entry raises the usual refusal if it is missing.
    jars.read(entry)
    present = jars.names_in(folder)
    if HEADER not in present:
        message = f"`{files.shown(folder)}` holds .mpsr files but no `.model` header"
        help = "restore `.model`, which a merge or a copy that skips dot-files can lose"
        raise refusal("mps/missing-header", message, files.place(entry), help)
    names = [name for name in present if name.endswith(ROOT_SUFFIX) and not name.startswith("._")]
    # MPS orders roots by file name, in UTF-16 code units.
    names.sort(key=lambda name: name.encode("utf-16-be", "surrogatepass"))
    parts = []
    broken = Findings()
    for name in [HEADER, *names]:
        with broken.collecting():
            content = jars.read(folder / name)
            if name == HEADER and not content.removeprefix(codecs.BOM_UTF8).strip():
                read = "only the roots beside it were read" if names else "the folder holds no model"
                message = f"the `.model` header is empty, so {read}"
                (findings if names else broken).warn(
                    "mps/missing-header", message, files.place(folder / name), RESTORE
                )
                continue
            parts.append(read_file(folder / name, content))
            _check_part(parts[-1], parts[0])
    if broken:
        raise Refused(*_one_for_each_cause(broken))
    return parts


def _one_for_each_cause(faults: Findings) -> list[Diagnostic]:
    """Drop the repeats among the faults of one folder, where an old format or a wrong header touches all."""
    causes: dict[str, Diagnostic] = {}
    for fault in faults:
        causes.setdefault(fault.code if fault.code == "mps/persistence-version" else fault.message, fault)
    return list(causes.values())


def _check_part(part: ModelFile, first: ModelFile) -> None:
    """Check that a file holds what its name says, and belongs to the same model as the folder's first."""
    is_header = part.path.name == HEADER
    content = "header" if is_header else "root"
    roots = 0 if is_header else 1
    if part.head.attributes.get("content") != content or len(part.roots) != roots:
        fault = f'a file of this name must have content="{content}" and {counted(roots, "root")}'
        message = f"`{files.shown(part.path)}` is damaged: {fault}"
        raise refusal("mps/malformed", message, files.place(part.path, part.head.line), RESTORE)
    if part.model_id != first.model_id:
        message = f"the file belongs to the model `{part.model_id}`, but its folder holds `{first.model_id}`"
        help = "move roots in MPS, not as files"
        raise refusal("mps/malformed", message, files.place(part.path, part.head.line), help)


def _check_format(file: ModelFile) -> None:
    """Check that a file is a model, in persistence version 9."""
    head = file.head
    if head.tag != "model":
        message = f"`{files.shown(file.path)}` is not an MPS model: its root element is `{head.tag}`"
        raise refusal("mps/malformed", message, files.place(file.path, head.line))
    stated = head.find("persistence")
    version = stated[0].attributes.get("version", "unknown") if stated else "unknown"
    if head.find("debugInfo"):
        version = "9 (pre-release)"
    if version == "9":
        return
    # Unlike `int`, `float` takes any number of digits.
    if version.isdecimal() and float(version) > 9:
        help = "upgrade Planish"
    else:
        help = "open the project in a current MPS and let it upgrade the model"
    message = f"`{files.shown(file.path)}` is in persistence version {version}, and Planish reads version 9"
    line = stated[0].line if stated else head.line
    raise refusal("mps/persistence-version", message, files.place(file.path, line), help)


@lru_cache(maxsize=1 << 14)
def _entry(prefix: str, *attributes: tuple[str, str]) -> tuple[str | None, Attributes]:
    """Make a registry's entry, and its key if it has a valid id. The files that repeat an entry share it."""
    entry = dict(attributes)
    id = entry.get("id", "")
    entry.setdefault("name", id)
    is_valid = (ids.DECIMAL if prefix else ids.UUID).fullmatch(id)
    return prefix + id if is_valid else None, entry


class _Head:
    """Reads all that comes before a file's nodes: the model's id, the imports and the registry."""

    def __init__(self, document: Document, file: ModelFile) -> None:
        self.document = document
        self.file = file
        self.indexes: Indexes = {tag: {} for tag in ("import", *REGISTRY_TAGS)}

    def read(self, parts: list[Xml]) -> Indexes:
        """Fill in the file's id, name and registry, and give the meaning of its indexes."""
        reference = self.required(self.document.root, "ref")
        self.file.model_id, self.file.model_name = ids.split_model_reference(reference)
        self.file.model_names[self.file.model_id] = self.file.model_name
        for part in parts:
            if part.tag == "imports":
                self.read_imports(part)
            elif part.tag == "registry":
                self.read_entries(part, "registry", prefix="")
            elif part.tag not in ("persistence", "attribute", "languages"):
                raise self.document.damaged(part, f"`{part.tag!s}` is not an element of a model")
        return self.indexes

    def read_imports(self, imports: Xml) -> None:
        for element in imports.iterchildren("import"):
            model_id, name = ids.split_model_reference(self.required(element, "ref"))
            self.file.model_names[model_id] = name
            self.indexes["import"][self.required(element, "index")] = model_id

    def read_entries(self, owner: Xml, owner_tag: str, prefix: str) -> None:
        """Enter the entries below `owner` in the registry. Each key is `prefix` and the entry's id."""
        allowed = INNER_TAGS[owner_tag]
        for element in owner[:]:
            tag = element.tag
            if tag not in allowed:
                raise self.document.damaged(element, f"`{tag!s}` does not belong there in a registry")
            key, entry = _entry(prefix, *element.items())
            if key is None:
                id = self.required(element, "id")
                raise self.document.damaged(element, f"`{clipped(id)}` is not the id of a {tag}")
            self.file.registry[tag][key] = entry
            if tag != "language":
                index = entry.get("index") or self.required(element, "index")
                if self.indexes[tag].setdefault(index, key) != key:
                    raise self.document.damaged(element, f"the index `{index}` has two meanings")
            if len(element):
                self.read_entries(element, tag, prefix=f"{key}/")

    def required(self, element: Xml, name: str) -> str:
        """The value of an attribute that must be there."""
        value = element.get(name)
        if value is None:
            raise self.document.damaged(element, f"`{element.tag!s}` lacks its `{name}`")
        return value
