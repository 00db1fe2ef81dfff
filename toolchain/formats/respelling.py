"""Change keys and strings in a JSON or TOML file, and keep every other byte.

The new names are ones that need no escape and, in TOML, no quotes.
"""

import json
import re
from collections.abc import Iterable

from toolchain.formats.jsontext import Word


def respelled(text: str, words: Iterable[Word], name: str) -> str:
    """Put `name` in the place of each word, within the same kind of quotes."""
    parts = []
    position = 0
    for word in sorted(words, key=lambda word: word.start):
        quotes = re.split("[^\"']", text[word.start : word.end], maxsplit=1)[0]
        parts += [text[position : word.start], quotes, name, quotes]
        position = word.end
    return "".join(parts) + text[position:]


def json_encoding(content: bytes) -> str:
    """Name a codec that turns the bytes of a JSON file into text and back, with any byte order mark."""
    detected = json.detect_encoding(content).removesuffix("-sig")
    if detected in ("utf-16", "utf-32"):
        return detected + ("-le" if content.startswith(b"\xff") else "-be")
    return detected
