"""Projects of any size for the benchmarks, made of the nine examples under other ids."""

import json
import shutil
from pathlib import Path

from benchmarks.timing import REPOSITORY, process
from toolchain.base import files


def large_project(folder: Path, count: int) -> Path:
    """Each surface has its example's three cases and its own texts. Nine share a model."""
    examples = [json.loads(path.read_bytes()) for path in sorted((REPOSITORY / "surfaces").iterdir())]
    files.write(folder / "planish.toml", b"bundles = false\n")
    paths = []
    for number in range(count):
        example = examples[number % len(examples)]
        id = f"team{number // len(examples)}.{example['id']}"
        text = json.dumps({**example, "id": id}).replace('"label": "', f'"label": "{number} ')
        paths.append(folder / f"surfaces/{id}.surface.json")
        files.write(paths[-1], text.encode())
        shutil.copytree(
            REPOSITORY / "goldens" / example["id"],
            folder / "goldens" / id,
            ignore=shutil.ignore_patterns("*.a2ui.json"),
        )
    process("planish", "adopt", *(path.relative_to(folder) for path in paths), cwd=folder)()
    return folder
