"""Keep text as it is written when a host renders it as Markdown.

Escaping is sparing, so that `needs-approval`, `snake_case` and `-5` read the same on a
host that renders none.
"""

import re


def escape(text: str) -> str:
    """Escape whatever a Markdown renderer would take for markup."""
    if not text or _HARMLESS.fullmatch(text):
        return text
    # Markdown drops a blank line, or ends the paragraph at it. A no-break space keeps it a line.
    lines = [_escape_line(line) or "\xa0" for line in re.split(r"\r\n?|\n", text.rstrip("\r\n"))]
    # It also trims the start of a paragraph, even of no-break spaces, but not of their entity.
    if lines[0].startswith("\xa0"):
        lines[0] = "&nbsp;" + lines[0][1:]
    if len(lines) == 1:
        return lines[0]
    # Two spaces before a line end keep it a line end. With several lines, `|` could make a table.
    return "  \n".join(lines).replace("|", "\\|")


def code(text: str) -> str:
    """Mark text as code, so that a renderer keeps every character of it.

    A code span can wrap but folds white space, so it is used only for words with single spaces between.
    """
    longest = max(map(len, re.findall("`+", text)), default=0)
    if longest == 0 and _WORDS.fullmatch(text):
        return f"`{text}`"
    fence = "`" * max(3, longest + 1)
    return f"{fence}\n{text}\n{fence}"


def link(address: str) -> str:
    """Make a link that shows its own address.

    The catalog's `openUrl` would not do, because it takes no bound value.
    """
    text = escape(address).replace("]", "\\]")
    destination = re.sub(r"[\\<>&]", r"\\\g<0>", address)
    return f"[{text}](<{destination}>)"


def is_inert(text: str) -> bool:
    """Say if the text survives as a heading or caption, which only some renderers read as Markdown."""
    return text == text.strip() and "#" not in text and escape(text) == text


# Text that starts no block and holds no inline markup, as nearly all text does.
_HARMLESS = re.compile(r"(?:[^\W\d_]|[(“•✓⚠✘≈]|-?[0-9]++(?![.)](?:\s|$)))[^\\`*_[<&~\r\n]*+")
# A character that can start emphasis, code, a link, HTML or an entity. `_` inside a word cannot.
_INLINE = re.compile(r"[\\`*[<~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
# The start of a heading, a quote, a list item, a rule or a heading's underline.
_BLOCK = re.compile(r"[#>]|[-+](?=\s|$)|[-=](?=[-=\s]*$)|[0-9]{1,9}[.)](?=\s|$)")
_WORDS = re.compile(r"\S++(?: \S++)*+")


def _escape_line(line: str) -> str:
    text = line.lstrip(" \t")
    # Markdown drops an indent, or makes code of it. No-break spaces keep it.
    leading = line.removesuffix(text)
    indent = "\xa0" * len(leading.expandtabs(4))
    text = _INLINE.sub(lambda mark: f"\\{mark[0]}", text)
    if block := _BLOCK.match(text):
        mark = block.end() - 1
        text = f"{text[:mark]}\\{text[mark:]}"
    return indent + text
