"""Loading real MPS models beside mps-cli, and the drift check beside nox's start-up."""

import re
import uuid
from collections.abc import Iterator
from pathlib import Path

from mpscli.model.builder.SModelBuilderDefaultPersistency import SModelBuilderDefaultPersistency

from benchmarks.timing import Comparison, corpus, process
from toolchain.base.diagnostics import Findings
from toolchain.mps import repository

PROJECT_BYTES = 10_000_000


def comparisons(scratch: Path) -> Iterator[Comparison]:
    saved = sorted(path for path in corpus("mps").rglob("*.mps") if path.is_file())
    # mps-cli fails on a reference with an empty import index.
    models = [path for path in saved if path.name != "broken_refs.mps"]
    large = max(models, key=lambda path: path.stat().st_size)
    small = [path for path in models if path != large]
    yield _loading("a project", scratch / "all", _copies(models, scratch / "all"), rounds=9)
    yield _loading("small models only", scratch / "small", _copies(small, scratch / "small"), rounds=5)
    yield _loading("one model", large, [large], rounds=41)
    yield Comparison(
        "`planish check`, nine surfaces",
        process("planish", "check"),
        {"`nox --list`": process("nox", "--list")},
        target=1,
    )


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
