"""How two screens differ: each change in words, with the spots to mark on either side.

Texts and controls are matched by their ids. Rows have no ids, so they are matched by what they hold,
and a row that is added at the top of a table is one change.
"""

from collections import Counter, deque
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby, takewhile
from typing import Literal, NamedTuple

from toolchain.a2ui.display import humanized
from toolchain.preview.drawn import Piece, Row, Rows, Spot, pieces_of
from toolchain.project.diff.stretches import stretches

Kind = Literal["added", "removed", "changed", "moved"]

# Exact matching takes quadratic time. Beyond this many items, a mark may fall on another one that is equal.
_MOST_MATCHED_EXACTLY = 1000
_LONGEST_QUOTE = 60
_BEFORE_A_DIFFERENCE = 20
# What a change to each property of a piece means. Any other property changes how it is drawn.
_EFFECTS = {
    "action": "sends something else",
    "value": "starts with another value",
    "options": "has other choices",
    "checks": "has other checks",
    "description": "reads differently to a screen reader",
}


class Difference(NamedTuple):
    kind: Kind
    text: str
    before: Sequence[Spot] = ()
    after: Sequence[Spot] = ()
    rows: int = 1
    """In how many rows the same happened."""
    subject: str | None = None
    """For a change of the contract, its subject as `planish diff` prints it."""


class _Match(NamedTuple):
    """The index of an item on each side that has it."""

    old: int | None
    new: int | None
    moved: bool = False


class _Found(NamedTuple):
    difference: Difference
    cause: Hashable | None = None
    """The same for each row that one change to the surface reaches. None for a change of data."""


def differences(old: Row, new: Row) -> list[Difference]:
    """Compare two screens, in reading order. A label that changed in every row is one change."""
    by_cause: dict[Hashable, list[Difference]] = {}
    for index, (difference, cause) in enumerate(_parts(old, new)):
        by_cause.setdefault(cause or index, []).append(difference)
    return [
        same[0]._replace(
            before=[spot for each in same for spot in each.before],
            after=[spot for each in same for spot in each.after],
            rows=len(same),
        )
        for same in by_cause.values()
    ]


def _parts(old: Row, new: Row) -> Iterator[_Found]:
    matches = _matches(*([(part.kind, part.spot.id) for part in row.parts] for row in (old, new)))
    # Neighbours that came, went or moved together, such as a label and its value, are one change.
    for kind, run in groupby(matches, key=_kind):
        together = list(run)
        olds = [old.parts[match.old] for match in together if match.old is not None]
        news = [new.parts[match.new] for match in together if match.new is not None]
        before = [piece for part in olds for piece in pieces_of(part) if piece.words]
        after = [piece for part in news for piece in pieces_of(part) if piece.words]
        if kind != "changed" and (before or after):
            text = f"{_summary(after or before)} was {kind}"
            cause = (kind, *(part.spot.id for part in news or olds))
            yield _Found(Difference(kind, text, _spots(before), _spots(after)), cause)
        for pair in zip(olds, news, strict=False):
            match pair:
                case Rows() as old_rows, Rows() as new_rows:
                    yield from _rows(old_rows.rows, new_rows.rows)
                case Piece() as was, Piece() as now if words := _piece_change(was, now):
                    change = Difference("changed", words, [was.spot], [now.spot])
                    yield _Found(change, None if _field_name(now) else (now.spot.id, words))


def _rows(old: list[Row], new: list[Row]) -> Iterator[_Found]:
    for match in _matches(*_row_keys(old, new)):
        before = [] if match.old is None else [old[match.old]]
        after = [] if match.new is None else [new[match.new]]
        if (kind := _kind(match)) != "changed":
            pieces = (after or before)[0].pieces
            text = f"{'The row ' if len(pieces) > 1 else ''}{_summary(pieces)} was {kind}"
            yield _Found(Difference(kind, text, _spots(before), _spots(after)))
        if before and after:
            yield from _parts(*before, *after)


