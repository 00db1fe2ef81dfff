"""Under Wine, Planish makes the bytes that it makes on Linux, and the manual's first pages run in cmd.exe."""

import contextlib
import shutil

import pytest

from tests import wine
from tests.driver import REPOSITORY, edit, planish, snapshot
from tests.test_across_systems import git_on_windows  # noqa: F401
from tests.test_manual import COMMITTER, FOR_EVERY_SHELL, follow_line_by_line

pytestmark = pytest.mark.wine
CHINESE = "我的 專案"
SESSIONS = "surfaces/sessions.main.surface.json"


def copy(names, folder):
    folder.mkdir(exist_ok=True)
    for name in names:
        if (REPOSITORY / name).is_dir():
            shutil.copytree(REPOSITORY / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(REPOSITORY / name, folder)
    return folder


def made(folder):
    return {name: content for name, content in snapshot(folder).items() if not name.startswith(".planish/")}


def test_the_first_command_of_the_readme_in_a_folder_with_a_chinese_name(on_d):
    names = ["run.py", "pyproject.toml", "README.md", "toolchain", "schemas", "conformance"]
    clone = copy([*names, "models", "surfaces", "goldens", "bundles"], on_d / CHINESE)
    passed = wine.run("python run.py planish check", cwd=clone)
    assert (passed.status, passed.stdout) == (0, planish_in(clone, "check").stdout), passed.stderr

    edit(clone / SESSIONS, '"Approve"', '"OK"')
    failed = wine.run("python run.py planish check --format json", cwd=clone)
    assert (failed.status, failed.codes) == (1, ["gate/changed"])

    # This spares the test the install of the development tools.
    shutil.copy(clone / ".venv/installed", clone / ".venv/installed[dev]")
    asked = wine.run('python run.py python -c "import sys; print(ascii(sys.prefix))"', cwd=clone)
    assert asked.stdout == f"{wine.spelled(clone / '.venv')!a}\n"


def test_surfaces_and_goldens_have_the_bytes_of_linux(on_d):
    copy(["pyproject.toml", "models", "surfaces", "goldens", "bundles"], on_d)
    on_linux = made(on_d)
    assert planish_in(on_d, "check").status == 0
    for path in [*on_d.glob("surfaces/*.surface.json"), *on_d.glob("goldens/*/*.a2ui.json")]:
        path.unlink()
    assert made(on_d) != on_linux
    assert wine.planish("build", cwd=on_d).status == 0
    assert made(on_d) == on_linux


def test_bundles_have_the_bytes_and_identities_of_linux(on_d, tmp_path):
    """Each system packs a project of its own, and verifies what the other signed."""
    assert planish("init", "demo").status == 0
    ours = tmp_path / "demo"
    theirs = shutil.copytree(ours, on_d / "demo")
    archive = "dist/example.todo-0.1.0.zip"

    def on_linux(*arguments):
        return planish_in(ours, *arguments, "--format", "json")

    def on_windows(*arguments):
        return wine.planish(*arguments, "--format", "json", cwd=theirs)

    assert on_windows("bundle", "pack").json == on_linux("bundle", "pack").json
    assert archive in made(theirs)
    assert made(theirs) == made(ours)

    for run in (on_linux, on_windows):
        assert run("bundle", "keygen", "release").status == 0
        assert run("bundle", "sign", archive, "--key", "release.key").status == 0
    from_windows = on_linux("bundle", "verify", theirs / archive, "--key", theirs / "release.pub")
    from_linux = on_windows(
        "bundle", "verify", wine.spelled(ours / archive), "--key", wine.spelled(ours / "release.pub")
    )
    assert (from_windows.status, from_linux.status) == (0, 0)
    assert from_windows.json["identity"] == from_linux.json["identity"]
    assert on_windows("bundle", "verify", archive, "--key", wine.spelled(ours / "release.pub")).status == 1


@pytest.mark.parametrize("page", FOR_EVERY_SHELL)
@pytest.mark.usefixtures("git_on_windows")
def test_the_first_pages_run_in_cmd(page, on_d, monkeypatch):
    for name, value in COMMITTER.items():
        monkeypatch.setenv(name, value)
    env = {
        "PLANISH_CACHE": wine.spelled(on_d / "cache"),
        "WINEPATH": f"{wine.VARIABLES['WINEPATH']};{wine.spelled(on_d / 'bin')}",
    }

    def run(line, folder):
        return wine.run(f"{line} 2>&1", cwd=folder, env=env).stdout

    follow_line_by_line(page, on_d, run)


def planish_in(folder, *arguments):
    with contextlib.chdir(folder):
        return planish(*arguments)
