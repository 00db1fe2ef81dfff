"""Merge two descendants of one value: scalars, orders, and nested objects and lists.

Where the two sides disagree, a `Merger` asks which one wins and goes on, so a merge always has a whole
result. It never decides a disagreement by itself.
"""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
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
# An edited object is compared with this many of those that share each of its members. A member that more
# have in common says little, and to compare with them all would take quadratic time.
_MOST_COMPARED = 32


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
            merged = _with_missing(merged, side)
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


def _with_missing(merged: list[Key], side: Sequence[Key]) -> list[Key]:
    """Put each key that only `side` has after the key that it follows there, and after any that it lacks."""
    placed = set(merged)
    followers: dict[Key, list[Key]] = {}
    waiting: list[Key] = []
    run = waiting
    for key in side:
        if key in placed:
            run = followers[key] = []
        else:
            run.append(key)
    keys = []
    for key in merged:
        if key in followers:
            keys += waiting
            waiting = followers[key]
        keys.append(key)
    return keys + waiting


def _renames(base: dict[str, Json], side: dict[str, Json]) -> dict[str, str]:
    """Find each member that has kept its value under a new name."""
    removed = {key: item for key, item in base.items() if key not in side}
    added = {key: item for key, item in side.items() if key not in base}
    return dict(_alike(removed, added, _hashable))


def _keyed(base: list[Json], side: list[Json]) -> dict[Hashable, Json]:
    """Key each item by the position of the base's item that it was made from, or else by what it is."""
    olds = dict(enumerate(base))
    news = dict(enumerate(side))
    origins: dict[int, int] = {}

    def settle(pairs: Iterator[tuple[int, int]]) -> None:
        for old, new in list(pairs):
            origins[new] = old
            del olds[old], news[new]

    settle(_alike(olds, news, _hashable))
    settle(_alike(olds, news, _hashable_identity))
    settle(_mostly_kept(olds, news))
    if len(base) == len(side):
        settle((at, at) for at, item in olds.items() if at in news and not _identity(item))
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


def _alike(
    olds: Mapping[Key, Json], news: Mapping[Key, Json], trait: Callable[[Json], Hashable]
) -> Iterator[tuple[Key, Key]]:
    """Pair the old and new items that have the same trait, in their order. None is no trait."""
    waiting: defaultdict[Hashable, deque[Key]] = defaultdict(deque)
    for old, item in olds.items():
        waiting[trait(item)].append(old)
    waiting.pop(None, None)
    for new, item in news.items():
        if queue := waiting.get(trait(item)):
            yield queue.popleft(), new


def _mostly_kept(olds: Mapping[int, Json], news: Mapping[int, Json]) -> Iterator[tuple[int, int]]:
    """Pair each new object with the first old one of whose members it has kept more than half."""
    members = {old: _members(item) for old, item in olds.items()}
    # A plain dict would step over all its deleted keys to find its first.
    holders: defaultdict[Hashable, OrderedDict[int, None]] = defaultdict(OrderedDict)
    for old, held in members.items():
        for member in held:
            holders[member][old] = None
    for new, item in news.items():
        kept = _members(item)
        candidates = {old for member in kept for old in islice(holders.get(member, ()), _MOST_COMPARED)}
        if origins := [old for old in candidates if 2 * len(members[old] & kept) > len(members[old])]:
            origin = min(origins)
            for member in members[origin]:
                del holders[member][origin]
            yield origin, new


def _members(value: Json) -> frozenset[Hashable]:
    """The members of an object, each made hashable. Any other value has none."""
    items = value.items() if isinstance(value, dict) else ()
    return frozenset((key, _hashable(item)) for key, item in items)


def _hashable(value: Json) -> Hashable:
    """A key that two values share if they are the `same`."""
    if isinstance(value, dict):
        return _members(value)
    if isinstance(value, list):
        return list, *map(_hashable, value)
    return isinstance(value, bool), value


def _hashable_identity(item: Json) -> Hashable:
    identity = _identity(item)
    return identity and (identity[0], _hashable(identity[1]))


def _identity(item: Json) -> tuple[str, Json] | None:
    keys = (key for key in _IDENTIFYING if isinstance(item, dict) and key in item)
    return next(((key, item[key]) for key in keys), None)


def _name(item: Json, position: int) -> str:
    if identity := _identity(item):
        return str(identity[1])
    return item if isinstance(item, str) else f"item {position + 1}"


def _described(value: Json) -> str:
    return "removes it" if value is ABSENT else f"has {clipped(jsontext.inline(value), 100)}"
