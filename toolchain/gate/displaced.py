"""`.planish/displaced/`, the one place for a user's files whose place was taken. Nothing deletes from it."""

import os
import time
from pathlib import Path

from toolchain.base import files, locations, permissions

FOLDER = f"{locations.STATE}/displaced"


def new_name(root: str | Path) -> str:
    """Make sure that the folder exists, and return an unused name in it, from the project's root."""
    locations.make_state_folder(root)
    # A file may owe its privacy to the folder that it is taken from.
    permissions.make_private_folder(f"{root}/{FOLDER}")
    return f"{FOLDER}/{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"


def keep(root: Path, path: Path, content: bytes) -> Path:
    """Save what a file holds before it is replaced, and return where the copy is."""
    copy = root / new_name(root) / path.name
    files.create(copy, content)
    return copy
