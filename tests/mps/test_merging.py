"""The merge of nodes, on models of other languages that real MPS saved."""

import random
from contextlib import suppress
from pathlib import Path

import pytest

from toolchain.base.diagnostics import Refused
from toolchain.formats.threeway import Merger
from toolchain.mps import writer
from toolchain.mps.merging.elements import merge_descriptor
from toolchain.mps.merging.nodes import Merge
from toolchain.mps.merging.printing import print_models
from toolchain.mps.merging.table import Table
from toolchain.mps.nodes import NAME, Node
from toolchain.mps.reader import read_file

pytestmark = pytest.mark.corpora


@pytest.fixture(scope="module")
def models(corpora):
    found = []
    for path in sorted(corpora.glob("mps*/**/*.mps*")):
        with suppress(Refused):
            if path.is_file() and 3 < read_file(path).saved_count < 1500:
                found.append(path)
    assert len(found) > 10
    return found


def edited(path, *edits):
    file = read_file(path)
    for edit in edits:
        edit(file)
    writer.refresh(file, file.registry)
    return writer.print_file(file)


def merged(path, ours, theirs, choose):
    header = [read_file(path.with_name(".model"))] if path.suffix == ".mpsr" else []
    tables = (Table([*header, read_file(path, content)]) for content in (None, ours, theirs))
    return print_models(Merge(*tables, Merger(choose), {}))[path]


def nodes(file):
    return [node for root in file.roots for node in root.walk()]


def random_edit(chance, file, id):
    """Choose an edit that can be made again on another copy of the file, if its nodes are still there."""
    inner = [node for node in nodes(file) if node.parent]
    node = chance.choice(inner)
    peer = chance.choice([other for other in inner if other.role == node.role])
    kind = chance.choice(["set", "remove", "add", "move", "refer"])

    def edit(file):
        by_id = {one.id: one for one in nodes(file)}
        one, other = by_id.get(node.id), by_id.get(peer.id)
        if not (one and other):
            return
        if kind == "set":
            one.properties.update(dict.fromkeys(list(one.properties)[-1:], id))
        elif kind == "remove":
            one.parent.children.remove(one)
        elif kind == "add":
            one.parent.add(one.role, Node(one.concept, file, id))
        elif kind == "move" and one not in other.lineage():
            one.parent.children.remove(one)
            other.parent.children.insert(other.parent.children.index(other), one)
            one.parent = other.parent
        elif kind == "refer":
            for key, old in list(one.references.items())[:1]:
                one.references[key] = old._replace(model=file.model_id, node=other.id, via=None)

    return edit


def test_edits_of_two_properties_give_the_bytes_that_both_would(models):
    def setting(at):
        def edit(file):
            held = [(node, key) for node in nodes(file) for key in node.properties]
            node, key = held[at]
            node.properties[key] += "x"
            for other in nodes(file):
                for role, link in other.references.items():
                    if key == NAME and (link.via, link.node, f"{link.resolve}x") == (
                        None,
                        node.id,
                        node.name,
                    ):
                        other.references[role] = link._replace(resolve=node.name)

        return edit

    def refuse(conflict):
        raise AssertionError(conflict)

    for path in models:
        if sum(len(node.properties) for node in nodes(read_file(path))) < 2:
            continue
        both = edited(path, setting(0), setting(-1))
        assert merged(path, edited(path, setting(0)), edited(path, setting(-1)), refuse) == both, path


@pytest.mark.parametrize("seed", range(4))
def test_any_edits_give_a_whole_model_and_only_a_conflict_drops_one(models, seed):
    chance = random.Random(seed)
    for path in models:
        base = read_file(path)
        edits = [[random_edit(chance, base, f"{side}{n}") for n in range(4)] for side in "ab"]
        sides = [read_file(path, edited(path, *own)) for own in edits]
        winners = {}

        def choose(conflict, winners=winners):
            return winners.setdefault(conflict, chance.choice(["ours", "theirs"]))

        result = read_file(path, merged(path, *(side.content for side in sides), choose))
        assert result.saved_count == len(result.saved)
        if winners:
            continue
        for side in sides:
            assert (base.saved.keys() - side.saved.keys()).isdisjoint(result.saved), path
            for node in nodes(side):
                was = base.saved.get(node.id)
                now = result.saved.get(node.id)
                if not was or (was.parent and was.parent.id != node.parent.id):
                    assert now.parent.id == node.parent.id, path
                for key, value in node.properties.items():
                    assert not was or was.properties[key] == value or now.properties[key] == value, path
                for key, link in node.references.items():
                    if was and was.references[key].node != link.node:
                        assert now.references[key].node == link.node, path
                        assert link.node in result.saved or link.node not in side.saved, path


def test_a_descriptor_keeps_its_bytes(corpora):
    paths = [path for path in sorted((corpora / "mps").rglob("*")) if path.suffix in (".msd", ".mpl")]
    assert paths
    for path in paths:
        content = path.read_bytes()
        assert merge_descriptor(Path("x"), content, content, content, Merger(print)) == content
