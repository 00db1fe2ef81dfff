"""Projects of any size for the benchmarks, with surfaces that are put together from the nine examples."""

import json
import random
import uuid
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.timing import REPOSITORY, process
from toolchain.base import files
from toolchain.mps import writer
from toolchain.surface.reader import read_surface


class Sample(NamedTuple):
    surface: dict[str, Any]
    cases: dict[str, dict[str, Any]]
    """The data of each case, by its file's name."""


def large_project(folder: Path, count: int, *, one_model: bool = False) -> Path:
    """Make `count` surfaces with three cases each. The first nine are the examples, under `team0`.

    Nine share a model, with a file for each root as in a new project. With `one_model`, the others
    are all in a single `.mps` file.
    """
    examples = list(map(_example, sorted((REPOSITORY / "surfaces").iterdir())))
    rng = random.Random(count)
    files.write(folder / "planish.toml", b"bundles = false\n")
    paths = []
    for number in range(count):
        team, place = divmod(number, len(examples))
        sample = _varied(examples[place], rng.choice(examples), rng) if team else examples[place]
        id = f"team{team}.{sample.surface['id']}"
        text = json.dumps({**sample.surface, "id": id}).replace('"label": "', f'"label": "{number} ')
        paths.append(f"surfaces/{id}.surface.json")
        files.write(folder / paths[-1], text.encode())
        for name, data in sample.cases.items():
            files.write(folder / "goldens" / id / name, json.dumps(data, indent=2).encode())
    if one_model:
        process("planish", "adopt", *paths[: len(examples)], cwd=folder)()
        (source_root,) = folder.glob("models/solutions/*/models")
        model = writer.new_file(source_root / "all.mps", f"r:{uuid.UUID(int=1)}(all)")
        files.write(model.path, writer.print_file(model))
        process("planish", "adopt", "--model", "all", *paths[len(examples) :], cwd=folder)()
    else:
        process("planish", "adopt", *paths, cwd=folder)()
    return folder


def _example(path: Path) -> Sample:
    surface = json.loads(path.read_bytes())
    cases = sorted((REPOSITORY / "goldens" / surface["id"]).glob("*.data.json"))
    return Sample(surface, {case.name: json.loads(case.read_bytes()) for case in cases})


def _varied(first: Sample, second: Sample, rng: random.Random) -> Sample:
    """Give an example the sections of another where no name clashes, and take away some intents."""
    surface = first.surface
    cases = first.cases
    if _names(first).isdisjoint(_names(second)):
        sections = surface["sections"] + second.surface["sections"]
        intents = surface.get("intents", {}) | second.surface.get("intents", {})
        surface = {**surface, "sections": sections, "intents": intents}
        cases = {name: data | second.cases[name] for name, data in cases.items()}
    kept = {name: intent for name, intent in surface.get("intents", {}).items() if rng.random() < 0.7}
    sections = [_keeping(kept, section) for section in surface["sections"]]
    return Sample({**surface, "sections": sections, "intents": kept}, cases)


def _names(sample: Sample) -> set[str]:
    surface = read_surface(sample.surface)
    return {*surface.scopes, *surface.intents}


def _keeping(intents: dict[str, Any], section: dict[str, Any]) -> dict[str, Any]:
    """The section, placing no other intents than these at any depth."""
    return {
        **section,
        "sections": [_keeping(intents, inner) for inner in section.get("sections", ())],
        "intents": [name for name in section.get("intents", ()) if name in intents],
    }
