"""Cut the bytes of a WIT file into tokens, each of which knows its file and line."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from itertools import groupby
from typing import NamedTuple

from toolchain.base.diagnostics import Place, Refused, clipped, refusal
from toolchain.wit.text.limits import MAX_NAME, Budget, too_large
from toolchain.wit.types import PRIMITIVES

KEYWORDS = frozenset(
    {
        *PRIMITIVES,
        *("list", "option", "tuple", "map", "result", "future", "stream", "own", "borrow", "error-context"),
        *("type", "record", "variant", "enum", "flags", "resource", "func", "constructor", "static"),
        *("async", "package", "interface", "world", "import", "export", "include", "use"),
        *("as", "from", "with", "_"),
    }
)

_TOKEN = re.compile(
    r"""(?P<blank>(?:[ \t\r\n]+|//.*)++)
    | (?P<comment>/\*)
    | (?P<mark>->|[{}()<>,;:=./@])
    | (?P<number>[0-9][0-9A-Za-z+-]*+(?:\.[0-9A-Za-z+-]++)*+)
    | (?P<name>%[\w-]*|\w[\w-]*)
    | (?P<text>"(?:[^"\\\n]|\\[tnr"'\\]|\\[0-9a-fA-F]{2}|\\u\{[0-9a-fA-F_]+\})*+")""",
    re.VERBOSE,
)
# A word of digits matches both the lower-case and the upper-case branch. The group is atomic,
# because trying both for each such word would take exponential time on a bad name.
_WORD = r"(?>[a-z0-9]++(?![A-Z])|[A-Z0-9]++)"
_NAME = re.compile(rf"(?![0-9]){_WORD}(?:-{_WORD})*")
# A comment that follows code on its line is about that code, and not about the next item.
_DOC_LINE = re.compile(r"\n[ \t]*+///(?!/)(.*)")
_COMMENT_EDGE = re.compile(r"/\*|\*/")
# Control codes, overrides of the writing direction, and the letters that Unicode discourages.
_FORBIDDEN = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069"
    r"\u0149\u0673\u0f77\u0f79\u17a3\u17a4\u17b4\u17b5]"
)


class Token(NamedTuple):
    """`kind` is `name`, `number`, `text`, `end`, or else the keyword or mark itself."""

    kind: str
    text: str
    place: Place
    doc: str = ""
    """The text of the doc comments just before it."""

    def refusal(self, code: str, message: str, help: str | None = None) -> Refused:
        return refusal(code, message, self.place, help)


def tokenize(content: bytes, file: str, budget: Budget) -> list[Token]:
    text = _decode(content, file)
    tokens = []
    at = 0
    line = 1
    place = Place(file, 1)
    doc_lines: list[str] = []
    while at < len(text):
        if not (match := _TOKEN.match(text, at)):
            raise refusal("wit/syntax", _stray(text[at]), place)
        kind = match.lastgroup or ""
        word = match[0]
        end = match.end()
        if kind in ("blank", "comment"):
            if kind == "comment":
                end = _comment_end(text, at, place, budget)
            doc_lines += _doc_lines(text[at:end])
            if lines := text.count("\n", at, end):
                line += lines
                place = Place(file, line)
        else:
            budget.spend(1, place)
            token = _token(kind, word, place)
            tokens.append(token._replace(doc=_paragraphs(doc_lines)) if doc_lines else token)
            doc_lines.clear()
        at = end
    return [*tokens, Token("end", "", place)]


def _token(kind: str, word: str, place: Place) -> Token:
    if kind == "mark" or word in KEYWORDS:
        return Token(word, word, place)
    if len(word) > MAX_NAME and kind != "text":
        raise too_large(f"`{clipped(word)}` is longer than the limit of {MAX_NAME:,} characters", place)
    if kind == "name" and not _NAME.fullmatch(word.removeprefix("%")):
        help = "join ASCII words with `-`, each all in lower or all in upper case, as in `parse-XML`"
        raise refusal("wit/syntax", f"`{clipped(word)}` is not a valid name", place, help)
    return Token(kind, word.removeprefix("%"), place)


def _doc_lines(gap: str) -> list[str]:
    """Take the lines of a `/** */` comment, or of the `///` comments in a gap, without their marks."""
    if gap.startswith("/*"):
        inner = gap[3:-2].split("\n") if gap.startswith("/**") else []
        return [line.strip().removeprefix("*") for line in inner]
    return _DOC_LINE.findall(gap)


def _paragraphs(lines: list[str]) -> str:
    """Join the lines of each paragraph, since a comment's line ends only serve the width of the file."""
    paragraphs = groupby(map(str.strip, lines), key=bool)
    return "\n\n".join(" ".join(paragraph) for has_text, paragraph in paragraphs if has_text)


def _decode(content: bytes, file: str) -> str:
    content = content.removeprefix(BOM_UTF8)
    try:
        text = content.decode()
    except UnicodeDecodeError as error:
        found = "UTF-16, not UTF-8" if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "not UTF-8 text"
        place = Place(file, content.count(b"\n", 0, error.start) + 1)
        raise refusal("wit/encoding", f"the file is {found}", place, "save it as UTF-8") from None
    if "\n" not in text:
        text = text.replace("\r", "\n")
    if match := _FORBIDDEN.search(text):
        message = f"the character U+{ord(match[0]):04X} is not allowed in WIT, even in a comment"
        raise refusal("wit/encoding", message, Place(file, text.count("\n", 0, match.start()) + 1))
    return text


def _comment_end(text: str, start: int, place: Place, budget: Budget) -> int:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(text, start):
        budget.spend(1, place)
        depth += 1 if edge[0] == "/*" else -1
        if depth == 0:
            return edge.end()
    message = "this comment is never closed"
    raise refusal("wit/syntax", message, place, "comments nest: each `/*` needs a `*/`")


def _stray(character: str) -> str:
    if character == '"':
        return "this string is not closed on its line, or has an unknown escape"
    shown = f"`{character}`" if character.isascii() else f"U+{ord(character):04X}"
    return f"unexpected character {shown}"
