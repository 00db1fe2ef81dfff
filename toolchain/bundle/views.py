"""The surfaces and components in a packed bundle, and whether the first can call the second."""

from collections.abc import Callable

from toolchain.base import files
from toolchain.base.diagnostics import Findings, refusal
from toolchain.bundle.integrity import Packed
from toolchain.bundle.manifest import WASM_DRIVER, Component, view_path
from toolchain.formats import jsontext
from toolchain.surface import calls, reader
from toolchain.surface.model import Surface
from toolchain.surface.reader import Source
from toolchain.wit.exports import World

MAX_COMPONENT_BYTES = 256 * files.MIB

OnView = Callable[[Surface], None]


def check_components(packed: Packed, findings: Findings, on_view: OnView | None = None) -> None:
    """Check that each component's entry and views are there, and that it exports what they call."""
    kinds = {resource.path: resource.kind for resource in packed.manifest.resources}
    worlds: dict[tuple[str, str], World | None] = {}
    for index, component in enumerate(packed.manifest.components):
        key = (component.driver, component.entry)
        if component.entry not in kinds:
            message = f"the entry `{component.entry}` of `{component.id}` is not a resource"
            findings.error("package/resource-missing", message, packed.locate(("components", index, "entry")))
        elif key not in worlds:
            with findings.collecting():
                worlds[key] = world_of(packed, component)
        for id in component.views:
            if kinds.get(view_path(id)) != "surface":
                message = f"the view `{id}` has no resource `{view_path(id)}` of the kind `surface`"
                place = packed.locate(("components", index, "views"))
                findings.error("package/resource-missing", message, place)
                continue
            with findings.collecting():
                source = view(packed, id)
                if on_view:
                    on_view(source.surface)
                if world := worlds.get(key):
                    calls.check_calls(source, world, findings)
                elif component.driver != WASM_DRIVER:
                    reason = f"its driver is `{component.driver}`, and only a `{WASM_DRIVER}` is read"
                    calls.report_unchecked(source, reason, findings)


def world_of(packed: Packed, component: Component) -> World | None:
    """Read what a component exports. Gives None for a driver whose entry Planish cannot read."""
    if component.driver != WASM_DRIVER:
        return None
    from toolchain.wit.component import read_component

    binary = packed.read(component.entry, MAX_COMPONENT_BYTES)
    return read_component(binary, packed.contents.place(component.entry).file or "")


def view(packed: Packed, id: str) -> Source:
    """Read the surface that the bundle holds under this id."""
    path = view_path(id)
    document = jsontext.Document(packed.read(path, reader.MAX_BYTES), packed.contents.place(path).file)
    surface = reader.read_surface(document.value, document.locate)
    if surface.id != id:
        message = f"`{path}` holds the surface `{surface.id}`"
        raise refusal("surface/misnamed-file", message, document.locate(("id",)))
    return Source(surface, document.locate)
