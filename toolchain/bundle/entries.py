"""Check, while packing, that a host could run each component's entry.

Admission does not ask this, so that `verify` needs no compiler and an old bundle still opens.
"""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings
from toolchain.bundle.contents import Folder
from toolchain.bundle.manifest import WASM_DRIVER, Manifest
from toolchain.bundle.recipe import Recipe
from toolchain.wit.component.cursor import HEADER

_FEATURE_IS_OFF = re.compile("requires? the component model .* feature")


def check_drivers(recipe: Recipe, packed: Folder, findings: Findings) -> None:
    """Report each WebAssembly entry whose driver is nearly ours, since none of its calls would be checked."""
    for index, component in enumerate(recipe.manifest.components):
        if component.driver == WASM_DRIVER or component.entry not in packed.names:
            continue
        is_component = next(packed.chunks(component.entry), b"").startswith(HEADER)
        is_wasm = is_component or component.entry.lower().endswith(".wasm")
        if is_wasm and _is_misspelt(component.driver, is_component=is_component):
            message = f"`{component.entry}` is WebAssembly, but its driver `{component.driver}` is misspelt"
            place = recipe.locate(("component", index, "driver"))
            findings.error("package/misspelt-driver", message, place, f"did you mean `{WASM_DRIVER}`?")


def compile_entries(
    manifest: Manifest, packed: Folder, sources: Mapping[str, Path], findings: Findings
) -> None:
    """Compile each WebAssembly component, and report those that are not valid. `sources` is by path."""
    entries = {component.entry for component in manifest.components if component.driver == WASM_DRIVER}
    if not entries:
        return
    # A bundle with no component does not pay for loading wasmtime.
    from wasmtime import WasmtimeError

    from toolchain.bundle.compiler import Compiler, cause_of
    from toolchain.bundle.views import MAX_COMPONENT_BYTES

    for entry in sorted(entries):
        try:
            Compiler().load(packed.read(entry, MAX_COMPONENT_BYTES))
        except WasmtimeError as error:
            cause = cause_of(error)
            name = files.shown(sources[entry])
            place = files.place(sources[entry])
            if _FEATURE_IS_OFF.search(cause):
                message = f"`{name}` was not compiled, as it needs a feature that is off in wasmtime: {cause}"
                findings.warn("component/not-compiled", message, place)
            else:
                findings.error(
                    "component/invalid", f"`{name}` does not compile: {cause}", place, "build it again"
                )


def _is_misspelt(driver: str, *, is_component: bool) -> bool:
    """Tell a slip from the name of a host's own driver, such as `wasm-module` or `wasm-component-gpu`."""
    if re.match(rf"{WASM_DRIVER}\W\w", driver):
        return False
    words = re.findall("[a-z0-9]+", driver.lower())
    # A core module may well have a driver that is named `wasm`.
    if is_component and set(words) <= {"wasm", "webassembly", "component"}:
        return True
    return SequenceMatcher(None, "-".join(words), WASM_DRIVER).ratio() >= 0.75
