"""Check a node against its concept, and follow its references.

MPS saves a broken model without complaint. Whatever the language does not declare is
an error here, so that nothing an author wrote is dropped in silence.
"""

from collections import defaultdict

from toolchain.base import files
from toolchain.base.diagnostics import Findings
from toolchain.formats.jsontext import Json
from toolchain.formats.shapes import BROKEN
from toolchain.language.definition import Shape, language
from toolchain.mps.nodes import ATTRIBUTES, CORE, Model, Node
from toolchain.mps.repository import Repository

UPGRADE = "upgrade Planish to the release that this model was written for"


class Checker:
    def __init__(self, repository: Repository, findings: Findings) -> None:
        self.repository = repository
        self.findings = findings
        self.language = language()

    def all_roots(self) -> defaultdict[str, list[Node]]:
        """The roots of the surface language in the whole project, by the name of their concept."""
        found = defaultdict(list)
        for model in self.repository.models.values():
            if model.is_generator:
                continue
            for root in self.roots(model):
                found[self.language.shapes[root.concept].name].append(root)
        return found

    def roots(self, model: Model) -> list[Node]:
        """The roots of a model that belong to the surface language."""
        self._check_version(model)
        ours = self.language.module
        roots = []
        for root in model.roots:
            used = [root.concept, *root.properties, *(child.role or "" for child in root.children)]
            if any(key.startswith(ours.id) for key in used) and self.shape(root):
                if self.language.structure.concepts[root.concept].rootable:
                    roots.append(root)
                else:
                    message = f"a `{_short(root)}` cannot be a root"
                    self.findings.error("model/misplaced-node", message, root.place)
        return roots

    def shape(self, node: Node) -> Shape | None:
        if shape := self.language.shapes.get(node.concept):
            return shape
        if node.concept.startswith(self.language.module.id):
            message = f"the concept `{_short(node)}` is from a newer version of the surface language"
            self.findings.error("model/newer-language", message, node.place, UPGRADE)
        else:
            message = f"`{node.concept_name}` is not a concept of the surface language"
            self.findings.error("model/misplaced-node", message, node.place)
        return None

    def features(self, node: Node) -> dict[str, Json]:
        """What is set on a node, by feature name: a value, a node, a list of nodes, or `BROKEN`."""
        shape = self.language.shapes[node.concept]
        found = self._properties(node, shape)
        for key in node.references:
            if (link := shape.links.get(key)) is None or link.child:
                self._undeclared(node, "reference", key)
            else:
                found[link.name] = self._target(node, key)
        for child in node.children:
            if (link := shape.links.get(child.role or "")) is None or not link.child:
                self._undeclared(node, "child", child.role or "")
                continue
            fitting = child if self._fits(child, link.target, child, link.name) else BROKEN
            if link.many:
                found.setdefault(link.name, []).append(fitting)
            elif found.setdefault(link.name, fitting) is not fitting:
                message = f"`{link.name}` holds more than one node"
                self.findings.error("model/misplaced-node", message, child.place, "delete all but one")
        for link in shape.links.values():
            if link.required and link.name not in found:
                state = "commented out" if node.has_commented(link.key) else "missing"
                message = f"`{link.name}` of this `{shape.name}` is {state}"
                self.findings.error("model/incomplete", message, node.place)
                found[link.name] = [BROKEN] if link.many else BROKEN
        return found

    def _check_version(self, model: Model) -> None:
        ours, header = self.language.module, model.files[0]
        for use in header.head.find("languages", "use"):
            version = use.attributes.get("version", "")
            # Unlike `int`, `float` takes any number of digits.
            if use.attributes.get("id") == ours.id and version.isdecimal() and float(version) > ours.version:
                uses = f"the model uses version {version} of `{ours.name}`"
                message = f"{uses}, and this Planish has {ours.version}"
                self.findings.error(
                    "model/newer-language", message, files.place(header.path, use.line), UPGRADE
                )

    def _properties(self, node: Node, shape: Shape) -> dict[str, Json]:
        found: dict[str, Json] = {}
        for key, text in node.properties.items():
            if (declared := shape.properties.get(key)) is None:
                self._undeclared(node, "property", key)
            elif text:
                try:
                    found[declared.name] = text if declared.type == "string" else declared.decode(text)
                except ValueError as error:
                    message = f"`{declared.name}` is invalid: {error}"
                    self.findings.error("model/invalid-property", message, node.place)
                    found[declared.name] = BROKEN
        return found

    def _fits(self, node: Node, concept: str | None, user: Node, role: str) -> bool:
        shape = self.shape(node)
        if shape and concept not in shape.ancestry:
            wanted = self.language.shapes[concept or ""].name
            if shape.ancestry:
                message = f"`{role}` needs a `{wanted}`, not a `{shape.name}`"
                self.findings.error("model/misplaced-node", message, user.place)
            else:
                message = f"no kind of `{wanted}` was chosen for `{role}`"
                self.findings.error("model/incomplete", message, user.place)
            return False
        return shape is not None

    def _target(self, node: Node, key: str) -> Json:
        reference, link = node.references[key], self.language.shapes[node.concept].links[key]
        target = self.repository.target(reference)
        about = f"`{link.name}` refers to `{reference.resolve or reference.node}`"
        if target is None:
            if reference.model in self.repository.models:
                help = "choose the target again in MPS"
                message = f"{about}, which does not exist"
                self.findings.error("model/dangling-reference", message, node.place, help)
            elif self.repository.complete:
                message = f"{about}, in a model that is not in this project"
                help = "add its module to the project"
                self.findings.error("model/dangling-reference", message, node.place, help)
        elif target.commented_out:
            about = f"`{link.name}` refers to `{target.name or target.id}`"
            help = f"uncomment it at {target.place.file}:{target.line}, or remove this use"
            message = f"{about}, which is commented out"
            self.findings.error("model/commented-target", message, node.place, help)
        elif self._fits(target, link.target, node, link.name):
            return target
        return BROKEN

    def _undeclared(self, node: Node, tag: str, key: str) -> None:
        # Any node may carry annotations, and MPS's own bookkeeping such as its folder in the project tree.
        if key == ATTRIBUTES or (tag == "property" and key.startswith(CORE)):
            return
        name = node.file.registry[tag][key]["name"]
        message = f"`{_short(node)}` has no {tag} `{name}` in this surface language"
        if key.startswith(self.language.module.id):
            self.findings.error("model/newer-language", message, node.place, UPGRADE)
        else:
            self.findings.error("model/misplaced-node", message, node.place)


def _short(node: Node) -> str:
    return node.concept_name.rpartition(".")[2]
