"""Keep text as it is written when a host renders it as Markdown.

Escaping is sparing, so that `needs-approval`, `snake_case` and `-5` read the same on a
host that renders none.
"""

import re


def escape(text: str) -> str:
    if _HARMLESS.fullmatch(text):
        return text
    lines = [_escape_line(line) for line in re.split(r"\r\n?|\n", text)]
    # Two spaces before a line end keep it a line end.
    return "  \n".join(lines) if len(lines) == 1 else "  \n".join(lines).replace("|", "\\|")


def is_inert(text: str) -> bool:
    """Whether the text survives as a heading or caption, which only some renderers read as Markdown."""
    return text == text.strip() and "#" not in text and escape(text) == text


_HARMLESS = re.compile(r"(?:[^\W\d_]|[(“]|-?[0-9]++(?![.)](?:\s|$)))[^\\`*_[<&~\r\n]*+")
_INLINE = re.compile(r"[\\`*[<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_BLOCK = re.compile(r"[#>]|[-+](?=\s|$)|[-=](?=[-=\s]*$)|[0-9]{1,9}[.)](?=\s|$)")


def _escape_line(line: str) -> str:
    text = line.lstrip(" \t")
    # Markdown drops an indent, or makes code of it. No-break spaces keep it.
    indent = "\xa0" * len(line[: len(line) - len(text)].expandtabs(4))
    text = _INLINE.sub(r"\\\g<0>", text)
    if block := _BLOCK.match(text):
        text = f"{text[: block.end() - 1]}\\{text[block.end() - 1 :]}"
    return indent + text
