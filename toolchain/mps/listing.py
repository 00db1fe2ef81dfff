"""Models as the JSON that `planish inspect` prints: names, ids and text as saved."""

from collections import Counter
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

from toolchain.base import files
from toolchain.base.diagnostics import Findings, listed, refusal, suggest
from toolchain.formats.jsontext import Json
from toolchain.mps import jars, modules
from toolchain.mps.concepts import Concepts
from toolchain.mps.dangling import dangling
from toolchain.mps.markup import Attributes
from toolchain.mps.nodes import COMMENT, Model, Node, Reference
from toolchain.mps.repository import Repository, load

T = TypeVar("T")


def load_checkout(
    path: Path, findings: Findings, more: Sequence[Path], variables: Mapping[str, Path]
) -> Repository:
    """Load models in order to look at them. What MPS would open the projects without is only a warning."""
    gaps = Findings()
    repository = load(path, findings, more, variables, gaps)
    # Where nothing could be read, the gaps are the cause.
    findings.extend(gap._replace(severity="warning") if repository.models else gap for gap in gaps)
    findings.extend(repository.stray_warnings(repository.strays))
    findings.refuse_if_failed()
    if not repository.models and path.suffix not in modules.SUFFIXES:
        message = f"there is no MPS model under `{files.shown(path)}`"
        has_jars = any(file.suffix == jars.SUFFIX for file in [path, *files.walk(path)])
        help = "to read a packaged module, name its `-src.jar`" if has_jars else None
        raise refusal("mps/no-models", message, files.place(path), help)
    return repository


def list_models(
    repository: Repository,
    findings: Findings,
    patterns: Sequence[str] = (),
    concepts: Sequence[str] = (),
    *,
    only_dangling: bool = False,
) -> dict[str, Json]:
    """List the models whose names or ids fit a pattern: their roots, or their nodes of some concepts.

    With `only_dangling`, list the references of those nodes that lead nowhere.
    """
    models = _chosen_models(repository, patterns)
    if not concepts and not only_dangling:
        return {"models": [_about(model) | {"roots": list(map(_node_json, model.roots))} for model in models]}
    nodes = [node for model in models for root in model.roots for node in root.walk_live()]
    if concepts:
        nodes = _chosen_nodes(Concepts(repository), nodes, concepts, findings)
    if only_dangling:
        return _dangling_json(repository, nodes)
    by_model: dict[str, list[Json]] = {}
    for node in nodes:
        by_model.setdefault(node.file.model_id, []).append(_place_json(node) | _node_json(node))
    return {"models": [_about(repository.models[id]) | {"nodes": found} for id, found in by_model.items()]}


def _chosen_models(repository: Repository, patterns: Sequence[str]) -> list[Model]:
    models = list(repository.models.values())

    def fits(model: Model, pattern: str) -> bool:
        return pattern == model.id or fnmatchcase(model.name, pattern)

    for pattern in patterns:
        if not any(fits(model, pattern) for model in models):
            help = suggest(pattern, (model.name for model in models))
            raise refusal("mps/no-match", f"there is no model `{pattern}`", help=help)
    return [model for model in models if not patterns or any(fits(model, pattern) for pattern in patterns)]


def _chosen_nodes(known: Concepts, nodes: list[Node], names: Sequence[str], findings: Findings) -> list[Node]:
    for name in names:
        if not known.named(name):
            raise known.unknown("mps/no-match", name)
    chosen, doubts = known.select(nodes, frozenset().union(*map(known.named, names)))
    if doubts:
        message = f"subconcepts may be left out: the declarations of {listed(sorted(doubts))} are not here"
        help = "name the folder of each language with `--more-models`"
        findings.warn("mps/unknown-language", message, help=help)
    return chosen


def _dangling_json(repository: Repository, nodes: list[Node]) -> dict[str, Json]:
    """Each reference that leads nowhere. Those into a model that was not read are only counted."""
    broken: list[Json] = []
    counts: Counter[str] = Counter()
    names = {}
    for node in nodes:
        for key, reference in node.references.items():
            fault = dangling(repository, node, reference)
            if fault and fault.reason == "model-not-read" and reference.model:
                counts[reference.model] += 1
                names[reference.model] = node.file.imported_name(reference.model)
            elif fault:
                role = node.file.registry["reference"][key]["name"]
                about = {
                    "id": node.id,
                    "role": role,
                    "target": _target_json(reference),
                    "reason": fault.reason,
                }
                broken.append({"model": node.file.model_name} | _place_json(node) | about)
    unread: list[Json] = [{"name": names[id], "id": id, "references": n} for id, n in sorted(counts.items())]
    return {"dangling": broken, "not_read": unread}


def _about(model: Model) -> dict[str, Json]:
    return {"name": model.name, "id": model.id}


def _place_json(node: Node) -> dict[str, Json]:
    return node.place._asdict()


def _target_json(reference: Reference) -> Json:
    return {"model": reference.model, "node": reference.node, "resolve": reference.resolve}


def _node_json(node: Node) -> dict[str, Json]:
    registry = node.file.registry
    children: dict[str, list[Json]] = {}
    for child in node.children:
        if child.role and child.concept != COMMENT:
            children.setdefault(child.role, []).append(_node_json(child))
    references = {key: _target_json(reference) for key, reference in node.references.items()}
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
