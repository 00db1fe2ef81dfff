"""All that clients and hosts can rely on, how it changed, and which breaking changes are excused."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from toolchain.base.diagnostics import Findings, Place
from toolchain.bundle.manifest import WASM_DRIVER, Component, Manifest
from toolchain.bundle.world_changes import export_changes, import_changes
from toolchain.formats.jsontext import Pointer
from toolchain.formats.versions import is_same, may_break, precedence, track
from toolchain.surface.changes import Change, surface_changes
from toolchain.surface.model import Section
from toolchain.surface.reader import Source
from toolchain.surface.render import render_export
from toolchain.wit.exports import World

_Names = tuple[str, ...]


class ResourceContract(NamedTuple):
    kind: str
    digest: str | None
    """None if the file is built, and so is not at hand."""


class BundleContract(NamedTuple):
    manifest: Manifest
    resources: Mapping[str, ResourceContract]
    """By path. Views are left out."""
    declared: Mapping[str, World]
    """What each component's `wit` says, by component id."""
    built: Mapping[str, World]
    """What each component's binary exports and imports, where that is at hand."""
    place: Place
    identity: str | None = None
    """None unless the bundle is packed."""


class Acceptance(NamedTuple):
    """An entry of the setting `accept`."""

    line: str
    place: Place


@dataclass
class Contract:
    surfaces: dict[str, Source] = field(default_factory=dict)
    bundles: dict[str, BundleContract] = field(default_factory=dict)
    catalog_id: str | None = None
    acceptances: list[Acceptance] = field(default_factory=list)


class Verdict(NamedTuple):
    change: Change
    excuse: str | None
    """Why a breaking change passes."""


def paired(*sides: list[BundleContract]) -> list[dict[str, BundleContract]]:
    """Key each side's bundles by id, so that they can be compared.

    Where a side keeps several versions of an id, the newest of each track counts.
    """
    counts = (Counter(bundle.manifest.id for bundle in side) for side in sides)
    repeated = {id for counted in counts for id, count in counted.items() if count > 1}

    def key(manifest: Manifest) -> str:
        return f"{manifest.id}@{track(manifest.version)}" if manifest.id in repeated else manifest.id

    def oldest_first(side: list[BundleContract]) -> list[BundleContract]:
        return sorted(side, key=lambda bundle: precedence(bundle.manifest.version))

    return [{key(bundle.manifest): bundle for bundle in oldest_first(side)} for side in sides]


def judge(
    old: Contract | None, new: Contract, accepted: Collection[str], findings: Findings
) -> list[Verdict]:
    """List each change with its excuse. One that breaks with no excuse joins `findings` as an error.

    `old` is None if it was not found. An acceptance that `old` has too is spent, and excuses nothing.
    """
    changes = []
    if old is None:
        old = Contract(catalog_id=new.catalog_id)
        message = "it was not found at the merge base, so nothing was compared"
        changes.append((Change("diff/no-baseline", "breaking", "project", message), list[str](), Place()))
    changes += _changes(old, new)
    fresh = Counter(it.line for it in new.acceptances) - Counter(it.line for it in old.acceptances)
    accepted = set(accepted)
    verdicts = []
    for change, owners, place in changes:
        excuse = None
        if change.level == "breaking":
            is_accepted = _accept_name(change) in accepted or _accept_line(change) in fresh
            excuse = "accepted" if is_accepted else _all_moved(owners, old, new)
        message = f"{change.subject}: {change.message}"
        if change.level == "warning":
            findings.warn(change.code, message, place)
        elif change.level == "breaking" and not excuse:
            findings.error(change.code, message, place, _ways_out(change, owners, old, new))
        verdicts.append(Verdict(change, excuse))
    for name in accepted - {_accept_name(change) for change, _ in verdicts}:
        findings.warn("diff/unused-accept", f"`--accept {name}` matches no change")
    breaks = {_accept_line(change) for change, _ in verdicts if change.level == "breaking"}
    for line, place in new.acceptances:
        if line not in fresh:
            message = "this acceptance was already at the merge base, so it excuses nothing now"
            findings.warn("diff/stale-accept", message, place, "remove it")
        elif line not in breaks:
            message = "this acceptance matches no breaking change"
            findings.warn("diff/stale-accept", message, place, "remove or correct it")
    return verdicts


