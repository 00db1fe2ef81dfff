"""Findings as values.

A stage that can go on after a mistake adds it to a `Findings` list. A stage that
cannot raises `Refused`, which carries the same values. Printing is the renderers' job.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal, NamedTuple

# The joiners U+200C and U+200D are left out, because Persian words and emoji are spelt with them.
HIDDEN = "\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb"
# GitHub, Azure Pipelines and TeamCity obey `##[`, `##vso[` and `##teamcity[` anywhere in a line.
RUNNER_COMMAND = r"(##[A-Za-z]*)\["

# Two words that are less alike than this, on difflib's scale from 0 to 1, are not taken for each other.
_LEAST_LIKENESS = 0.6


class Place(NamedTuple):
    """Where something is. `subject` is an MPS node path or a JSON pointer."""

    file: str | None = None
    line: int | None = None
    subject: str | None = None


NOWHERE = Place()


class Fix(NamedTuple):
    """A command that repairs a finding, such as `("planish", "build")`, when run where the finding was made.

    It `destroys` if it replaces or deletes something that a person wrote, so that a program should ask first.
    """

    argv: tuple[str, ...]
    destroys: bool


class Diagnostic(NamedTuple):
    """One finding. Its `code` is permanent, and is explained in `cli/codes.toml`."""

    code: str
    message: str
    place: Place = NOWHERE
    help: str | None = None
    expected: str | None = None
    observed: str | None = None
    notes: tuple[str, ...] = ()
    diff: str | None = None
    severity: Literal["error", "warning"] = "error"
    fixes: tuple[Fix, ...] = ()

    def to_json(self) -> dict[str, object]:
        fields = {
            "code": self.code,
            "severity": self.severity,
            "message": self.message,
            **self.place._asdict(),
            "expected": self.expected,
            "observed": self.observed,
            "help": self.help,
            "notes": list(self.notes) or None,
            "diff": self.diff,
            "fixes": [{"argv": list(fix.argv), "destroys": fix.destroys} for fix in self.fixes] or None,
        }
        return {key: value for key, value in fields.items() if value is not None}


class Refused(Exception):
    """The input is wrong, and the work cannot go on without it."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return "; ".join(diagnostic.message for diagnostic in self.diagnostics)


class CannotRun(Exception):
    """The machine is at fault, so nothing is known about the input."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic

    def __str__(self) -> str:
        return self.diagnostic.message


class Findings(list[Diagnostic]):
    """The diagnostics of one run, in the order in which they were met."""

    def error(
        self,
        code: str,
        message: str,
        place: Place = NOWHERE,
        help: str | None = None,
        fixes: tuple[Fix, ...] = (),
    ) -> None:
        self.append(Diagnostic(code, message, place, help, fixes=fixes))

    def warn(
        self,
        code: str,
        message: str,
        place: Place = NOWHERE,
        help: str | None = None,
        fixes: tuple[Fix, ...] = (),
    ) -> None:
        self.append(Diagnostic(code, message, place, help, severity="warning", fixes=fixes))

    @property
    def failed(self) -> bool:
        return any(diagnostic.severity == "error" for diagnostic in self)

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Keep a refusal raised in the block, and carry on after it."""
        try:
            yield
        except Refused as refusal:
            self.extend(refusal.diagnostics)

    def refuse_if_failed(self) -> None:
        if self.failed:
            raise Refused(*self)


def refusal(
    code: str, message: str, place: Place = NOWHERE, help: str | None = None, fixes: tuple[Fix, ...] = ()
) -> Refused:
    """Make a `Refused` that carries one error."""
    return Refused(Diagnostic(code, message, place, help, fixes=fixes))


def in_order(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Sort by place and drop repeats, so that the same input always gives the same report."""

    def position(diagnostic: Diagnostic) -> tuple[str, int, str, str, str]:
        file, line, subject = diagnostic.place
        return file or "", line or 0, subject or "", diagnostic.code, diagnostic.message

    return sorted(set(diagnostics), key=position)


def suggest(word: str, known: Iterable[str]) -> str | None:
    """Make a help line that offers the nearest known word, or else lists a few."""
    choices = list(known)
    if (nearest := _nearest(word[:200], choices)) is not None:
        return f"did you mean `{nearest}`?"
    return f"the choices are {listed(choices)}" if choices else None


def listed(names: Iterable[str], most: int = 8) -> str:
    """Quote the first `most` names, and count the rest."""
    quoted = [f"`{name}`" for name in names]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def clipped(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def inert(line: str) -> str:
    """Escape whatever a terminal or a CI runner would act on."""
    # Each test spares an ordinary line the compiling of a pattern.
    if not line.isprintable():
        line = re.sub(f"[\x00-\x1f{HIDDEN}]", lambda match: match[0].encode("unicode_escape").decode(), line)
    if "##" in line:
        line = re.sub(RUNNER_COMMAND, r"\1\\x5b", line)
    # GitHub also obeys `::` at the start of a line.
    return line.replace(":", r"\x3a", 1) if line.lstrip().startswith("::") else line


def _nearest(word: str, choices: Iterable[str]) -> str | None:
    """Find what `difflib.get_close_matches` would put first, without comparing the word with every choice.

    Two words are at most as alike as the letters that they share, and those are far quicker to count.
    """
    from difflib import SequenceMatcher

    letters = _letters(word)
    bounds = [(2 * len(letters & _letters(it)) / (len(word) + len(it)) if it else 1, it) for it in choices]
    matcher = SequenceMatcher(b=word)
    best = (_LEAST_LIKENESS, "")
    nearest = None
    for bound, choice in sorted(bounds, reverse=True):
        if (bound, choice) < best:
            break
        matcher.set_seq1(choice)
        if (found := (matcher.ratio(), choice)) >= best:
            best = found
            nearest = choice
    return nearest


@lru_cache(maxsize=1 << 14)
def _letters(word: str) -> frozenset[str]:
    """A word's letters, with a number that tells repeated ones apart."""
    return frozenset(f"{letter}{n}" for letter in set(word) for n in range(word.count(letter)))
