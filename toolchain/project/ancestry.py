"""Work out what a surface file was edited from, and so whether adopting it would undo a change to the model.

A file carries no record of its origin, and git or an editor can put any earlier content in its place.
So its *base* is found from its content: of all the versions that the model is known to have generated,
it is the one that differs from the file in the fewest values. Adopting is safe if the file has every
change that the model made since that base. If several bases are plausible, that must hold for each.
"""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from toolchain.base import files, git
from toolchain.base.diagnostics import CannotRun, Diagnostic, Findings, Refused, clipped
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.gate.ledger import Ledger
from toolchain.project import versions
from toolchain.project.diff.baseline import baseline
from toolchain.project.settings import Project
from toolchain.project.sources import Sources
from toolchain.surface.reader import Source, read_surface
from toolchain.surface.writer import surface_bytes

MOST_SHOWN = 10
# The commits that git may be in the middle of combining, or that the last commit combined.
_MERGES = (
    ("HEAD", "MERGE_HEAD"),
    ("HEAD", "REBASE_HEAD"),
    ("HEAD", "CHERRY_PICK_HEAD"),
    ("HEAD^1", "HEAD^2"),
)

Values = dict[tuple[str, ...], str]
"""Each value of a surface as JSON text, by the names that lead to it."""


class Past:
    """What one adoption knows of earlier times. A commit's models are compiled once for all its surfaces."""

    def __init__(self, project: Project, ids: Collection[str], ledger: Ledger) -> None:
        self.project = project
        self.ledger = ledger
        self._ids = ids
        self._by_commit: dict[str, dict[str, bytes]] = {}

    def generated_at(self, commit: str) -> dict[str, bytes]:
        """The surfaces that the models of a commit generate, by id, as far as those can be compiled."""
        if commit not in self._by_commit:
            self._by_commit[commit] = self._compile(commit)
        return self._by_commit[commit]

    def _compile(self, commit: str) -> dict[str, bytes]:
        ignored = Findings()
        with suppress(Refused, CannotRun), baseline(self.project, commit, ignored) as (old, history):
            if old and old.models and not old.exporter:
                history.export(*old.model_folders)
                sources = Sources(old, ignored).read(ignored, self._ids.__contains__)
                return {id: surface_bytes(source.surface) for id, source in sources.items()}
        return {}


def objection(past: Past, model: Source, given: Source) -> Diagnostic | None:
    """Say why the given file must not replace the model's surface, if there is a reason."""
    id = model.surface.id
    name = files.shown(given.files[0])
    generated = surface_bytes(model.surface)
    edited = surface_bytes(given.surface)
    bases = _Lineage(past, id, given.files[0], generated).bases(edited)
    if not bases:
        message = f"nothing records what `{name}` was edited from, so adopting it may undo a change to `{id}`"
        help = "pass `--force` to adopt it all the same, which keeps a copy of the model"
        return Diagnostic("adopt/unknown-base", message, model.locate(()), help)
    in_model = _values(generated)
    in_file = _values(edited)
    moved = {key for base in bases for key in _differing(_values(base), in_model)}
    undone = sorted(moved & _differing(in_model, in_file))
    if not undone:
        return None
    notes = [
        f"{' > '.join(key)}: the model has {_shown(in_model.get(key))}, the file {_shown(in_file.get(key))}"
        for key in undone[:MOST_SHOWN]
    ]
    if len(undone) > MOST_SHOWN:
        notes.append(f"and {len(undone) - MOST_SHOWN} more")
    message = f"the model of `{id}` has changed too, and adopting `{name}` would undo that"
    help = "make the model's change in the file too, or pass `--force`, which keeps a copy of the model"
    return Diagnostic("adopt/model-moved", message, model.locate(()), help, notes=tuple(notes))


def removal(past: Past, given: Source) -> Diagnostic | None:
    """Say why a surface that no model holds must not be added, if a model once held it."""
    id = given.surface.id
    if not _Lineage(past, id, given.files[0], b"").was_in_a_model():
        return None
    name = files.shown(given.files[0])
    message = f"`{id}` was removed from the models or renamed, and adopting `{name}` would add it again"
    help = "if it was renamed, give the file the new `id`; to add it again, pass `--force`"
    return Diagnostic("adopt/model-moved", message, given.locate(("id",)), help)


