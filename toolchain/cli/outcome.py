"""A command's result, its exit status, and the one handler of failures."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from toolchain.base import console, paths
from toolchain.base.diagnostics import CannotRun, Findings, Place
from toolchain.cli.lines import Text, write, write_text

# The exit statuses, which are public interface.
PASSED = 0
FINDINGS = 1
MISUSED = 2
COULD_NOT_RUN = 3
INTERRUPTED = 130


class Outcome(NamedTuple):
    """A command's result apart from its diagnostics."""

    keys: dict[str, Any]
    """Joins the JSON document."""
    text: Text = ""
    """Standard output in the text format."""
    is_plain: bool = False
    """Whether `json` spells the keys as `jsontext` does, as it does unless a float is whole or extreme."""


def run_command(
    function: Callable[[Findings], Outcome],
    format: str,
    passed_on: tuple[type[Exception], ...] = (),
    directory: str = "",
) -> int:
    """Call a command's function, print its result, and return the exit status.

    Every exception becomes a diagnostic, except those of the types in `passed_on`.
    `directory` is where `-C` led.
    """
    findings = Findings()
    outcome = Outcome({})
    status = COULD_NOT_RUN
    try:
        with findings.collecting():
            outcome = function(findings)
        status = FINDINGS if findings.failed else PASSED
    except CannotRun as error:
        findings.append(error.diagnostic)
    except OSError as error:
        file = paths.entered(str(error.filename)) if error.filename else None
        about = f"`{file}`: " if file else ""
        message = about + (error.strerror or str(error)).lower()
        findings.error("system/failed", message, Place(file))
    except MemoryError:
        help = "allow the process more memory, or split the largest input"
        findings.error("system/failed", "out of memory", help=help)
    except KeyboardInterrupt:
        findings.error("system/interrupted", "interrupted")
        status = INTERRUPTED
    except passed_on:
        raise
    except Exception as error:
        if os.environ.get("PLANISH_TRACEBACK"):
            raise
        help = "please report it; PLANISH_TRACEBACK=1 shows where it happened"
        findings.error("system/bug", f"this is a bug in Planish: {type(error).__name__}: {error}", help=help)
    try:
        if findings or format != "text":
            from toolchain.cli.render import render

            render(findings, format, outcome.keys, outcome.text, directory, is_plain=outcome.is_plain)
        else:
            write_text(outcome.text)
        sys.stdout.flush()
    except (OSError, MemoryError) as error:
        return unwritten(error, status)
    return status


def unwritten(error: OSError | MemoryError, status: int) -> int:
    """Report a failure to print, and return the exit status.

    A closed pipe, as with `planish check | head`, is no failure and leaves the status as it was.
    """
    if not console.is_closed_pipe(error):
        status = COULD_NOT_RUN
        cause = error.strerror if isinstance(error, OSError) else "out of memory"
        with suppress(OSError):
            write(f"planish: could not write the result: {cause}", sys.stderr)
    # Python flushes again on exit, and must not meet the broken stream a second time.
    for stream in (sys.stdout, sys.stderr):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return status
