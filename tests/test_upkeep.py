"""`check` reports what a project lacks to open cleanly in MPS, and `build` repairs it and loses nothing."""

import re
import shutil
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, edit, report, save, snapshot
from toolchain.language import definition

FIRST_RELEASE = REPOSITORY / "tests/released/0.1.0/project"
DESCRIPTOR = "models" / definition.DESCRIPTOR
STRUCTURE = "models" / definition.STRUCTURE
EDITOR = "models" / definition.EDITOR
SOLUTION = Path("models/solutions/planish.examples/planish.examples.msd")
MODELS = SOLUTION.with_name("models")
OLD = "language/old-copy"
EDITED = "language/edited-copy"
INCOMPLETE = "mps/incomplete-project"
UNDECLARED = "model/undeclared-use"


def warnings():
    run = report("check")
    return [it["code"] for it in run.diagnostics if it["severity"] == "warning"]


def written():
    run = report("build")
    assert run.status == 0
    return [path for path in run.json["written"] if path.startswith("models/")]


def cut(path, pattern):
    text, count = re.subn(pattern, "", path.read_text())
    assert count
    save(path, text)


def language():
    return snapshot("models" / definition.FOLDER)


def shipped_language():
    return snapshot(definition.shipped(definition.FOLDER))


@pytest.fixture
def released():
    shutil.copytree(FIRST_RELEASE, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("command", [("init", "."), ("adopt", REPOSITORY / "surfaces/welcome.surface.json")])
def test_a_new_project_lacks_nothing(command):
    if command[0] == "adopt":
        save("planish.toml", "bundles = false")
    assert report(*command).status == 0
    assert (warnings(), written(), language()) == ([], [], shipped_language())
    (header,) = Path("models/solutions").rglob(".model")
    assert '"9" />\n  <attribute name="doNotGenerate" value="true" />\n' in header.read_text()
    assert 'key="project.baseline.version" value="241"' in Path("models/.mps/migration.xml").read_text()


def test_the_examples_lack_nothing(examples):
    assert snapshot("models") == snapshot(REPOSITORY / "models")
    assert warnings() == []
    assert all("doNotGenerate" in it.read_text() for it in [*MODELS.glob("*.mps"), *MODELS.rglob(".model")])


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_build_alone_upgrades_the_project_of_the_first_release(start, newline):
    shutil.copytree(FIRST_RELEASE, ".", dirs_exist_ok=True)
    for name, content in snapshot("models").items():
        save(Path("models", name), start + content.replace(b"\n", newline))
    models = snapshot("models/solutions/project/models")
    assert sorted(warnings()) == [OLD, INCOMPLETE, INCOMPLETE]
    assert len(written()) == 6
    assert (report("check").diagnostics, written()) == ([], [])
    assert {name: it.replace(b"\r\n", b"\n") for name, it in language().items()} == shipped_language()
    assert snapshot("models/solutions/project/models") == models
    solution = Path("models/solutions/project/project.msd").read_bytes()
    assert b'<facet type="java" compile="mps" classes="mps" ext="no">' + newline in solution


def test_a_copy_that_mps_has_migrated_is_left_alone(examples):
    edit(EDITOR, 'version="14"', 'version="15"')
    edit(DESCRIPTOR, 'editor" version="14"', 'editor" version="15"')
    cut(DESCRIPTOR, ".*lang.actions.*\n")
    save(STRUCTURE, STRUCTURE.read_bytes().replace(b"\n", b"\r\n"))
    assert (warnings(), written()) == ([], [])


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (STRUCTURE, 'value="6417302958841730003"', 'value="6417302958841739999"'),
        (STRUCTURE, 'id="241647608299431129"', 'id="241647608299431120"'),
        (STRUCTURE, "<imports>", "<!-- ours --><imports>"),
        (EDITOR, 'value="calls"', 'value="runs"'),
        ("models" / definition.CONSTRAINTS, 'Lfq" resolve="IMember"', 'Lfz" resolve="Field"'),
        (DESCRIPTOR, 'languageVersion="0"', 'languageVersion="1"'),
        (DESCRIPTOR, 'uuid="7', 'uuid="8'),
    ],
)
def test_an_edited_copy_is_reported_and_stays(examples, path, old, new):
    edit(path, old, new)
    before = language()
    run = report("check")
    assert (run.status, [(it["code"], it["file"]) for it in run.diagnostics]) == (
        0,
        [(EDITED, path.as_posix())],
    )
    assert (report("build", "--force").status, language()) == (0, before)


def test_a_copy_that_cannot_be_read_is_one_error(examples):
    save(EDITOR, "<model")
    assert report("check").codes == ["mps/malformed"]


def test_an_edited_structure_holds_back_the_rest_until_it_is_moved_away(released):
    edit(STRUCTURE, "one screen", "our screen")
    before = language()
    written()
    assert (language(), warnings()) == (before, [EDITED])
    STRUCTURE.rename("ours.txt")
    written()
    assert (language(), warnings()) == (shipped_language(), [])


