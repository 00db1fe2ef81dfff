"""XML as MPS uses it: elements and attributes, one element to a line.

Reading is expat's, with every failure turned into a refusal that names its cause.
No DOCTYPE is accepted, so no entity is ever expanded or fetched.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.parsers import expat

from toolchain.base import files
from toolchain.base.diagnostics import Refused, refusal

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
MAX_DEPTH = 250

Attributes = dict[str, str]


class Element:
    __slots__ = ("attributes", "children", "line", "tag")

    def __init__(self, tag: str, attributes: Attributes | None = None, *children: "Element") -> None:
        self.tag = tag
        self.attributes = attributes or {}
        self.children = list(children)
        self.line = 0

    def find(self, *tags: str) -> list["Element"]:
        """The elements reached by following the tags downwards."""
        found = [self]
        for tag in tags:
            found = [child for element in found for child in element.children if child.tag == tag]
        return found

    def lines(self, indent: str = "") -> Iterator[str]:
        yield indent + start_tag(self.tag, self.attributes, empty=not self.children)
        for child in self.children:
            yield from child.lines(indent + "  ")
        if self.children:
            yield f"{indent}</{self.tag}>"


def read_elements(
    content: bytes,
    path: Path,
    take_over: Callable[[expat.XMLParserType, Element, Element], bool] | None = None,
) -> Element:
    """The root element. `take_over` sees the root and each child of it, and may take the parser."""
    parser = expat.ParserCreate(intern=None)
    stack = [Element("")]

    def start(tag: str, attributes: Attributes) -> None:
        # A small model is mostly registry, so it pays to skip `__init__` here.
        element = object.__new__(Element)
        element.tag = tag
        element.attributes = attributes
        element.children = []
        element.line = parser.CurrentLineNumber
        depth = len(stack)
        if depth == 2 and take_over and take_over(parser, stack[1], element):
            return
        if depth > MAX_DEPTH:
            raise too_deep(path, element.line)
        stack[-1].children.append(element)
        stack.append(element)

    def doctype(*_: object) -> None:
        place = files.place(path, parser.CurrentLineNumber)
        raise refusal("mps/malformed", "the file has a DOCTYPE, which MPS never writes", place, "remove it")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.StartDoctypeDeclHandler = doctype
    # Half of a conflict is well-formed XML, so the parser alone would let it through.
    # Searching backwards anchors on the line end, which is rare, and takes a third of the time.
    if content.rfind(b"\n=======") >= 0 or content.rfind(b"\n>>>>>>>") >= 0:
        raise _not_xml(content, path, "it holds stray text", 1)
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        raise _not_xml(content, path, expat.ErrorString(error.code), error.lineno) from None
    except (LookupError, ValueError) as error:
        if stack[0].children:
            raise
        raise _not_xml(content, path, str(error), 1) from None
    finally:
        # The parser and its handlers refer to each other, which would keep its buffers alive.
        parser.StartElementHandler = parser.StartDoctypeDeclHandler = None
    return stack[0].children[0]


def too_deep(path: Path, line: int) -> Refused:
    message = f"the file nests deeper than the limit of {MAX_DEPTH} levels"
    return refusal("mps/too-deep", message, files.place(path, line))


def start_tag(tag: str, attributes: Attributes, *, empty: bool) -> str:
    written = "".join(f' {name}="{value.translate(_ESCAPES)}"' for name, value in attributes.items())
    return f"<{tag}{written}{' /' if empty else ''}>"


def print_element(root: Element, ending: str = "\n\n") -> bytes:
    return ("\n".join([DECLARATION, *root.lines()]) + ending).encode()


_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
)


def _not_xml(content: bytes, path: Path, reason: str, line: int) -> Refused:
    name, place = files.shown(path), files.place(path)
    if content.startswith(b"\x91\xab\xab\xa9"):
        message = f"`{name}` is in MPS's binary persistence (.mpb), which Planish does not read"
        return refusal("mps/binary-model", message, place, "convert the model to XML persistence in MPS")
    if b'"serializationFormatVersion"' in content:
        message = f"`{name}` is LionWeb JSON, an export that Planish does not read"
        return refusal("mps/lionweb", message, place, "use the .mps model from which it was exported")
    if marker := re.search(rb"^(<{7}|={7}|>{7})", content, re.MULTILINE):
        place = files.place(path, content.count(b"\n", 0, marker.start()) + 1)
        message = f"`{name}` holds merge-conflict markers"
        return refusal("mps/merge-conflict", message, place, "finish the merge, best with MPS's merge tool")
    if path.suffix in (".json", ".zip", ".toml"):
        help = "`planish inspect` reads MPS models, WIT and components"
        return refusal("mps/malformed", f"`{name}` is not an MPS file", place, help)
    try:
        content.decode()
    except UnicodeDecodeError:
        message = f"`{name}` is not UTF-8"
        return refusal("mps/malformed", message, files.place(path, line), "save it as UTF-8, as MPS does")
    message = f"`{name}` is not well-formed XML: {reason if content.strip() else 'it is empty'}"
    return refusal("mps/malformed", message, files.place(path, line), RESTORE)


RESTORE = "restore the file from version control, or save the model again in MPS"
