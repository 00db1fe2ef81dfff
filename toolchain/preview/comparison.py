"""What `preview --against` shows: the changes that `planish diff` lists, and the screens that differ."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, TypeVar

from toolchain.base import files
from toolchain.base.diagnostics import CannotRun, Findings, Refused
from toolchain.bundle.contract import judge
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.preview import secrets
from toolchain.preview.differences import Difference, differences
from toolchain.preview.drawn import Row, Spot, data_model, drawn
from toolchain.preview.entries import entries_of
from toolchain.preview.page import Before, Comparison, Entry
from toolchain.project.diff.baseline import baseline
from toolchain.project.diff.contracts import since
from toolchain.project.generate import Generated
from toolchain.project.goldens import Case, Goldens
from toolchain.project.settings import DATA_SUFFIX, GOLDEN_SUFFIX, Project
from toolchain.surface.changes import Change
from toolchain.surface.model import Surface

# Comparing the screens finds all that these changes do to them.
_ONLY_DISPLAY = ("diff/display-changed", "diff/reordered")

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)


class _Golden(NamedTuple):
    surface_id: str
    case: str
    messages: list[Json]
    data: Json
    """None if the case's data was not committed."""


def compared(
    project: Project, ref: str, generated: Generated, findings: Findings
) -> tuple[list[Entry], Comparison]:
    """Make the entries that show a change since the merge base with `ref`, each with its old side."""
    surfaces = {id: source.surface for id, source in generated.sources.items()}
    old_surfaces, comparison = _contracts(project, ref, findings)
    to_mark = (change for change, _ in comparison.verdicts if change.code not in _ONLY_DISPLAY)
    changes = _grouped((it for it in to_mark if "/" in it.subject), lambda it: it.subject.partition("/")[0])
    unmarked = (case for case in generated.cases if case.surface_id not in changes)
    goldens, unchanged = _goldens_at(project, ref, unmarked, findings)
    successors = _successors(old_surfaces, surfaces)
    olds = _grouped(goldens, lambda golden: successors.get(golden.surface_id, golden.surface_id))
    entries = entries_of(project, generated, surfaces.keys() - unchanged)
    news = _grouped((entry for entry in entries if entry.messages), lambda entry: entry.group)
    shown: list[Entry] = []
    for id in sorted({*news, *olds}):
        absent = Entry(id, "", [], surfaces.get(id) or old_surfaces.get(id))
        pairs = _paired_cases(olds[id], news[id], absent)
        shown += _showing_changes([_side_by_side(old, new, old_surfaces) for old, new in pairs], changes[id])
    return shown, comparison


