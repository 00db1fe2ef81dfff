"""The data that `build` makes up for a new surface fits its forms, so that their buttons can be pressed."""

import json
from pathlib import Path

from tests.driver import needs, planish, save

FIELDS = [
    {"name": "title", "type": "string"},
    {"name": "cost", "type": "u64"},
    {"name": "size", "type": "u8"},
]
INPUTS = [
    {"name": "title", "type": "string", "input": True, "initial": "rows.title", "max": 5},
    {"name": "cost", "type": "u64", "input": True, "initial": "rows.cost", "min": 100, "max": 500},
    {"name": "size", "type": "u8", "input": True, "initial": "rows.size", "choices": "all.sizes", "min": 10},
]


def test_starter_data_fits_bounds_and_choices():
    sections = [
        {"name": "all", "fields": [{"name": "sizes", "type": {"list": "u8"}}]},
        {"name": "rows", "collection": True, "fields": FIELDS, "intents": ["edit"]},
    ]
    intents = {"edit": {"label": "Save", "context": INPUTS, "call": "a:b/c#edit"}}
    surface = {"version": 2, "id": "s", "title": "T", "sections": sections, "intents": intents}
    save("planish.toml", "models = false\nbundles = false\n")
    save("surfaces/s.surface.json", surface)
    assert planish("build").status == 0
    row = {"title": "Examp", "cost": 100, "size": 10}
    data = json.loads(Path("goldens/s/typical.data.json").read_bytes())
    assert data == {"all": {"sizes": [10]}, "rows": [row, row]}
    needs("node")
    run = planish("check", "--client")
    assert (run.status, "accepted all 2 buttons" in run.stdout) == (0, True)
