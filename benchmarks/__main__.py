"""Run benchmarks by name, or all. A benchmark is a module here whose `comparisons` yields what to time."""

import argparse
import importlib
import pkgutil
import re
import tempfile
from pathlib import Path

from benchmarks import timing

SUPPORT = ("__main__", "peers", "projects", "runners", "timing", "workspaces")


def main() -> None:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    known = [module.name for module in modules if module.name not in SUPPORT]
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Time Planish beside its peers."
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)} (default: all)")
    parser.add_argument("--only", default="", type=re.compile, metavar="REGEX", help="the jobs to time")
    parser.add_argument("--without", default=[], action="append", metavar="PEER", help="a peer to leave out")
    options = parser.parse_args()
    names = options.names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark `{unknown[0]}`; the choices are {', '.join(known)}")
    for name in names:
        print(f"## {name}\n\n{timing.HEADING}")
        with tempfile.TemporaryDirectory() as scratch:
            for comparison in importlib.import_module(f"benchmarks.{name}").comparisons(Path(scratch)):
                if options.only.search(comparison.job):
                    print(*timing.rows(comparison, options.without), sep="\n", flush=True)
        print()


if __name__ == "__main__":
    main()
