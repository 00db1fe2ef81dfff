"""How a task is started on Windows, what it gets, and how it ends."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.driver import planish, save
from tests.windows_console import in_console
from toolchain.base import git, programs
from toolchain.cli.transcript import ending_on_signals
from toolchain.tasks.execute.processes.launch import NOT_STARTED, Launch
from toolchain.tasks.execute.processes.pool import Processes

pytestmark = pytest.mark.windows

PYTHON = [sys.executable, "-I", "-S"]
ECHO = f'@"{sys.executable}" -I -S -c "import json, sys; print(json.dumps(sys.argv[1:]))" %*\r\n'
# The grandchild's parent is gone before the task goes on, so no walk of the process tree would find it.
FAMILY = """
import os, subprocess, sys, time
os.chdir({folder!r})
role = sys.argv[1]
again = [sys.executable, "-I", "-S", __file__]
if role == "grandchild":
    with open("held", "w"):
        open("born", "w").close()
        time.sleep(600)
elif role == "child":
    subprocess.Popen([*again, "grandchild"], creationflags=subprocess.DETACHED_PROCESS)
else:
    subprocess.run([*again, "child"])
    while not os.path.exists("born"):
        time.sleep(0.02)
    open("ready", "w").close()
    time.sleep(float(role))
"""


def run(*argv, timeout=None, **variables):
    printed = []
    launch = Launch(list(argv), os.getcwd(), {**os.environ, **variables}, timeout)
    with closing(Processes()) as processes:
        ended = processes.run(launch, lambda _, chunk: printed.append(chunk))
    return ended, b"".join(printed).decode().strip()


def family(seconds):
    return [*PYTHON, str(save("family.py", FAMILY.format(folder=os.getcwd()))), str(seconds)]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def grandchild_is_gone():
    """Windows removes no file that a process has open."""
    with suppress(PermissionError):
        os.unlink("held")
        return True
    return False


def test_a_task_that_ends_leaves_no_orphan():
    ended, _ = run(*family(0))
    assert (ended.status, ended.timed_out) == (0, False)
    wait_until(grandchild_is_gone)


def test_a_timeout_ends_a_task():
    ended, _ = run(*PYTHON, "-c", "import time; time.sleep(600)", timeout=0.2)
    assert (ended.status, ended.timed_out) == (1, True)


def test_killing_planish_ends_every_descendant():
    command = [sys.executable, "-m", "toolchain", "exec", "--input", "family.py", "--", *family(600)]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: Path("ready").exists() or process.poll() is not None)
            assert not grandchild_is_gone()
        finally:
            process.kill()
    wait_until(grandchild_is_gone)


def test_ctrl_c_ends_the_run_and_every_descendant():
    status, text = in_console("exec", "--input", "family.py", "--", *family(600), until="ready", piped=True)
    assert (status, "error[system/interrupted]" in text) == (130, True)
    wait_until(grandchild_is_gone)


def test_ctrl_break_acts_as_ctrl_c():
    with pytest.raises(KeyboardInterrupt), ending_on_signals():
        signal.raise_signal(signal.SIGBREAK)


@pytest.mark.parametrize(
    "arguments",
    [
        ["a&ver", "a|ver", ">out", "<in", "(a)", "^", "a^&b", "!PATH!", "a,b;c=d"],
        ["", " ", "a b\\", "a\\\\", "我的"],
        ['a"b', "x&ver", '"&ver&"', 'a\\"b', '"'],
    ],
    ids=["operators", "spaces", "quotes"],
)
def test_the_arguments_of_a_script_stay_text(arguments):
    save("R&D (new)/echo.cmd", ECHO)
    ended, printed = run("R&D (new)/echo", *arguments)
    assert (ended.status, json.loads(printed)) == (0, arguments)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["a\nver"], "cut an argument at its line break"),
        (["a\rb"], "cut an argument at its line break"),
        (["%path%"], "replace `%path%` with that variable's value"),
        (["5%x%PATH:~0,1%"], "replace `%PATH%` with that variable's value"),
        (["%CMDCMDLINE:~-1%&ver"], "replace `%CMDCMDLINE%` with that variable's value"),
        (["%PATH:a", "b=c%"], "replace `%PATH%` with that variable's value"),
    ],
)
def test_what_cannot_be_quoted_is_refused(arguments, reason):
    save("echo.BAT", ECHO)
    ended, printed = run("./echo.BAT", *arguments)
    assert (ended.status, printed) == (NOT_STARTED, f"cannot run `./echo.BAT`: cmd.exe would {reason}")


def test_a_percent_sign_that_names_no_variable_is_handed_on():
    line, _ = programs.command([str(save("echo.cmd", ECHO).resolve()), "a%20b%20c"])
    assert line.endswith(' "a%20b%20c""')


def test_a_program_is_found_on_the_path_of_the_task_by_its_ending():
    for file in ("tool.cmd", "first/tool", "first/tool.js", "second/tool.cmd", "second/tool.bat"):
        save(file, f"@echo {file}\r\n")
    path = f'{Path("first").resolve()};;"{Path("second").resolve()}"'
    assert run("tool", PATH=path, PATHEXT=".JS;.CMD;.BAT")[1] == "second/tool.cmd"
    assert run("tool", PATH=path, PATHEXT=".BAT;.CMD")[1] == "second/tool.bat"
    assert run("tool", PATH="first")[1] == "cannot run `tool`: no such program"
    assert run("./tool")[1] == "tool.cmd"


def test_planish_takes_none_of_its_own_programs_from_the_working_folder(monkeypatch):
    for name in ("git", "node", "npm"):
        save(f"{name}.cmd", "@echo planted\r\n")
    monkeypatch.setenv("PATH", ".;")
    assert [programs.find(name) for name in ("git", "node", "npm")] == [None] * 3
    assert git.ask(Path.cwd(), "status") is None


def test_a_session_starts_programs_by_the_same_rules(monkeypatch):
    save("tools/echoed.cmd", ECHO)
    save("echoed.cmd", "@echo planted\r\n")
    monkeypatch.setenv("PATH", f"{Path('tools').resolve()};{os.environ['PATH']}")
    save(
        "noxfile.py",
        "import nox\n"
        "@nox.session(venv_backend='none')\n"
        "def t(session):\n"
        """    session.run('echoed', 'a"b', 'x&ver')\n"""
        "    session.run('echoed', 'a\\nver')\n",
    )
    result = planish("run", "t")
    assert result.status == 1
    assert json.dumps(['a"b', "x&ver"]) in result.stdout
    assert "cmd.exe would cut an argument at its line break" in result.stdout


def test_a_task_gets_what_windows_programs_need_and_declares_names_in_any_case(monkeypatch):
    for name in ("MINE", "FAMILY_ONE", "HIDDEN", "NPM_CONFIG_UPDATE_NOTIFIER"):
        monkeypatch.setenv(name, "set")
    script = save("show.py", "import json, os; print(json.dumps(dict(os.environ)))")
    declared = ["--env", "mine", "--env", "family_*", "--env", "Npm_Config_Update_Notifier"]
    got = planish("exec", "--input", script, *declared, "--", *PYTHON, script).json
    assert {name for name in got if got[name] == "set"} == {
        "MINE",
        "FAMILY_ONE",
        "NPM_CONFIG_UPDATE_NOTIFIER",
    }
    for name in ("SYSTEMROOT", "WINDIR", "USERNAME", "PROCESSOR_ARCHITECTURE", "PROGRAMFILES(X86)"):
        assert got[name] == os.environ[name]
