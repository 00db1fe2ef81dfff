"""Merge XML that holds no nodes: a descriptor, the list of a project's modules, or part of a model's head.

An element becomes a plain value whose `name` says what it is about, and is merged as any other value.
"""

from collections.abc import Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from toolchain.formats.jsontext import Json
from toolchain.formats.threeway import Merger
from toolchain.mps.document import Xml, parse
from toolchain.mps.markup import DECLARATION, Element, start_tag

_IDENTIFYING = ("id", "slang", "reference", "ref", "path", "location", "name", "type")


def merge_descriptor(path: Path, base: bytes, ours: bytes, theirs: bytes, merger: Merger) -> bytes:
    merged = merger.value(*(_from_xml(parse(content, path).root) for content in (base, ours, theirs)))
    ending = ours[ours.rfind(b">") + 1 :]
    return "\n".join([DECLARATION, *_lines(merged, "")]).encode() + ending


def to_value(element: Element) -> Json:
    return _value(element.tag, element.attributes, "", [to_value(child) for child in element.children])


def to_element(value: Json) -> Element:
    return Element(value["tag"], _attributes(value), *map(to_element, value["elements"]))


def _from_xml(xml: Xml) -> Json:
    return _value(str(xml.tag), dict(xml.items()), (xml.text or "").strip(), list(map(_from_xml, xml)))


def _value(tag: str, attributes: dict[str, str], text: str, elements: list[Json]) -> Json:
    about = next((attributes[name] for name in _IDENTIFYING if name in attributes), text)
    # The `id` keeps two elements of one tag from being taken for one that was renamed.
    value = {"name": f"{tag} {about}".strip(), "id": about, "tag": tag, "elements": elements}
    value |= {f"@{name}": written for name, written in attributes.items()}
    return value | {"text": text} if text else value


def _attributes(value: Json) -> dict[str, str]:
    return {key[1:]: written for key, written in value.items() if key.startswith("@")}


def _lines(value: Json, indent: str) -> Iterator[str]:
    tag = value["tag"]
    text = escape(value.get("text", ""))
    opening = indent + start_tag(tag, _attributes(value), empty=not (text or value["elements"])) + text
    if value["elements"]:
        yield opening
        for inner in value["elements"]:
            yield from _lines(inner, indent + "  ")
        yield f"{indent}</{tag}>"
    else:
        yield f"{opening}</{tag}>" if text else opening
