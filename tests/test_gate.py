"""`check` and `build` on the nine examples."""

import shutil
import subprocess
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from tests.driver import commit, edit, git, planish, report, save, snapshot, spawn

pytestmark = pytest.mark.usefixtures("examples")

MODEL = "models/solutions/planish.examples/models/planish.examples.agents.mps"
FORCE = "`planish build --force`"
FILE = "surfaces/sessions.main.surface.json"


def edit_model(label="Accept"):
    edit(MODEL, 'value="Approve"', f'value="{label}"')


def edit_file():
    edit(FILE, '"Approve"', '"OK"')


def line_of(path, text):
    return Path(path).read_text("utf-8").partition(text)[0].count("\n") + 1


def test_check_passes_and_writes_nothing():
    shutil.rmtree(".planish")
    before = snapshot()
    run = planish("check")
    assert (run.status, run.stderr) == (0, "")
    assert "left out: goldens (`goldens = false`)" in run.stdout
    assert run.stdout.endswith("9 surfaces regenerated from MPS models, equal byte for byte\n")
    assert snapshot() == before


def test_a_drift_is_reported_in_full():
    commit()
    edit_model()
    run = planish("check")
    assert run.status == 1
    assert run.stderr == (
        f"error[gate/changed]: `{FILE}` differs from what its model generates\n"
        f"  --> {FILE}:{line_of(FILE, 'Approve')}\n"
        "  node: sessions.main > sessions > approve\n"
        "  | --- on disk\n"
        "  | +++ generated\n"
        '  |      "approve": {\n'
        '  | -      "label": "Approve",\n'
        '  | +      "label": "Accept",\n'
        '  |        "meaning": "Allow the oldest pending request",\n'
        f"  note: generated from {MODEL}:{line_of(MODEL, 'Accept') - 2}\n"
        "  note: the model moved: it was edited since the last commit, and the file was not\n"
        "  help: run `planish build`\n\n"
        "failed: 1 error\n"
    )


def test_one_run_lists_changed_missing_and_orphaned_files():
    edit_file()
    Path("surfaces/welcome.surface.json").rename("surfaces/old.surface.json")
    save("surfaces/README.md", "Not a surface")
    assert [(d["code"], d["file"]) for d in report("check").diagnostics] == [
        ("gate/orphaned", "surfaces/old.surface.json"),
        ("gate/changed", FILE),
        ("gate/missing", "surfaces/welcome.surface.json"),
    ]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda content: content.replace(b"\n", b"\r\n"), "it has CRLF line ends, where LF is generated"),
        (lambda content: b"\xef\xbb\xbf" + content, "it starts with a UTF-8 byte order mark (BOM)"),
        (lambda content: content[:-1], "the final newline is missing"),
        (lambda content: content + b"\n", "it has an extra final newline"),
    ],
)
def test_invisible_differences_fail_and_are_spelled_out(change, words):
    save(FILE, change(Path(FILE).read_bytes()))
    assert report("check").errors == [
        ("gate/changed", f"`{FILE}` differs only in what an editor hides: {words}")
    ]
    assert (planish("build").status, planish("check").status) == (0, 0)


def test_a_file_that_is_no_text_is_shown_by_size_and_digest():
    generated = Path(FILE).read_bytes()
    saved = save(FILE, generated.decode().encode("utf-16")).read_bytes()
    (found,) = report("check").diagnostics
    summaries = [f"{len(it):,} bytes, sha256:{sha256(it).hexdigest()}" for it in (generated, saved)]
    assert [found["expected"], found["observed"], found.get("line")] == [*summaries, None]
    assert found["notes"][0] == "it is saved as UTF-16, where UTF-8 is generated"
    assert found["notes"][-1].startswith(f"generated from {MODEL}:")


def test_autocrlf_is_named():
    commit()
    git("config", "core.autocrlf", "true")
    Path(FILE).unlink()
    git("checkout", FILE)
    assert report("check").diagnostics[0]["notes"][0].startswith("git's `core.autocrlf` is on here")


@pytest.mark.parametrize(
    ("steps", "note"),
    [
        ([edit_file], "the file moved: it was edited since the last commit"),
        ([edit_file, edit_model], "both moved"),
        ([edit_model, commit], "the model moved: commit {} changed it without the file"),
        ([edit_file, commit], "the file moved: commit {} changed it without the model"),
    ],
)
def test_git_says_which_side_moved(steps, note):
    commit()
    last = [step() for step in steps][-1]
    assert report("check").diagnostics[0]["notes"][-1].startswith(note.format(last))


