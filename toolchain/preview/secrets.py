"""Keep an old golden out of the gallery if it shows what has since become a secret."""

import re
from collections.abc import Collection, Iterator, Sequence

from toolchain.a2ui.lower import lower
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Input, Surface

NOTICE = "Not shown, because it holds what is now a secret"
_START_LETTERS = 8


def new_secrets(old: Surface | None, old_data: Json, new: Surface) -> Iterator[str]:
    """Find the old values of the fields, and the old defaults of the inputs, that are now secret."""
    fields = (field for scope in new.scopes.values() for field in scope[-1].fields)
    yield from _strings_under({field.name for field in fields if field.format == "secret"}, old_data)
    names = {it.name for intent in new.intents.values() for it in intent.context if it.format == "secret"}
    for intent in old.intents.values() if old else ():
        for parameter in intent.context:
            if isinstance(parameter.source, Input) and parameter.source.default:
                yield from _strings_under(names, {parameter.name: parameter.source.default.value})


def withheld(old: list[Json], new: Sequence[Json], secrets: Collection[str]) -> list[Json]:
    """Return the old messages, or a notice in their place if they hold a secret that the new ones do not."""
    if not secrets:
        return old
    sought = set(map(_letters, secrets))
    before = _letters(old)
    after = _letters(list(new))
    if any(secret in before and secret not in after for secret in _likely_in(before, sought)):
        return lower(Surface(id="withheld", title=NOTICE, sections=(), intents={}), {})
    return old


def _likely_in(text: str, secrets: Collection[str]) -> list[str]:
    """Pick the secrets whose start is in the text. A search for each of a table's would be quadratic."""
    starts = {secret[:_START_LETTERS] for secret in secrets}
    found: set[str] = set()
    for length in set(map(len, starts)):
        found |= starts.intersection(text[at : at + length] for at in range(len(text)))
    return [secret for secret in secrets if secret[:_START_LETTERS] in found]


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
