import pytest

from tests.tasks.observing import _observable  # noqa: F401
from tests.tasks.remotes import machine  # noqa: F401


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch, _own_folder):
    """The working directory is an empty project, so that `..` can hold a corpus or a second checkout."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path / "project"


@pytest.fixture(params=[pytest.param("observe", marks=pytest.mark.observer), "tree"])
def isolation(request, monkeypatch):
    """The test runs once in each isolation."""
    monkeypatch.setenv("PLANISH_ISOLATION", request.param)
    return request.param