@pytest.mark.parametrize(
    ("old", "new", "node"),
    [
        ('"u32"\n        }', '"u32"\n        },\n        {}', "sessions.main > summary"),
        ('"Agents at work"', '"Agents"', "sessions.main"),
        ('"tool"', '"shell"', "sessions.main > sessions > transcript > role > EnumType > tool"),
        ('"coder"', '"writer"', "AgentKind > EnumType > coder"),
    ],
)
def test_the_node_behind_the_first_difference(old, new, node):
    edit(FILE, old, new)
    assert report("check").diagnostics[0]["subject"] == node


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\x00", b"{", b"\n\n"])
def test_any_wreck_is_a_drift(content):
    save(FILE, content)
    assert report("check").codes == ["gate/changed"]


def test_finding_no_surfaces_fails_and_removes_nothing():
    shutil.rmtree("models")
    before = snapshot()
    assert "project/no-surfaces" in report("check").codes
    assert (report("build", "--force").codes, snapshot()) == (["project/no-surfaces"], before)
    shutil.rmtree("surfaces")
    assert report("check").codes == ["project/no-surfaces"]


def test_ids_narrow_the_gate():
    edit_file()
    assert planish("check", "welcome").status == 0
    assert report("check", "sessions.main").codes == ["gate/changed"]
    assert report("check", "welcom").diagnostics[0]["help"] == "did you mean `welcome`?"


def test_build_leaves_unchanged_files_alone():
    stamps = {path: path.stat().st_mtime_ns for path in Path("surfaces").iterdir()}
    edit_model()
    assert report("build").json["written"] == [FILE]
    assert [path.as_posix() for path, stamp in stamps.items() if path.stat().st_mtime_ns != stamp] == [FILE]
    edit(MODEL, "Accept", "Agree")
    assert (planish("build").status, planish("check").status) == (0, 0)


def test_build_writes_nothing_after_any_model_error():
    edit_model()
    edit(MODEL.replace("agents", "welcome"), 'value="false"', 'value="7"')
    before = snapshot()
    assert (report("build", "--force").codes, snapshot()) == (["value/wrong-type"], before)


@pytest.mark.parametrize("path", [FILE, "surfaces/new.surface.json"])
def test_build_stops_at_content_that_exists_nowhere_else(path):
    commit()
    save(path, "{}")
    Path("surfaces/welcome.surface.json").unlink()
    before = snapshot()
    (diagnostic,) = report("build").diagnostics
    assert (
        diagnostic["help"] == f"run `planish adopt {path}` to keep this content, or {FORCE} to set it aside"
    )
    assert snapshot() == before
    assert (planish("build", "--force").status, planish("check").status) == (0, 0)


def test_build_overwrites_what_is_committed_but_not_what_is_only_staged():
    commit()
    edit_file()
    git("add", FILE)
    assert report("build").codes == ["build/hand-edited"]
    commit()
    shutil.rmtree(".planish")
    assert report("build").json["written"] == [FILE]


def test_a_renamed_surface_loses_its_old_file():
    edit(MODEL, 'value="sessions.usage"', 'value="sessions.costs"')
    built = report("build").json
    assert built["written"] == ["surfaces/sessions.costs.surface.json"]
    assert built["removed"] == ["surfaces/sessions.usage.surface.json"]


def test_folders_and_single_files_can_move(monkeypatch):
    Path("models").rename("mps")
    Path("planish.toml").unlink()
    save(
        "pyproject.toml",
        '[tool.planish]\nmodels = "mps"\ngoldens = false\nbundles = false\n'
        'surface-files = { welcome = "host/w.json" }',
    )
    assert report("build").json["written"] == ["host/w.json"]
    monkeypatch.chdir("mps/solutions")
    assert planish("check").status == 0
    save("../../host/w.json", "")
    assert [d["file"] for d in report("check").diagnostics] == ["../../host/w.json"]


def test_the_verdict_needs_no_git():
    edit_file()
    assert spawn("check", "--format", "json", env={"PATH": ""}).codes == ["gate/changed"]


def test_without_models_the_json_is_the_source():
    shutil.rmtree("models")
    edit("planish.toml", "goldens", "models = false\ngoldens")
    assert planish("check").status == 0
    edit(FILE, '"label": "Approve"', '"label":"OK"')
    assert report("check").codes == ["gate/changed"]
    assert (planish("build").status, planish("check").status) == (0, 0)
    assert '"label": "OK"' in Path(FILE).read_text()
    shutil.copy(FILE, "surfaces/copy.surface.json")
    assert report("build").codes == ["surface/misnamed-file"]


def test_a_check_that_is_split_over_processes_reports_the_same():
    edit_file()
    edit(MODEL.replace("agents", "probe"), 'value="Send"', 'value="Go"')
    Path("surfaces/welcome.surface.json").rename("surfaces/old.surface.json")
    for name in "abcdef":
        save(f"goldens/{name}/x.a2ui.json", "[]")
    save("planish.toml", "")
    whole = report("check")
    assert len(whole.codes) > 20
    code = "import toolchain.project.check as c, toolchain.base.parallel as p, toolchain.cli as m"
    code += "; c.SURFACES_FOR_A_PROCESS = 1; p.cores = lambda: 3; m.main(['check', '--format', 'json'])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == whole.stdout


def test_a_bare_check_loads_no_click_and_reports_as_it_would():
    assert " click\n" not in spawn("check", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert planish("check") == planish("check", "--format", "text")
    edit_file()
    assert planish("check") == planish("check", "--format", "text")
