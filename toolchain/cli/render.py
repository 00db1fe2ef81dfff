"""Print diagnostics as text, JSON, GitHub annotations or SARIF.

People get each cause once, in text and in annotations. Programs get every diagnostic, in JSON and SARIF.
"""

import json
import re
import shlex
import sys
from typing import Any

from toolchain.base.diagnostics import Diagnostic, Findings, Fix, counted, in_order
from toolchain.cli import lines
from toolchain.cli.causes import by_cause
from toolchain.cli.wording import clipped_line, details, file_and_line

_DIFF_COLORS = {"| +": "green", "| -": "red"}
_PROGRAMS_WITH_C = ("planish", "git")


def render(
    findings: Findings,
    format: str,
    keys: dict[str, Any],
    text: lines.Text = "",
    directory: str = "",
    *,
    is_plain: bool = False,
) -> None:
    """Print the findings. `keys` join a JSON document, and `text` follows lines or annotations.

    `directory` is where `-C` led, from the folder that the user is in. `is_plain` is as in an `Outcome`.
    """
    diagnostics = in_order(findings)
    if directory:
        diagnostics = [_for_elsewhere(diagnostic, directory) for diagnostic in diagnostics]
    if format == "json":
        listed = [diagnostic.to_json() for diagnostic in diagnostics]
        _write_json({"ok": not findings.failed, "diagnostics": listed, **keys}, is_plain=is_plain)
    elif format == "sarif":
        from toolchain.cli.github import sarif

        _write_json(sarif(diagnostics))
    else:
        if format == "github":
            from toolchain.cli.github import annotate

            annotate(by_cause(diagnostics))
        else:
            for diagnostic in by_cause(diagnostics):
                _write_diagnostic(diagnostic)
        lines.write_text(text)
        if errors := sum(diagnostic.severity == "error" for diagnostic in diagnostics):
            lines.write(f"failed: {counted(errors, 'error')}", sys.stderr, "bold")


def _for_elsewhere(diagnostic: Diagnostic, directory: str) -> Diagnostic:
    """Add `-C` to each command that a diagnostic advises, so that it works from where the user is."""

    def moved(fix: Fix) -> Fix:
        program, *arguments = fix.argv
        if program not in _PROGRAMS_WITH_C:
            return fix
        return fix._replace(argv=(program, "-C", directory, *arguments))

    advised = f"`(?:{'|'.join(_PROGRAMS_WITH_C)}) "
    quoted = shlex.quote(directory)
    if sys.platform == "win32" and quoted != directory:
        # cmd.exe knows no single quotes, and no name on Windows holds a double one.
        quoted = f'"{directory}"'
    option = f"-C {quoted} "
    help = diagnostic.help and re.sub(advised, lambda match: match[0] + option, diagnostic.help)
    return diagnostic._replace(help=help, fixes=tuple(map(moved, diagnostic.fixes)))


def _write_json(document: Any, *, is_plain: bool = False) -> None:
    if is_plain:
        # Importing `jsontext` would add a third to a run with nothing to do.
        text = json.dumps(document, indent=2, ensure_ascii=False) + "\n"
        lines.write_json(text.encode(errors="backslashreplace"))
    else:
        from toolchain.formats import jsontext

        lines.write_json(jsontext.dumps(document))


def _write_diagnostic(diagnostic: Diagnostic) -> None:
    heading = f"{diagnostic.severity}[{diagnostic.code}]"
    color = "red" if diagnostic.severity == "error" else "yellow"
    lines.write(f"{heading}: {clipped_line(diagnostic.message)}", sys.stderr, color, len(heading))
    if diagnostic.place.file:
        lines.write(f"  --> {file_and_line(diagnostic.place)}", sys.stderr)
    for detail in details(diagnostic):
        lines.write(f"  {detail}", sys.stderr, _DIFF_COLORS.get(detail[:3]))
    lines.write("", sys.stderr)
