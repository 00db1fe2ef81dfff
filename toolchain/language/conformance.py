"""Check a node against its concept, and follow its references.

MPS saves a broken model without complaint. Whatever the language does not declare is
an error here, so that nothing an author wrote is dropped in silence.
"""

from collections import defaultdict

from toolchain.base import files
from toolchain.base.diagnostics import Findings, Refused
from toolchain.formats.jsontext import Json
from toolchain.formats.shapes import BROKEN
from toolchain.language.definition import Shape, language
from toolchain.language.origins import FromNode
from toolchain.language.references import follow
from toolchain.mps.nodes import ATTRIBUTES, CORE, Model, Node, Reference
from toolchain.mps.repository import Repository
from toolchain.mps.structure import Link, Property

UPGRADE = "upgrade Planish to the release that this model was written for"


class Checker:
    """Reads nodes of the surface language, and adds each mistake in them to `findings`."""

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
        roots = []
        for root in model.roots:
            if not self._uses_the_language(root) or not self.shape(root):
                continue
            if self.language.shapes[root.concept].rootable:
                roots.append(root)
            else:
                message = f"a `{root.short_concept_name}` cannot be a root"
                self.findings.error("model/misplaced-node", message, root.place)
        return roots

    def shape(self, node: Node) -> Shape | None:
        """The node's concept in the surface language. If it has none, that is reported."""
        if shape := self.language.shapes.get(node.concept):
            return shape
        if node.concept.startswith(self.language.module.id):
            name = node.short_concept_name
            message = f"the concept `{name}` is from a newer version of the surface language"
            self.findings.error("model/newer-language", message, node.place, UPGRADE)
        else:
            message = f"`{node.concept_name}` is not a concept of the surface language"
            self.findings.error("model/misplaced-node", message, node.place)
        return None

    def features(self, node: Node) -> FromNode:
        """What is set on a node, by feature name: a value, a node, a list of nodes, or `BROKEN`."""
        shape = self.language.shapes[node.concept]
        found = FromNode()
        found.node = node
        for key, text in node.properties.items():
            if (declared := shape.properties.get(key)) is None:
                self._undeclared(node, "property", key)
            elif text:
                found[declared.name] = (
                    text if declared.type == "string" else self._decoded(node, declared, text)
                )
        for key, reference in node.references.items():
            link = shape.links.get(key)
            if link is None or link.child:
                self._undeclared(node, "reference", key)
            else:
                found[link.name] = self._target(node, link, reference)
        for child in node.children:
            role = child.role or ""
            link = shape.links.get(role)
            if link is None or not link.child:
                self._undeclared(node, "child", role)
                continue
            fitting = child if self._fits(child, link, blamed=child) else BROKEN
            if link.many:
                found.setdefault(link.name, []).append(fitting)
            elif link.name not in found:
                found[link.name] = fitting
            elif found[link.name] is not fitting:
                message = f"`{link.name}` holds more than one node"
                self.findings.error("model/misplaced-node", message, child.place, "delete all but one")
        for link in shape.required:
            if link.name not in found:
                state = "commented out" if node.has_commented(link.key) else "missing"
                message = f"`{link.name}` of this `{shape.name}` is {state}"
                self.findings.error("model/incomplete", message, node.place)
                found[link.name] = [BROKEN] if link.many else BROKEN
        return found

    def _uses_the_language(self, root: Node) -> bool:
        """Whether a root's concept is ours, or else a feature of it, as when a language extends ours."""
        ours = self.language.module.id
        if root.concept.startswith(ours):
            return True
        roles = (child.role or "" for child in root.children)
        return any(key.startswith(ours) for key in (*root.properties, *roles))

    def _check_version(self, model: Model) -> None:
        """Report a model that was saved with a newer version of the surface language."""
        ours = self.language.module
        header = model.files[0]
        for use in header.head.find("languages", "use"):
            version = use.attributes.get("version", "")
            # Unlike `int`, `float` takes any number of digits.
            is_newer = version.isdecimal() and float(version) > ours.version
            if use.attributes.get("id") == ours.id and is_newer:
                uses = f"the model uses version {version} of `{ours.name}`"
                message = f"{uses}, and this Planish has {ours.version}"
                place = files.place(header.path, use.line)
                self.findings.error("model/newer-language", message, place, UPGRADE)

    def _decoded(self, node: Node, declared: Property, text: str) -> Json:
        """The value that a property's text stands for, or `BROKEN`."""
        try:
            return declared.decode(text)
        except ValueError as error:
            self.findings.error(
                "model/invalid-property", f"`{declared.name}` is invalid: {error}", node.place
            )
            return BROKEN

    def _fits(self, node: Node, link: Link, *, blamed: Node) -> bool:
        """Whether a node is of the concept that a link needs. If not, that is reported at `blamed`."""
        shape = self.shape(node)
        if shape is None:
            return False
        if link.target in shape.ancestry:
            return True
        wanted = self.language.shapes[link.target or ""].name
        if shape.ancestry:
            message = f"`{link.name}` needs a `{wanted}`, not a `{shape.name}`"
            self.findings.error("model/misplaced-node", message, blamed.place)
        else:
            message = f"no kind of `{wanted}` was chosen for `{link.name}`"
            self.findings.error("model/incomplete", message, blamed.place)
        return False

    def _target(self, node: Node, link: Link, reference: Reference) -> Json:
        """The node that a reference leads to, or `BROKEN`."""
        if not self.repository.complete and reference.model not in self.repository.models:
            # The target may be in a model that could not be read, which is reported already.
            return BROKEN
        try:
            target = follow(self.repository, node, link.name, reference)
        except Refused as refused:
            self.findings.extend(refused.diagnostics)
            return BROKEN
        return target if self._fits(target, link, blamed=node) else BROKEN

    def _undeclared(self, node: Node, tag: str, key: str) -> None:
        """Report a feature that the node's concept does not have."""
        # Any node may carry annotations, and MPS's own bookkeeping such as its folder in the project tree.
        if key == ATTRIBUTES or (tag == "property" and key.startswith(CORE)):
            return
        name = node.file.registry[tag][key]["name"]
        message = f"`{node.short_concept_name}` has no {tag} `{name}` in this surface language"
        if key.startswith(self.language.module.id):
            self.findings.error("model/newer-language", message, node.place, UPGRADE)
        else:
            self.findings.error("model/misplaced-node", message, node.place)
