"""Parse one of MPS's XML files with lxml, or refuse it and name the cause.

No entity is expanded, nothing is fetched, and a file with a DOCTYPE is refused.
What the elements mean is left to `reader` and `modules`.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, reduce
from operator import getitem
from pathlib import Path
from typing import Any, TypeVar

from lxml import etree

from toolchain.base import files
from toolchain.base.diagnostics import Place, Refused, refusal
from toolchain.mps.markup import DECLARATION, MAX_DEPTH, Element

RESTORE = "restore the file from version control, or save the model again in MPS"

PIECE = 1 << 16
"""How many bytes of a large model are parsed at a time."""

Xml = etree._Element
Result = TypeVar("Result")


class Document:
    """A parsed file. Each element of its whole tree can be found again in the text."""

    def __init__(self, path: Path, content: bytes, root: Xml) -> None:
        self.path = path
        self.content = content
        self._root: Xml | None = root
        # A file that starts as MPS starts it is in UTF-8, and need not be decoded to make sure.
        is_as_saved = content.startswith(DECLARATION.encode())
        self._encoding = "utf-8" if is_as_saved else _encoding(content, path, root)

    @property
    def root(self) -> Xml:
        if self._root is None:
            self._root = etree.fromstring(self.content, _parser(recover=False))
        return self._root

    def drop_tree(self) -> None:
        """Free the tree, which is ten times as large as the file. Whatever needs it later parses it again."""
        self._root = None

    def line(self, element: Xml) -> int:
        """The line on which an element starts."""
        return self._lines[element]

    def place(self, element: Xml) -> Place:
        return files.place(self.path, self.line(element))

    def damaged(self, element: Xml, fault: str) -> Refused:
        """The refusal for an element that is good XML, but that MPS would not have written."""
        message = f"`{files.shown(self.path)}` is damaged: {fault}"
        return refusal("mps/malformed", message, self.place(element), RESTORE)

    @cached_property
    def node_lines(self) -> list[int]:
        """The line of each of a model's nodes, in saved order."""
        return [self.line(node) for root in self.root.iterchildren("node") for node in root.iter("node")]

    @cached_property
    def _lines(self) -> dict[Xml, int]:
        # lxml's `sourceline` gives the last line of a start tag, and is only a guess past line 65,535.
        text = self.content.decode(self._encoding, "replace")
        starts = (line for kind, line in _markup(text) if kind == "element")
        return dict(zip(self.root.iter(etree.Element), starts, strict=False))


class SavedElement(Element):
    """An editable copy of a parsed element. Its children are copied when they are first asked for."""

    def __init__(self, document: Document, xml: Xml, steps: tuple[int, ...] = ()) -> None:
        """`steps` are the positions that lead from the document's root to `xml`."""
        self.tag = str(xml.tag)
        self.attributes = dict(xml.items())
        self._document = document
        self._steps = steps

    def copy_children(self, children: Iterable[Xml]) -> list["SavedElement"]:
        """Copy the element's children now, or only the first few of them."""
        copies = [SavedElement(self._document, xml, (*self._steps, n)) for n, xml in enumerate(children)]
        self.children = [*copies]
        return copies

    @cached_property
    def children(self) -> list[Element]:  # type: ignore[override]
        return [*self.copy_children(self._xml)]

    @property
    def line(self) -> int:
        return self._document.line(self._xml)

    @property
    def _xml(self) -> Xml:
        return reduce(getitem, self._steps, self._document.root)


def read_elements(content: bytes, path: Path) -> Element:
    """Parse a file, and give its root element."""
    document = parse(content, path)
    return SavedElement(document, document.root)


def read_parts(content: bytes, path: Path, read: Callable[[Document, Iterator[Xml]], Result]) -> Result:
    """Parse a model's file, and have `read` go through all the children of its root element.

    A large model is parsed as `read` goes, so that its whole tree is never in memory. After any
    fault it is read again in one piece, which finds the gravest fault and its line.
    """
    if len(content) > PIECE and content.startswith(_STARTS_OF_A_MODEL):
        with suppress(Refused, etree.XMLSyntaxError):
            return read(*_parse_in_pieces(content, path))
    document = parse(content, path)
    return read(document, iter(document.root[:]))


def parse(content: bytes, path: Path) -> Document:
    """Parse a file. Raises `Refused` unless it is well-formed, free of conflicts and within the limits."""
    _refuse_markers(content, path)
    # This keeps a DOCTYPE from the parser. In UTF-16 it is found only later, once the text is decoded.
    _refuse_doctype(content.decode("latin-1"), path)
    parser = _parser(recover=False)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        raise _syntax_error(content, path, parser.error_log.filter_from_errors()[0]) from None
    warned = any(warning.type_name == "WAR_ENCODING_MISMATCH" for warning in parser.error_log)
    if warned or _contradicts_its_mark(content):
        raise _not_xml(content, path, "it is not in the encoding that it declares", line=1)
    document = Document(path, content, root)
    _refuse_too_deep(document)
    return document


