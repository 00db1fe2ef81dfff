"""Follow a reference between nodes, for the compiler and for exporters alike."""

from toolchain.base.diagnostics import refusal
from toolchain.language.definition import language
from toolchain.mps.nodes import Node, Reference
from toolchain.mps.repository import Repository


def follow(repository: Repository, node: Node, role: str, reference: Reference) -> Node:
    """The live node that `node` refers to in the role of that name. Raises `Refused` if there is none."""
    target = repository.target(reference)
    if target is None:
        about = f"`{role}` refers to `{reference.resolve or reference.node}`"
        if reference.model in repository.models:
            message = f"{about}, which does not exist"
            help = "choose the target again in MPS"
        else:
            message = f"{about}, in a model that is not in this project"
            help = "add its module to the project"
        raise refusal("model/dangling-reference", message, node.place, help)
    if target.commented_out:
        message = f"`{role}` refers to `{target.name or target.id}`, which is commented out"
        help = f"uncomment it at {target.place.file}:{target.line}, or remove this use"
        raise refusal("model/commented-target", message, node.place, help)
    return target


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
