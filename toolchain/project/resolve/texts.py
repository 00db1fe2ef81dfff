"""Merge one source that is no model: a case, a surface without a model, a recipe or a descriptor."""

import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import tomlkit

from toolchain.base import files
from toolchain.base.diagnostics import Refused, refusal
from toolchain.formats import jsontext, markers
from toolchain.formats.jsontext import Json
from toolchain.formats.threeway import Merger
from toolchain.mps.merging.elements import merge_descriptor

_COMMENT = re.compile(r"(?:^|\s)(#.*)", re.MULTILINE)


def merge_text(
    path: Path, versions: list[bytes | None], by_git: bytes | None, merger: Merger
) -> bytes | None:
    """Merge the base, ours and theirs. None stands for no file. Git's text is kept as far as it is right."""
    base, ours, theirs = versions
    if not (base and ours and theirs) or len(set(versions)) < 3:
        verb = "adds it" if base is None else "changes it"
        return merger.whole(base, ours, theirs, "", lambda side: "removes it" if side is None else verb)
    draft = markers.sides(by_git)[0] if by_git else ours
    try:
        if path.suffix == ".json":
            return _merge_json([base, ours, theirs], draft, merger)
        if path.suffix == ".toml":
            return _merge_toml([base, ours, theirs], draft, merger)
        return merge_descriptor(path, base, ours, theirs, merger)
    except (Refused, ValueError) as error:
        message = f"`{files.shown(path)}` cannot be merged: {error}"
        help = "settle this file by hand, then run `planish resolve` again"
        raise refusal("resolve/cannot-merge", message, files.place(path), help) from None


def _merge_json(versions: list[bytes], draft: bytes, merger: Merger) -> bytes:
    def parse(content: bytes) -> Json:
        return jsontext.Document(content).value

    content = jsontext.dumps(merger.value(*map(parse, versions)))
    with suppress(Refused):
        if jsontext.dumps(parse(draft)) == content:
            return draft
    return content


def _merge_toml(versions: list[bytes], draft: bytes, merger: Merger) -> bytes:
    base, ours, theirs = (content.decode("utf-8-sig") for content in versions)
    merged = merger.value(*map(tomllib.loads, (base, ours, theirs)))
    try:
        document = tomlkit.parse(draft.decode("utf-8-sig"))
    except ValueError:
        document = tomlkit.parse(ours)
    _update(document, merged)
    text = tomlkit.dumps(document)
    new_comments = set(_COMMENT.findall(f"{ours}\n{theirs}")) - set(_COMMENT.findall(base))
    if tomllib.loads(text) != merged or any(comment not in text for comment in new_comments):
        raise ValueError("a comment or a value would be lost")
    return text.encode()


def _update(written: Json, wanted: Json) -> None:
    """Make a table or an array of a TOML document say what is wanted. What already does keeps its layout."""
    if isinstance(wanted, dict):
        for key in written.keys() - wanted.keys():
            del written[key]
        places: Iterable[Json] = wanted
    else:
        for at, item in enumerate(wanted):
            if len(written) < len(wanted) and (at == len(written) or written[at] != item):
                written.insert(at, item)
        while len(written) > len(wanted):
            del written[-1]
        places = range(len(wanted))
    for place in places:
        item = wanted[place]
        is_present = isinstance(wanted, list) or place in written
        if is_present and isinstance(item, dict | list) and isinstance(written[place], type(item)):
            _update(written[place], item)
        elif not is_present or written[place] != item:
            written[place] = item
