"""`bundle.toml`: what the author wants in a bundle, and where each file comes from."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files
from toolchain.base.diagnostics import Diagnostic, Findings, clipped, suggest
from toolchain.base.paths import child, folded, real
from toolchain.bundle.contents import MAX_FILES, Folder, too_many_files
from toolchain.bundle.manifest import AUTHORS_KINDS, Manifest, ManifestReader, path_faults, view_path
from toolchain.formats import tomltext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.formats.versions import is_semver, is_stored_version

RECIPE = "bundle.toml"
_BUILD_IT = "build it first, with `planish run` if a task makes it, or correct the path"
_LITTER = frozenset({"thumbs.db", "desktop.ini", "ehthumbs.db", "__macosx", "__pycache__"})
_IN_GIT = re.compile(r"((?:.*?/)??\.git)(?:/|$)")
# Stands for the files of a folder that is not listed yet, so that the folder's path can be judged.
_ANY_FILE = "…"


class Item(NamedTuple):
    """A file, or with a final `/` on its path a folder."""

    path: str
    source: Path
    kind: str
    at: Pointer
    may_be_link: bool = False
    """The author named the source with `from`, and so may have meant a link."""

    @property
    def is_folder(self) -> bool:
        return self.path.endswith("/")


class Interface(NamedTuple):
    wit: Path
    world: str | None
    features: tuple[str, ...]


@dataclass(frozen=True)
class Recipe:
    """What one `bundle.toml` says to pack."""

    path: Path
    manifest: Manifest
    """Without its resources."""
    items: tuple[Item, ...]
    interfaces: Mapping[str, Interface]
    """By component id."""
    locate: Locate


def read_recipe(path: Path) -> Recipe:
    """Read and check a `bundle.toml`. No other file is opened, so this works before anything is built."""
    document = tomltext.Document(path)
    reader = ManifestReader(document.locate)
    optional = ("metadata", "component", "resource")
    raw = reader.members(document.value, (), "bundle", ("id", "version"), optional)
    manifest = reader.head(raw, "component", ("wit", "world", "features"))
    if is_stored_version(manifest.version) and not is_semver(manifest.version):
        message = f"`{clipped(manifest.version)}` is not a SemVer version"
        rule = "a number in a pre-release has no leading zero: write `rc.1`, not `rc.01`"
        reader.error("manifest/invalid", message, ("version",), rule)
    items = tuple(_item(reader, value, at, path) for value, at in reader.items(raw, "resource", ()))
    reader.finish()
    listed = {item.path for item in items}
    folders = tuple(item.path for item in items if item.is_folder)
    interfaces = {}
    for (value, at), component in zip(reader.items(raw, "component", ()), manifest.components, strict=True):
        if interface := _interface(reader, value, at, path):
            interfaces[component.id] = interface
        if component.entry not in listed and not component.entry.startswith(folders):
            message = f"the entry `{clipped(component.entry)}` is not a resource"
            help = suggest(component.entry, (item.path for item in items))
            reader.error("package/resource-missing", message, (*at, "entry"), help)
    recipe = Recipe(path, manifest, items, interfaces, document.locate)
    stand_ins = [item._replace(path=item.path + _ANY_FILE) if item.is_folder else item for item in items]
    _check_paths(recipe, stand_ins, reader.findings)
    reader.findings.refuse_if_failed()
    return recipe


def gather(recipe: Recipe) -> list[Item]:
    """Every file that the recipe asks for. Raises `Refused` if one is missing or may not be packed."""
    findings = Findings()
    singles = [item for item in recipe.items if not item.is_folder]
    for item in singles:
        if fault := _source_fault(item, recipe):
            findings.append(fault)
    gathered = list(singles)
    listed = {item.path for item in singles}
    # An inner folder may be listed apart, to give it another kind, so the deepest folders come first.
    folders = [item for item in recipe.items if item.is_folder]
    for item in sorted(folders, key=lambda item: -len(item.path)):
        if fault := _source_fault(item, recipe):
            findings.append(fault)
            continue
        found = list(_in_folder(item, listed, findings))
        listed.update(inner.path for inner in found)
        gathered += found
        is_empty = not found and not any(path.startswith(item.path) for path in listed)
        if is_empty and not findings.failed:
            message = f"the folder `{files.shown(item.source)}` holds no files"
            findings.error("package/resource-missing", message, recipe.locate(item.at), _BUILD_IT)
    if len(gathered) > MAX_FILES:
        raise too_many_files(files.place(recipe.path))
    _check_paths(recipe, gathered, findings)
    findings.refuse_if_failed()
    return gathered


def _item(reader: ManifestReader, value: Json, at: Pointer, file: Path) -> Item:
    raw = reader.members(value, at, "resource", ("path",), ("from", "kind"))
    path = reader.string(raw, "path", at)
    source = reader.string(raw, "from", at)
    kind = reader.kind(raw, at, AUTHORS_KINDS)
    return Item(path, files.beside(file, source or path), kind, at, may_be_link=bool(source))


def _interface(reader: ManifestReader, component: Json, at: Pointer, file: Path) -> Interface | None:
    """Read which WIT a component implements, if it says so."""
    wit = reader.string(component, "wit", at)
    world = reader.string(component, "world", at)
    features = reader.strings(component, "features", at)
    if wit:
        return Interface(files.beside(file, wit), world or None, features)
    if world:
        reader.error("manifest/missing-key", "the component has a `world` but no `wit`", at)
    return None


def _check_paths(recipe: Recipe, items: list[Item], findings: Findings) -> None:
    places = {item.path: item.at for item in items}
    paths = [*map(view_path, recipe.manifest.views), *(item.path for item in items)]
    for path, fault in path_faults(paths).items():
        message = f"the path `{clipped(path.removesuffix(_ANY_FILE), 200)}` {fault}"
        findings.error("manifest/resource-path-invalid", message, recipe.locate(places.get(path, ())))


def _source_fault(item: Item, recipe: Recipe) -> Diagnostic | None:
    """Why a source cannot be packed, or None if it can."""
    without_links = child(real(recipe.path.parent), Path(item.path).as_posix())
    code, help = "package/not-a-file", None
    if not item.may_be_link and folded(real(item.source)) != folded(without_links):
        fault = "is or lies behind a link; name its target with `from`"
    elif not item.source.exists():
        code, fault, help = "package/resource-missing", "does not exist", _BUILD_IT
    elif item.source.is_dir() if item.is_folder else item.source.is_file():
        return None
    elif item.is_folder:
        fault = "is not a folder"
    elif item.source.is_dir():
        fault = "is a folder; end its `path` with `/` to pack all that it holds"
    else:
        fault = "is not a regular file"
    return Diagnostic(code, f"`{files.shown(item.source)}` {fault}", recipe.locate(item.at), help)


def _in_folder(item: Item, listed: set[str], findings: Findings) -> Iterator[Item]:
    """The files below a folder item, less those whose paths are already `listed`."""
    contents = Folder(item.source)
    names = sorted({*contents.names, *contents.irregular})
    of_git = _git_prefixes(names)
    for name in names:
        # A Mac may list a name decomposed, where every other checkout has it composed.
        path = item.path + unicodedata.normalize("NFC", name)
        source = item.source / os.fsdecode(name.encode(errors="surrogateescape"))
        if path in listed or name.startswith(of_git):
            continue
        if what := contents.irregular.get(name):
            message = f"`{files.shown(source)}` is {what}, and a bundle holds regular files only"
            findings.error("package/not-a-file", message, files.place(source))
        elif any(map(_is_litter, name.split("/"))):
            message = f"`{files.shown(source)}` is a dot-file or litter, and is not packed unasked"
            help = "delete it, or list it as a resource of its own"
            findings.error("package/litter", message, files.place(source), help)
        else:
            yield item._replace(path=path, source=source)


def _git_prefixes(names: list[str]) -> tuple[str, ...]:
    """How the names of git's own files start, in each submodule among these files.

    The author cannot delete a submodule's `.git`, `.gitignore` or `.github`, so those are left out.
    """
    found = (_IN_GIT.match(name) for name in names if ".git" in name)
    return tuple({match[1] for match in found if match})


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.endswith("~") or name.lower() in _LITTER
