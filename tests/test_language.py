"""What a model may vary without changing its surfaces, and the mistakes that it can hold."""

import random
import re
import shutil
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, planish, report, save, spawn
from toolchain.base.diagnostics import Findings
from toolchain.language import definition
from toolchain.mps import repository, writer
from toolchain.mps.nodes import NAME, Node, Reference

pytestmark = pytest.mark.usefixtures("examples")

LANGUAGE = definition.language()
# test_case_references.py has models of its own for this, so the examples need not use it.
CASE_REFERENCE = LANGUAGE.named["CaseReference"].key


class Models:
    """The example models, to be edited as nodes and saved as MPS would."""

    def __init__(self):
        self.models = list(repository.load(Path("models/solutions"), Findings()).models.values())
        self.files = [file for model in self.models for file in model.files]
        self.known = LANGUAGE.registry()
        self.fresh = (f"new{number}" for number in range(10**6))

    def declare(self, tag, key, name):
        self.known[tag][key] = {"id": key.rpartition("/")[2], "name": name}
        return key

    def nodes(self):
        return [node for file in self.files for root in file.roots for node in root.walk()]

    def __getitem__(self, path):
        return next(node for node in self.nodes() if node.place.subject == path)

    def set(self, path, name, value):
        node = self[path]
        key = LANGUAGE.shapes[node.concept].keys[name]
        if isinstance(value, Node):
            node.references[key] = node.references[key]._replace(node=value.id)
        else:
            node.properties[key] = value

    def comment_out(self, node):
        node.comment_out(next(self.fresh))

    def copy(self, node):
        twin = Node(node.concept, node.file, next(self.fresh))
        twin.properties, twin.references = dict(node.properties), dict(node.references)
        for child in node.children:
            twin.add(child.role, self.copy(child))
        return twin

    def save(self):
        for file in self.files:
            if file.path.name != ".model":
                writer.refresh(file, self.known)
            save(file.path, writer.print_file(file))


def in_text(change):
    def vary(models):
        for file in models.files:
            save(file.path, change(file.path.read_bytes().decode()))

    return vary


def other_indexes(text):
    indexes = re.findall(r'<(?!import)\w+ [^>]*index="([^"]+)"', text)
    shifted = dict(zip(indexes, indexes[1:] + indexes[:1], strict=True))
    return re.sub(r'(index|role|concept)="([^"]+)"', lambda m: f'{m[1]}="{shifted.get(m[2], m[2])}"', text)


def interleave(models):
    rng = random.Random(1)
    for node in models.nodes():
        queues = {role: iter(node.in_role(role)) for role in {child.role for child in node.children}}
        node.children = [next(queues[child.role]) for child in rng.sample(node.children, len(node.children))]
        node.properties = dict(reversed(node.properties.items()))
    models.save()


def reorder_roots(models):
    for file in models.files:
        file.roots.reverse()
    models.save()


def file_per_root(models):
    for file in [file for file in models.files if file.path.suffix == ".mps"]:
        models.files.remove(file)
        file.path.unlink()
        for name, roots in [(".model", []), *((f"{root.id}.mpsr", [root]) for root in file.roots)]:
            part = writer.new_file(file.path.with_suffix(".d") / name, file.head.attributes["ref"])
            part.roots = roots
            part.head.find("imports")[0].children = file.head.find("imports", "import")
            for languages in part.head.find("languages"):
                languages.children = file.head.find("languages")[0].children
            models.files.append(part)
    models.save()


def comment_in_each_role(models):
    roles = set()
    for node in models.nodes():
        if node.parent:
            twin = models.copy(node)
            node.parent.add(node.role, twin)
            models.comment_out(twin)
            roles.add(node.role)
    links = [link for shape in LANGUAGE.shapes.values() for link in shape.links.values()]
    assert roles >= {link.key for link in links if link.child and link.target != CASE_REFERENCE}
    models.save()