class _Lineage:
    """What `.planish/` and git know about the versions of one surface, and about one file of it."""

    def __init__(self, past: Past, id: str, file: Path, generated: bytes) -> None:
        project = past.project
        self._past = past
        self._project = project
        self._id = id
        self._generated = generated
        self._ledger = past.ledger
        self._home = project.surface_path(id)
        self._file = self._home if files.real(file) == files.real(self._home) else file
        self._built = versions.read(project.root, id)
        stored = git.versions(project.root, self._home)
        self._staged = _canonical(stored.pop("", None))
        self._committed = {commit: v for commit, blob in stored.items() if (v := _canonical(blob))}

    def bases(self, edited: bytes) -> list[bytes]:
        """List the versions that the file may have been edited from."""
        outgrown = self._outgrown()
        if edited in outgrown:
            # The file takes back its own edits, and nothing else has changed the model since.
            return [self._generated]
        # A version that the file has outgrown counts only if git could have put it back.
        known = {version.content for version in self._built} - (outgrown - {self._staged})
        known -= self._of_other_branches()
        known |= {self._generated, *self._committed.values()}
        merged_in = self._merged_in()
        values = _values(edited)
        ranked = sorted((len(_differing(_values(v), values)), v) for v in known - merged_in)
        for _, equally_near in groupby(ranked, key=lambda pair: pair[0]):
            nearest = [version for _, version in equally_near]
            lately = [v for v in nearest if self._held_lately(v, bool(merged_in)) and v not in outgrown]
            for likeliest in (lately, nearest):
                if bases := [v for v in likeliest if self._was_generated(v, bool(merged_in))]:
                    return bases
        return []

    def was_in_a_model(self) -> bool:
        """Say whether a model generated the surface in this checkout, or at its file's last commit."""
        return bool(self._built) or any(map(self._generated_at, list(self._committed)[:1]))

    def _outgrown(self) -> set[bytes]:
        """Find the earlier versions since which the model has changed only by adopting this same file."""
        name = git.relative(self._file, self._project.root)
        chain = list(self._built)
        outgrown = set()
        if chain and chain[-1].content == self._generated:
            while chain.pop().adopted_from == name and chain:
                outgrown.add(chain[-1].content)
        return outgrown

    def _of_other_branches(self) -> set[bytes | None]:
        """Find the versions that a switch of branches has left behind. This model never took those back."""
        stored = git.versions(self._project.root, self._home, elsewhere=True)
        return set(map(_canonical, stored.values())) - {self._staged}

    def _merged_in(self) -> set[bytes]:
        """In a merge where the model took one side, find the other side's version, which is no base."""
        if not git.is_inside(self._home, self._project.root):
            return set()
        name = git.relative(self._home, self._project.root)
        blobs = git.blobs(self._project.root, [f"{side}:./{name}" for merge in _MERGES for side in merge])
        sides = list(map(_canonical, blobs))
        head = sides[0]
        for ours, theirs in zip(sides[::2], sides[1::2], strict=True):
            if ours and theirs and self._generated in (ours, theirs):
                others = {ours, theirs} - {self._generated}
                # After a merge that left model and file in agreement, that version is an ordinary base.
                is_settled = ours is not head and self._generated_at("HEAD") == head
                return set() if is_settled else others
        return set()

    def _held_lately(self, version: bytes, merging: bool) -> bool:
        """Say whether Planish or git last put this version in the file. That settles a tie."""
        if self._file != self._home:
            return self._ledger.was_written(self._file, version)
        # A pull or a switch of branches replaces model and file together, and leaves the ledger behind.
        if merging or self._generated == self._staged == next(iter(self._committed.values()), None):
            return version == self._generated
        if self._ledger.was_written(self._home, version):
            return True
        last_agreed = (v for v in self._committed.values() if self._was_generated(v, merging))
        return version == self._staged or version == next(last_agreed, None)

    def _was_generated(self, version: bytes, merging: bool) -> bool:
        """Say whether the model once generated this version, which a committed hand edit never was."""
        if any(version == built.content for built in self._built):
            return True
        if version == self._generated:
            in_git = version in self._committed.values() or version == self._staged
            return merging or in_git or self._ledger.was_written(self._home, version)
        # The model may have been committed after the file, so the last commit with each version counts too.
        ends = ["HEAD", *(f"{commit}^" for commit in self._committed)]
        spans = zip(self._committed.items(), ends, strict=False)
        # The end comes first, because most surfaces share it: it is HEAD, which is then compiled only once.
        commits = [at for (start, content), end in spans if content == version for at in (end, start)]
        return any(self._generated_at(commit) == version for commit in commits)

    def _generated_at(self, commit: str) -> bytes | None:
        return self._past.generated_at(commit).get(self._id)


def _canonical(content: bytes | None) -> bytes | None:
    """Print a stored surface as `build` would. None if it is not a surface."""
    with suppress(Refused):
        return surface_bytes(read_surface(jsontext.Document(content).value)) if content else None
    return None


def _values(content: bytes) -> Values:
    return dict(_flattened(jsontext.Document(content).value, ()))


def _flattened(value: Json, at: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], str]]:
    """List the values within a value. Items go by name, so that a new one does not shift the others."""
    if isinstance(value, list) and value:
        names = [item.get("name") if isinstance(item, dict) else None for item in value]
        if None not in names and len(set(map(str, names))) == len(names):
            yield (*at, "order"), json.dumps(names, ensure_ascii=False)
            for name, item in zip(names, value, strict=True):
                yield from _flattened(item, (*at, str(name)))
        else:
            for index, item in enumerate(value):
                yield from _flattened(item, (*at, str(index)))
    elif isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _flattened(item, (*at, key))
    else:
        yield at, json.dumps(value, ensure_ascii=False)


def _differing(one: Values, other: Values) -> set[tuple[str, ...]]:
    return {key for key, _ in one.items() ^ other.items()}


def _shown(value: str | None) -> str:
    return "nothing" if value is None else clipped(value)
