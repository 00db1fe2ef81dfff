"""Follow a reference between nodes, for the compiler and for exporters alike."""

from toolchain.base.diagnostics import refusal
from toolchain.language.definition import language
from toolchain.mps.dangling import dangling
from toolchain.mps.nodes import Node, Reference
from toolchain.mps.repository import Repository


def follow(repository: Repository, node: Node, role: str, reference: Reference) -> Node:
    """The live node that `node` refers to in the role of that name. Raises `Refused` if there is none."""
    if fault := dangling(repository, node, reference):
        code = "model/commented-target" if fault.reason == "commented-out" else "model/dangling-reference"
        raise refusal(code, f"`{role}` refers to {fault.message}", node.place, fault.help)
    return repository.models[reference.model or ""].nodes[reference.node]


def case_nodes(repository: Repository, node: Node) -> dict[str | None, Node]:
    """The cases of a sound type by name, found through options, lists and named types.

    `node` is the type, or whatever has it as its `type`.
    """
    keys = language().shapes[node.concept].keys
    for role in ("type", "item"):
        if role in keys:
            return case_nodes(repository, node.in_role(keys[role])[0])
    if "definition" in keys:
        return case_nodes(
            repository, follow(repository, node, "definition", node.references[keys["definition"]])
        )
    return {case.name: case for case in node.in_role(keys.get("cases", ""))}
