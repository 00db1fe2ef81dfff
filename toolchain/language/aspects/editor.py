"""The editor aspect: the cells of each layout in the table. It holds no code."""

import re
from collections.abc import Iterator

from toolchain.language import table
from toolchain.language.aspects.drafts import Draft, Import, declaration, own

_CORE_EDITOR = Import("tpco", "r:00000000-0000-4000-0000-011c89590284", "jetbrains.mps.lang.core.editor")
_TOKEN = re.compile(r"\{(?P<feature>\w+)(?P<optional>\?)?\}|(?P<keyword>\w+)|\S")
_NAME = table.Value(0, "name")


def editors() -> dict[str, Draft]:
    return {name: _editor(concept) for name, concept in table.CONCEPTS.items() if concept.layout}


def _editor(concept: table.Concept) -> Draft:
    features = _features(concept)
    cells = list(_cells(concept.layout, features))
    editor = Draft(
        "ConceptEditorDeclaration",
        virtualPackage=concept.folder,
        conceptDeclaration=declaration(concept.name),
        cellModel=cells[0] if len(cells) == 1 else _collection(cells, "Indent"),
    )
    shown = {token["feature"] for token in _TOKEN.finditer(concept.layout)}
    rows = [
        _collection(list(_cells(_inspector_layout(feature), features)), "Indent")
        for name, feature in features.items()
        if name not in shown
    ]
    return editor.add(inspectedCellModel=_collection(rows, "Vertical")) if rows else editor


def _features(concept: table.Concept) -> dict[str, table.Feature]:
    """The declared and inherited features of a concept, by name and in the order of their ids."""
    ancestry = table.ancestry(concept.name)
    features = [row for name in ancestry if name in table.CONCEPTS for row in table.CONCEPTS[name].features]
    if "INamedConcept" in ancestry:
        features.append(_NAME)
    return {feature.name: feature for feature in sorted(features, key=lambda feature: feature.id)}


def _inspector_layout(feature: table.Feature) -> str:
    gap = "\n" if _is_list(feature) else " "
    return f"{feature.name}:{gap}{{{feature.name}?}}"


def _cells(layout: str, features: dict[str, table.Feature]) -> Iterator[Draft]:
    """Make a cell for each token of a layout. Every line after the first is indented."""
    for number, line in enumerate(map(str.strip, layout.strip().splitlines())):
        for token in _TOKEN.finditer(line):
            if token["feature"] == "alias":
                cell = Draft("CellModel_Component", editorComponent=_CORE_EDITOR.node("2wZex4PafBj", "alias"))
            elif token["feature"]:
                feature = features[token["feature"]]
                cell = _feature_cell(feature, optional=bool(token["optional"]), alone=token[0] == line)
            elif token["keyword"]:
                cell = _keyword(token[0])
            else:
                cell = _punctuation(token)
            if number and token.start() == 0:
                cell.add(styleItem=[_flag("IndentLayoutOnNewLine"), _flag("IndentLayoutIndent")])
            yield cell


def _feature_cell(feature: table.Feature, *, optional: bool, alone: bool) -> Draft:
    relation = declaration("name") if feature is _NAME else own(feature.id, feature.name)
    hint = f"<{feature.name}>"
    if _is_list(feature):
        # A constant with text of its own would keep the author from typing the first item.
        empty = Draft("CellModel_Constant", nullText=hint, styleItem=_flag("Editable"))
        cell = Draft("CellModel_RefNodeList", cellLayout=Draft("CellLayout_Indent"), emptyCellModel=empty)
        cell.add(relationDeclaration=relation)
        return (
            cell.add(styleItem=_flag("IndentLayoutNewLineChildren")) if alone else cell.add(separatorText=",")
        )
    if isinstance(feature, table.Value):
        cell = Draft("CellModel_Property", allowEmptyText="true" if optional else "")
    elif isinstance(feature, table.Child):
        cell = Draft("CellModel_RefNode")
    else:
        # If the name could be edited, typing in a reference would rename its target.
        name = Draft("CellModel_Property", readOnly="true", relationDeclaration=declaration("name"))
        cell = Draft("CellModel_RefCell", editorComponent=Draft("InlineEditorComponent", cellModel=name))
    return cell.add(noTargetText=hint if optional else "", relationDeclaration=relation)


def _keyword(text: str) -> Draft:
    color = Draft("ForegroundColorStyleClassItem", color="g1_eI4o/darkBlue")
    font = Draft("FontStyleStyleClassItem", style="g1_k_vY/BOLD")
    return Draft("CellModel_Constant", text=text, styleItem=[color, font])


def _punctuation(token: re.Match[str]) -> Draft:
    """Make the cell of a sign. It clings to each neighbour that the layout puts no space before."""
    line = token.string
    cell = Draft("CellModel_Constant", text=token[0])
    if line[: token.start()][-1:].strip():
        cell.add(styleItem=_flag("PunctuationLeft"))
    if line[token.end() :][:1].strip():
        cell.add(styleItem=_flag("PunctuationRight"))
    return cell


def _collection(cells: list[Draft], layout: str) -> Draft:
    return Draft("CellModel_Collection", childCellModel=cells, cellLayout=Draft(f"CellLayout_{layout}"))


def _flag(style: str) -> Draft:
    return Draft(f"{style}StyleClassItem", flag="true")


def _is_list(feature: table.Feature) -> bool:
    return isinstance(feature, table.Child) and feature.cardinality.endswith("n")