def test_an_editor_of_the_users_own_gets_no_twin(released):
    own = definition.shipped(definition.EDITOR).read_bytes().replace(b"r:6f2c", b"r:1111")
    save(EDITOR.with_name("editor.mps"), own)
    written()
    assert (warnings(), EDITOR.exists()) == ([EDITED], False)
    assert STRUCTURE.read_bytes() == definition.shipped(definition.STRUCTURE).read_bytes()


def test_the_copy_is_renewed_wherever_the_project_lists_it(released):
    Path("models/languages").rename("models/moved")
    edit("models/.mps/modules.xml", "/languages/", "/moved/")
    written()
    assert (warnings(), snapshot("models/moved/planish.surface")) == ([], shipped_language())
    assert not Path("models/languages").exists()


@pytest.mark.parametrize(
    ("damage", "code"),
    [
        pytest.param(EDITOR.unlink, OLD, id="editor"),
        pytest.param(lambda: cut(DESCRIPTOR, r"(?s)  <dependencies>.*</dependencies>\n"), OLD, id="kernel"),
        pytest.param(Path("models/.mps/migration.xml").unlink, INCOMPLETE, id="migrations"),
        pytest.param(lambda: cut(SOLUTION, r"(?s)  <facets>.*</facets>\n"), INCOMPLETE, id="facets"),
        pytest.param(lambda: cut(SOLUTION, ".*:planish.surface.*\n"), INCOMPLETE, id="version"),
    ],
)
def test_build_puts_back_what_is_missing(examples, damage, code):
    before = snapshot("models")
    damage()
    assert warnings() == [code]
    assert len(written()) == 1
    assert snapshot("models") == before


def test_a_descriptor_keeps_what_its_owner_added(released):
    solution = Path("models/solutions/project/project.msd")
    edit(solution, "  <facets />", '  <!-- café & co -->\n  <facets />\n  <sourcePath note="a &amp; b" />')
    edit(solution, "<solution ", "<!-- licence -->\n<solution ")
    before = solution.read_text("utf-8").replace("  <facets />\n", "")
    written()
    assert re.sub(r"(?s)  <facets>.*</facets>\n", "", solution.read_text("utf-8")) == before


def add_solution(name, digit, dependencies=""):
    id = digit * 8 + "-0000-0000-0000-000000000000"
    models = (
        '<models><modelRoot contentPath="${module}"><sourceRoot location="models" /></modelRoot></models>'
    )
    descriptor = f'<solution name="{name}" uuid="{id}">{models}{dependencies}</solution>'
    save(f"models/solutions/{name}/{name}.msd", descriptor)
    entry = f'<modulePath path="$PROJECT_DIR$/solutions/{name}/{name}.msd" />'
    edit("models/.mps/modules.xml", "</projectModules>", f"{entry}</projectModules>")
    return f"{id}({name})"


@pytest.fixture
def shared(examples):
    """The named types lie in a solution of their own, on which nothing depends. This is its reference."""
    reference = add_solution("shared", "1")
    types = MODELS / "planish.examples.types.mps"
    save("models/solutions/shared/models/types.mps", types.read_bytes())
    types.unlink()
    return reference


def test_build_adds_the_dependency_that_a_reference_needs(shared):
    message = "the solution `planish.examples` uses a model of `shared`, but does not depend on it"
    assert message in [it["message"] for it in report("check").diagnostics]
    written()
    assert warnings() == []
    assert f'</facets>\n  <dependencies>\n    <dependency reexport="false">{shared}<' in SOLUTION.read_text()
    assert f'<module reference="{shared}" version="0" />' in SOLUTION.read_text()


@pytest.mark.parametrize("reexport", ["true", "false"])
def test_a_dependency_counts_through_a_module_that_re_exports_it(shared, reexport):
    dependency = '<dependencies><dependency reexport="{}">{}</dependency></dependencies>'
    middle = add_solution("middle", "2", dependency.format(reexport, shared))
    edit(SOLUTION, "<languageVersions>", dependency.format("false", middle) + "<languageVersions>")
    assert (SOLUTION.as_posix() in written()) == (reexport == "false")


@pytest.mark.parametrize(
    ("header", "surface"),
    [("planish.examples.probe.mps", "probe.http"), ("planish.examples.board/.model", "board.triage")],
)
@pytest.mark.parametrize("lacking", ["use", "import"])
def test_a_header_that_leaves_something_out_is_reported_until_adopt_edits_the_model(
    examples, header, surface, lacking
):
    path = MODELS / header
    before = path.read_text().partition("<registry>")[0]
    if lacking == "import" and path.suffix == ".mps":
        edit(path, 'types)" />', 'types)" implicit="true" />')
    else:
        cut(path, f" *<{lacking} .*\n")
    assert (written(), warnings()) == ([], [UNDECLARED])
    file = f"surfaces/{surface}.surface.json"
    edit(file, '"title": "', '"title": "New ')
    assert report("adopt", file).status == 0
    assert (warnings(), path.read_text().partition("<registry>")[0]) == ([], before)


def test_a_devkit_may_bring_the_language(examples):
    path = MODELS / "planish.examples.probe.mps"
    save(path, re.sub("<use .*", '<devkit ref="1(ours)" />', path.read_text()))
    assert warnings() == []
