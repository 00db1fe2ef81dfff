"""All that clients and hosts can rely on, how it changed, and which breaking changes are excused."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from toolchain.base.diagnostics import Findings, Place
from toolchain.bundle.manifest import Component, Manifest
from toolchain.formats.versions import may_break, precedence, track
from toolchain.surface.calls import find_export
from toolchain.surface.changes import Change, surface_changes
from toolchain.surface.model import Field
from toolchain.surface.reader import Source
from toolchain.wit.exports import Function, World


class ResourceContract(NamedTuple):
    kind: str
    digest: str | None
    """None if the file is built, and so is not at hand."""


class BundleContract(NamedTuple):
    manifest: Manifest
    resources: Mapping[str, ResourceContract]
    """By path. Views are left out."""
    worlds: Mapping[str, World]
    """By component id, where its exports are known."""
    place: Place


@dataclass
class Contract:
    surfaces: dict[str, Source] = field(default_factory=dict)
    bundles: dict[str, BundleContract] = field(default_factory=dict)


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


def judge(old: Contract, new: Contract, accepted: Collection[str], findings: Findings) -> list[Verdict]:
    """List each change with its excuse. One that breaks with no excuse joins `findings` as an error."""
    verdicts = []
    for change, owners, place in _changes(old, new):
        name = _accept_name(change)
        excuse = None
        if change.level == "breaking":
            excuse = "accepted" if name in accepted else _all_moved(owners, old, new)
        message = f"{change.subject}: {change.message}"
        if change.level == "warning":
            findings.warn(change.code, message, place)
        elif change.level == "breaking" and not excuse:
            bump = f"move the version of `{owners[0]}` to a new track, or " if owners else ""
            findings.error(change.code, message, place, f"if this is meant, {bump}pass `--accept {name}`")
        verdicts.append(Verdict(change, excuse))
    for name in set(accepted) - {_accept_name(verdict.change) for verdict in verdicts}:
        findings.warn("diff/unused-accept", f"`--accept {name}` matches no change")
    return verdicts


def _accept_name(change: Change) -> str:
    """What `--accept` calls the change."""
    return f"{change.code}:{change.subject}"


def _changes(old: Contract, new: Contract) -> Iterator[tuple[Change, list[str], Place]]:
    """Each change, with the ids of the bundles that owned its subject, and its place."""
    for id in sorted({*old.surfaces, *new.surfaces}):
        owners = [key for key, bundle in old.bundles.items() if id in bundle.manifest.views]
        if id not in new.surfaces:
            yield Change("diff/surface-removed", "breaking", id, "the surface was removed"), owners, Place()
        elif id not in old.surfaces:
            yield Change("diff/surface-added", "safe", id, "the surface was added"), owners, Place()
        else:
            for change in surface_changes(old.surfaces[id].surface, new.surfaces[id].surface):
                yield change, owners, _place(change, new.surfaces[id])
    lasting_surfaces = old.surfaces.keys() & new.surfaces.keys()
    for id in sorted({*old.bundles, *new.bundles}):
        if id not in new.bundles:
            yield Change("diff/bundle-removed", "breaking", id, "the bundle was removed"), [], Place()
        elif id not in old.bundles:
            yield Change("diff/bundle-added", "safe", id, "the bundle was added"), [], Place()
        else:
            for change in _bundle(id, old.bundles[id], new.bundles[id], lasting_surfaces):
                yield change, [id], new.bundles[id].place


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
    yield from _components(id, old, new)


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
        else:
            yield from _component(befores[name], afters[name], at)
            yield from _exports(old.worlds.get(name), new.worlds.get(name), at)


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


def _exports(old: World | None, new: World | None, at: str) -> Iterator[Change]:
    def shape(function: Function) -> object:
        return [type for _, type in function.params], function.result

    if old and not new:
        yield Change("diff/component-changed", "warning", f"{at}/exports", "its exports are no longer known")
    if not (old and new):
        return
    served = {call: find_export(call, new) for call in sorted(old.exports)}
    for call, successor in served.items():
        if successor is None:
            yield Change("diff/export-removed", "breaking", f"{at}/exports/{call}", "the export was removed")
        elif shape(old.exports[call]) != shape(new.exports[successor]):
            yield Change("diff/export-changed", "breaking", f"{at}/exports/{call}", "its signature changed")
    for call in sorted(new.exports.keys() - served.values()):
        yield Change("diff/export-added", "safe", f"{at}/exports/{call}", "the export was added")


def _all_moved(owners: list[str], old: Contract, new: Contract) -> str | None:
    """The excuse that a change has if every bundle that owned its subject is on a new track."""
    moves = [_new_track(old.bundles[id], new.bundles.get(id)) for id in owners]
    return moves[0] if moves and all(moves) else None


def _new_track(old: BundleContract, new: BundleContract | None) -> str | None:
    """The excuse that the bundle's new version gives, if it announces a break."""
    if new and may_break(old.manifest.version, new.manifest.version):
        return f"{new.manifest.id} moved from {old.manifest.version} to {new.manifest.version}"
    return None


def _place(change: Change, source: Source) -> Place:
    """Where the new surface holds the change's subject, or else the nearest thing around it."""
    # A subject is SURFACE/PART/STEP..., and the empty name stands in for a part or step that it lacks.
    _, part, *steps = (*change.subject.split("/"), "")
    if part == "intents":
        return source.locate(("intents", steps[0]))
    pointer: list[str | int] = []
    fields: tuple[Field, ...] = ()
    sections = source.surface.sections
    for name in steps:
        field_names = [each.name for each in fields]
        section_names = [each.name for each in sections]
        if name in field_names:
            return source.locate((*pointer, "fields", field_names.index(name)))
        if name not in section_names:
            break
        index = section_names.index(name)
        pointer += ["sections", index]
        fields = sections[index].fields
        sections = sections[index].sections
    return source.locate(tuple(pointer))