def _parse_in_pieces(content: bytes, path: Path) -> tuple[Document, Iterator[Xml]]:
    """Start parsing a model. The iterator goes on with it, and frees each root once that has been used."""
    _refuse_markers(content, path)
    parser = etree.XMLPullParser(["start"], tag="model", **_OPTIONS)
    _feed(parser, content[:PIECE], path)
    _, root = next(parser.read_events(), (None, None))
    if root is None or root.getparent() is not None:
        raise _not_xml(content, path, "it does not start as a model", line=1)
    document = Document(path, content, root)

    def parts() -> Iterator[Xml]:
        kept = 0
        for start in range(PIECE, len(content) + PIECE, PIECE):
            piece = content[start : start + PIECE]
            _feed(parser, piece, path)
            # Until the end, the parser may still be adding to the last child.
            whole = root[kept:-1] if piece else root[kept:]
            if whole:
                _refuse_too_deep(document)
            for part in whole:
                yield part
                if part.tag == "node":
                    part.clear()
                    root.remove(part)
                else:
                    kept += 1

    return document, parts()


def _feed(parser: etree.XMLParser, piece: bytes, path: Path) -> None:
    """Parse the next piece of a file. An empty one ends it."""
    if piece:
        parser.feed(piece)
    else:
        parser.close()
    # When it is fed in pieces, lxml only logs some faults, such as an undefined entity.
    if parser.feed_error_log:
        raise refusal("mps/malformed", parser.feed_error_log[0].message, files.place(path))


def _refuse_markers(content: bytes, path: Path) -> None:
    # The last markers of a merge conflict are well-formed XML, so the parser would let them through.
    # `rfind` looks for the newline, which is rare, and so takes a third of the time of `in`.
    if content.rfind(b"\n=======") >= 0 or content.rfind(b"\n>>>>>>>") >= 0:
        raise _not_xml(content, path, "it holds stray text", line=1)


def _contradicts_its_mark(content: bytes) -> bool:
    """Say whether a file declares another encoding than its byte order mark stands for.

    libxml2 warns of that only in versions later than the one in lxml's wheels for Windows.
    """
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        marked = "utf16"
    elif content.startswith(codecs.BOM_UTF8):
        marked = "utf8"
    else:
        return False
    declared = _DECLARED_ENCODING.match(content[:400].decode(marked, "ignore"))
    return declared is not None and not declared[1].lower().replace("-", "").startswith(marked)


def _parser(*, recover: bool) -> etree.XMLParser:
    parser: etree.XMLParser = etree.XMLParser(recover=recover, **_OPTIONS)
    return parser


def _encoding(content: bytes, path: Path, root: Xml) -> str:
    """Find the encoding that the parser used. Raises `Refused` if it is unknown, or has hidden a DOCTYPE."""
    # `docinfo` gives the declared encoding, which UTF-16 with a BOM does not need.
    is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if is_utf16 else root.getroottree().docinfo.encoding or "utf-8"
    try:
        text = content.decode(encoding, "replace")
    except LookupError:
        raise _not_xml(content, path, "unknown encoding", line=1) from None
    # XML cannot hold a NUL, so the parser must have guessed another encoding, such as UTF-32.
    if "\0" in text:
        raise _not_xml(content, path, "unknown encoding", line=1)
    _refuse_doctype(text, path)
    return encoding


def _refuse_doctype(text: str, path: Path) -> None:
    # The first search is by far the quicker, and most files hold no `!` at all.
    if "!" not in text or "!DOCTYPE" not in text:
        return
    for kind, line in _markup(text):
        if kind == "element":
            return
        if kind == "doctype":
            message = "the file has a DOCTYPE, which MPS never writes"
            raise refusal("mps/malformed", message, files.place(path, line), "remove it")


def _refuse_too_deep(document: Document) -> None:
    if too_deep := _TOO_DEEP(document.root):
        message = f"the file nests deeper than the limit of {MAX_DEPTH} levels"
        raise refusal("mps/too-deep", message, document.place(too_deep[0]))


