"""The `planish` command. Each command parses its options, calls one function and renders the result."""

import gc
import os
import sys
from typing import NoReturn

from toolchain.base import console


def main(arguments: list[str] | None = None) -> NoReturn:
    """Run one command line, by default this process's own, and exit with its status."""
    words = sys.argv[1:] if arguments is None else arguments
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            # The stream was closed. Opening the null device also takes its descriptor's number, which
            # the next file that Planish opens would otherwise get.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    console.prepare()
    # A command builds large trees and ends. Collecting garbage as often as usual would double its time.
    gc.set_threshold(1_000_000)
    line = None
    if "run" in words:
        from toolchain.cli.usual import read_run

        line = read_run(words)
    if line:
        from toolchain.cli.usual import run_usual

        status = run_usual(line)
        if arguments is None:
            # All is written and closed. Taking the interpreter apart would add a tenth to such a run.
            os._exit(status)
    elif words == ["check"]:
        # There is nothing to parse, and click would add a tenth to the check of a small project.
        from toolchain.cli.checking import checked
        from toolchain.cli.outcome import run_command

        status = run_command(checked, "text")
    else:
        from toolchain.cli.group import dispatch

        status = dispatch(words)
    if arguments is None:
        # The process ends here, and a last collection would only delay that.
        gc.freeze()
    sys.exit(status)