def _grouped(items: Iterable[T], key: Callable[[T], Key]) -> defaultdict[Key, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _goldens_at(
    project: Project, ref: str, cases: Iterable[Case], findings: Findings
) -> tuple[list[_Golden], set[str]]:
    """Read the old goldens. A surface whose goldens are just those of its `cases` is only named."""
    with baseline(project, ref, findings) as (old, history):
        if old is None or old.goldens is None:
            return [], set()
        history.export(old.goldens)
        paths = _grouped(Goldens(old.goldens).present, lambda path: path.parent.name)
        unchanged = {
            id
            for id, own in _grouped(cases, attrgetter("surface_id")).items()
            if {it.golden_path.name: it.golden for it in own} == {it.name: files.read(it) for it in paths[id]}
        }
        return [_golden(path) for id in paths if id not in unchanged for path in paths[id]], unchanged


def _golden(path: Path) -> _Golden:
    case = path.name.removesuffix(GOLDEN_SUFFIX)
    messages = jsontext.read(path).value
    data_path = path.with_name(case + DATA_SUFFIX)
    data = jsontext.read(data_path).value if data_path.is_file() else None
    return _Golden(path.parent.name, case, messages if isinstance(messages, list) else [messages], data)


def _contracts(project: Project, ref: str, findings: Findings) -> tuple[dict[str, Surface], Comparison]:
    """Read the old surfaces, and judge the changes. The gallery is no gate, so a break is no error here."""
    try:
        old, new = since(project, ref, Findings())
    except (CannotRun, Refused) as error:
        cause = error.diagnostic if isinstance(error, CannotRun) else error.diagnostics[0]
        fault = f"the contracts were not compared: {cause.message}"
        findings.warn(cause.code, fault, cause.place)
        return {}, Comparison(ref, [], fault)
    surfaces = {id: source.surface for id, source in old.surfaces.items()} if old else {}
    return surfaces, Comparison(ref, judge(old, new, (), Findings()))


def _successors(old: Mapping[str, Surface], new: Mapping[str, Surface]) -> dict[str, str]:
    """Find the new id of each renamed surface. It has kept its sections, or else its title."""
    successors: dict[str, str] = {}
    for kept in (attrgetter("sections"), attrgetter("title")):
        arrived = sorted(new.keys() - old.keys() - set(successors.values()))
        free = _grouped((new[id] for id in arrived), kept)
        for id in sorted(old.keys() - new.keys() - successors.keys()):
            if alike := free[kept(old[id])]:
                successors[id] = alike.pop(0).id
    return successors


def _paired_cases(
    olds: list[_Golden], news: list[Entry], absent: Entry
) -> Iterator[tuple[_Golden | None, Entry]]:
    """Pair the cases of one surface by name. A case with a new name pairs with one that showed its data.

    A case that was removed pairs with `absent`.
    """
    names = {entry.case for entry in news}
    by_name = {old.case: old for old in olds}
    gone = {old.case: old for old in olds if old.case not in names}
    by_data = _grouped(gone.values(), lambda old: _hashable(data_model(old.messages)))
    for new in news:
        old = by_name.get(new.case)
        if old is None and (alike := by_data[_hashable(data_model(new.messages))]):
            old = gone.pop(alike.pop(0).case)
        yield old, new
    yield from ((old, replace(absent, case=old.case)) for old in gone.values())


def _hashable(value: Json) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _hashable(item)) for key, item in value.items())
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def _side_by_side(old: _Golden | None, new: Entry, old_surfaces: Mapping[str, Surface]) -> Entry:
    """Give an entry its old side, and the differences between the two screens."""
    if old is None:
        return replace(new, before=Before([], [Difference("added", "The case was added")]))
    messages = old.messages
    if new.surface:
        hidden = secrets.new_secrets(old_surfaces.get(old.surface_id), old.data, new.surface)
        messages = secrets.withheld(messages, new.messages, list(hidden))
    found = []
    if old.surface_id != new.group:
        found.append(Difference("moved", f"The surface was renamed from `{old.surface_id}`"))
    if old.case != new.case:
        found.append(Difference("moved", f"The case was renamed from `{old.case}`"))
    if not new.messages:
        found.append(Difference("removed", "The case was removed"))
    elif messages is not old.messages:
        found.append(Difference("changed", "The old screen showed what is now a secret"))
    elif messages != new.messages:
        found += differences(drawn(messages, plain=new.plain), drawn(new.messages, plain=new.plain))
        found = found or [Difference("changed", "Its messages changed, but no text or control did")]
    return replace(new, before=Before(messages, found))


def _showing_changes(cases: list[Entry], changes: Sequence[Change]) -> Iterator[Entry]:
    """Mark the contract's changes on the cases of one surface, and keep the cases that are worth a look.

    A case whose screen is the same is kept only for a change that no other case can point at.
    """
    marks = {entry.case: _contract_marks(entry, changes) for entry in cases}
    covered = {it for entry in cases if entry.before and entry.before.differences for it in marks[entry.case]}
    for entry in cases:
        own = marks[entry.case]
        if entry.before and (entry.before.differences or own.keys() - covered):
            covered |= own.keys()
            found = [*own.values(), *entry.before.differences]
            yield replace(entry, before=replace(entry.before, differences=found))


def _contract_marks(entry: Entry, changes: Sequence[Change]) -> dict[Change, Difference]:
    """Point each change of a surface's contract at its field, input or button, if both screens draw that."""
    if not (changes and entry.before):
        return {}
    old = _spots_by_id(drawn(entry.before.messages, plain=entry.plain))
    new = _spots_by_id(drawn(entry.messages, plain=entry.plain))
    marks = {}
    for change in changes:
        before = _spots(change, old)
        after = _spots(change, new)
        if before and after:
            marks[change] = Difference("changed", change.message, before, after, subject=change.subject)
    return marks


def _spots_by_id(screen: Row) -> defaultdict[str, list[Spot]]:
    """List each spot under its id, and under each id that its own continues after a dot."""
    spots = defaultdict(list)
    for piece in screen.pieces:
        for id in accumulate(piece.spot.id.split("."), "{}.{}".format):
            spots[id].append(piece.spot)
    return spots


def _spots(change: Change, spots: defaultdict[str, list[Spot]]) -> list[Spot]:
    """Find what draws a change's subject. Ids are made of the same names as subjects are."""
    match change.subject.split("/")[1:]:
        case ["data", *names]:
            ids = (f"field.{section}.{field}.value" for section, field in pairwise(names))
            return [spot for id in ids for spot in spots[id]]
        case ["intents", intent, *parameter]:
            inputs = spots[f"input.{intent}.{parameter[0]}"] if parameter else []
            return inputs or [spot for spot in spots[f"intent.{intent}"] if spot.id == f"intent.{intent}"]
    return []