@pytest.mark.parametrize(
    "vary",
    [
        pytest.param(in_text(lambda text: text.replace("\n", "\r\n")), id="crlf"),
        pytest.param(in_text(lambda text: "\ufeff" + text), id="bom"),
        pytest.param(in_text(other_indexes), id="other indexes"),
        pytest.param(
            in_text(lambda text: re.sub(r' (name|resolve)="[^"]*"', r' \1="stale"', text)), id="stale names"
        ),
        pytest.param(
            in_text(lambda text: re.sub(r'/(title|status|hidden)"', '/old"', text)), id="stale enum names"
        ),
        pytest.param(in_text(lambda text: re.sub(r"\n *", "", text)), id="one line"),
        interleave,
        reorder_roots,
        file_per_root,
        comment_in_each_role,
    ],
)
def test_the_same_bytes_after(vary):
    models = Models()
    before = {file.path: file.path.read_bytes() for file in models.files}
    vary(models)
    assert before != {file.path: file.path.read_bytes() for file in models.files}
    run = report("check")
    assert (run.diagnostics, len(run.json["surfaces"])) == ([], 9)


@pytest.mark.parametrize(("seed", "locale"), [("1", "C"), ("2", "tr_TR.ISO-8859-9")])
def test_the_same_bytes_under_another_hash_seed_locale_and_folder(seed, locale, tmp_path_factory):
    elsewhere = shutil.copytree(".", tmp_path_factory.mktemp("moved") / "a b 项目")
    env = {"PYTHONHASHSEED": seed, "LC_ALL": locale, "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert spawn("check", cwd=elsewhere, env=env).status == 0


def test_one_run_reports_every_mistake_once():
    models = Models()
    main = "sessions.main > sessions"
    reference = models["board.findings > findings > open > line"].references
    reference.update({key: Reference(value.model, "gone", "line") for key, value in reference.items()})
    unwanted = [models["welcome > steps > id"], models["probe.intents > echo > calls > U64Type"]]
    models.set("agents.clis > clis > version", "name", "kind")
    models.set(f"{main} > approve > allow", "value", '"yes"')
    models.set(f"{main} > pending > deny-request > allow", "value", "no")
    models.set(f"{main} > say > id", "field", models[f"{main} > transcript > id"])
    models.set(f"{main} > set-policy > id", "field", models["sessions.usage > sessions > id"])
    models.set("Tokens > RecordType > cached > NamedType", "definition", models["Tokens"])
    newer = f"{LANGUAGE.module.id}/99"
    url = models["probe.http > history > url > StringType"]
    for node in unwanted:
        models.comment_out(node)
    url.concept = models.declare("concept", newer, "x.UrlType")
    models.save()
    diagnostics = report("check").diagnostics
    assert sorted((d["code"], d["subject"], d["message"]) for d in diagnostics) == [
        (
            "model/commented-target",
            "welcome > steps > start > step",
            "`field` refers to `id`, which is commented out",
        ),
        (
            "model/dangling-reference",
            "board.findings > findings > open > line",
            "`field` refers to `line`, which does not exist",
        ),
        ("model/incomplete", "probe.intents > echo > calls", "`type` of this `Field` is commented out"),
        ("model/invalid-value", f"{main} > pending > deny-request > allow", "`no` is not a JSON value"),
        (
            "model/newer-language",
            "probe.http > history > url > UrlType",
            "the concept `UrlType` is from a newer version of the surface language",
        ),
        (
            "model/recursive-type",
            "Tokens > RecordType > cached > NamedType",
            "the type `Tokens` contains itself: Tokens > Tokens",
        ),
        ("surface/duplicate-name", "agents.clis > clis > kind", "there is already a field named `kind`"),
        (
            "surface/out-of-scope",
            f"{main} > say > id",
            "`transcript.id` is out of scope for an intent in `sessions`",
        ),
        ("surface/out-of-scope", f"{main} > set-policy > id", "`id` is in another surface, `sessions.usage`"),
        (
            "value/wrong-type",
            f"{main} > approve > allow",
            'the constant of `allow` does not fit its type: expected `bool`, found the string "yes"',
        ),
    ]
    for diagnostic in diagnostics:
        assert "<node " in Path(diagnostic["file"]).read_text("utf-8").split("\n")[diagnostic["line"] - 1]


def test_a_rename_cannot_change_a_binding():
    models = Models()
    models.set("sessions.main > sessions > id", "name", "key")
    models.save()
    assert planish("build").status == 0
    assert '"field": "sessions.key"' in Path("surfaces/sessions.main.surface.json").read_text()


@pytest.mark.parametrize(
    ("path", "name", "code"),
    [
        ("sessions.usage", "sessions.main", "surface/duplicate-id"),
        ("sessions.main > sessions > say", "approve", "surface/duplicate-name"),
        ("sessions.main > sessions > say", "", "model/incomplete"),
        ("sessions.main > sessions > pending", "", "surface/missing-key"),
        ("welcome", "../welcome", "surface/invalid-id"),
        ("HttpMethod > EnumType > head", "put", "surface/duplicate-name"),
    ],
)
def test_a_bad_name(path, name, code):
    models = Models()
    models[path].properties[NAME] = name
    models.save()
    assert report("check").codes == [code]


@pytest.mark.parametrize(
    ("path", "name", "value"),
    [("welcome > steps", "collection", "perhaps"), ("welcome > steps > id", "role", "loud")],
)
def test_a_property_that_its_type_does_not_allow(path, name, value):
    models = Models()
    models.set(path, name, value)
    models.save()
    assert report("check").codes == ["model/invalid-property"]


def test_nodes_where_the_language_has_no_place_for_them():
    models = Models()
    field, root = models["welcome > steps > id"], models["welcome"]
    field.add(field.children[0].role, models.copy(field.children[0]))
    root.add(models["welcome > steps"].role, models.copy(models["agents.clis > clis > version"]))
    models.save()
    assert sorted(report("check").errors) == [
        ("model/misplaced-node", "`sections` needs a `Section`, not a `Field`"),
        ("model/misplaced-node", "`type` holds more than one node"),
    ]


def test_a_property_from_a_newer_language_is_not_dropped():
    models = Models()
    root = models["welcome"]
    root.properties[models.declare("property", f"{root.concept}/7", "icon")] = "wave"
    models.save()
    assert report("check").errors == [
        ("model/newer-language", "`Surface` has no property `icon` in this surface language")
    ]


def test_a_newer_language_version_is_refused():
    in_text(lambda text: text.replace('surface" version="0"', 'surface" version="1"'))(Models())
    assert set(report("check").codes) == {"model/newer-language"}


def test_named_types_that_double_are_refused_quickly():
    models = Models()
    header = previous = models["Header"]
    for level in range(28):
        twin = models.copy(header)
        twin.properties[NAME] = f"Level{level}"
        for item in twin.children[0].children:
            item.concept = LANGUAGE.named["NamedType"].key
            item.references[LANGUAGE.named["NamedType"].keys["definition"]] = Reference(
                header.file.model_id, previous.id
            )
        header.file.roots.append(previous := twin)
    models.save()
    assert set(report("check").codes) == {"surface/too-large"}


def test_damage_to_any_node_is_reported_and_never_crashes():
    rng = random.Random(2)
    pristine = {file.path: file.path.read_bytes() for file in Models().files}
    for _ in range(60):
        models = Models()
        everything = models.nodes()
        for node in rng.sample(everything, 6):
            other = rng.choice([n for n in everything if n.file is node.file])
            match rng.randrange(5):
                case 0:
                    node.concept = rng.choice(sorted(LANGUAGE.shapes))
                case 1:
                    node.properties = rng.choice([{}, dict(other.properties)])
                case 2:
                    node.references = {
                        key: ref._replace(node=other.id) for key, ref in node.references.items()
                    }
                case 3:
                    node.children = []
                case _:
                    node.role = node.role and (other.role or node.role)
        models.save()
        # Now and then all six edits change nothing, as when a leaf loses its children.
        is_damaged = any(path.read_bytes() != content for path, content in pristine.items())
        assert planish("check").status == is_damaged
        for path, content in pristine.items():
            save(path, content)


def test_the_examples_use_every_concept():
    used = {node.concept for node in Models().nodes()}
    assert used | {CASE_REFERENCE} == {key for key, shape in LANGUAGE.shapes.items() if shape.ancestry}
    assert (REPOSITORY / "models" / definition.STRUCTURE).samefile(definition.shipped(definition.STRUCTURE))
