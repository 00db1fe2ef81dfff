"""The parts of MPS's own languages in which a language is written, as MPS lists them in a registry."""

from typing import NamedTuple

from toolchain.mps.nodes import CORE, REGISTRY_TAGS, Registry


class Language(NamedTuple):
    id: str
    name: str
    version: int
    """Its version in MPS 2024.1. A later MPS migrates, but an earlier one cannot go back."""
    concepts: str = ""
    """A line for each: id, name, flags and any stub. Below it, a line for each feature: tag, id and name."""


CORE_LANGUAGE = Language(
    CORE,
    "jetbrains.mps.lang.core",
    2,
    """
    1133920641626 BaseConcept ng
        property 1193676396447 virtualPackage
    1169194658468 INamedConcept ngI
        property 1169194664001 name
    """,
)
STRUCTURE = Language(
    "c72da2b9-7cce-4447-8389-f407dc1158b7",
    "jetbrains.mps.lang.structure",
    9,
    """
    1169125787135 AbstractConceptDeclaration ig
        property 6714410169261853888 conceptId
        property 4628067390765907488 conceptShortDescription
        property 4628067390765956802 abstract
        property 5092175715804935370 conceptAlias
        child 1071489727083 linkDeclaration
        child 1071489727084 propertyDeclaration
    1071489090640 ConceptDeclaration ig
        property 1096454100552 rootable
        reference 1071489389519 extends
        child 1169129564478 implements
    1169125989551 InterfaceConceptDeclaration ig
        child 1169127546356 extends
    1169127622168 InterfaceConceptReference ig
        reference 1169127628841 intfc
    1071489288299 PropertyDeclaration ig
        property 241647608299431129 propertyId
        reference 1082985295845 dataType
    1071489288298 LinkDeclaration ig
        property 1071599776563 role
        property 1071599893252 sourceCardinality
        property 1071599937831 metaClass
        property 241647608299431140 linkId
        reference 1071599976176 target
    1082978164218 DataTypeDeclaration ng
        property 7791109065626895363 datatypeId
    3348158742936976479 EnumerationDeclaration ng
        reference 1075010451642646892 defaultMember
        child 3348158742936976577 members
    3348158742936976480 EnumerationMemberDeclaration ng
        property 1421157252384165432 memberId
    """,
)
EDITOR = Language(
    "18bc6592-03a6-4e29-a83a-7ff23bde13ba",
    "jetbrains.mps.lang.editor",
    14,
    """
    1166049232041 AbstractComponent ng
        reference 1166049300910 conceptDeclaration
    1080736578640 BaseEditorComponent ig
        child 1080736633877 cellModel
    1071666914219 ConceptEditorDeclaration ig
        child 1078153129734 inspectedCellModel
    1088185857835 InlineEditorComponent ig
    1139848536355 CellModel_WithRole ng
        reference 1140103550593 relationDeclaration
        property 1139852716018 noTargetText
        property 1140017977771 readOnly
        property 1140114345053 allowEmptyText
    1140524381322 CellModel_ListWithRole ng
        child 1140524464360 cellLayout
        child 1140524464359 emptyCellModel
        property 1140524450557 separatorText
    1073389446423 CellModel_Collection sn 3013115976261988961
        child 1073389446424 childCellModel
        child 1106270802874 cellLayout
    1073389577006 CellModel_Constant sn 3610246225209162225
        property 1073389577007 text
        property 1082639509531 nullText
    1078939183254 CellModel_Component sg 3162947552742194261
        reference 1078939183255 editorComponent
    1073389658414 CellModel_Property sg 730538219796134133
    1073389882823 CellModel_RefNode sg 730538219795960754
    1088013125922 CellModel_RefCell sg 730538219795941030
        child 1088186146602 editorComponent
    1073390211982 CellModel_RefNodeList sg 2794558372793454595
    1237303669825 CellLayout_Indent nn
    1106270571710 CellLayout_Vertical nn
    1219418625346 IStyleContainer ngI
        child 1219418656006 styleItem
    1186414536763 BooleanStyleSheetItem ln
        property 1186414551515 flag
    1237385578942 IndentLayoutOnNewLineStyleClassItem ln
    1237307900041 IndentLayoutIndentStyleClassItem ln
    1237375020029 IndentLayoutNewLineChildrenStyleClassItem ln
    1233758997495 PunctuationLeftStyleClassItem ln
    1233759184865 PunctuationRightStyleClassItem ln
    1186414860679 EditableStyleClassItem ln
    1186403694788 ColorStyleClassItem ln
        property 1186403713874 color
    1186404549998 ForegroundColorStyleClassItem ln
    1186403751766 FontStyleStyleClassItem ln
        property 1186403771423 style
    """,
)
CONSTRAINTS = Language(
    "3f4bc5f5-c6c1-4a28-8b10-c83066ffa4a1",
    "jetbrains.mps.lang.constraints",
    6,
    """
    1213093968558 ConceptConstraints ng
        reference 1213093996982 concept
        child 1213100494875 referent
    1148687176410 NodeReferentConstraint ng
        reference 1148687202698 applicableLink
        child 1148687345559 searchScopeFactory
    5564765827938091039 ConstraintFunction_ReferentSearchScope_Scope ig
    8966504967485224688 ConstraintFunctionParameter_contextNode nn
    """,
)
BASE_LANGUAGE = Language(
    "f3061a53-9226-4cc5-a443-f952ceaf5816",
    "jetbrains.mps.baseLanguage",
    12,
    """
    1137021947720 ConceptFunction in
        child 1137022507850 body
    1068580123136 StatementList sn 5293379017992965193
        child 1068581517665 statement
    1068580123155 ExpressionStatement nn
        child 1068580123156 expression
    1204053956946 IMethodCall ngI
        reference 1068499141037 baseMethodDeclaration
        child 1068499141038 actualArgument
    1081236700937 StaticMethodCall nn
        reference 1144433194310 classConcept
    1197027756228 DotExpression nn
        child 1197027771414 operand
        child 1197027833540 operation
    """,
)
SMODEL = Language(
    "7866978e-a0f0-4cc7-81bc-4d213d9375e1",
    "jetbrains.mps.lang.smodel",
    19,
    """
    1138411891628 SNodeOperation nn
        child 1144104376918 parameter
    1171310072040 Node_GetContainingRootOperation nn
    1171305280644 Node_GetDescendantsOperation nn
    1144101972840 OperationParm_Concept ng
        child 1207343664468 conceptArgument
    1177026924588 RefConcept_Reference nn
        reference 1177026940964 conceptDeclaration
    """,
)

