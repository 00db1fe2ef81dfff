"""The strict JSON reader and the one serializer.

Reading loses nothing: a repeated key is refused, and a whole number is an exact `int`
however it was spelled. Writing gives the bytes of `JSON.stringify(value, null, 2) + "\\n"`.
"""

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import orjson

from toolchain.base import files
from toolchain.base.diagnostics import Place, Refused, clipped, refusal

Json = Any
Pointer = tuple[str | int, ...]
Locate = Callable[[Pointer], Place]

MAX_DEPTH = 200


class Word(NamedTuple):
    """Where a key or a value is written in a text, with its quotes."""

    pointer: Pointer
    start: int
    end: int


class Rounded(float):
    """A number with a fraction too fine for a float to keep. It only looks whole."""


class Document:
    """A parsed JSON text, which can say on which line each of its values is."""

    def __init__(self, content: bytes, file: str | None = None) -> None:
        self.file = file
        self._content = content
        try:
            self.value: Json = json.loads(
                content, object_pairs_hook=self._object, parse_float=_number, parse_constant=self._constant
            )
        except json.JSONDecodeError as error:
            raise self._malformed(error) from None
        except UnicodeDecodeError as error:
            place = Place(file, content.count(b"\n", 0, error.start) + 1)
            raise refusal("json/not-utf8", "the text is not UTF-8", place, "save it as UTF-8") from None
        except RecursionError:
            raise self._too_deep() from None
        except ValueError:
            raise refusal("json/too-large", "a number has too many digits", Place(file)) from None
        containers = content.count(b"[") + content.count(b"{")
        if containers > MAX_DEPTH and nests_too_deep(self.value):
            raise self._too_deep()

    def locate(self, pointer: Pointer) -> Place:
        """Find the place of a value, or of the nearest one around it if it is absent."""
        known = pointer
        while known and known not in self._lines:
            known = known[:-1]
        return Place(self.file, self._lines.get(known, 1), pointer_text(pointer) or None)

    @cached_property
    def _text(self) -> str:
        return self._content.decode(json.detect_encoding(self._content), "replace")

    @cached_property
    def _lines(self) -> dict[Pointer, int]:
        return dict(value_lines(self._text))

    def _object(self, pairs: list[tuple[str, Json]]) -> dict[str, Json]:
        members = dict(pairs)
        if len(members) < len(pairs):
            seen = set()
            for pointer, line in value_lines(self._text):
                if pointer in seen:
                    message = f"the key `{clipped(str(pointer[-1]))}` is written twice"
                    place = Place(self.file, line, pointer_text(pointer))
                    raise refusal("json/duplicate-key", message, place, "remove one of the two")
                seen.add(pointer)
        return members

    def _constant(self, name: str) -> NoReturn:
        raise refusal("json/malformed", f"`{name}` is not a JSON number", Place(self.file))

    def _too_deep(self) -> Refused:
        message = f"the JSON nests deeper than the limit of {MAX_DEPTH} levels"
        return refusal("json/too-large", message, Place(self.file))

    def _malformed(self, error: json.JSONDecodeError) -> Refused:
        before = error.doc[: error.pos].rstrip()
        rest = error.doc[error.pos :]
        help = None
        if not error.doc.strip():
            cause = "the text is empty"
        elif rest.startswith(("<<<<<<<", "=======", ">>>>>>>")):
            cause = "it holds a merge-conflict marker"
            help = "run `planish resolve`"
        elif rest.startswith("version https://git-lfs"):
            cause = "it is a Git LFS pointer"
            help = "run `git lfs pull`"
        elif rest.startswith(("//", "/*", "#")):
            cause = "JSON has no comments"
        elif (before.endswith(",") and rest.startswith(("]", "}"))) or "trailing comma" in error.msg:
            cause = "JSON allows no comma after the last item"
        else:
            cause = f"{error.msg[0].lower()}{error.msg[1:].removesuffix(' at')} at column {error.colno}"
        return refusal("json/malformed", f"this is not JSON: {cause}", Place(self.file, error.lineno), help)


def read(path: Path, limit: int = files.MAX_BYTES) -> Document:
    return Document(files.read(path, limit), files.shown(path))


def nests_too_deep(value: Json) -> bool:
    """Say whether the value has more than `MAX_DEPTH` levels, without recursing."""
    level: list[Json] = [[value]]
    for _ in range(MAX_DEPTH + 1):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if type(outer) is dict else outer)
            if type(inner) is dict or type(inner) is list
        ]
    return bool(level)


def same(one: Json, other: Json) -> bool:
    """Compare two values as JSON does. Python alone takes `true` for `1`."""
    if one != other:
        return False
    if isinstance(one, dict):
        return all(same(item, other[key]) for key, item in one.items())
    if isinstance(one, list):
        return all(map(same, one, other))
    return isinstance(one, bool) == isinstance(other, bool)


def dumps(value: Json, *, has_floats: bool = True) -> bytes:
    """Serialize the value to the bytes that `JSON.stringify` gives, with an indent of 2 and a newline.

    Looking for floats takes longer than all the rest, so a caller that can have none says so.
    """
    content = _indented(value)
    return _with_ecmascript_floats(content) if has_floats else content


