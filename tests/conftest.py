import compileall
import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from tests import wine
from tests.driver import REPOSITORY, planish, save

# A shell starts a background job deaf to Ctrl-C, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--first-cases", action="store_true", help="Run only the first case of each test.")


def pytest_configure(config):
    # Tests start Planish some thousand times. Under PYTHONDONTWRITEBYTECODE each would compile it anew.
    if config.getoption("numprocesses", None):
        compileall.compile_dir(REPOSITORY / "toolchain", quiet=2)


def pytest_collection_modifyitems(config, items):
    if config.getoption("--first-cases"):
        first = {}
        for item in items:
            first.setdefault(item.nodeid.partition("[")[0], item)
        items[:] = first.values()


def pytest_runtest_setup(item):
    if item.get_closest_marker("posix") and os.name != "posix":
        pytest.skip("particular to POSIX")
    if item.get_closest_marker("windows") and os.name != "nt":
        pytest.skip("particular to Windows")


@pytest.fixture(scope="session")
def caches(tmp_path_factory):
    """One folder for the caches of all tests, since `mktemp` lists its parent on every call."""
    return tmp_path_factory.mktemp("caches")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, caches, monkeypatch):
    """Each test starts in an empty folder, apart from the user's git settings."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLANISH_TRACEBACK", "1")
    monkeypatch.setenv("PLANISH_CACHE", tempfile.mkdtemp(dir=caches))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    for name in (
        "GIT_DIR",
        "GIT_INDEX_FILE",
        "GIT_WORK_TREE",
        "GITHUB_WORKSPACE",
        "PLANISH_ISOLATION",
        "PLANISH_REMOTE_CACHE",
    ):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def _no_waiting_for_the_disk(monkeypatch):
    """Only a loss of power could show that a file was not synced. A test of syncing counts the calls."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def examples(tmp_path):
    """The working directory holds a copy of the nine examples, as a project of its own."""
    for folder in ("models", "surfaces"):
        shutil.copytree(REPOSITORY / folder, tmp_path / folder)
    save("planish.toml", "goldens = false\nbundles = false\n")
    assert planish("build").status == 0
    return tmp_path


@pytest.fixture
def on_d():
    """An empty folder on Wine's drive D:, by its Linux path."""
    assert wine.READY.exists(), "set Wine up first: python3 run.py python .ci/wine.py"
    with tempfile.TemporaryDirectory(dir=wine.D) as folder:
        yield Path(folder)


@pytest.fixture(scope="session")
def corpora():
    folder = REPOSITORY.parent / "shared" / "corpora"
    assert folder.is_dir(), f"the third-party corpora are missing from {folder}"
    return folder
