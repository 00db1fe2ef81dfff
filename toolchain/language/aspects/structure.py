"""The structure aspect: a declaration for each row of the table."""

from toolchain.language import table
from toolchain.language.aspects.drafts import Draft, declaration, own

# MPS does not save the default, which is `0..1`.
_CARDINALITIES = {"0..1": "", "1": "fLJekj4/_1", "0..n": "fLJekj5/_0__n", "1..n": "fLJekj6/_1__n"}


def declarations() -> dict[str, Draft]:
    return {row.name: _enum(row) if isinstance(row, table.Enum) else _concept(row) for row in table.TABLE}


def _concept(row: table.Concept) -> Draft:
    is_interface = row.kind == "interface"
    concept = Draft(
        "InterfaceConceptDeclaration" if is_interface else "ConceptDeclaration",
        row.id,
        conceptId=_id(row.id),
        name=row.name,
        virtualPackage=row.folder,
        rootable="true" if row.kind == "root" else "",
        abstract="true" if row.kind == "abstract" else "",
        conceptAlias=row.alias,
        conceptShortDescription=row.description,
    )
    if not is_interface:
        concept.add(extends=declaration(row.extends))
    for member in row.members:
        if isinstance(member, table.Implements):
            parent = Draft("InterfaceConceptReference", member.id, intfc=declaration(member.interface))
            concept.add(**{"extends" if is_interface else "implements": parent})
        elif isinstance(member, table.Value):
            concept.add(propertyDeclaration=_property(member))
        else:
            concept.add(linkDeclaration=_link(member))
    return concept


def _property(row: table.Value) -> Draft:
    data_type = declaration(row.type)
    return Draft("PropertyDeclaration", row.id, propertyId=_id(row.id), name=row.name, dataType=data_type)


def _link(row: table.Child | table.Refers) -> Draft:
    return Draft(
        "LinkDeclaration",
        row.id,
        linkId=_id(row.id),
        metaClass="fLJjDmT/aggregation" if isinstance(row, table.Child) else "",
        role=row.name,
        sourceCardinality=_CARDINALITIES[row.cardinality],
        target=declaration(row.target),
    )


def _enum(row: table.Enum) -> Draft:
    members = row.members.items()
    return Draft(
        "EnumerationDeclaration",
        row.id,
        datatypeId=_id(row.id),
        name=row.name,
        virtualPackage=row.folder,
        defaultMember=own(*next(iter(members))),
        members=[
            Draft("EnumerationMemberDeclaration", id, memberId=_id(id), name=name) for id, name in members
        ],
    )


def _id(number: int) -> str:
    return str(table.FIRST_ID + number)
