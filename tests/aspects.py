"""Six checks of a language's editor and constraints, which stand in for opening it in MPS.

Each takes models that were read from XML, knows nothing of the table, and returns its faults.
"""

import re
from collections import Counter

from toolchain.mps.ids import split_model_reference
from toolchain.mps.nodes import FEATURE_TAGS, REGISTRY_TAGS

FREE_TEXT = {"text", "nullText", "noTargetText", "virtualPackage"}
MPS_MODELS = ("r:00000000-0000-4000-0000-", "r:314576fc-3aee-4386-a0a5-a38348ac317d")
NAME_DECLARATION = "h0TrG11"

# What a node must have exactly one of.
REQUIRED = {
    "ConceptEditorDeclaration": "conceptDeclaration cellModel",
    "InlineEditorComponent": "cellModel",
    "CellModel_Collection": "cellLayout",
    "CellModel_Component": "editorComponent",
    "CellModel_Property": "relationDeclaration",
    "CellModel_RefNode": "relationDeclaration",
    "CellModel_RefNodeList": "relationDeclaration",
    "CellModel_RefCell": "relationDeclaration editorComponent",
    "ConceptConstraints": "concept",
    "NodeReferentConstraint": "applicableLink searchScopeFactory",
    "ConstraintFunction_ReferentSearchScope_Scope": "body",
    "ExpressionStatement": "expression",
    "StaticMethodCall": "classConcept baseMethodDeclaration",
    "DotExpression": "operand operation",
    "OperationParm_Concept": "conceptArgument",
    "RefConcept_Reference": "conceptDeclaration",
}
MAY_REPEAT = {"childCellModel", "styleItem", "referent", "statement", "actualArgument", "parameter"}
# The kind of feature that each kind of node points at.
POINTS_AT = {
    "CellModel_Property": "property",
    "CellModel_RefNode": "child",
    "CellModel_RefNodeList": "list",
    "CellModel_RefCell": "reference",
    "NodeReferentConstraint": "reference",
}


def unseen(models, corpus):
    """Each way in which nodes are put together that no file of the corpus has."""
    seen = {fact for model in corpus for fact in _facts(model)}
    return sorted({fact for model in models for fact in _facts(model)} - seen)


def misregistered(models, corpus):
    """Each registry entry that no file of the corpus has, under the same owner."""
    seen = {entry for model in corpus for entry in _entries(model)}
    entries = {entry for model in models for entry in _entries(model)}
    return sorted(dict(attributes)["name"].rpartition(".")[2] for _, attributes in entries - seen)


def miscounted(models):
    faults = []
    for node in _nodes(models):
        counts = Counter(name for name, _ in features(node))
        concept = node.short_concept_name
        faults += [f"{concept} lacks {it}" for it in REQUIRED.get(concept, "").split() if not counts[it]]
        faults += [f"{concept} repeats {it}" for it in counts if counts[it] > 1 and it not in MAY_REPEAT]
    return faults


def misfits(models, structure):
    """Each cell or scope whose feature is of another kind, or belongs to another concept."""
    faults = []
    for node in _nodes(models):
        if kind := POINTS_AT.get(node.short_concept_name):
            concept = _concept_at(node, structure)
            feature = _feature_of(node)
            if _kinds(concept, structure).get(feature.node) != kind:
                faults.append(f"{feature.resolve} is no {kind} of {concept.name}")
            elif node.short_concept_name == "NodeReferentConstraint":
                offered = get(list(node.walk())[-1], "conceptDeclaration")
                if offered.node != get(structure.nodes[feature.node], "target").node:
                    faults.append(f"the scope of {feature.resolve} offers {offered.resolve}")
    return faults


def uncovered(editor, structure):
    """Each concrete concept with no editor, and each feature with no cell or several."""
    editors = {get(root, "conceptDeclaration").node: root for root in editor.roots}
    faults = []
    for concept in structure.roots:
        if concept.short_concept_name != "ConceptDeclaration" or get(concept, "abstract"):
            continue
        root = next((editors[it.id] for it in _ancestry(concept, structure) if it.id in editors), None)
        if root is None:
            faults.append(f"{concept.name} has no editor")
            continue
        cells = (it for it in root.walk() if it.short_concept_name in POINTS_AT and not _ref_cell_around(it))
        counts = Counter(_feature_of(cell).node for cell in cells)
        for id in _kinds(concept, structure):
            if counts[id] != 1:
                declaration = structure.nodes.get(id)
                name = declaration.name or get(declaration, "role") if declaration else "name"
                faults.append(f"{concept.name}.{name} has {counts[id]} cells")
    return faults


