"""Everything that a result depends on enters the key, and a task's options are declared once."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.driver import REPOSITORY, Run, planish, save
from tests.tasks.driver import execute, noxfile, only, run, shell
from toolchain import nox
from toolchain.base.diagnostics import Findings
from toolchain.tasks.cache import fingerprint
from toolchain.tasks.execute import run as running
from toolchain.tasks.graph.options import OPTIONS
from toolchain.tasks.graph.task import Isolation, Plan, Task, TaskKind
from toolchain.tasks.state.checkout import Checkout

TASK = Task("t", argv=("sh", "-c", "echo > out; echo > ../out"), inputs=("in",), outputs=("out",))
# None of these changes which files the task sees, so only the field itself can cause the rerun.
OTHER_VALUES = {
    "name": "u",
    "kind": TaskKind.PLAIN,
    "argv": (*TASK.argv, "more"),
    "inputs": ("in", "!none"),
    "corpora": ("!none",),
    "outputs": ("out", "!none"),
    "committed": True,
    "requires": ("other",),
    "env": ("UNSET",),
    "passenv": ("UNSET",),
    "tools": ("none",),
    "scratch": ("warm",),
    "cwd": "sub",
    "timeout": 60.0,
    "isolation": Isolation.TREE,
    "cache": False,
    "aliases": ("alias",),
    "tags": ("tag",),
    "line": 7,
}


def outcome_of(task):
    checkout = Checkout(".", os.environ)
    plan = Plan(checkout.root, {task.name: task, "other": Task("other", argv=("true",))}, "noxfile.py")
    opened = running.Opened(plan, checkout)
    return running.run(opened, [task.name], running.Options(), Findings(), lambda _: None)[0]


@pytest.mark.observer
@pytest.mark.parametrize("field", Task._fields)
def test_each_field_of_a_task_causes_a_rerun_unless_it_is_excused(field):
    save("in", ""), save("sub/file", "")
    first = outcome_of(TASK)
    assert (first.status, outcome_of(TASK).status) == ("ran", "cached")
    changed = outcome_of(TASK._replace(**{field: OTHER_VALUES[field]}))
    is_excused = field in ("aliases", "tags", "line")
    assert (changed.status == "cached", changed.fingerprint.key == first.fingerprint.key) == (is_excused,) * 2


def test_another_platform_causes_a_rerun(monkeypatch):
    execute("true")
    monkeypatch.setattr(fingerprint, "_platform", lambda: "another")
    assert only(execute("true")) == ("ran", ["changed the platform"])


def test_another_python_causes_a_session_to_rerun(monkeypatch):
    noxfile("@task(python=False)\ndef t(session): ...")
    run()
    monkeypatch.setattr(sys, "version", "another")
    assert only(run()) == ("ran", ["changed the Python that runs nox"])


def test_a_change_to_planish_itself_causes_a_rerun(tmp_path):
    package = shutil.copytree(REPOSITORY / "toolchain", tmp_path / "own/toolchain")
    code = f"import sys; sys.path.insert(0, {str(package.parent)!r}); from toolchain.cli import main; main()"

    def step():
        words = [sys.executable, "-c", code, "exec", "--format=json", "true"]
        return only(Run(0, subprocess.run(words, capture_output=True, text=True).stdout, ""))

    assert [step()[0], step()[0]] == ["ran", "cached"]
    for module in ("nox.py", "base/atomic.py", "gate/ledger.py", "tasks/observe/linux/tracer.py"):
        with open(package / module, "a") as stream:
            stream.write("# edited\n")
        assert step() == ("ran", ["changed Planish itself"])


def test_each_option_is_a_field_a_typed_keyword_and_a_row_of_the_manual():
    not_options = {"name", "kind", "argv", "requires", "aliases", "tags", "line"}
    of_nox = {"requires", "tags", "default", "allow_parallel", "description"}
    assert set(OPTIONS) == set(Task._fields) - not_options == set(nox.CommandOptions.__annotations__) - of_nox
    manual = (REPOSITORY / "docs/reference/tasks.md").read_text()
    described = {name for cell in re.findall(r"(?m)^\|(.*?)\|", manual) for name in re.findall(r"\w+", cell)}
    assert {*nox.CommandOptions.__annotations__, *nox.SessionOptions.__annotations__} - described == {"py"}
    flags = [option.flag for option in OPTIONS.values() if option.flag]
    usage = planish("exec", "--help").stdout
    assert [flag for flag in flags if f"`{flag}`" not in manual or flag not in usage] == []


@pytest.mark.parametrize("seconds", [0, -1, 1e9])
def test_a_noxfile_and_exec_refuse_the_same_time_outs(seconds):
    noxfile(shell("true", timeout=seconds))
    for done in (run(), execute("true", f"--timeout={seconds}")):
        assert done.errors[0][1].endswith("`timeout` must be a positive number of seconds")
