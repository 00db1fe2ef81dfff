"""Small models to edit, and the comparisons that our models and third-party ones both go through."""

from mpscli.model.builder.SModelBuilderDefaultPersistency import SModelBuilderDefaultPersistency
from mpscli.model.builder.SModelBuilderFilePerRootPersistency import SModelBuilderFilePerRootPersistency

from toolchain.base.diagnostics import Findings
from toolchain.mps import reader, repository, writer

ID = "r:11111111-1111-4111-8111-111111111111"
LANGUAGE = "22222222-2222-4222-8222-222222222222"
NODES = """\
  <node concept="c" id="a">
    <property role="p" value="Tea &amp; &quot;café&quot;&#10;" />
    <node concept="c" id="b" role="k">
      <ref role="r" node="a" resolve="tea" />
    </node>
  </node>
"""


def model(nodes=NODES, id=ID, content=""):
    return f"""\
<?xml version="1.0" encoding="UTF-8"?>
<model ref="{id}(shop)"{content and f' content="{content}"'}>
  <persistence version="9" />
  <imports>
    <import index="o" ref="{LANGUAGE}/r:other(module/other)" />
  </imports>
  <registry>
    <language id="{LANGUAGE}" name="menu">
      <concept id="1" name="menu.structure.Item" flags="ng" index="c">
        <property id="2" name="label" index="p" />
        <reference id="3" name="like" index="r" />
        <child id="4" name="parts" index="k" />
      </concept>
    </language>
    <language id="ceab5195-25ea-4f22-9b92-103b95ca8c0c" name="jetbrains.mps.lang.core">
      <concept id="4452961908202556907" name="BaseCommentAttribute" flags="ng" index="comment" />
    </language>
  </registry>
{nodes}</model>

"""


def load(path):
    findings = Findings()
    loaded = repository.load(path, findings)
    assert findings == []
    return loaded


def only_model(path):
    (found,) = load(path).models.values()
    return found


def entries(folder):
    """The file that stands for each XML model."""
    return [
        path for pattern in ("*.mps", ".model") for path in sorted(folder.rglob(pattern)) if path.is_file()
    ]


def assert_prints_back(path):
    for file in only_model(path).files:
        assert writer.print_file(file) == file.path.read_bytes(), file.path
        writer.refresh(file, {})
        assert writer.print_file(file) == file.path.read_bytes(), file.path


def assert_agrees_with_mps_cli(path):
    ours = only_model(path)
    if path.name == reader.HEADER:
        theirs = SModelBuilderFilePerRootPersistency().build(path.parent)
    else:
        theirs = SModelBuilderDefaultPersistency().build(path)
    assert (ours.id, ours.name) == (_local(theirs.uuid), theirs.name.rpartition("/")[2])
    assert sorted(root.id for root in ours.roots) == sorted(root.uuid for root in theirs.root_nodes)
    assert {node.id: _ours(node) for node in ours.nodes.values()} == {
        node.uuid: _theirs(node) for node in theirs.get_nodes()
    }, path


def _ours(node):
    names = node.file.registry
    return (
        node.concept_name,
        node.role and names["child"][node.role]["name"],
        {names["property"][key]["name"]: text for key, text in node.properties.items()},
        {names["reference"][key]["name"]: target[:3] for key, target in node.references.items()},
        [child.id for child in node.children],
    )


def _theirs(node):
    return (
        node.concept.name,
        node.role_in_parent,
        node.properties,
        {name: (_local(r.model_uuid), r.node_uuid, r.resolve_info) for name, r in node.references.items()},
        [child.uuid for child in node.children],
    )


def _local(model_id):
    """mps-cli leaves the module prefix on the id of a regular model."""
    return model_id[37:] if model_id[36:39] == "/r:" else model_id
