"""A standing spares a task its look-up, and never gives another verdict than the look-up would."""

import os
import shutil
from pathlib import Path
from unittest import mock

import pytest

from tests.driver import save
from tests.tasks.driver import noxfile, only, run, shell, statuses
from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.state.states import await_tick_after, clock

pytestmark = pytest.mark.observer

SCRIPT = """echo said; tool; ls . src src/deep; test -e optional; mkdir -p out/empty; cat src/a > out/a
chmod 600 out/a; echo left > leftover; echo $WORD"""


def store(part):
    return Path(os.environ["PLANISH_CACHE"], part)


def looked_up(*arguments):
    """Run, and return the result with the names of the tasks that were looked up."""
    with mock.patch.object(Freshness, "look_up", autospec=True, side_effect=Freshness.look_up) as look_up:
        done = run(*arguments)
    return done, {call.args[1].name for call in look_up.call_args_list}


def settle():
    """Run until every task has a standing. A file that is as new as the clock gives none."""
    for _ in range(4):
        await_tick_after(clock())
        done, names = looked_up()
        if not names:
            return done
    raise AssertionError(f"no standing for {names}")


@pytest.fixture
def standing(monkeypatch, tmp_path):
    save("src/a", "one")
    save("src/deep/b", "two")
    save("../bin/tool", "#!/bin/sh\n").chmod(0o755)
    os.mkdir("../first")
    monkeypatch.setenv("PATH", f"{tmp_path}/first:{tmp_path}/bin:{os.environ['PATH']}")
    noxfile(shell(SCRIPT, inputs=["src"], outputs=["out"], env=["WORD"]))
    done = settle()
    assert (only(done), "said\n" in done.stderr) == (("cached", []), True)


def edit_keeping_size_and_time():
    status = os.stat("src/a")
    save("src/a", "six")
    os.utime("src/a", ns=(status.st_atime_ns, status.st_mtime_ns))


def damage(part):
    for file in store(part).iterdir():
        if b"said" in file.read_bytes() or b"out/a" in file.read_bytes():
            file.write_bytes(file.read_bytes()[:-1] + b"?")


CHANGES = {
    "an input": (edit_keeping_size_and_time, "ran"),
    "a new input": (lambda: save("src/deep/c", ""), "ran"),
    "an empty folder in a listing": (lambda: os.mkdir("src/deep/new"), "ran"),
    "a name beside the outputs": (lambda: save("other", ""), "ran"),
    "a file that was missing": (lambda: save("optional", ""), "ran"),
    "a tool": (lambda: save("../bin/tool", "#!/bin/sh\n:\n"), "ran"),
    "a tool earlier on PATH": (lambda: shutil.copy("../bin/tool", "../first/tool"), "ran"),
    "a variable": (lambda: os.environ.update(WORD="new"), "ran"),
    "the definition": (lambda: noxfile(shell(f"{SCRIPT};", inputs=["src"], outputs=["out"])), "ran"),
    "a leftover": (lambda: os.unlink("leftover"), "ran"),
    "the entry": (lambda: damage("ac"), "ran"),
    "the log": (lambda: damage("cas"), "ran"),
    "an output": (lambda: os.unlink("out/a"), "cached"),
    "an empty output folder": (lambda: os.rmdir("out/empty"), "cached"),
    "the mode of an output": (lambda: os.chmod("out/a", 0o644), "cached"),
}


@pytest.mark.slow
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_ends_the_standing(standing, change):
    make, status = CHANGES[change]
    with mock.patch.dict(os.environ):
        make()
        done, names = looked_up()
    assert (statuses(done), names) == ({"t": status}, {"t"})
    assert (os.stat("out/a").st_mode & 0o777, os.path.isdir("out/empty")) == (0o600, True)


def test_an_edit_costs_only_its_own_tasks_a_look_up(monkeypatch):
    monkeypatch.setattr("toolchain.tasks.cache.standing._MEMO_BYTES_FOR_A_FORK", 1)
    for name in "ab":
        save(f"{name}/in", name)
    noxfile("".join(shell(f"cp {n}/in {n}/out", n, inputs=[f"{n}/in"], outputs=[f"{n}/out"]) for n in "ab"))
    settle()
    save("a/in", "new")
    done, names = looked_up()
    assert (statuses(done), names) == ({"a": "ran", "b": "cached"}, {"a"})


