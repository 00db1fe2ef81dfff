"""Write or renew a lock of npm packages: `python -m toolchain.a2ui.client.relock LOCK [NAME@VERSION...]`.

With no packages, the lock keeps those that it was made for. What they depend on is resolved afresh.
"""

import json
import sys
import tempfile
from pathlib import Path

from toolchain.a2ui.client import npm
from toolchain.base import files
from toolchain.formats import jsontext

# Without `resolved`, npm uses the user's own registry. The other two hold addresses that nothing needs.
_DROPPED = ("resolved", "funding", "deprecated")


def relock(path: Path, specs: list[str]) -> None:
    """Write the lock of the packages, each given as `NAME@VERSION`."""
    packages = dict(spec.rsplit("@", 1) for spec in specs) or npm.requested(files.read(path))
    # In an empty folder npm locks the optional binaries of every platform, not just those installed.
    with tempfile.TemporaryDirectory() as folder:
        npm.run(Path(folder), packages, "install", "--package-lock-only", "--lockfile-version=3")
        lock = json.loads(files.read(Path(folder, "package-lock.json")))
    for package in lock["packages"].values():
        for key in _DROPPED:
            package.pop(key, None)
    files.write(path, jsontext.dumps(lock))


if __name__ == "__main__":
    relock(Path(sys.argv[1]), sys.argv[2:])
