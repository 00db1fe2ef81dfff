"""Models as the JSON that `planish inspect` prints: names, ids and text as saved."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from toolchain.base import files
from toolchain.base.diagnostics import Findings, refusal
from toolchain.formats.jsontext import Json
from toolchain.mps import repository
from toolchain.mps.markup import Attributes
from toolchain.mps.nodes import COMMENT, Model, Node

T = TypeVar("T")


def list_models(path: Path, findings: Findings) -> list[Json]:
    """Each model of a project, a module or a file. Raises `Refused` unless all could be read."""
    models = repository.load(path, findings).models.values()
    findings.refuse_if_failed()
    if path.is_dir() and not models:
        message = f"there is no MPS model under `{files.shown(path)}`"
        raise refusal("mps/no-models", message, files.place(path))
    return [_model_json(model) for model in models]


def _model_json(model: Model) -> Json:
    return {"name": model.name, "id": model.id, "roots": [_node_json(root) for root in model.roots]}


def _node_json(node: Node) -> Json:
    registry = node.file.registry
    children: dict[str, list[Json]] = {}
    for child in node.children:
        if child.role and child.concept != COMMENT:
            children.setdefault(child.role, []).append(_node_json(child))
    references = {
        key: {"model": reference.model, "node": reference.node, "resolve": reference.resolve}
        for key, reference in node.references.items()
    }
    return {
        "id": node.id,
        "concept": node.concept_name,
        "properties": _by_name(node.properties, registry["property"]),
        "references": _by_name(references, registry["reference"]),
        "children": _by_name(children, registry["child"]),
    }


def _by_name(values: dict[str, T], entries: Mapping[str, Attributes]) -> dict[str, T]:
    """Key a node's features by name. Of several with one name, all but the last become `NAME#ID`."""
    named = {entries[key]["name"]: value for key, value in values.items()}
    if len(named) == len(values):
        return named
    last_keys = {entries[key]["name"]: key for key in values}
    for key, value in values.items():
        entry = entries[key]
        if key != last_keys[entry["name"]]:
            named[f"{entry['name']}#{entry['id']}"] = value
    return named
