"""Merge two descendants of one value: scalars, orders, and nested objects and lists.

Where the two sides disagree, a `Merger` asks which one wins and goes on, so a merge always has a whole
result. It never decides a disagreement by itself.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, TypeVar

from toolchain.base.diagnostics import clipped
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, same

Side = Literal["ours", "theirs"]
SIDES: tuple[Side, Side] = ("ours", "theirs")
ABSENT = object()
"""Stands for a member or an item that one version lacks."""

T = TypeVar("T")
Key = TypeVar("Key", bound=Hashable)
# The members by which an item of a list is known, even after all else in it has changed.
_IDENTIFYING = ("name", "id", "path")


class Conflict(NamedTuple):
    """A disagreement. `ours` and `theirs` each finish a sentence about that side, such as "removes it"."""

    file: str
    names: tuple[str, ...]
    """The way to it from the top of the file."""
    what: str
    ours: str
    theirs: str


@dataclass(frozen=True)
class Merger:
    """Merges the values at one place."""

    choose: Callable[[Conflict], Side]
    file: str = ""
    names: tuple[str, ...] = ()

    def within(self, name: str) -> "Merger":
        return replace(self, names=(*self.names, name))

    def decide(self, what: str, ours: str, theirs: str) -> Side:
        return self.choose(Conflict(self.file, self.names, what, ours, theirs))

    def whole(self, base: T, ours: T, theirs: T, what: str, describe: Callable[[T], str]) -> T:
        """Take the version that changed, as a whole."""
        if theirs in (base, ours):
            return ours
        if ours == base:
            return theirs
        return ours if self.decide(what, describe(ours), describe(theirs)) == "ours" else theirs

    def order(
        self,
        versions: Sequence[Sequence[Key]],
        members: Collection[Key],
        what: str,
        name: Callable[[Key], str],
    ) -> list[Key]:
        """Order `members` as the base, ours and theirs do. At one place, our new members come first."""
        base, ours, theirs = ([key for key in version if key in members] for version in versions)
        common = set(base) & set(ours) & set(theirs)
        shared = [[key for key in version if key in common] for version in (base, ours, theirs)]
        # Reorderings of different stretches do not disturb each other.
        places = list(zip(*shared, strict=True))
        merged = [their if our == was else our for was, our, their in places]
        has_repeats = len(set(merged)) < len(merged)
        if has_repeats or any(len(set(place)) == 3 for place in places):

            def describe(keys: list[Key]) -> str:
                return f"has {', '.join(map(name, keys))}"

            merged = self.whole(shared[0], shared[1], shared[2], what, describe)
        for side in (ours, theirs):
            _insert_missing(merged, side)
        return list(dict.fromkeys([*merged, *members]))

    def value(self, base: Json, ours: Json, theirs: Json) -> Json:
        """Merge values of the kinds that JSON has. Any of them, and the result, may be `ABSENT`."""
        if same(theirs, base) or same(theirs, ours):
            return ours
        if same(ours, base):
            return theirs
        if all(isinstance(version, dict) for version in (base, ours, theirs)):
            return self._object(base, ours, theirs)
        if all(isinstance(version, list) for version in (base, ours, theirs)):
            return self._list(base, ours, theirs)
        return ours if self.decide("", _described(ours), _described(theirs)) == "ours" else theirs

    def _object(self, base: Json, ours: Json, theirs: Json) -> Json:
        # A rename is followed only if the other side has no use of its own for the new name.
        renamed = {
            old: new
            for renamer, other in ((ours, theirs), (theirs, ours))
            for old, new in _renames(base, renamer).items()
            if old in other and new not in other
        }
        versions = [
            {renamed.get(key, key): item for key, item in version.items()} for version in (base, ours, theirs)
        ]
        merged = {}
        for key in versions[1] | versions[2]:
            was, our, their = (version.get(key, ABSENT) for version in versions)
            # A list or an object that is left out while it is empty can be started by both sides.
            is_new = was is ABSENT and key not in base
            if base and is_new and type(our) is type(their) and type(our) in (list, dict):
                was = type(our)()
            merged[key] = self.within(key).value(was, our, their)
        kept = {key: item for key, item in merged.items() if item is not ABSENT}
        keys = unasked_order([list(version) for version in versions], kept)
        return {key: kept[key] for key in keys}

    def _list(self, base: Json, ours: Json, theirs: Json) -> Json:
        versions: list[dict[Hashable, Json]] = [
            dict(enumerate(base)),
            _keyed(base, ours),
            _keyed(base, theirs),
        ]
        names: dict[Hashable, str] = {}
        for version in versions:
            for position, (key, item) in enumerate(version.items()):
                names.setdefault(key, _name(item, position))
        merged = {
            key: self.within(names[key]).value(*(version.get(key, ABSENT) for version in versions))
            for key in versions[1] | versions[2]
        }
        kept = {key: item for key, item in merged.items() if item is not ABSENT}
        keys = self.order([list(version) for version in versions], kept, "order", names.__getitem__)
        return [kept[key] for key in keys]


def unasked_order(versions: Sequence[Sequence[Key]], members: Collection[Key]) -> list[Key]:
    """Merge an order that has no meaning. Where the sides disagree, ours stands."""
    return Merger(lambda _: "ours").order(versions, members, "", str)


def _insert_missing(merged: list[Key], side: Sequence[Key]) -> None:
    """Put each key that only `side` has after the key that it follows there."""
    placed = set(merged)
    own = set(side)
    for at, key in enumerate(side):
        if key not in placed:
            position = merged.index(side[at - 1]) + 1 if at else 0
            while position < len(merged) and merged[position] not in own:
                position += 1
            merged.insert(position, key)


def _renames(base: dict[str, Json], side: dict[str, Json]) -> dict[str, str]:
    """Find each member that has kept its value under a new name."""
    added = [key for key in side if key not in base]
    renames = {}
    for old in (key for key in base if key not in side):
        if new := next((key for key in added if same(base[old], side[key])), None):
            renames[old] = new
            added.remove(new)
    return renames


def _keyed(base: list[Json], side: list[Json]) -> dict[Hashable, Json]:
    """Key each item by the position of the base's item that it was made from, or else by what it is."""
    free = dict(enumerate(base))
    origins: dict[int, int] = {}
    for trait in (_hashable, _hashable_identity):
        waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for old, item in free.items():
            waiting[trait(item)].append(old)
        for new, item in enumerate(side):
            if new not in origins and (key := trait(item)) is not None and waiting[key]:
                origins[new] = waiting[key].popleft()
                del free[origins[new]]

    def is_in_its_place(old: int, new: int) -> bool:
        return old == new and len(base) == len(side) and not _identity(base[old])

    for matches in (lambda old, new: _is_mostly_kept(base[old], side[new]), is_in_its_place):
        for new in range(len(side)):
            if new in origins:
                continue
            origin = next((candidate for candidate in free if matches(candidate, new)), None)
            if origin is not None:
                origins[new] = origin
                del free[origin]
    seen: Counter[str] = Counter()
    keyed: dict[Hashable, Json] = {}
    for new, item in enumerate(side):
        if new in origins:
            keyed[origins[new]] = item
        else:
            what = repr(item.get("name", item) if isinstance(item, dict) else item)
            seen[what] += 1
            keyed[what, seen[what]] = item
    return keyed


def _hashable(value: Json) -> Hashable:
    """A key that two values share if they are the `same`."""
    if isinstance(value, dict):
        return frozenset((key, _hashable(item)) for key, item in value.items())
    if isinstance(value, list):
        return list, *map(_hashable, value)
    return isinstance(value, bool), value


def _hashable_identity(item: Json) -> Hashable:
    identity = _identity(item)
    return identity and (identity[0], _hashable(identity[1]))


def _identity(item: Json) -> tuple[str, Json] | None:
    keys = (key for key in _IDENTIFYING if isinstance(item, dict) and key in item)
    return next(((key, item[key]) for key in keys), None)


def _is_mostly_kept(old: Json, new: Json) -> bool:
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return False
    return 2 * sum(same(item, new.get(key, ABSENT)) for key, item in old.items()) > len(old)


def _name(item: Json, position: int) -> str:
    if identity := _identity(item):
        return str(identity[1])
    return item if isinstance(item, str) else f"item {position + 1}"


def _described(value: Json) -> str:
    return "removes it" if value is ABSENT else f"has {clipped(jsontext.inline(value), 100)}"