def _row_keys(old: list[Row], new: list[Row]) -> list[list[tuple[str, Hashable]]]:
    """Give the same key to rows that are equal, or that share most of what sets them apart from the rest."""
    old_traits, new_traits = map(_traits, (old, new))
    old_keys: list[Hashable] = [tuple(piece.content for piece in row.pieces) for row in old]
    new_keys: list[Hashable] = [tuple(piece.content for piece in row.pieces) for row in new]
    owners = {trait: index for index, traits in enumerate(old_traits) for trait in traits}
    taken = set(new_keys)
    for index, traits in enumerate(new_traits):
        votes = Counter(owners[trait] for trait in traits if trait in owners)
        for owner, shared in votes.most_common(1):
            if old_keys[owner] not in taken and 2 * shared >= min(len(traits), len(old_traits[owner])):
                new_keys[index] = old_keys[owner]
                taken.add(old_keys[owner])
    return [[("row", key) for key in keys] for keys in (old_keys, new_keys)]


def _traits(rows: list[Row]) -> list[list[tuple[str, str]]]:
    """List, for each row, the pieces that no other row has."""
    held = [dict.fromkeys((piece.spot.id, piece.content) for piece in row.pieces) for row in rows]
    counts = Counter(trait for traits in held for trait in traits)
    return [[trait for trait in traits if counts[trait] == 1] for traits in held]


def _matches(old: Sequence[tuple[str, Hashable]], new: Sequence[tuple[str, Hashable]]) -> Iterator[_Match]:
    """Pair items, each given as its kind and its key.

    Equal keys pair wherever they are. An item with a new key pairs with one of its kind whose place it took.
    """
    blocks = list(stretches(old, new, _MOST_MATCHED_EXACTLY))
    unequal = [block for block in blocks if not block.is_equal]
    loose: dict[Hashable, deque[int]] = {}
    for index in (index for block in unequal for index in block.olds):
        loose.setdefault(old[index], deque()).append(index)
    origins = {n: loose[new[n]].popleft() for block in unequal for n in block.news if loose.get(new[n])}
    claimed = set(origins.values())
    for olds, news, is_equal in blocks:
        if is_equal:
            yield from map(_Match, olds, news)
            continue
        gone = deque(index for index in olds if index not in claimed)
        arrived = []
        for index in news:
            if index in origins:
                origin = origins[index]
                arrived.append(_Match(origin, index, moved=origin not in olds))
            elif gone and old[gone[0]][0] == new[index][0]:
                arrived.append(_Match(gone.popleft(), index))
            else:
                arrived.append(_Match(None, index))
        yield from (_Match(index, None) for index in gone)
        yield from arrived


def _kind(match: _Match) -> Kind:
    if match.old is None:
        return "added"
    if match.new is None:
        return "removed"
    return "moved" if match.moved else "changed"


def _piece_change(old: Piece, new: Piece) -> str | None:
    """Say how a piece changed, if it did. What an input holds may be a secret, and is never quoted."""
    if old.words != new.words:
        common = takewhile(lambda pair: pair[0] == pair[1], zip(old.words, new.words, strict=False))
        start = max(0, len(list(common)) - _BEFORE_A_DIFFERENCE)
        is_long = max(len(old.words), len(new.words)) > _LONGEST_QUOTE
        was, now = (f"…{it.words[start:]}" if is_long and start else it.words for it in (old, new))
        return f"{_field_name(new)}{_quoted(was)} became {_quoted(now)}"
    changed = (
        key for key in new.properties | old.properties if old.properties.get(key) != new.properties.get(key)
    )
    effects = dict.fromkeys(_EFFECTS.get(key, "is drawn differently") for key in changed)
    return f"{_quoted(new.words)} {' and '.join(effects)}" if effects else None


def _field_name(piece: Piece) -> str:
    """Name the field whose value a piece is, as the start of a sentence."""
    match piece.spot.id.split("."):
        case ["field", _, name, "value", *_] if name:
            return f"{humanized(name)}: "
    return ""


def _summary(pieces: list[Piece]) -> str:
    seen = [piece for piece in pieces if not piece.spot.dialog] or pieces
    return _quoted(" · ".join(piece.words for piece in seen if piece.words))


def _quoted(words: str) -> str:
    line = words.replace("\n", "⏎")
    return f"“{line}”" if len(line) <= _LONGEST_QUOTE else f"“{line[:_LONGEST_QUOTE].rstrip()}…”"


def _spots(parts: Sequence[Piece | Row]) -> list[Spot]:
    return [part.spot for part in parts]
