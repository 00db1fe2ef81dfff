"""Fold the repeats of one cause into one diagnostic, such as a renamed field in every row of every case."""

import posixpath
import re
from collections.abc import Hashable, Sequence

from toolchain.base.diagnostics import Diagnostic, Place, counted
from toolchain.cli.wording import file_and_line

FEWEST_FOLDED = 3
SHOWN_PLACES = 3


def by_cause(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    """Keep the first diagnostic of each repeated cause, with notes on where the others are.

    Those that stand alone come first. A changed surface is the cause of its changed goldens.
    """
    groups: dict[Hashable, list[Diagnostic]] = {}
    for diagnostic in diagnostics:
        groups.setdefault(_cause(diagnostic), []).append(diagnostic)
    repeated = [group for group in groups.values() if len(group) >= FEWEST_FOLDED]
    folded = {diagnostic for group in repeated for diagnostic in group}
    alone = [diagnostic for diagnostic in diagnostics if diagnostic not in folded]
    return [*alone, *map(_folded, repeated)]


def _cause(diagnostic: Diagnostic) -> Hashable:
    """What two diagnostics share when one change made both, and one kind of repair mends both."""
    file, _, subject = diagnostic.place
    if not file:
        return diagnostic
    kind = (diagnostic.severity, diagnostic.code, diagnostic.help, diagnostic.notes)
    # A message may name its own file, or the case beside it.
    stem = posixpath.join(posixpath.dirname(file), posixpath.basename(file).partition(".")[0])
    message = diagnostic.message.replace(file, "").replace(f"`{stem}.", "`")
    if diagnostic.diff:
        return kind, message, posixpath.dirname(file), subject
    if diagnostic.expected and subject and subject.startswith("/"):
        # Each row holds a value of its own, which the message quotes.
        in_any_row = re.sub(r"/[0-9]+(?=/|\Z)", "/*", subject)
        return kind, diagnostic.expected, in_any_row
    return kind, message, diagnostic.expected, diagnostic.observed


def _folded(group: list[Diagnostic]) -> Diagnostic:
    first, *others = group
    files = counted(len({diagnostic.place.file for diagnostic in group}), "file")
    total = f"found {len(group):,} times, in {files}"
    if len(others) > SHOWN_PLACES:
        total += "; `--format json` lists them all"
    places = [f"also at {_described(other.place)}" for other in others[:SHOWN_PLACES]]
    return first._replace(notes=(*first.notes, total, *places))


def _described(place: Place) -> str:
    return file_and_line(place) + (f" ({place.subject})" if place.subject else "")