def test_what_an_earlier_task_writes_in_this_run_ends_the_standing():
    save("in", "old")
    writer = shell("cp in made", "writer", inputs=["in"], outputs=["made"])
    noxfile(writer + shell("cp made out", "reader", inputs=["made"], outputs=["out"]))
    settle()
    save("in", "new")
    assert statuses(run("-j2")) == {"writer": "ran", "reader": "ran"}
    assert Path("out").read_text() == "new"


def test_a_leftover_matters_only_to_the_standings_of_tasks_whose_inputs_hold_it():
    save("a/in", "one")
    save("b/in", "")
    maker = shell("touch a/$(cat a/in).map", "maker", inputs=["a/in"])
    noxfile(maker + shell("true", "near", inputs=["a"]) + shell("true", "far", inputs=["b"]))
    settle()
    save("a/in", "two")
    assert looked_up("-j1")[1] == {"maker", "near"}
    settle()
    # With the ledger gone, the file is the user's, and so it is an input.
    shutil.rmtree(".planish")
    assert statuses(run("near", "far")) == {"near": "ran", "far": "cached"}


def test_a_standing_counts_as_a_use_for_pruning():
    noxfile(shell("true"))
    settle()
    for file in store("ac").iterdir():
        os.utime(file, (1, 1))
    assert looked_up()[1] == set()
    assert min(file.stat().st_mtime for file in store("ac").iterdir()) > 1


@pytest.mark.parametrize("reads", ["shared/file", "test -e shared/flag"], ids=["an input", "a fact"])
def test_a_task_replayed_beside_an_earlier_writer_is_done_again(reads):
    save("in", "old")
    save("shared/file", "old")
    is_input = reads == "shared/file"
    writes = "cp in shared/file" if is_input else "touch shared/flag"
    reader = f"cat {reads} > out" if is_input else f"if {reads}; then echo -n new; fi > out"
    noxfile(
        shell(f"if grep -q new in; then {writes}; fi", "writer", inputs=["in"])
        + shell(reader, "reader", inputs=[reads] if is_input else [], outputs=["out"])
    )
    settle()
    save("in", "new")
    done = run("-j2")
    assert statuses(done)["reader"] == "ran"
    assert Path("out").read_text() == "new"


@pytest.mark.parametrize(
    ("written", "read", "jobs"),
    [
        pytest.param("real/file", "link/file", 1, id="through a link to its folder"),
        pytest.param("real/file", "link/file", 2, id="through a link to its folder, side by side"),
        pytest.param("real/file", "link", 2, id="in a linked folder, side by side"),
        pytest.param("real/file", "twin", 1, id="by a hard link"),
        pytest.param("real/file", "twin", 2, id="by a hard link, side by side"),
        pytest.param("../far/file", "../far/file", 1, id="outside the checkout"),
        pytest.param("../far/file", "../far", 2, id="outside the checkout, side by side"),
    ],
)
def test_a_write_by_an_earlier_task_counts_under_any_name(written, read, jobs):
    for path in ("in", written):
        save(path, "old")
    os.symlink("real", "link")
    os.link(written, "twin")
    noxfile(
        shell(f"if grep -q bad in; then cat in > {written}; fi", "writer", inputs=["in"])
        + shell(f"! grep -R bad {read}", "reader", corpora=[read])
    )
    for _ in range(2):
        await_tick_after(clock())
        assert run("-j1").status == 0
    save("in", "bad")
    assert statuses(run(f"-j{jobs}")) == {"writer": "ran", "reader": "failed"}


def test_a_restored_output_counts_for_a_task_that_reads_it_through_a_link():
    os.symlink("real", "link")
    noxfile(
        shell("mkdir -p real; cp in real/file", "writer", inputs=["in"], outputs=["real/file"])
        + shell("! grep bad link/file", "reader", inputs=["link/file"])
    )
    for text in ("bad", "old", "old"):
        save("in", text)
        await_tick_after(clock())
        run("-j1")
    save("in", "bad")
    assert statuses(run("-j1")) == {"writer": "cached", "reader": "failed"}
