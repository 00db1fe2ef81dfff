"""XML as MPS writes it: elements and attributes, one element to a line.

lxml's serializer does not give MPS's bytes, so the printing is done here. `document` does the reading.
"""

from collections.abc import Iterator

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
# This pattern is slow to compile and seldom needed, so `re` compiles it on first use.
NOT_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
MAX_DEPTH = 250

Attributes = dict[str, str]


class Element:
    """An element that can be edited and printed: part of a descriptor, or of a model's head."""

    def __init__(self, tag: str, attributes: Attributes | None = None, *children: "Element") -> None:
        self.tag = tag
        self.attributes = attributes or {}
        self.children = list(children)

    @property
    def line(self) -> int | None:
        """The line on which it starts, if it was read from a file."""
        return None

    def find(self, *tags: str) -> list["Element"]:
        """The elements reached by following the tags downwards."""
        found = [self]
        for tag in tags:
            found = [child for element in found for child in element.children if child.tag == tag]
        return found

    def lines(self, indent: str = "") -> Iterator[str]:
        """Print the element and all that it holds."""
        yield indent + start_tag(self.tag, self.attributes, empty=not self.children)
        for child in self.children:
            yield from child.lines(indent + "  ")
        if self.children:
            yield f"{indent}</{self.tag}>"


def start_tag(tag: str, attributes: Attributes, *, empty: bool) -> str:
    written = "".join(f' {name}="{value.translate(_ESCAPES)}"' for name, value in attributes.items())
    closing = " />" if empty else ">"
    return f"<{tag}{written}{closing}"


def print_element(root: Element, ending: str = "\n\n") -> bytes:
    """Print a whole file. MPS ends most files with an empty line."""
    return ("\n".join([DECLARATION, *root.lines()]) + ending).encode()


_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
)