def _ways_out(change: Change, owners: list[str], old: Contract, new: Contract) -> str:
    behind = [
        old.bundles[id].manifest for id in owners if not _new_track(old.bundles[id], new.bundles.get(id))
    ]
    raises = " and ".join(f"`{it.id}` to {_next_track(it.version)}" for it in behind)
    # A bundle that is gone has no version to raise.
    bump = f"raise the version of {raises}, or " if owners and new.bundles.keys() >= set(owners) else ""
    # Only a project has a catalog id, and settings to write in.
    setting = ", or add its line to `accept` in the settings" if new.catalog_id else ""
    return f"if this is meant, {bump}pass `--accept {_accept_name(change)}`{setting}"


def _next_track(version: str) -> str:
    """The first release after `version` that announces a breaking change."""
    now = precedence(version)
    later = map(str, (now.finalize_version(), now.bump_patch(), now.bump_minor(), now.bump_major()))
    return next(release for release in later if may_break(version, release))


def _accept_line(change: Change) -> str:
    """What the setting `accept` calls the change. The message ties it to this very change."""
    return f"{_accept_name(change)}: {change.message}"


def _accept_name(change: Change) -> str:
    """What `--accept` calls the change."""
    return f"{change.code}:{change.subject}"


def _changes(old: Contract, new: Contract) -> Iterator[tuple[Change, list[str], Place]]:
    """Each change, with the ids of the bundles that owned its subject, and its place."""
    if old.catalog_id != new.catalog_id:
        message = f"clients needed the catalog `{old.catalog_id}`, and now need `{new.catalog_id}`"
        yield Change("diff/catalog-changed", "breaking", "project", message), list(old.bundles), Place()
    owners_of = defaultdict(list)
    for key, bundle in old.bundles.items():
        for view in bundle.manifest.views:
            owners_of[view].append(key)
    for id in sorted({*old.surfaces, *new.surfaces}):
        owners = owners_of[id]
        if id not in new.surfaces:
            yield Change("diff/surface-removed", "breaking", id, "the surface was removed"), owners, Place()
        elif id not in old.surfaces:
            yield Change("diff/surface-added", "safe", id, "the surface was added"), owners, Place()
        else:
            source = new.surfaces[id]
            pointers = dict(_data_pointers(source.surface.sections, (), ()))
            for change in surface_changes(old.surfaces[id].surface, source.surface):
                yield change, owners, source.locate(_pointer(change, pointers))
    lasting_surfaces = old.surfaces.keys() & new.surfaces.keys()
    for id in sorted({*old.bundles, *new.bundles}):
        if id not in new.bundles:
            yield Change("diff/bundle-removed", "breaking", id, "the bundle was removed"), [], Place()
        elif id not in old.bundles:
            yield Change("diff/bundle-added", "safe", id, "the bundle was added"), [], Place()
        else:
            for change in _bundle(id, old.bundles[id], new.bundles[id], lasting_surfaces):
                yield change, [id], new.bundles[id].place
            if reuse := _reused_version(id, old.bundles[id], new.bundles[id]):
                yield reuse, [], new.bundles[id].place


def _reused_version(id: str, old: BundleContract, new: BundleContract) -> Change | None:
    if old.identity == new.identity or not is_same(old.manifest.version, new.manifest.version):
        return None
    message = f"`{old.manifest.version}` already names other bytes, so these need a new version"
    return Change("diff/version-reused", "breaking", f"{id}/version", message)


def _bundle(
    id: str, old: BundleContract, new: BundleContract, lasting_surfaces: set[str]
) -> Iterator[Change]:
    if old.manifest.metadata != new.manifest.metadata:
        yield Change("diff/metadata-changed", "warning", f"{id}/metadata", "the host's own data changed")
    yield from _resources(id, old, new)
    # A surface that is gone altogether has been reported as such.
    for view in sorted(lasting_surfaces.intersection(old.manifest.views).difference(new.manifest.views)):
        message = "the bundle no longer has this view"
        yield Change("diff/surface-removed", "breaking", f"{id}/views/{view}", message)
    yield from _moved_views(id, old.manifest, new.manifest)
    yield from _components(id, old, new)


def _moved_views(id: str, old: Manifest, new: Manifest) -> Iterator[Change]:
    owners = {view: component.id for component in old.components for view in component.views}
    for component in new.components:
        for view in component.views:
            if owners.get(view, component.id) != component.id:
                message = f"its calls went to the component `{owners[view]}`, and now go to `{component.id}`"
                yield Change("diff/component-changed", "warning", f"{id}/views/{view}", message)


def _resources(id: str, old: BundleContract, new: BundleContract) -> Iterator[Change]:
    for path in sorted({*old.resources, *new.resources}):
        before = old.resources.get(path)
        after = new.resources.get(path)
        at = f"{id}/resources/{path}"
        if after is None:
            yield Change("diff/resource-removed", "warning", at, "the resource was removed")
        elif before is None:
            yield Change("diff/resource-added", "safe", at, "the resource was added")
        elif before.kind != after.kind:
            yield Change("diff/resource-changed", "warning", at, f"its kind is now `{after.kind}`")
        elif before.digest and after.digest and before.digest != after.digest:
            yield Change("diff/resource-changed", "safe", at, "its bytes changed")


