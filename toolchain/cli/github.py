"""Diagnostics as GitHub reads them: workflow annotations, and SARIF for code scanning.

Both name a file from the top of the repository, whichever folder the command ran in.
"""

import os
import re
import sys
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from toolchain.base import paths
from toolchain.base.diagnostics import Diagnostic, Place, clipped, inert
from toolchain.base.locations import repository_top
from toolchain.cli import lines
from toolchain.cli.causes import by_cause
from toolchain.cli.wording import clipped_line, details, file_and_line

# Code scanning refuses a file that passes either limit.
MOST_RESULTS = 25_000
_MOST_DESCRIBING_CHARACTERS = 1_024

_PROJECT_FILES = ("planish.toml", "pyproject.toml", "noxfile.py")


def annotate(diagnostics: Sequence[Diagnostic]) -> None:
    """Print one workflow command for each diagnostic."""

    def escaped(text: str, special: str = "") -> str:
        text = lines.shown(text, sys.stdout)
        return re.sub(f"[%{special}]", lambda match: f"%{ord(match[0]):02X}", text)

    top = _top()
    for diagnostic in diagnostics:
        place = _within(top, diagnostic.place)
        about = {"file": place.file, "line": place.line, "title": diagnostic.code}
        properties = ",".join(f"{key}={escaped(str(value), ':,')}" for key, value in about.items() if value)
        message = "%0A".join(map(escaped, _message(diagnostic, place)))
        print(f"::{diagnostic.severity} {properties}::{message}", flush=True)


def sarif(diagnostics: Sequence[Diagnostic]) -> dict[str, Any]:
    """Make a SARIF log. Every result has a location, or code scanning would refuse the whole log."""
    if len(diagnostics) > MOST_RESULTS:
        errors_first = sorted(by_cause(diagnostics), key=lambda diagnostic: diagnostic.severity != "error")
        diagnostics = errors_first[:MOST_RESULTS]
    top = _top()
    stand_in = _stand_in(top)
    results = [_result(diagnostic, top, stand_in) for diagnostic in diagnostics]
    driver = {"name": "planish", "rules": _rules({diagnostic.code for diagnostic in diagnostics})}
    run = {"tool": {"driver": driver}, "results": results}
    return {"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [run]}


def _result(diagnostic: Diagnostic, top: str, stand_in: str) -> dict[str, Any]:
    place = _within(top, diagnostic.place)
    text = "\n".join(map(inert, _message(diagnostic, place)))
    # In a SARIF message, a bracket would start a link and a brace a placeholder.
    text = re.sub(r"[][\\]", r"\\\g<0>", text)
    text = text.replace("{", "{{").replace("}", "}}")
    line = place.line or 1
    location = {
        "artifactLocation": {"uri": quote(os.fsencode(place.file or stand_in))},
        "region": {"startLine": line, "startColumn": 1, "endLine": line},
    }
    return {
        "ruleId": diagnostic.code,
        "level": diagnostic.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
    }


def _rules(codes: set[str]) -> list[dict[str, Any]]:
    from toolchain.cli.codes import explanations

    known = explanations()
    rules = []
    for code in sorted(codes):
        meaning, help = known.get(code) or (code, code)
        meaning = clipped(" ".join(meaning.split()), _MOST_DESCRIBING_CHARACTERS)
        first_sentence = re.split(r"(?<=\.) ", meaning)[0]
        texts = {"shortDescription": first_sentence, "fullDescription": meaning, "help": help}
        rules.append({"id": code} | {key: {"text": text} for key, text in texts.items()})
    return rules


def _message(diagnostic: Diagnostic, place: Place) -> list[str]:
    """List a diagnostic's lines. They name its file if `place`, where GitHub will show it, is another."""
    file = diagnostic.place.file
    is_named = not file or (place.file and paths.last_name(place.file) == paths.last_name(file))
    elsewhere = [] if is_named else [f"in: {file_and_line(diagnostic.place)}"]
    return [clipped_line(diagnostic.message), *elsewhere, *details(diagnostic)]


def _top() -> str:
    """Find the folder that GitHub reads paths from."""
    here = paths.real(os.curdir)
    workspace = paths.real(os.environ.get("GITHUB_WORKSPACE") or here)
    if not paths.is_within(here, workspace):
        return repository_top(here) or here
    # From within a submodule, the top that counts is that of the repository around it.
    return repository_top(workspace) or repository_top(here) or workspace


def _within(top: str, place: Place) -> Place:
    """Name a place from the top of the repository, or nowhere if the repository cannot hold it."""
    if not place.file or place.file == "<stdin>" or "\0" in place.file:
        return Place()
    # Code scanning shows nothing for a path that leads through a link.
    path = paths.real(place.file)
    if path == top or not paths.is_within(path, top):
        return Place()
    if archive := next(filter(os.path.isfile, paths.parents(path)), None):
        return Place(paths.relative(archive, top))
    return Place(paths.relative(path, top), place.line)


def _stand_in(top: str) -> str:
    """Choose the location of results that have none: the nearest project's file, or else this folder."""
    here = paths.real(os.curdir)
    folders = [folder for folder in (here, *paths.parents(here)) if paths.is_within(folder, top)]
    files = (f"{folder}/{name}" for folder in folders for name in _PROJECT_FILES)
    return paths.relative(next(filter(os.path.isfile, files), here), top)
