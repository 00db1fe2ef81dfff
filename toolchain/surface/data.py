"""Check a surface's data, and keep the secrets in it out of every report."""

from collections.abc import Callable
from functools import partial

from toolchain.base.diagnostics import Diagnostic
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.surface.model import Field, Section, Surface
from toolchain.wit.values import read_value

MASK = "(secret)"
# A shorter start of a secret would match ordinary words.
_SHORTEST_START = 4


def read_data(surface: Surface, value: Json, locate: Locate = jsontext.by_pointer) -> Json:
    """Check data against the surface's type, and return its canonical form. No fault quotes a secret."""
    return read_value(surface.data_type, value, locate, is_secret=partial(_may_hold_secret, surface))


def masked_data(surface: Surface, data: Json) -> Json:
    """The data with `MASK` in place of each secret that is not empty."""
    return _replaced(_top(surface), data, lambda secret: secret and MASK)


class Secrets:
    """The secrets that have been seen, so that they can be masked wherever a plugin repeats them."""

    def __init__(self) -> None:
        self._spellings: set[str] = set()

    def add(self, value: Json) -> None:
        """Note every text in a value."""
        _each_text(value, self._note)

    def add_from_data(self, surface: Surface, data: Json) -> None:
        """Note the secrets in some data, which need not be whole or valid."""
        _replaced(_top(surface), data, self._note)

    def mask(self, diagnostic: Diagnostic) -> Diagnostic:
        return diagnostic._replace(
            message=self.mask_text(diagnostic.message),
            help=diagnostic.help and self.mask_text(diagnostic.help),
            expected=diagnostic.expected and self.mask_text(diagnostic.expected),
            observed=diagnostic.observed and self.mask_text(diagnostic.observed),
            notes=tuple(map(self.mask_text, diagnostic.notes)),
        )

    def mask_value(self, value: Json) -> Json:
        """Mask each secret in every text of a value."""
        return _each_text(value, self.mask_text)

    def mask_text(self, text: str) -> str:
        """Mask each secret in a text, and the start of one where the text was cut short with `...`."""
        for secret in sorted(self._spellings, key=lambda secret: (-len(secret), secret)):
            text = text.replace(secret, MASK)
            if secret[:_SHORTEST_START] in text:
                for length in range(min(len(secret), len(text)), _SHORTEST_START - 1, -1):
                    text = text.replace(f"{secret[:length]}...", f"{MASK}...")
        return text

    def _note(self, secret: str) -> str:
        # A report quotes a text as JSON, and the text that a plugin returns may itself be JSON.
        # A plugin's standard error is reported line by line.
        quoted = _escaped(secret)
        # A plugin may pass it on as a `list<u8>`.
        as_bytes = ", ".join(map(str, secret.encode(errors="replace")))
        spellings = (secret, quoted, _escaped(quoted), as_bytes, *secret.splitlines())
        self._spellings.update(filter(None, spellings))
        return secret


def _top(surface: Surface) -> Section:
    """A section whose data is that of the whole surface."""
    return Section(name=surface.id, sections=surface.sections)


def _may_hold_secret(surface: Surface, at: Pointer) -> bool:
    """Whether a pointer leads into a secret field, or to a section with one at any depth."""
    member: Field | Section = _top(surface)
    for step in at:
        if isinstance(member, Section) and isinstance(step, str):
            member = member.members[step]
    return _has_secret(member)


def _has_secret(member: Field | Section) -> bool:
    if isinstance(member, Field):
        return member.format == "secret"
    return any(map(_has_secret, member.members.values()))


def _replaced(member: Field | Section | None, value: Json, replace: Callable[[str], str]) -> Json:
    """A member's data with each secret put through `replace`. What does not fit the member stays."""
    if member is None or not _has_secret(member):
        return value
    if isinstance(member, Field):
        return _each_text(value, replace)
    if isinstance(value, list):
        return [_replaced(member, row, replace) for row in value]
    if isinstance(value, dict):
        return {key: _replaced(member.members.get(key), item, replace) for key, item in value.items()}
    return value


def _each_text(value: Json, replace: Callable[[str], str]) -> Json:
    if isinstance(value, dict):
        return {key: _each_text(item, replace) for key, item in value.items()}
    if isinstance(value, list):
        return [_each_text(item, replace) for item in value]
    return replace(value) if isinstance(value, str) else value


def _escaped(text: str) -> str:
    return jsontext.inline(text)[1:-1]