def _components(id: str, old: BundleContract, new: BundleContract) -> Iterator[Change]:
    befores = {component.id: component for component in old.manifest.components}
    afters = {component.id: component for component in new.manifest.components}
    for name in {**befores, **afters}:
        at = f"{id}/components/{name}"
        if name not in afters:
            yield Change("diff/component-removed", "breaking", at, "the component was removed")
        elif name not in befores:
            yield Change("diff/component-added", "safe", at, "the component was added")
            yield from _permissions((), afters[name].permissions, at)
            if world := new.built.get(name) or new.declared.get(name):
                yield from import_changes(World({}), world, at)
        else:
            yield from _component(befores[name], afters[name], at)
            if pairs := _comparable(old, new, name):
                renders = set(map(render_export, afters[name].views))
                changes = [change for pair in pairs for change in export_changes(*pair, renders, at)]
                changes += [change for pair in pairs for change in import_changes(*pair, at)]
                yield from {(it.code, it.level, it.subject): it for it in changes}.values()
            elif name in old.declared or befores[name].driver == WASM_DRIVER:
                side = "new" if name in old.declared or name in old.built else "old"
                message = f"the {side} side has no `wit` and no component binary, so nothing was compared"
                yield Change("diff/exports-unknown", "breaking", f"{at}/exports", message)


def _comparable(old: BundleContract, new: BundleContract, name: str) -> list[tuple[World, World]]:
    """Pair a component's old world with its new one: WIT with WIT and binary with binary, if possible."""
    alike = [(old.declared, new.declared), (old.built, new.built)]
    mixed = [(old.declared, new.built), (old.built, new.declared)]
    for pairs in (alike, mixed):
        if known := [
            (before[name], after[name]) for before, after in pairs if name in before and name in after
        ]:
            return known
    return []


def _component(old: Component, new: Component, at: str) -> Iterator[Change]:
    if (old.driver, old.entry) != (new.driver, new.entry):
        message = f"it is now `{new.entry}`, run by `{new.driver}`"
        yield Change("diff/component-changed", "warning", at, message)
    if old.metadata != new.metadata:
        yield Change("diff/metadata-changed", "warning", f"{at}/metadata", "the host's own data changed")
    yield from _permissions(old.permissions, new.permissions, at)


def _permissions(old: Collection[str], new: Collection[str], at: str) -> Iterator[Change]:
    for name in sorted(set(new) - set(old)):
        message = "it asks for this permission"
        yield Change("diff/permission-added", "warning", f"{at}/permissions/{name}", message)
    for name in sorted(set(old) - set(new)):
        message = "it gave up this permission"
        yield Change("diff/permission-removed", "safe", f"{at}/permissions/{name}", message)


def _all_moved(owners: list[str], old: Contract, new: Contract) -> str | None:
    """The excuse that a change has if every bundle that owned its subject is on a new track."""
    moves = [_new_track(old.bundles[id], new.bundles.get(id)) for id in owners]
    return moves[0] if moves and all(moves) else None


def _new_track(old: BundleContract, new: BundleContract | None) -> str | None:
    """The excuse that the bundle's new version gives, if it announces a break."""
    if new and may_break(old.manifest.version, new.manifest.version):
        return f"{new.manifest.id} moved from {old.manifest.version} to {new.manifest.version}"
    return None


def _pointer(change: Change, data_pointers: Mapping[_Names, Pointer]) -> Pointer:
    """Where the new surface holds the change's subject, or else the nearest thing around it."""
    # A subject is SURFACE/PART/NAME..., and the empty name stands in for a part or name that it lacks.
    _, part, *names = (*change.subject.split("/"), "")
    if part == "intents":
        return ("intents", names[0])
    while names and tuple(names) not in data_pointers:
        names.pop()
    return data_pointers.get(tuple(names), ())


def _data_pointers(
    sections: Sequence[Section], around: _Names, at: Pointer
) -> Iterator[tuple[_Names, Pointer]]:
    """Each section and field, by the names that lead to it, with its place in the surface's JSON."""
    for index, section in enumerate(sections):
        names = (*around, section.name)
        pointer = (*at, "sections", index)
        yield names, pointer
        for position, member in enumerate(section.fields):
            yield (*names, member.name), (*pointer, "fields", position)
        yield from _data_pointers(section.sections, names, pointer)
