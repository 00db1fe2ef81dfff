"""`bundle.toml`: what the author wants in a bundle, and where each file comes from."""

import os
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from toolchain import files, tomltext
from toolchain.bundle.contents import MAX_FILES, Folder, too_many_files
from toolchain.bundle.manifest import KINDS, Manifest, ManifestReader, path_faults, view_path
from toolchain.diagnostics import Findings, clipped, suggest
from toolchain.jsontext import Json, Locate, Pointer

RECIPE = "bundle.toml"
_LITTER = frozenset({"thumbs.db", "desktop.ini", "ehthumbs.db", "__macosx", "__pycache__"})


class Item(NamedTuple):
    """A file, or with a final `/` on its path a folder."""

    path: str
    source: Path
    kind: str
    at: Pointer
    may_be_link: bool = False


class Interface(NamedTuple):
    wit: Path
    world: str | None
    features: tuple[str, ...]


@dataclass(frozen=True)
class Recipe:
    path: Path
    manifest: Manifest
    """Without its resources."""
    items: tuple[Item, ...]
    interfaces: Mapping[str, Interface]
    """By component id."""
    locate: Locate

    @property
    def views(self) -> list[str]:
        return [view for component in self.manifest.components for view in component.views]


def read_recipe(path: Path) -> Recipe:
    """Reads nothing but the file, so it works before anything is built."""
    document = tomltext.Document(path)
    reader = ManifestReader(document.locate)
    raw = reader.members(
        document.value, (), "bundle", ("id", "version"), ("metadata", "component", "resource")
    )
    manifest = reader.head(raw, "component", ("wit", "world", "features"))
    items = tuple(_item(reader, value, at, path.parent) for value, at in reader.items(raw, "resource", ()))
    reader.finish()
    interfaces = {}
    for (value, at), component in zip(reader.items(raw, "component", ()), manifest.components, strict=True):
        wit, world = reader.string(value, "wit", at), reader.string(value, "world", at)
        if wit:
            interfaces[component.id] = Interface(
                files.beside(path, wit), world or None, reader.strings(value, "features", at)
            )
        elif world:
            reader.error("manifest/missing-key", "the component has a `world` but no `wit`", at)
        paths = [item.path for item in items]
        if not any(
            component.entry == p or (p.endswith("/") and component.entry.startswith(p)) for p in paths
        ):
            message = f"the entry `{clipped(component.entry)}` is not a resource"
            reader.error("package/resource-missing", message, (*at, "entry"), suggest(component.entry, paths))
    recipe = Recipe(path, manifest, items, interfaces, document.locate)
    stand_ins = [item._replace(path=item.path + "…" * item.path.endswith("/")) for item in items]
    _check_paths(recipe, stand_ins, reader.findings)
    reader.findings.refuse_if_failed()
    return recipe


def gather(recipe: Recipe) -> list[Item]:
    """Every file that the recipe asks for. Raises `Refused` if one is missing or may not be packed."""
    findings = Findings()
    singles = [item for item in recipe.items if not item.path.endswith("/")]
    for item in singles:
        if fault := _source_fault(item, recipe.path.parent, folder=False):
            findings.error(*fault, recipe.locate(item.at))
    gathered, listed = list(singles), {item.path for item in singles}
    # An inner folder may be listed apart, to give it another kind.
    for item in sorted(set(recipe.items).difference(singles), key=lambda item: -len(item.path)):
        if fault := _source_fault(item, recipe.path.parent, folder=True):
            findings.error(*fault, recipe.locate(item.at))
        else:
            found = list(_in_folder(item, listed, findings))
            listed.update(inner.path for inner in found)
            gathered += found
            if not (found or findings.failed or any(path.startswith(item.path) for path in listed)):
                message = f"the folder `{files.shown(item.source)}` holds no files"
                findings.error("package/resource-missing", message, recipe.locate(item.at))
    if len(gathered) > MAX_FILES:
        raise too_many_files(files.place(recipe.path))
    _check_paths(recipe, gathered, findings)
    findings.refuse_if_failed()
    return gathered


def _item(reader: ManifestReader, value: Json, at: Pointer, folder: Path) -> Item:
    raw = reader.members(value, at, "resource", ("path",), ("from", "kind"))
    path, source = reader.string(raw, "path", at), reader.string(raw, "from", at)
    kind = reader.kind(raw, at, KINDS[:-1])
    return Item(path, files.beside(folder / RECIPE, source or path), kind, at, may_be_link=bool(source))


def _check_paths(recipe: Recipe, items: list[Item], findings: Findings) -> None:
    places = {item.path: item.at for item in items}
    for path, fault in path_faults([*map(view_path, recipe.views), *(item.path for item in items)]).items():
        message = f"the path `{clipped(path.removesuffix('…'), 200)}` {fault}"
        findings.error("manifest/resource-path-invalid", message, recipe.locate(places.get(path, ())))


def _source_fault(item: Item, home: Path, *, folder: bool) -> tuple[str, str] | None:
    name = files.shown(item.source)
    if not item.may_be_link and os.path.realpath(item.source) != os.path.realpath(home) + os.sep + str(
        Path(item.path)
    ):
        return "package/not-a-file", f"`{name}` is or lies behind a link; name its target with `from`"
    if not item.source.exists():
        return "package/resource-missing", f"`{name}` does not exist"
    if item.source.is_dir() and not folder:
        return (
            "package/not-a-file",
            f"`{name}` is a folder; end its `path` with `/` to pack all that it holds",
        )
    if not (item.source.is_dir() if folder else item.source.is_file()):
        return "package/not-a-file", f"`{name}` is not a {'folder' if folder else 'regular file'}"
    return None


def _in_folder(item: Item, listed: set[str], findings: Findings) -> Iterator[Item]:
    contents = Folder(item.source)
    for name in sorted({*contents.names, *contents.irregular}):
        # A Mac may list a name decomposed, where every other checkout has it composed.
        path, source = (
            item.path + unicodedata.normalize("NFC", name),
            item.source / os.fsdecode(name.encode(errors="surrogateescape")),
        )
        if path in listed:
            continue
        if what := contents.irregular.get(name):
            message = f"`{files.shown(source)}` is {what}, and a bundle holds regular files only"
            findings.error("package/not-a-file", message, files.place(source))
        elif any(
            part.startswith(".") or part.endswith("~") or part.lower() in _LITTER for part in name.split("/")
        ):
            message = f"`{files.shown(source)}` is a dot-file or litter, and is not packed unasked"
            findings.error(
                "package/litter",
                message,
                files.place(source),
                "delete it, or list it as a resource of its own",
            )
        else:
            yield item._replace(path=path, source=source)
