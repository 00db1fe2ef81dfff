"""Rules about the source itself, beside the layers that `lint-imports` enforces."""

import re
from graphlib import TopologicalSorter

import grimp
import pytest

from tests.driver import REPOSITORY
from toolchain.tasks import known_tools


def test_no_modules_import_each_other():
    graph = grimp.build_graph("toolchain", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 200


@pytest.mark.parametrize(
    ("pattern", "module"),
    [
        (r"\._runner\b|from nox[. ]", "tasks/noxfile/private_nox.py"),
        (r"wasmtime[\w.]*\._|from wasmtime.* import _", "rehearsal/private_wasmtime.py"),
        (r"import.*FileLock|fcntl|msvcrt\.locking", "base/locks.py"),
        (r"""["'](node_modules|pyvenv\.cfg|__pycache__)["' ]""", "tasks/known_tools.py"),
    ],
)
def test_special_knowledge_stays_in_one_module(pattern, module):
    package = REPOSITORY / "toolchain"
    searched = package / "tasks" if "known_tools" in module else package
    knowing = [file for file in searched.rglob("*.py") if re.search(pattern, file.read_text("utf-8"))]
    assert knowing == [package / module]


def test_every_role_of_a_known_tool_has_a_row_with_a_reason():
    assert {row.role for row in known_tools.TABLE if row.names and row.reason} == set(known_tools.Role)
    assert all(row.reason for row in known_tools.TABLE)
