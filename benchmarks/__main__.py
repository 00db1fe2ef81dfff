"""Run benchmarks by name, or all. A benchmark is a module here whose `comparisons` yields what to time."""

import argparse
import importlib
import pkgutil
import tempfile
from pathlib import Path

from benchmarks import timing


def main() -> None:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    known = [
        module.name for module in modules if module.name not in ("__main__", "peers", "projects", "timing")
    ]
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description="Time Planish beside its peers."
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)} (default: all)")
    names = parser.parse_args().names or known
    if unknown := [name for name in names if name not in known]:
        parser.error(f"there is no benchmark `{unknown[0]}`; the choices are {', '.join(known)}")
    for name in names:
        print(f"## {name}\n\n{timing.HEADING}")
        with tempfile.TemporaryDirectory() as scratch:
            for comparison in importlib.import_module(f"benchmarks.{name}").comparisons(Path(scratch)):
                print(*timing.rows(comparison), sep="\n", flush=True)
        print()


if __name__ == "__main__":
    main()
