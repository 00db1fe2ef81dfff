"""A copy stands in for the project on every system, however a task spells the way to it."""

import os
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.driver import planish, save, snapshot
from tests.tasks.driver import noxfile, run
from toolchain.base import fs, git, paths
from toolchain.tasks.execute import staging
from toolchain.tasks.state import checkout

observer = pytest.mark.observer
WRONG = "; assert value == 'good', 'wr' + 'ong'"
SPELLINGS = [
    str,
    pytest.param(lambda path: str(path).swapcase(), marks=pytest.mark.windows, id="other-case"),
    pytest.param(lambda path: Path(path).as_posix(), marks=pytest.mark.windows, id="other-slash"),
]


@pytest.fixture
def prefilled(monkeypatch):
    """Check as on Windows."""
    monkeypatch.setattr(staging, "_OBSERVER_FILLS", False)


@pytest.fixture(params=[pytest.param("observe", marks=observer), "tree", "unobservable"])
def copy(request, monkeypatch, prefilled):
    """The test runs once in each kind of copy that Windows has."""
    monkeypatch.setenv("PLANISH_ISOLATION", "tree" if request.param == "tree" else "observe")
    if request.param == "unobservable":
        monkeypatch.setattr(checkout, "_why_unobservable", lambda: "this is a test")


def python(code, *arguments, name="t", program=sys.executable, **options):
    return f"command({name!r}, {[str(program), '-c', code, *arguments]!r}, **{options!r})\n"


def control(file, expect="wrong"):
    return f"control('c', task='t', file={file!r}, replace=('good', 'bad'), expect={expect!r})\n"


def errors(command, *arguments):
    """The codes of a command that must leave every real file as it was."""

    def real_files():
        return {name: it for name, it in snapshot("..").items() if ".planish/" not in name}

    before = real_files()
    done = planish(command, "--format", "json", *arguments)
    assert real_files() == before
    assert done.status == bool(done.errors), done.stderr
    return [code for code, _ in done.errors]


def link(target, place):
    """A symbolic link, or on Windows a junction."""
    try:
        fs.symlink(paths.real(target), place)
    except OSError:
        pytest.skip("this file system has no junctions")


@pytest.mark.parametrize("spelled", SPELLINGS)
def test_arguments_and_variables_lead_to_the_copy(spelled, copy, project, monkeypatch):
    save("src/ours.py", "value = 'good'")
    monkeypatch.setenv("PYTHONPATH", spelled(project / "src"))
    file = spelled(project / "src/ours.py")
    code = (
        "import ours, sys; texts = ours.value, open(sys.argv[1]).read(), open(sys.argv[2][5:]).read()\n"
        "if all('bad' in text for text in texts): sys.exit('wr' + 'ong')"
    )
    noxfile(python(code, file, f"--in={file}", inputs=["src"]) + control(file))
    assert errors("controls") == []


def test_an_editable_install_leads_to_the_copy(copy, project):
    venv.create("../env", symlinks=os.name == "posix")
    folders = sysconfig.get_paths("venv", {"base": project.parent / "env"})
    source = str(project / "src")
    save(f"{folders['purelib']}/ours.pth", source.swapcase() if os.name == "nt" else source)
    save("src/ours.py", "value = 'good'")
    program = Path(folders["scripts"], "python")
    noxfile(
        python("from ours import value" + WRONG, program=program, inputs=["src"]) + control("src/ours.py")
    )
    assert errors("controls") == []


@observer
def test_a_venv_in_the_project_is_changed_only_in_the_copy(prefilled, project, monkeypatch):
    venv.create(".venv", symlinks=os.name == "posix")
    scripts = sysconfig.get_path("scripts", "venv", {"base": project / ".venv"})
    monkeypatch.setenv("PATH", scripts + os.pathsep + os.environ["PATH"])
    code = "import os, sys; assert os.path.samefile(sys.prefix, '.venv'); os.mkdir(sys.prefix + '/new')"
    assert errors("exec", "--check", "--", "python", "-c", code) == []
    assert not os.path.exists(".venv/new")


def test_a_control_that_the_task_misses_survives(copy):
    save("src", "good")
    noxfile(python("open('src').read()", inputs=["src"]) + control("src"))
    assert errors("controls") == ["control/survived"]


def test_a_fault_passes_through_a_requirement_and_may_span_lines(copy):
    save("src", "good")
    first = python("import shutil; shutil.copy('src', 'out')", name="gen", inputs=["src"], outputs=["out"])
    code = "if open('out').read() != 'good': print('not\\ngood'); exit(1)"
    noxfile(first + python(code, requires=["gen"]) + control("src", "not\ngood"))
    assert errors("controls") == []


