"""How a task's key differs from an earlier one, file by file."""

from typing import NamedTuple

from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.cache.key import Parts, Topic
from toolchain.tasks.cache.store import Store
from toolchain.tasks.state.disk import read_listing
from toolchain.tasks.state.states import Kind, State, States, describe_change


class Difference(NamedTuple):
    name: str
    """Of a file, or the label of a part."""
    old: State | None
    new: State | None

    def describe(self) -> str:
        return describe_change(self.name, self.old, self.new)


def differences(old: Parts, new: Fingerprint, store: Store) -> list[Difference]:
    """Each file or other thing that differs between an earlier key and this one."""
    found: list[Difference] = []
    for part in sorted(old.keys() | new.parts.keys()):
        before = old.get(part)
        after = new.parts.get(part)
        if before == after:
            continue
        if not part.is_of_files:
            found.append(Difference(part.label, _as_state(before), _as_state(after)))
        elif not (before and after):
            # A pattern came or went, which the noxfile of a required task can bring about too.
            found.append(Difference(Topic.DEFINITION, _as_state("old"), _as_state("new")))
        elif (listing := store.blob(before)) is None:
            found.append(Difference(f"a file of {part.label}", _as_state(before), _as_state(after)))
        else:
            found += file_differences(read_listing(listing), new.matched[part].group.states())
    return list({difference.name: difference for difference in found}.values())


def file_differences(old: States, new: States) -> list[Difference]:
    names = sorted(old.keys() | new.keys())
    return [
        Difference(name, old.get(name), new.get(name)) for name in names if old.get(name) != new.get(name)
    ]


def _as_state(digest: str | None) -> State | None:
    return State(Kind.VALUE, digest) if digest else None