def _markup(text: str) -> Iterator[tuple[str | None, int]]:
    """The kind and the first line of each start tag, DOCTYPE, comment and the like."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    line = 1
    counted_to = 0
    for match in _MARKUP.finditer(text):
        line += text.count("\n", counted_to, match.start())
        counted_to = match.start()
        yield match.lastgroup, line


def _syntax_error(content: bytes, path: Path, error: "etree._LogEntry") -> Refused:
    """The refusal for the first error that the parser met."""
    line = error.line
    if error.message.startswith("Excessive depth"):
        # libxml2 gives up at a depth of its own. The part that it read shows where ours was passed.
        root = etree.fromstring(content, _parser(recover=True))
        _refuse_too_deep(Document(path, content, root))
    elif error.type == etree.ErrorTypes.ERR_COMMENT_NOT_FINISHED and b"<!--" in content:
        # libxml2 names the file's last line, where it gave up looking for the end of the comment.
        line = _line_at(content, content.rfind(b"<!--"))
    reason = _REASONS.get(error.type) or error.message.partition("\n")[0].strip()
    return _not_xml(content, path, reason, line)


def _not_xml(content: bytes, path: Path, reason: str, line: int) -> Refused:
    """The refusal for a file that did not parse. The parser's `reason` is used if no better one is found."""
    name = files.shown(path)
    place = files.place(path)
    if content.startswith(_BINARY_MODEL):
        message = f"`{name}` is in MPS's binary persistence (.mpb), which Planish does not read"
        return refusal("mps/binary-model", message, place, "convert the model to XML persistence in MPS")
    if b'"serializationFormatVersion"' in content:
        message = f"`{name}` is LionWeb JSON, an export that Planish does not read"
        return refusal("mps/lionweb", message, place, "use the .mps model from which it was exported")
    if marker := re.search(rb"^(<{7}|={7}|>{7})", content, re.MULTILINE):
        place = files.place(path, _line_at(content, marker.start()))
        message = f"`{name}` holds merge-conflict markers"
        return refusal("mps/merge-conflict", message, place, "run `planish resolve`, or use MPS's merge tool")
    if content.startswith(b"version https://git-lfs"):
        message = f"`{name}` is a Git LFS pointer, not the file itself"
        return refusal("mps/malformed", message, place, "run `git lfs pull`")
    if not path.name.endswith(_ENDINGS) and path != files.STDIN:
        help = "`planish inspect` reads MPS models, WIT and components"
        return refusal("mps/malformed", f"`{name}` is not an MPS file", place, help)
    try:
        content.decode()
    except UnicodeDecodeError as error:
        place = files.place(path, _line_at(content, error.start))
        return refusal("mps/malformed", f"`{name}` is not UTF-8", place, "save it as UTF-8, as MPS does")
    if not content.strip():
        reason = "it is empty"
    message = f"`{name}` is not well-formed XML: {reason}"
    return refusal("mps/malformed", message, files.place(path, line), RESTORE)


def _line_at(content: bytes, offset: int) -> int:
    return content.count(b"\n", 0, offset) + 1


# `collect_ids=False` must not be added for speed: it makes libxml2 load a DTD despite `load_dtd`.
_OPTIONS: dict[str, Any] = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    # Without `huge_tree`, libxml2 refuses a property of over 10 MB. `files.read` limits the size.
    "huge_tree": True,
    "remove_blank_text": True,
    "remove_comments": True,
    "remove_pis": True,
}
# A file that starts so is in UTF-8, and has no room for a DOCTYPE.
_STARTS_OF_A_MODEL = tuple(f"{DECLARATION}{newline}<model ".encode() for newline in ("\n", "\r\n"))
_ENDINGS = (".mps", ".mpsr", ".model", ".mpl", ".msd", ".mpst", ".devkit", ".xml")
_BINARY_MODEL = b"\x91\xab\xab\xa9"
_REASONS: dict[int, str] = {
    etree.ErrorTypes.ERR_UNDECLARED_ENTITY: "undefined entity",
    etree.ErrorTypes.ERR_UNSUPPORTED_ENCODING: "unknown encoding",
}

# Levels of nodes are counted from a root node, and levels of other elements from the file's root.
_DEEP_NODE = "/*" + "/node" * (MAX_DEPTH + 1)
_DEEP_ELEMENT = "/*/*[not(self::node)]" + "/*" * (MAX_DEPTH - 1)
_TOO_DEEP = etree.XPath(f"{_DEEP_NODE} | {_DEEP_ELEMENT}")

_DECLARED_ENCODING = re.compile(r"""\ufeff?<\?xml\s[^>]*encoding\s*=\s*["']([^"']*)""")
# Comments, CDATA and processing instructions are matched whole, because only they can hold a bare `<`.
_MARKUP = re.compile(
    r"""
    <(?: !--.*?-->
       | !\[CDATA\[.*?\]\]>
       | \?.*?\?>
       | (?P<doctype>!DOCTYPE)
       | (?P<element>[^/])
    )
    """,
    re.DOTALL | re.VERBOSE,
)
