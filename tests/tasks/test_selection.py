"""Tags, and noxfiles as people write them."""

import pytest

from tests.driver import planish, report, save
from tests.tasks.driver import noxfile, run, shell, statuses
from toolchain.tasks.noxfile.unpinned import unpinned

SCRIPT = '# /// script\n# dependencies = ["nox", "click", "absent-package>=2"]\n# ///\nimport nox\n'
ADVICE = "inline script dependencies; run `"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-t lint -t tests", "no task has the tag `tests`\n  --> noxfile.py\n  help: did you mean `test`?"),
        ("a b -t lint", "`b` was named, but is not among the tasks tagged `lint`"),
    ],
)
def test_a_tag_never_drops_a_task_silently(arguments, message):
    noxfile(shell("true", "a", tags=["lint"]) + shell("false", "b", tags=["test"]))
    done = planish("run", *arguments.split())
    assert (done.status, done.stdout) == (1, "")
    assert message in done.stderr


def test_a_session_does_not_speak_of_a_missing_uv(monkeypatch):
    monkeypatch.setenv("PATH", "")
    noxfile("@task(python=False, cache=False)\ndef t(session): session.log('hello')")
    done = run()
    assert "hello" in done.stderr
    assert "uv binary" not in done.stderr


def test_a_name_for_several_pythons_has_their_tags():
    noxfile("@task(python=['3.11', '3.12'], tags=['unit'])\ndef test(session): pass")
    assert list(statuses(run("--dry-run", "test", "-t", "unit"))) == ["test-3.11", "test-3.12"]


@pytest.mark.parametrize("pythons", ["['3.11', '3.12', '3.11']", "{'3.11': 1, '3.12': 2}.keys()"])
def test_each_python_gets_one_session(pythons):
    noxfile(f"@task(python={pythons})\ndef test(session): pass")
    assert [task["name"] for task in report("graph").json["tasks"]] == ["test-3.11", "test-3.12", "test"]


@pytest.mark.parametrize(
    "rest", ["import absent_package", "@nox.session(python=False)\ndef t(session): import absent_package"]
)
def test_a_missing_inline_dependency_is_named(rest):
    save("noxfile.py", SCRIPT + rest)
    done = run()
    assert done.status == 1
    assert ADVICE in done.stdout + done.stderr
    assert "-m pip install 'absent-package>=2'`" in done.stdout + done.stderr


def test_inline_dependencies_that_are_installed_are_not_blamed():
    save("noxfile.py", SCRIPT.replace(', "absent-package>=2"', "") + "import click, absent_package")
    assert report("run").codes == ["task/noxfile-failed"]
    assert ADVICE not in run().stdout


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ("pytest ruff==0.9.1 mypy>=1 cov[toml]==7.*", ["pytest", "mypy", "cov"]),
        ("-r requirements.txt --no-cache-dir pytest", ["pytest"]),
        ("-c constraints.txt pytest", []),
        ("--no-index -f wheels pytest", []),
        (". .[test] ./lib ../lib lib/ -e pkg dep-1.0-py3-none-any.whl", []),
        ("--only-binary numpy --group dev git+https://example.com/a a@https://example.com/a.zip", []),
    ],
)
def test_which_requirements_are_unpinned(arguments, names):
    assert list(unpinned(arguments.split())) == names


def test_an_unpinned_install_warns_when_it_runs():
    noxfile("@task(venv_backend='virtualenv')\ndef t(session): session.install('pip', 'pip>1')")
    warning = (
        "warning[task/unpinned-install]: `t` installs `pip` unpinned, so its pass is reused for only a day"
    )
    assert warning in planish("run").stderr
    assert run().codes == []
