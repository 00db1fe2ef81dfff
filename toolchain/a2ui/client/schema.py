"""Check messages against the official A2UI v0.9 schemas, as a copy of `@a2ui/web_core` ships them."""

import json
from collections.abc import Iterator
from pathlib import Path

from toolchain.base.diagnostics import CannotRun, Diagnostic, listed
from toolchain.formats.jsontext import Json, describe
from toolchain.formats.schemas import Schemas, Violation, tagged

BASE = "https://a2ui.org/specification/v0_9/"
# The official schema takes twice as long to apply with each level.
MAX_CALL_DEPTH = 8
KINDS = ("createSurface", "updateComponents", "updateDataModel", "deleteSurface")


class Protocol:
    """The schemas of one package. A component met before is not checked again."""

    def __init__(self, package: Path) -> None:
        folder = package / "src/v0_9/schemas"
        basic = folder / "catalogs/basic/catalog.json"
        names = ("server_to_client.json", "common_types.json")
        try:
            documents = {BASE + name: json.loads((folder / name).read_bytes()) for name in names}
            catalog = json.loads((basic if basic.exists() else folder / "basic_catalog.json").read_bytes())
        except (FileNotFoundError, ValueError):
            message = f"the client in `{package.as_posix()}` has no readable A2UI v0.9 schemas"
            hint = "install `@a2ui/web_core` 0.9.2 or later"
            raise CannotRun(Diagnostic("client/unusable", message, help=hint)) from None
        self.catalog_id: str = catalog["catalogId"]
        # The official `oneOf` tries every component, and reports why each does not fit. So a message's
        # own schema lets any component pass, and `_component` tries only the one that is named.
        catalog["$defs"] |= {
            "anyComponent": True,
            "oneComponent": tagged("component", {n: f"#/components/{n}" for n in catalog["components"]}),
            "anyFunction": tagged("call", {n: f"#/functions/{n}" for n in catalog["functions"]}),
        }
        # The other schemas know the catalog in use by this placeholder.
        self._schemas = Schemas({**documents, BASE + "catalog.json": catalog})
        self._components: dict[str, list[Violation]] = {}

    def violations(self, message: Json) -> Iterator[Violation]:
        """Say what is wrong with a message that a server sends."""
        keys = message if isinstance(message, dict) else ()
        kind = next((kind for kind in KINDS if kind in keys), None)
        if kind is None:
            expected = f"expected a v0.9 message, with one of the keys {listed(KINDS)}"
            yield Violation((), f"{expected}, found {describe(message)}")
            return
        name = f"{kind[0].upper()}{kind[1:]}Message"
        yield from self._schemas.violations(f"{BASE}server_to_client.json#/$defs/{name}", message)
        components = message[kind].get("components") if isinstance(message[kind], dict) else None
        for index, component in enumerate(components if isinstance(components, list) else ()):
            for violation in self._component(component):
                yield violation._replace(pointer=(kind, "components", index, *violation.pointer))

    def _component(self, component: Json) -> list[Violation]:
        # Any string is a valid id, so components that differ only in theirs share an answer.
        if isinstance(component, dict) and isinstance(component.get("id"), str):
            component = {**component, "id": ""}
        if _call_depth(component) > MAX_CALL_DEPTH:
            return [Violation((), f"function calls nest deeper than the limit of {MAX_CALL_DEPTH}")]
        key = json.dumps(component)
        if key not in self._components:
            reference = BASE + "catalog.json#/$defs/oneComponent"
            self._components[key] = self._schemas.violations(reference, component)
        return self._components[key]


def _call_depth(value: Json) -> int:
    if isinstance(value, dict):
        deepest = max(map(_call_depth, value.values()), default=0)
        return deepest + 1 if "call" in value else deepest
    return max(map(_call_depth, value), default=0) if isinstance(value, list) else 0