# MPS lists these in every language's descriptor too. It adds the rest, whose versions vary, itself.
_IMPLIED = (
    Language("443f4c36-fcf5-4eb6-9500-8d06ed259e3e", "jetbrains.mps.baseLanguage.classifiers", 0),
    Language("fd392034-7849-419d-9071-12563d152375", "jetbrains.mps.baseLanguage.closures", 0),
    Language("83888646-71ce-4f1c-9c53-c54016f6ad4f", "jetbrains.mps.baseLanguage.collections", 2),
    Language("760a0a8c-eabb-4521-8bfd-65db761a9ba3", "jetbrains.mps.baseLanguage.logging", 0),
    Language("aee9cad2-acd4-4608-aef2-0004f6a1cdbd", "jetbrains.mps.lang.actions", 4),
    Language("f4ad079d-bc71-4ffb-9600-9328705cf998", "jetbrains.mps.lang.descriptor", 0),
    Language("446c26eb-2b7b-4bf0-9b35-f83fa582753e", "jetbrains.mps.lang.modelapi", 0),
    Language("3a13115c-633c-4c5c-bbcc-75c4219e9555", "jetbrains.mps.lang.quotation", 5),
    Language("c7fb639f-be78-4307-89b0-b5959c3fa8c8", "jetbrains.mps.lang.text", 0),
    Language("9ded098b-ad6a-4657-bfd9-48636cfe8bc3", "jetbrains.mps.lang.traceable", 0),
)
LANGUAGES = (CORE_LANGUAGE, STRUCTURE, EDITOR, CONSTRAINTS, BASE_LANGUAGE, SMODEL, *_IMPLIED)


def _registry() -> Registry:
    registry: Registry = {tag: {} for tag in REGISTRY_TAGS}
    for language in LANGUAGES:
        registry["language"][language.id] = {"id": language.id, "name": language.name}
        concept = ""
        for line in language.concepts.splitlines():
            match line.split():
                case ["property" | "reference" | "child" as tag, id, name]:
                    registry[tag][f"{concept}/{id}"] = {"id": id, "name": name}
                case [id, name, flags, *stub]:
                    concept = f"{language.id}/{id}"
                    entry = {"id": id, "name": f"{language.name}.structure.{name}", "flags": flags}
                    registry["concept"][concept] = entry | ({"stub": stub[0]} if stub else {})
    return registry


REGISTRY = _registry()


def concept_key(name: str) -> str:
    return next(key for key, entry in REGISTRY["concept"].items() if entry["name"].endswith(f".{name}"))


def feature_key(concept: str, tag: str, name: str) -> str:
    """The key of the concept's own feature of that name, or else of the first one that is listed."""
    keys = [key for key, entry in REGISTRY[tag].items() if entry["name"] == name]
    return next((key for key in keys if key.startswith(f"{concept}/")), keys[0])
