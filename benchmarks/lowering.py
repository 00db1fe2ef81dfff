"""`planish lower` at 1,000 rows beside itself at 10,000. Linear work is at least a tenth as fast."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import REPOSITORY, Comparison, process
from toolchain.a2ui.lower import lower
from toolchain.a2ui.updates import updates
from toolchain.formats import jsontext
from toolchain.surface.reader import load_surface

SURFACE = REPOSITORY / "surfaces/board.findings.surface.json"


def comparisons(scratch: Path) -> Iterator[Comparison]:
    typical = json.loads((REPOSITORY / "goldens/board.findings/typical.data.json").read_bytes())
    surface = load_surface(SURFACE).surface
    data = {}
    edited = {}
    for rows in (1000, 10_000):
        findings = [{**typical["findings"][row % 2], "id": row, "line": row} for row in range(rows)]
        data[rows] = {**typical, "findings": findings}
        (scratch / f"{rows}.json").write_text(json.dumps(data[rows]))
        edited[rows] = {**typical, "findings": [*findings[:-1], {**findings[-1], "line": 0}]}
        (scratch / f"{rows}.new.json").write_text(json.dumps(edited[rows]))
    for job, work in {
        "in process": lambda rows: lambda: jsontext.dumps(lower(surface, data[rows])),
        "whole process": lambda rows: process("planish", "lower", SURFACE, f"{rows}.json", cwd=scratch),
        "`--since`, in process": lambda rows: lambda: updates(surface, data[rows], edited[rows]),
        "`--since`, whole process": lambda rows: process(
            "planish", "lower", SURFACE, f"{rows}.new.json", "--since", f"{rows}.json", cwd=scratch
        ),
    }.items():
        yield Comparison(f"`lower`, 10,000 rows, {job}", work(10_000), {"1,000 rows": work(1000)}, 0.083)