def joined(first: bytes, second: bytes) -> bytes:
    """Make one array of two that `dumps` wrote, neither of them empty."""
    return b"".join((first.removesuffix(b"\n]\n"), b",", second.removeprefix(b"[")))


def loads(content: bytes) -> Json:
    """Read back messages that `dumps` wrote. Text from anywhere else needs the checks of `Document`."""
    return orjson.loads(content)


def inline(value: Json) -> str:
    """Write the value on one line, as a person would type it."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    return dumps(value)[:-1].decode()


def compact(value: Json) -> bytes:
    """Serialize the value with no white space, for a message that is sent and not stored."""
    return _COMPACT.encode(value).encode(errors="backslashreplace")


def number_text(number: float) -> str:
    """Write a finite float as ECMAScript's `Number::toString` does."""
    if number == 0:
        return "0"
    mantissa, _, exponent = repr(abs(number)).partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    point = len(digits) - len(fraction) + int(exponent or 0)
    digits = digits.rstrip("0")
    if len(digits) <= point <= 21:
        text = digits.ljust(point, "0")
    elif 0 < point <= 21:
        text = f"{digits[:point]}.{digits[point:]}"
    elif -6 < point <= 0:
        text = f"0.{'0' * -point}{digits}"
    else:
        text = f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{point - 1:+}"
    return "-" + text if number < 0 else text


def describe(value: Json) -> str:
    """Say what a value is, for a message that says what was found."""
    if isinstance(value, dict):
        return "an object"
    if isinstance(value, list):
        return f"an array of {len(value)}"
    if isinstance(value, str):
        return f"the string {inline(clipped(value))}"
    if isinstance(value, bool) or value is None:
        return f"`{inline(value)}`"
    if isinstance(value, int) and value.bit_length() > 10_000:
        return "a number of thousands of digits"
    if isinstance(value, int | float):
        return f"the number {clipped(repr(value))}"
    return f"a Python `{type(value).__name__}`"


def pointer_text(pointer: Pointer) -> str:
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in pointer)


def by_pointer(pointer: Pointer) -> Place:
    """Give the place of a value that came from no file."""
    return Place(subject=pointer_text(pointer) or None)


def value_lines(text: str) -> Iterator[tuple[Pointer, int]]:
    """Yield the pointer and first line of every value in a JSON text, in written order."""
    return ((pointer, line) for pointer, line, match in _keys_and_values(text) if not match["colon"])


def written_keys(text: str) -> Iterator[Word]:
    """Yield the place of every key in a JSON text."""
    return (Word(at, *match.span("string")) for at, _, match in _keys_and_values(text) if match["colon"])


def _keys_and_values(text: str) -> Iterator[tuple[Pointer, int, re.Match[str]]]:
    """Yield the pointer, the line and the first token of every key and value."""
    path: list[str | int] = []
    line = 1
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "\n":
            line += 1
        elif match["colon"]:
            path[-1] = json.loads(match["string"])
            yield tuple(path), line, match
            line += token.count("\n")
        elif token == ",":
            if isinstance(path[-1], int):
                path[-1] += 1
        elif token in "]}":
            path.pop()
        else:
            yield tuple(path), line, match
            if token in "[{":
                path.append(0 if token == "[" else "")


_COMPACT = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)
_TOKEN = re.compile(r'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*:)?|[][{},\n]|[^][{},\s"]+')

# In indented JSON a line that holds a string ends with a quote, so these match real numbers only.
_FRACTION = re.compile(rb"\.[0-9]+,?\n")
_EXPONENT = re.compile(rb"e[-+0-9][0-9]*,?\n")
_FLOAT = re.compile(rb"(?<![^ ])-?[0-9]+(?:\.[0-9]+(?:e[-+]?[0-9]+)?|e[-+]?[0-9]+)(?=,?\n)")


def _indented(value: Json) -> bytes:
    """Serialize with orjson, which is over 40 times as fast as `json` at indenting."""
    try:
        return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:
        # orjson refuses valid JSON that has a lone surrogate, an integer over 64 bits or over 255 levels.
        text = json.dumps(value, indent=2, ensure_ascii=False) + "\n"
        return text.encode(errors="backslashreplace")


def _with_ecmascript_floats(content: bytes) -> bytes:
    """Respell each float: Python writes `2.0` and `1e-07` where ECMAScript writes `2` and `1e-7`."""
    # Few documents hold a float, and these two searches are seven times as fast as one pass of `_FLOAT`.
    if not (_FRACTION.search(content) or _EXPONENT.search(content)):
        return content
    return _FLOAT.sub(lambda match: number_text(float(match[0])).encode(), content)


def _number(text: str) -> int | float:
    """Read a number that has a fraction or an exponent. One that is exactly whole becomes an `int`."""
    number = float(text)
    if not number.is_integer() or abs(number) >= 1e21:
        return number
    if number == 0:
        mantissa = text.lower().partition("e")[0]
        has_underflowed = bool(mantissa.strip("-0."))
        return Rounded(0) if has_underflowed else 0
    from decimal import Decimal

    exact = Decimal(text)
    return int(exact) if exact == int(exact) else Rounded(number)
