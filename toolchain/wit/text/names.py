"""The rules that every kind of name follows: it is defined once, it exists, and it forms no cycle."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from toolchain.base.diagnostics import Refused, suggest
from toolchain.wit.text.tokens import Token

_MOST_COMPARED_NAMES = 1_000
_LONGEST_COMPARED_NAME = 200


def distinct(names: Iterable[Token], where: str) -> None:
    """Raise `Refused` if two of the names are the same, ignoring case."""
    seen: dict[str, Token] = {}
    for name in names:
        if first := seen.get(name.text.lower()):
            raise duplicate(name, first, where)
        seen[name.text.lower()] = name


def duplicate(name: Token, first: Token, where: str) -> Refused:
    file = "" if first.place.file == name.place.file else f" of {first.place.file}"
    spelling = "" if first.text == name.text else f" as `{first.text}`, and case does not count"
    help = f"the other is on line {first.place.line}{file}{spelling}"
    return name.refusal("wit/duplicate", f"`{name.text}` appears twice in {where}", help)


def unknown(name: Token, kind: str, where: str, known: Iterable[str]) -> Refused:
    return name.refusal("wit/unknown-name", f"{where} has no {kind} `{name.text}`", nearest(name.text, known))


def nearest(word: str, known: Iterable[str]) -> str | None:
    # Comparing spellings is slow, so a huge package gets its suggestion from its first names only.
    first_names = islice(known, _MOST_COMPARED_NAMES)
    return suggest(word, (name for name in first_names if len(name) <= _LONGEST_COMPARED_NAME))


def needs_first(names: Iterable[str], needs: Callable[[str], Iterable[Token]], kind: str) -> Iterator[str]:
    """Yield each name after those that it needs. It does not recurse, so a chain may be of any length."""
    done: set[str] = set()
    for root in names:
        if root in done:
            continue
        stack = [(root, iter(needs(root)))]
        open_names = {root}
        while stack:
            name, pending = stack[-1]
            need = next(pending, None)
            if need is None:
                stack.pop()
                open_names.remove(name)
                done.add(name)
                yield name
            elif need.text in open_names:
                through = "" if need.text == name else f", through `{name}`"
                raise need.refusal("wit/cycle", f"the {kind} `{need.text}` depends on itself{through}")
            elif need.text not in done:
                stack.append((need.text, iter(needs(need.text))))
                open_names.add(need.text)
