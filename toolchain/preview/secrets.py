"""Keep an old golden out of the gallery if it shows a field that has since become a secret."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from toolchain.a2ui.lower import lower
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Surface

NOTICE = "Not shown, because it holds what is now a secret"


def withheld(old: Json, new: Json, surface: Surface, old_data: Path) -> Json:
    """Return the old messages, or a notice in their place if they hold a secret that the new ones do not."""
    fields = (field for scope in surface.scopes.values() for field in scope[-1].fields)
    names = {field.name for field in fields if field.format == "secret"}
    if not names:
        return old
    before = _letters(old)
    after = _letters(new)
    secrets = map(_letters, _strings_under(names, jsontext.read(old_data).value))
    if any(secret in before and secret not in after for secret in secrets):
        return lower(Surface(id=surface.id, title=NOTICE, sections=(), intents={}), {})
    return old


def _strings_under(names: Collection[str], data: Json, *, found: bool = False) -> Iterator[str]:
    """Find the strings under any of the keys. Old data need not have the surface's type."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield from _strings_under(names, value, found=found or key in names)
    elif isinstance(data, list):
        for item in data:
            yield from _strings_under(names, item, found=found)
    elif found and isinstance(data, str):
        yield data


def _letters(value: Json) -> str:
    """Keep only the letters and digits of a value's JSON, which escaping for Markdown does not change."""
    return re.sub(r"[\W_]+", "", jsontext.inline(value))
