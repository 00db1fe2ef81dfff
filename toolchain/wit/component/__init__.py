"""Read what a component binary exports and imports, without compiling it.

Core modules are skipped by their size, so reading a component does not show that it is valid
or that it runs. Whatever this reader does not know is refused, never left out.

Invariant: the work done is bounded, and so is the result when written out as a tree.
"""

import posixpath
import re
from collections.abc import Iterator

from toolchain.base.diagnostics import Fix, Place, Refused, refusal
from toolchain.wit.component.cursor import HEADER, MAX_DEPTH, Cursor, too_complex
from toolchain.wit.component.definitions import Resource, Shape, Signature
from toolchain.wit.component.scope import Instance, Scope
from toolchain.wit.exports import Function, World, name_parts
from toolchain.wit.types import Special, Type, assemble

MAX_PARTS = 1_000_000
_WASM_MAGIC = b"\0asm"
_CORE_MODULE_HEADER = _WASM_MAGIC + b"\1\0\0\0"
_SNIFFED_BYTES = 4096


def read_component(content: bytes, file: str) -> World:
    """Read the functions that a component binary exports and imports. `file` names it in a refusal."""
    if not content.startswith(HEADER):
        raise _not_a_component(content, file)
    scope = Scope(outer=None, given=None, depth=0)
    scope.read_sections(Cursor(memoryview(content), file))
    listing = _Listing(file)
    # Imports come first, as they give a resource the name under which it was declared.
    imports = list(listing.functions(scope.imports))
    exports = list(listing.functions(scope.exports))
    return World(
        exports={call: listing.function(signature) for call, signature in exports},
        imports={call: listing.function(signature) for call, signature in imports},
        # The folder may be a temporary one, in which a bundle is being packed.
        binary=posixpath.basename(file),
    )


class _Listing:
    """Turns shared definitions into types, and counts each as often as it would be written."""

    def __init__(self, file: str) -> None:
        self._file = file
        self._parts = 0
        self._names: dict[Resource, str] = {}
        self._types: dict[Shape, tuple[Type, int]] = {}

    def functions(
        self, instance: Instance, owner: str = "", depth: int = 0
    ) -> Iterator[tuple[str, Signature]]:
        """Each function within an instance, by its call. Notes the name of each resource on the way."""
        if depth > MAX_DEPTH:
            raise too_complex(self._file, f"instances nest more than {MAX_DEPTH} levels deep")
        for name, (sort, item) in instance.items():
            self._count(name_parts(owner + name) + depth)
            if isinstance(item, Resource):
                self._names.setdefault(item, name)
            elif sort == "function" and isinstance(item, Signature):
                yield owner + name, item
            elif isinstance(item, dict):
                yield from self.functions(item, f"{owner}{name}#", depth + 1)

    def function(self, signature: Signature) -> Function:
        self._count(sum(name_parts(name) for name, _ in signature.params))
        params = tuple((name, self._type(shape)) for name, shape in signature.params)
        result = self._type(signature.result) if signature.result else None
        return Function(params, result, signature.is_async)

    def _type(self, shape: Shape) -> Type:
        if shape in self._types:
            known, parts = self._types[shape]
            self._count(parts)
            return known
        before = self._parts
        self._count(1 + sum(map(name_parts, shape.names)))
        if shape.resource:
            name = self._names.get(shape.resource)
            self._count(name_parts(name or ""))
            type: Type = Special(shape.kind, detail=name)
        else:
            items = [self._type(item) if item else None for item in shape.items]
            type = assemble(shape.kind, items, shape.names, shape.length)
        self._types[shape] = type, self._parts - before
        return type

    def _count(self, parts: int) -> None:
        self._parts += parts
        if self._parts > MAX_PARTS:
            raise too_complex(self._file, f"its functions, written out, have more than {MAX_PARTS:,} parts")


def _not_a_component(content: bytes, file: str) -> Refused:
    """Say what the file is instead."""
    place = Place(file)
    if len(content) < len(HEADER) and HEADER.startswith(content):
        message = "the file ends within its header" if content else "the file is empty"
        return refusal("component/truncated", message, place, "build or copy it again")
    if content.startswith(_CORE_MODULE_HEADER):
        target = "a component target such as `wasm32-wasip2`"
        help = f"build for {target}, or wrap it with `wasm-tools component new`"
        return refusal("component/core-module", "this is a core module, not a component", place, help)
    if content.startswith(_WASM_MAGIC):
        version = content[len(_WASM_MAGIC) : len(HEADER)].hex(" ")
        message = f"the binary format's version is `{version}`; only `0d 00 01 00` is supported"
        return refusal("component/unsupported", message, place)
    if content.startswith(b"version https://git-lfs"):
        message = "this is a Git LFS pointer, not the component that it stands for"
        pull = Fix(("git", "lfs", "pull"), destroys=False)
        return refusal("component/lfs-pointer", message, place, "run `git lfs pull`", (pull,))
    # Without its NULs and byte order mark, UTF-16 text starts as UTF-8 text does.
    start = content[:_SNIFFED_BYTES].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    if re.match(rb"\s*(;;|\(;|\(\s*(component|module)\b)", start):
        message = "this is WebAssembly text, not a binary"
        return refusal("component/text-format", message, place, "compile it, as with `wasm-tools parse`")
    return refusal("component/not-wasm", "this is not WebAssembly: it does not start with `\\0asm`", place)
