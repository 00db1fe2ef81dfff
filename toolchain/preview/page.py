"""From entries to the bytes of the gallery. Nothing but the page's own assets is read.

Invariant: users' text enters the page only inside JSON blocks, and the page's scripts put it
on screen only as text nodes. The page's policy allows no request and no script but its own.
"""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

from toolchain.a2ui.display import MARKS, MASK, case_text
from toolchain.a2ui.drafts import context_key
from toolchain.base import files
from toolchain.bundle.contract import Verdict
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.preview.differences import Difference
from toolchain.preview.drawn import Spot
from toolchain.preview.renderer import ASSETS, Renderer
from toolchain.surface.calls import source_text
from toolchain.surface.model import Constant, Field, Input, Intent, Parameter, Section, Surface
from toolchain.wit.types import type_text

# Every gallery starts with these bytes, which tell it from a file that must not be overwritten.
SIGNATURE = b"<!doctype html><!-- Planish gallery -->"


@dataclass(frozen=True)
class Before:
    """The old side of a screen."""

    messages: Sequence[Json]
    differences: Sequence[Difference]


@dataclass(frozen=True)
class Comparison:
    """How a project's contracts changed since a git ref."""

    ref: str
    verdicts: Sequence[Verdict]
    fault: str | None = None
    """Why they could not be compared."""


@dataclass(frozen=True)
class Entry:
    """One screen: a case of a surface, or a file of messages."""

    group: str
    """A surface's id or a file's name. Entries of one group stand together in the navigation."""
    case: str
    messages: Sequence[Json]
    surface: Surface | None = None
    before: Before | None = None
    plain: bool = False
    """Draw as a host that renders no Markdown does."""
    parts: Json = None
    """With a custom catalog: for each component of each message, its children, bindings and actions."""


def page_bytes(
    title: str,
    entries: Sequence[Entry],
    renderer: Renderer,
    live_script: str = "",
    comparison: Comparison | None = None,
    catalog: Json = None,
) -> bytes:
    """Make the gallery's one HTML file. A `live_script` runs last, and may call the page's own server."""
    shared: dict[bytes, int] = {}
    data = {
        "title": title,
        "entries": [_sharing(entry_json(entry), shared) for entry in entries],
        "comparison": comparison and _comparison(comparison),
        "catalog": catalog,
        "marks": MARKS,
        "mask": MASK,
        "theme": _asset("surface.css"),
        "notices": renderer.notices,
    }
    own_script = "".join(map(_asset, ("access.js", "changes.js", "page.js")))
    # esbuild has escaped `</script`. HTML gives `<!--` a meaning inside a script too.
    script = renderer.script.replace("<!--", r"\x3C!--") + own_script + live_script
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data:; media-src data:; base-uri 'none'; form-action 'none'"
    )
    if live_script:
        policy += "; connect-src 'self'"
    # The JSON may be most of the page, so it stays in bytes.
    head, middle, tail = _asset("page.html").split("{json}")
    style = _asset("page.css") + _asset("changes.css")
    return b"".join(
        [
            SIGNATURE + b"\n",
            head.format(policy=policy, style=style).encode(),
            _inert(data),
            middle.encode(),
            b"[%s]" % b",".join(shared),
            tail.format(script=script).encode(),
        ]
    )


def _sharing(entry: dict[str, Json], shared: dict[bytes, int]) -> Json:
    """Replace an entry's contract and messages by their indexes in `shared`, which holds each value once.

    All the cases of a surface have the same contract and the same components.
    """

    def index(value: Json) -> int:
        return shared.setdefault(_inert(value), len(shared))

    return entry | {
        "contract": index(entry["contract"]),
        "messages": list(map(index, entry["messages"])),
        "before": entry["before"] and list(map(index, entry["before"])),
    }


def _inert(value: Json) -> bytes:
    """Write JSON that cannot end the script element around it."""
    return jsontext.compact(value).replace(b"<", rb"\u003c")


def _asset(name: str) -> str:
    # A browser turns CRLF into LF before it hashes a script.
    return files.read(ASSETS / name).decode().replace("\r\n", "\n")


def entry_json(entry: Entry) -> Json:
    return {
        "group": entry.group,
        "case": entry.case,
        "plain": entry.plain,
        "messages": list(entry.messages),
        "parts": entry.parts,
        "before": entry.before and list(entry.before.messages),
        "differences": entry.before and [_difference(each) for each in entry.before.differences],
        "contract": entry.surface and _contract(entry.surface),
    }


def _comparison(comparison: Comparison) -> Json:
    changes = [change._asdict() | {"excuse": excuse} for change, excuse in comparison.verdicts]
    return {"ref": comparison.ref, "changes": changes, "fault": comparison.fault}


def _difference(difference: Difference) -> Json:
    return difference._asdict() | {
        "before": [_spot(spot) for spot in difference.before],
        "after": [_spot(spot) for spot in difference.after],
    }


def _spot(spot: Spot) -> Json:
    return {"id": spot.id, "path": spot.path, "dialog": spot.dialog and _spot(spot.dialog)}


def _contract(surface: Surface) -> Json:
    return {
        "title": surface.title,
        "meaning": surface.meaning,
        "sections": [_section(section) for section in surface.sections],
        "intents": [_intent(intent) for intent in surface.intents.values()],
    }


def _section(section: Section) -> Json:
    return {
        "name": section.name,
        "meaning": section.meaning,
        "collection": section.collection,
        "table": section.table,
        "fields": [_field(field) for field in section.fields],
        "sections": [_section(inner) for inner in section.sections],
    }


def _field(field: Field) -> Json:
    return {
        "name": field.name,
        "type": type_text(field.type),
        "role": field.role,
        "meaning": field.meaning,
        "keys": _keys(field),
    }


def _keys(part: Field | Parameter) -> list[str]:
    """Put into words each key that says how a value reads or is entered."""
    keys: dict[str, object] = {"format": part.format, "unit": part.unit, "decimals": part.decimals}
    if isinstance(part, Parameter) and isinstance(part.source, Input):
        keys |= {
            "min": part.min,
            "max": part.max,
            "initial": part.source.initial,
            "choices": part.source.choices,
        }
    stated = [f"{key} {value}" for key, value in keys.items() if value is not None]
    return stated + [f"{name}: {case_text(name, part)}" for name in part.cases]


def _intent(intent: Intent) -> Json:
    return {
        "name": intent.name,
        "call": intent.call,
        "meaning": intent.meaning,
        "when": intent.when and str(intent.when),
        "is": list(intent.is_),
        "confirm": intent.confirm,
        "parameters": [
            {
                "name": parameter.name,
                "type": type_text(parameter.type),
                "meaning": parameter.meaning,
                "source": source_text(parameter),
                "keys": _keys(parameter),
                "key": None if isinstance(parameter.source, Constant) else context_key(parameter.name),
            }
            for parameter in intent.context
        ],
    }
