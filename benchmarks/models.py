"""Loading real MPS models beside mps-cli, and the gate beside nox's start-up and mps-cli's loading."""

import re
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

from mpscli.model.builder.SModelBuilderDefaultPersistency import SModelBuilderDefaultPersistency

from benchmarks.projects import large_project
from benchmarks.timing import REPOSITORY, Comparison, Work, corpus, process
from toolchain.base.diagnostics import Findings
from toolchain.mps import repository

PROJECT_BYTES = 10_000_000
SURFACES = 1000
MPS_CLI = f"""
from mpscli.model.builder.SSolutionsRepositoryBuilder import SSolutionsRepositoryBuilder as Builder
Builder.USE_CACHE = False
solutions = Builder().build("models").solutions
assert sum(len(model.root_nodes) for solution in solutions for model in solution.models) == {SURFACES}
"""
# What no gate on these libraries can avoid, on one core: start, parse each model, read each other file.
FLOOR = """
import os, click, orjson
from lxml import etree
parser = etree.XMLParser(remove_blank_text=True)
for top in ("models", "surfaces", "goldens"):
    for folder, _, names in os.walk(top):
        for name in names:
            with open(os.path.join(folder, name), "rb", 0) as file:
                content = file.read()
            if name.endswith((".mps", ".mpsr", ".model")):
                etree.fromstring(content, parser)
os._exit(0)
"""


def comparisons(scratch: Path) -> Iterator[Comparison]:
    saved = sorted(path for path in corpus("mps").rglob("*.mps") if path.is_file())
    # mps-cli fails on a reference with an empty import index.
    models = [path for path in saved if path.name != "broken_refs.mps"]
    large = max(models, key=lambda path: path.stat().st_size)
    small = [path for path in models if path != large]
    yield _loading("a project", scratch / "all", _copies(models, scratch / "all"), rounds=7)
    yield _loading("small models only", scratch / "small", _copies(small, scratch / "small"), rounds=5)
    yield _loading("one model", large, [large], rounds=41)
    yield from _gate("nine surfaces", REPOSITORY, {"`nox --list`": process("nox", "--list")}, rounds=15)
    for layout, one_model in (("a file for each root", False), ("one model file", True)):
        project = large_project(scratch / f"project{one_model:d}", SURFACES, one_model=one_model)
        peer = {"mps-cli, loading only": process(sys.executable, "-c", MPS_CLI, cwd=project)}
        yield from _gate(f"{SURFACES:,} surfaces, {layout}", project, peer, rounds=5)


def _gate(what: str, project: Path, peer: dict[str, Work], rounds: int) -> Iterator[Comparison]:
    yield Comparison(f"`check`, {what}", process("planish", "check", cwd=project), peer, 1, rounds)
    build = process("planish", "build", cwd=project)
    yield Comparison(f"`build` with nothing to do, {what}", build, peer, None, rounds)
    floor = process(sys.executable, "-c", FLOOR, cwd=project)
    yield Comparison(f"the floor, {what}", floor, peer, None, rounds)


def _loading(what: str, entry: Path, paths: list[Path], rounds: int) -> Comparison:
    """Compare loading some models and visiting each node. Both sides keep every model in memory."""

    def ours() -> tuple[int, int, object]:
        findings = Findings()
        loaded = repository.load(entry, findings)
        findings.refuse_if_failed()
        roots = [root for model in loaded.models.values() for root in model.roots]
        sizes = [len(node.properties) for root in roots for node in root.walk()]
        return len(sizes), sum(sizes), loaded

    def theirs() -> tuple[int, int, object]:
        loaded = [SModelBuilderDefaultPersistency().build(path) for path in paths]
        sizes = [len(node.properties) for model in loaded for node in model.get_nodes()]
        return len(sizes), sum(sizes), loaded

    nodes, properties = ours()[:2]
    assert (nodes, properties) == theirs()[:2], "the two readers disagree"
    size = sum(path.stat().st_size for path in paths) / 1e6
    job = f"Load and visit {what} ({len(paths):,} × .mps, {size:.1f} MB, {nodes:,} nodes)"
    return Comparison(job, ours, {"mps-cli": theirs}, rounds=rounds)


def _copies(models: list[Path], folder: Path) -> list[Path]:
    """Copy the models over and over, each copy with an id of its own, up to the size of a real project."""
    contents = [path.read_bytes() for path in models]
    repeats = round(PROJECT_BYTES / sum(map(len, contents)))
    folder.mkdir()
    paths = []
    for number, content in enumerate(contents * repeats):
        path = folder / f"{number}.mps"
        identity = f"r:{uuid.UUID(int=number)}".encode()
        path.write_bytes(re.sub(rb"r:[0-9a-f-]{36}", identity, content, count=1))
        paths.append(path)
    return paths
