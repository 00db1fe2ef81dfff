"""Documents that are one edit away from a valid one, for testing a reader against its schema."""

import copy

VALUES = [None, True, False, 1, "", "x", [], [1], ["x"], {}, {"x": 1}, {"x": "y"}]
# These numbers and lengths lie on both sides of each limit.
NUMBERS = [-1, 0, 0.0005, 0.001, 1.0, 1.5, 2, 3600, 3601, 4096, 4097, 1_000_000, 1_000_001]
LENGTHS = [40, 41, 100, 101, 200, 201]
CHARACTERS = "aA0_-.:/\\#@+* \n\0\x1b\x85é\u200e\uffff"


def mutants(rng, documents, extras=()):
    """Each edit, in words, with the edited document. `extras` are further values to try for a string."""
    edited = set()
    for document in documents:
        places = list(_places(document))
        members = {path[-1]: value for path, value in places if path and isinstance(path[-1], str)}
        for path, value in places:
            # What the documents have in common is edited only in the first.
            if (path, repr(value)) in edited:
                continue
            edited.add((path, repr(value)))
            for replacement in [*VALUES, *_near(rng, value, members, extras)]:
                yield f"{path} = {replacement!r}", _replaced(document, path, replacement)


def _places(value, path=()):
    yield path, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _places(inner, (*path, key))
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from _places(inner, (*path, index))


def _near(rng, value, members, extras):
    """Values that differ a little from this one."""
    if isinstance(value, str):
        yield from extras
        yield from (value.ljust(length, value[-1]) for length in LENGTHS)
        yield from (value[:end] for end in range(1, min(len(value), 20)))
        for character in CHARACTERS:
            for index in {0, rng.randrange(len(value)), len(value)}:
                yield value[:index] + character + value[index:]
    elif type(value) is int:
        yield from NUMBERS
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield [*value, item]
            yield value[:index] + value[index + 1 :]
    elif isinstance(value, dict):
        for key in value:
            rest = {other: inner for other, inner in value.items() if other != key}
            yield rest
            yield {**rest, f"0{key}": value[key]}
        # Any key of the document may turn up in any object, with its own value or with a wrong one.
        for key, inner in members.items():
            yield {**value, key: inner}
            yield {**value, key: 3}


def _replaced(value, path, replacement):
    if not path:
        return replacement
    result = copy.copy(value)
    result[path[0]] = _replaced(value[path[0]], path[1:], replacement)
    return result
