"""Why a reference leads to no live node."""

from typing import Literal, NamedTuple

from toolchain.mps.nodes import Node, Reference
from toolchain.mps.repository import Repository

Reason = Literal["by-name", "no-model", "model-not-read", "no-node", "commented-out"]


class Dangling(NamedTuple):
    reason: Reason
    message: str
    """What follows "`ROLE` refers to" in a report."""
    help: str


def dangling(repository: Repository, node: Node, reference: Reference) -> Dangling | None:
    """What is wrong with a reference of `node`, or None if it leads to a live node."""
    if target := repository.target(reference):
        if not target.commented_out:
            return None
        message = f"`{target.name or target.id}`, which is commented out"
        help = f"uncomment it at {target.place.file}:{target.line}, or remove this use"
        return Dangling("commented-out", message, help)
    name = f"`{reference.resolve or reference.node}`"
    choose = "choose the target again in MPS"
    if reference.node == "^":
        return Dangling("by-name", f"{name} by name alone, which only MPS can look up", choose)
    if reference.model is None:
        return Dangling("no-model", f"{name}, but the file does not say in which model", choose)
    if reference.model in repository.models:
        return Dangling("no-node", f"{name}, which does not exist", choose)
    model = node.file.imported_name(reference.model)
    if reference.model.startswith("r:"):
        message = f"{name} in the model `{model}`, which is not in this project"
        help = "add its module to the project, or its folder to the setting `more-models`"
    else:
        message = f"{name} in `{model}`, a library that has no model file"
        help = "refer to a node of a model instead"
    return Dangling("model-not-read", message, help)
