"""The constraints aspect: a scope for each reference that stays within its root.

A scope is wider than the rules of a surface, which `planish check` applies, so it rejects no valid model.
"""

from toolchain.language import table
from toolchain.language.aspects.drafts import Draft, Import, declaration, own

_SCOPES = Import("o8zo", "r:314576fc-3aee-4386-a0a5-a38348ac317d", "jetbrains.mps.scope", implicit=False)


def constraints() -> dict[str, Draft]:
    roots = {}
    for name, concept in table.CONCEPTS.items():
        links = [row for row in concept.features if isinstance(row, table.Refers) and row.within_root]
        if links:
            roots[name] = Draft(
                "ConceptConstraints",
                virtualPackage=concept.folder,
                concept=declaration(name),
                referent=[_scope(link) for link in links],
            )
    return roots


def _scope(link: table.Refers) -> Draft:
    """Write `ListScope.forNamedElements(contextNode.containingRoot.descendants<TARGET>)`."""
    root = _dot(Draft("ConstraintFunctionParameter_contextNode"), Draft("Node_GetContainingRootOperation"))
    target = Draft("RefConcept_Reference", conceptDeclaration=declaration(link.target))
    of_target = Draft("OperationParm_Concept", conceptArgument=target)
    call = Draft(
        "StaticMethodCall",
        baseMethodDeclaration=_SCOPES.node("4IP40Bi3eAf", "forNamedElements"),
        classConcept=_SCOPES.node("4IP40Bi3e_R", "ListScope"),
        actualArgument=_dot(root, Draft("Node_GetDescendantsOperation", parameter=of_target)),
    )
    body = Draft("StatementList", statement=Draft("ExpressionStatement", expression=call))
    return Draft(
        "NodeReferentConstraint",
        applicableLink=own(link.id, link.name),
        searchScopeFactory=Draft("ConstraintFunction_ReferentSearchScope_Scope", body=body),
    )


def _dot(operand: Draft, operation: Draft) -> Draft:
    return Draft("DotExpression", operand=operand, operation=operation)
