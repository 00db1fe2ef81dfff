from pathlib import Path

import pytest

from tests.driver import link, report, save
from tests.mps.samples import ID, NODES, load, model, only_model
from toolchain.mps import descriptors

USUAL = '<modelRoot contentPath="${module}" type="default"><sourceRoot location="models" /></modelRoot>'


def project(model_root=USUAL):
    save(".mps/modules.xml", descriptors.print_project(["s/s.msd"]))
    save("s/s.msd", f'<solution name="s" uuid="u"><models>{model_root}</models></solution>')
    save("s/models/deep/m.mps", model())


def per_root(*names):
    save("m/.model", model("", content="header"))
    for number, name in enumerate(names):
        save(f"m/{name}.mpsr", model(f'<node concept="c" id="n{number}" />', content="root"))


@pytest.mark.parametrize(
    "model_root",
    [
        USUAL,
        '<modelRoot contentPath="${module}"><sourceRoot path="${module}/models" /></modelRoot>',
        '<modelRoot contentPath="${module}/models"><sourceRoot location="." /></modelRoot>',
        '<modelRoot contentPath="${module}/.."><sourceRoot location="s/models" /></modelRoot>',
        '<modelRoot path="${module}\\models" />',
        '<modelRoot path="${solution_descriptor}/models" />',
        USUAL + '<modelRoot contentPath="${jdk}" type="java_classes"><sourceRoot location="." /></modelRoot>',
    ],
)
@pytest.mark.parametrize("entry", [".", "s", "s/s.msd"])
def test_each_form_of_source_root(model_root, entry):
    project(model_root)
    save("s/source_gen/copy.mps", model())
    save("s/models/._m.mps", b"\0")
    assert {id: module.name for id, module in load(Path(entry)).owners.items()} == {ID: "s"}


def test_a_model_outside_the_source_roots_is_a_warning_only_in_a_project():
    project()
    save("s/loose.mps", model(id="r:loose"))
    run = report("inspect", ".")
    assert (run.status, run.codes, len(run.json["models"])) == (0, ["mps/stray-model"], 1)
    assert list(load(Path("s")).models) == [ID, "r:loose"]


@pytest.mark.parametrize("entry", [".", "s"])
def test_a_linked_source_root_is_read_once(entry):
    project()
    Path("s/models").rename("s/real")
    link("s/models", "real")
    assert list(load(Path(entry)).models) == [ID]


@pytest.mark.parametrize(
    ("path", "content", "code", "cause"),
    [
        ("s/models/copy.mps", model(), "duplicate-id", f"the model id `{ID}` is already used by"),
        ("s/models/b.mpb", b"\x91\xab\xab\xa9", "binary-model", "`s/models/b.mpb`"),
        ("s/models/f/a.mpsr", model(content="root"), "missing-header", "no `.model` header"),
        (
            "s/s.msd",
            '<solution><models><modelRoot path="${home}/m" /></models></solution>',
            "unknown-macro",
            "uses `${home}`",
        ),
        ("s/s.msd", "<html />", "malformed", "is not a module descriptor"),
        (".mps/modules.xml", descriptors.print_project(["gone.msd"]), "missing-module", "`gone.msd`"),
        (".mps/modules.xml", "<<<<<<< ours\n", "merge-conflict", "`.mps/modules.xml`"),
    ],
    ids=["same-model-id", "binary", "no-header", "macro", "descriptor", "missing-module", "conflict"],
)
def test_a_broken_project_is_refused(path, content, code, cause):
    project()
    save(path, content)
    run = report("inspect", ".")
    assert (run.status, run.codes) == (1, [f"mps/{code}"])
    assert cause in run.diagnostics[0]["message"]


@pytest.mark.parametrize(
    ("path", "code"), [(".", "mps/no-models"), ("a.mps", "file/missing"), ("a.mpsr", "file/missing")]
)
def test_finding_nothing_is_a_failure(path, code):
    run = report("inspect", path)
    assert (run.status, run.codes) == (1, [code])


@pytest.mark.parametrize("entry", ["m", "m/.model", "m/a.mpsr"])
def test_roots_load_in_the_utf_16_order_of_their_file_names(entry):
    per_root("\uff21", "\U00020000", "a", "a b", "Z")
    assert [root.id for root in only_model(Path(entry)).roots] == ["n4", "n3", "n2", "n1", "n0"]


def test_an_empty_header_is_a_warning():
    per_root("a")
    save("m/.model", "")
    run = report("inspect", "m")
    assert (run.status, run.codes, run.json["models"][0]["id"]) == (0, ["mps/missing-header"], ID)


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (model('<node concept="c" id="n0" />', content="root"), "duplicate-id", "already used at m/a.mpsr"),
        (model(id="r:other", content="root"), "malformed", "belongs to the model `r:other`"),
        (model(NODES + '<node concept="c" id="z" />', content="root"), "malformed", "and 1 root"),
        (model(), "malformed", 'content="root"'),
    ],
    ids=["same-node-id", "other-model", "two-roots", "single-file"],
)
def test_a_wrong_root_file_is_refused(content, code, cause):
    per_root("a")
    save("m/b.mpsr", content)
    run = report("inspect", "m")
    assert (run.status, run.codes) == (1, [f"mps/{code}"])
    assert cause in run.diagnostics[0]["message"]
