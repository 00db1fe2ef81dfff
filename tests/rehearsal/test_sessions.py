"""Guests written in Python, which take seconds to build and to compile."""

import runpy
import shutil
import subprocess
import sysconfig
from contextlib import chdir, closing
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, edit, needs, planish, report, save
from tests.rehearsal.conftest import bundle, rehearse
from toolchain.a2ui import client
from toolchain.bundle import compiler
from toolchain.rehearsal.host import Host
from toolchain.wit.component import read_component
from toolchain.wit.sources import load_world

pytestmark = pytest.mark.slow


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A project with the Sessions bundle, whose guest is built."""
    root = tmp_path_factory.mktemp("sessions")
    for folder in ("surfaces", "bundles/agents"):
        shutil.copytree(REPOSITORY / folder, root / folder)
    save(root / "planish.toml", "models = false\ngoldens = false\n")
    with chdir(root):
        runpy.run_path(str(REPOSITORY / "bundles/build_guests.py"))["main"](["agents"])
    return root


@pytest.fixture
def sessions(built, monkeypatch):
    monkeypatch.chdir(built)
    monkeypatch.setenv("PLANISH_CACHE", str(built / "cache"))


def test_the_guest_has_the_exports_of_its_wit(built):
    exports = read_component((built / "build/agents.wasm").read_bytes(), "agents.wasm").exports
    own = load_world(built / "bundles/agents/wit", "agents").exports
    assert {name: function for name, function in exports.items() if ":" in name} == own


def test_every_scenario_passes_and_a_second_rehearsal_compiles_nothing(sessions):
    shutil.rmtree("cache", ignore_errors=True)
    runs = [report("rehearse"), report("rehearse")]
    assert [(run.diagnostics, run.json["compiled"]) for run in runs] == [([], 1), ([], 0)]
    assert len(runs[0].json["scenarios"]) == len(list(Path("bundles/agents").glob("*.scenario.toml"))) > 0
    wrong = shutil.copy("bundles/agents/transcript.scenario.toml", "bundles/agents/wrong.toml")
    edit(wrong, 'text = "Run the tests"', 'text = "Finished"')
    assert [found["observed"] for found in report("rehearse", wrong).diagnostics] == ['"Run the tests"']


def test_approve_in_the_real_client_reaches_the_real_component(built, tmp_path, monkeypatch):
    needs("node")
    monkeypatch.chdir(built)
    assert planish("bundle", "pack", "--out", tmp_path).status == 0
    with closing(Host(compiler.Compiler())) as host:
        with monkeypatch.context() as patch:
            patch.setenv("PLANISH_CACHE", str(built / "cache"))
            assert host.install(tmp_path / "bearpunch.agents-0.1.0.zip").outcome == "ok"
        _, view = host.open("sessions.main")
        host.call("create", ["coder", "manual"])
        host.call("request", ["s1", "a", "Run the tests"])

        def screen():
            (played,) = client.play([client.Payload(list(host.render(view).messages))])
            assert played.diagnostics == []
            return " ".join(played.texts), [
                a for a in played.actions if a.get("action", a)["name"] == "approve"
            ]

        before, (approve,) = screen()
        host.take_effects()
        assert host.act(view, approve).outcome == "ok"
        effects = host.take_effects()
        assert (effects.calls, effects.events) == (1, ["sessions.main"])
        assert effects.log == ["s1: allowed Run the tests"]
        after, buttons = screen()
    words = ("Needs approval", "Working", "Nothing is waiting")
    assert [word in before for word in words] == [True, False, False]
    assert ([word in after for word in words], buttons) == ([False, True, True], [])


CURIOUS = """
import os, socket, time, wit_world

class WitWorld(wit_world.WitWorld):
    def attempt(self, code):
        try:
            return repr(eval(code))
        except OSError as error:
            return type(error).__name__
"""


def test_a_guest_with_all_of_wasi_gets_no_file_environment_socket_or_timer(lamp, tmp_path):
    save("w.wit", "package a:b; world w { export attempt: func(code: string) -> string; }")
    save("curious.py", CURIOUS)
    program = Path(sysconfig.get_path("scripts"), "componentize-py")
    subprocess.run([program, "-d", "w.wit", "componentize", "curious", "-o", "c.wasm"], check=True)
    bundle("curious", Path("c.wasm").read_bytes())
    attempts = {
        f"open('{(tmp_path / 'w.wit').as_posix()}').read()": 'returns = "FileNotFoundError"',
        "open('new', 'w')": 'returns = "FileNotFoundError"',
        "os.environ.get('PLANISH_TRACEBACK')": 'returns = "None"',
        "time.time() > 0 and time.monotonic() > 0 and len(os.urandom(4))": 'returns = "4"',
        "socket.socket()": 'expect = "trap"\nreason = "the import `wasi:sockets/"',
        "time.sleep(5)": 'expect = "trap"\nreason = "the import `wasi:clocks/monotonic-clock"',
        "bytes(300 << 20)": 'expect = "trap"',
        "os.write(2, b'zq7x' * 1000) * os.write(2, b'zq7x' * 100 + bytes([10])) / 0": "",
    }
    steps = (f'call = "attempt"\nargs = ["{code}"]\n{expected}' for code, expected in attempts.items())
    (found,) = rehearse(*steps, install="curious").diagnostics
    assert "the guest wrote: ZeroDivisionError: division by zero" in found["notes"]
    # The line that was cut could have ended in a part of a secret.
    assert "zq7x" not in "".join(found["notes"])
