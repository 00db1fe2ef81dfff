"""Keep text as it is written when a host renders it as Markdown.

Escaping is sparing, so that `needs-approval`, `snake_case` and `-5` read the same on a
host that renders none.
"""

import re


def escape(text: str) -> str:
    """Escape whatever a Markdown renderer would take for markup."""
    if _HARMLESS.fullmatch(text):
        return text
    lines = [_escape_line(line) for line in re.split(r"\r\n?|\n", text)]
    if len(lines) == 1:
        return lines[0]
    # Two spaces before a line end keep it a line end. With several lines, `|` could make a table.
    return "  \n".join(lines).replace("|", "\\|")


def is_inert(text: str) -> bool:
    """Say if the text survives as a heading or caption, which only some renderers read as Markdown."""
    return text == text.strip() and "#" not in text and escape(text) == text


# Text that starts no block and holds no inline markup, as nearly all text does.
_HARMLESS = re.compile(r"(?:[^\W\d_]|[(“]|-?[0-9]++(?![.)](?:\s|$)))[^\\`*_[<&~\r\n]*+")
# A character that can start emphasis, code, a link, HTML or an entity. `_` inside a word cannot.
_INLINE = re.compile(r"[\\`*[<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
# The start of a heading, a quote, a list item, a rule or a heading's underline.
_BLOCK = re.compile(r"[#>]|[-+](?=\s|$)|[-=](?=[-=\s]*$)|[0-9]{1,9}[.)](?=\s|$)")


def _escape_line(line: str) -> str:
    text = line.lstrip(" \t")
    # Markdown drops an indent, or makes code of it. No-break spaces keep it.
    leading = line.removesuffix(text)
    indent = "\xa0" * len(leading.expandtabs(4))
    text = _INLINE.sub(r"\\\g<0>", text)
    if block := _BLOCK.match(text):
        mark = block.end() - 1
        text = f"{text[:mark]}\\{text[mark:]}"
    return indent + text
