"""The repository's own GitHub workflows pass actionlint."""

import shutil
import subprocess

import pytest

from tests.driver import REPOSITORY, edit, needs

WORKFLOWS = sorted((REPOSITORY / ".github/workflows").iterdir())


def lint(path):
    return subprocess.run([needs("actionlint"), path], capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("workflow", WORKFLOWS, ids=lambda path: path.name)
def test_a_workflow_passes_until_it_is_broken(workflow):
    copy = shutil.copy(workflow, ".")
    passed = lint(copy)
    assert (passed.returncode, passed.stdout) == (0, "")
    edit(copy, "runs-on:", "runs-in:")
    assert "runs-in" in lint(copy).stdout