def bad_headers(models, descriptor):
    """Each import that is unused or missing, and each language that the descriptor's text gives otherwise."""
    versions = dict(re.findall(r'slang="l:([^:]+):[^"]+" version="(\d+)"', descriptor))
    faults = []
    for model in models:
        (file,) = model.files
        imports = [entry.attributes for entry in file.head.find("imports", "import")]
        imported = {split_model_reference(entry["ref"])[0]: entry["index"] for entry in imports}
        targets = [target for node in _nodes([model]) for target in node.references.values()]
        used = {target.model for target in targets}
        faults += [f"the import {index} is unused" for id, index in imported.items() if id not in used]
        faults += {f"no import has the index {it.via}" for it in targets if it.model is None}
        for use in file.head.find("languages", "use"):
            if versions.get(use.attributes["id"]) != use.attributes["version"]:
                faults.append(f"the versions of {use.attributes['name']} differ")
        unlisted = (entry for id, entry in file.registry["language"].items() if id not in versions)
        faults += [f"the descriptor lacks {entry['name']}" for entry in unlisted]
        if any(it.resolve == "ListScope" for it in targets) and "(jetbrains.mps.kernel)</" not in descriptor:
            faults.append("the descriptor lacks jetbrains.mps.kernel")
    return faults


def features(node):
    """The name and the value of each property, reference and child."""
    children = [(child.role, child) for child in node.children]
    for tag, items in zip(
        FEATURE_TAGS, (node.properties.items(), node.references.items(), children), strict=True
    ):
        for key, value in items:
            yield node.file.registry[tag][key]["name"], value


def get(node, name):
    return next((value for its_name, value in features(node) if its_name == name), None)


def _nodes(models):
    return [node for model in models for root in model.roots for node in root.walk()]


def _facts(model):
    for node in _nodes([model]):
        for name, value in features(node):
            if isinstance(value, str):
                detail = "any" if name in FREE_TEXT else value
            elif isinstance(value, tuple):
                detail = f"{value.model}/{value.node}" if value.model.startswith(MPS_MODELS) else "own"
            else:
                detail = value.short_concept_name
            yield node.short_concept_name, name, detail


def _entries(model):
    registry = model.files[0].registry
    return {
        (key, tuple(entry.items())) for tag in REGISTRY_TAGS for key, entry in _without_index(registry[tag])
    }


def _without_index(entries):
    for key, entry in entries.items():
        yield key, {name: value for name, value in entry.items() if name != "index"}


def _feature_of(node):
    return get(node, "relationDeclaration") or get(node, "applicableLink")


def _ref_cell_around(node):
    return next((it for it in node.lineage()[:-1] if it.short_concept_name == "CellModel_RefCell"), None)


def _concept_at(node, structure):
    """The declaration of the concept that a cell shows: within a reference's cell, the reference's target."""
    if around := _ref_cell_around(node):
        return structure.nodes[get(structure.nodes[_feature_of(around).node], "target").node]
    root = node.lineage()[0]
    return structure.nodes[(get(root, "conceptDeclaration") or get(root, "concept")).node]


def _parents(concept):
    own = [value for _, value in features(concept) if isinstance(value, tuple)]
    return own + [target for child in concept.children if (target := get(child, "intfc"))]


def _ancestry(concept, structure):
    found = [concept]
    for current in found:
        found += [structure.nodes[it.node] for it in _parents(current) if it.model == structure.id]
    return found


def _kinds(concept, structure):
    """The kind of each declared or inherited feature, by the id of its declaration."""
    kinds = {}
    for ancestor in _ancestry(concept, structure):
        if any(parent.resolve == "INamedConcept" for parent in _parents(ancestor)):
            kinds[NAME_DECLARATION] = "property"
        for member in ancestor.children:
            if member.short_concept_name == "PropertyDeclaration":
                kinds[member.id] = "property"
            elif member.short_concept_name == "LinkDeclaration" and not get(member, "metaClass"):
                kinds[member.id] = "reference"
            elif member.short_concept_name == "LinkDeclaration":
                kinds[member.id] = (
                    "list" if (get(member, "sourceCardinality") or "").endswith("n") else "child"
                )
    return kinds