def test_a_stale_committed_output_is_red(copy):
    save("out", "old")
    code = "open('out', 'w').write('new')"
    arguments = ("exec", "--check", "--output", "out", "--", sys.executable, "-c", code)
    assert errors(*arguments) == ["gate/changed"]
    save("out", "new")
    assert errors(*arguments) == []


def test_installed_packages_are_there_and_outlive_the_copy(copy):
    save("node_modules/package/index.js", "kept"), save("node_modules/.package-lock.json", "{}")
    noxfile(python("open('node_modules/package/index.js'), open('node_modules/.package-lock.json')"))
    assert errors("run", "--check") == []
    assert run().status == 0
    assert Path("node_modules/package/index.js").read_text() == "kept"


def test_a_linked_workspace_sees_the_fault_and_no_link_is_followed_on_deleting(copy):
    save("lib/value", "good"), save("../store/value", "kept"), os.mkdir("node_modules")
    link("lib", "node_modules/lib"), link("../store", "node_modules/far")
    code = "import os; os.stat('node_modules/far/value'); value = open('node_modules/lib/value').read()"
    noxfile(python(code + WRONG, inputs=["lib"]) + control("lib/value"))
    assert errors("controls") == []


@observer
@pytest.mark.parametrize(
    ("code", "codes"),
    [
        ("open('src').read()", []),
        ("open('other').read()", ["task/undeclared-input"]),
        ("os.path.exists('../near/file') and open('../near/file').read()", ["task/undeclared-input"]),
        ("open(real + '/src').read()", []),
        ("open(real + '/other').read()", ["task/undeclared-input"]),
        ("open('src', 'w').write('edited'), open(real + '/src').read()", ["task/left-the-copy"]),
        ("open(real + '/src', 'w')", ["task/failed", "task/left-the-copy"]),
        ("os.remove(real + '/src')", ["task/failed", "task/left-the-copy"]),
        ("os.replace('src', real + '/new')", ["task/failed", "task/left-the-copy"]),
        ("open('src', 'w').write('edited')", ["gate/changed"]),
    ],
)
def test_a_prefilled_copy_is_judged_as_a_mirror_is(code, codes, prefilled, project):
    save("src", "new"), save("other", ""), save("../near/file", "")
    save("script.py", f"import os\nreal = {str(project)!r}\n{code}")
    inputs = ("--input", "src", "--input", "script.py")
    assert errors("exec", "--check", *inputs, "--", sys.executable, "-S", "script.py") == codes


@observer
@pytest.mark.parametrize("typed", ["build", pytest.param("BUILD", marks=pytest.mark.windows)])
def test_scratch_starts_empty(typed, prefilled):
    save("build/old", "")
    argv = (sys.executable, "-S", "-c", "import os; assert not os.listdir('build')")
    assert errors("exec", "--check", "--scratch", typed, "--", *argv) == []


@observer
def test_a_later_task_finds_a_renamed_folder_and_text_that_names_the_copy(prefilled):
    save("old/deep/a", "moved")
    code = "import os; os.rename('old', 'new'); open('where', 'w').write(os.path.abspath('new/deep/a'))"
    use = "import os; assert open(open('where').read()).read() == 'moved' and not os.path.exists('old')"
    noxfile(python(code, name="move", cache=False) + python(use, requires=["move"], cache=False))
    assert errors("run", "--check") == []


@observer
@pytest.mark.parametrize("spelled", SPELLINGS)
def test_local_state_leads_to_the_copy(spelled, prefilled, project):
    save("src", "good"), save("node_modules/where.json", [spelled(project / "src")])
    code = "import json; value = open(json.load(open('node_modules/where.json'))[0]).read()"
    noxfile(python(code + WRONG, inputs=["src"]) + control("src"))
    assert errors("controls") == []


@observer
@pytest.mark.parametrize(
    ("code", "attempts", "codes"),
    [
        ("os.listdir('.')", 1, []),
        ("os.path.exists('local/none')", 1, []),
        ("assert not os.path.exists('local/deep/flag')", 2, ["task/failed"]),
        ("assert not os.listdir('local')", 2, ["task/failed"]),
        ("os.rename('local', 'moved'); os.stat('moved/deep/flag')", 2, ["task/undeclared-input"]),
    ],
)
def test_an_ignored_folder_is_copied_only_if_missed(code, attempts, codes, prefilled, monkeypatch):
    save("local/deep/flag", "")
    monkeypatch.setattr(git, "checked_out", lambda _: set())
    argv = (sys.executable, "-S", "-c", f"import os; print('at' + 'tempt'); {code}")
    done = planish("exec", "--format", "json", "--check", "--", *argv)
    assert ([code for code, _ in done.errors], done.stderr.count("attempt")) == (codes, attempts)
