"""Whatever happened in a checkout, a run gives what a plain run in a clean copy gives, and loses nothing.

Each seed is one history. `HISTORIES=100-200 pytest tests/tasks/test_histories.py` tries others.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.driver import commit, git, save, slow, snapshot
from tests.tasks.driver import noxfile, run, shell, statuses, until

pytestmark = pytest.mark.observer

BY_TIME = 'mkdir -p {0}; for f in src/*; do o={0}/${{f#*/}}; [ $o -nt $f ] || cp $f $o; all="$all $o"; done'
INCREMENTAL = """mkdir -p lib; now=$(cksum src/*)
[ "$(cat lib.tsbuildinfo)" = "$now" ] || { cp src/* lib; echo "$now" > lib.tsbuildinfo; }"""
SHARING = "mkdir -p tmp; cat {0} > tmp/report; sleep 0.02; ! grep bad tmp/report"
TASKS = {
    "generate": (
        "mkdir -p gen; cmp -s schema gen/api || cp schema gen/api",
        {"inputs": ["schema"], "outputs": ["gen"], "committed": True},
    ),
    "lint": ("! grep -r bad gen", {"inputs": ["gen"]}),
    "make": (BY_TIME.format("obj") + "; ! grep bad $all", {"inputs": ["src"], "outputs": ["obj"]}),
    "warm": (
        BY_TIME.format("build") + "; cat $all > program",
        {"inputs": ["src"], "outputs": ["program"], "scratch": ["build"]},
    ),
    "compile": (INCREMENTAL, {"inputs": ["src"], "outputs": ["lib"]}),
    "test": ("! grep bad lib/a", {"requires": ["compile"]}),
    "pack": ("rm -rf dist; mkdir dist; cp src/* dist", {"inputs": ["src"], "outputs": ["dist"]}),
    "bundle": ("cat src/* > app; cksum src/* > app.map", {"inputs": ["src"], "outputs": ["app"]}),
    "one": (SHARING.format("src/a"), {"inputs": ["src/a"]}),
    "other": (SHARING.format("schema"), {"inputs": ["schema"]}),
}
GROUPS = [
    ["generate", "lint"],
    ["make"],
    ["warm"],
    ["compile", "test"],
    ["pack"],
    ["bundle"],
    ["one", "other"],
]
BUILT = ["obj", "build", "program", "lib", "lib.tsbuildinfo", "dist", "app", "app.map", "tmp"]
FOLDERS = {"make": "obj", "warm": "build", "compile": "lib", "pack": "dist"}
OUTPUTS = {"make": "obj/a", "warm": "program", "compile": "lib/a", "pack": "dist/a", "bundle": "app"}
LEFTOVERS = {"warm": "build/a", "compile": "lib.tsbuildinfo", "bundle": "app.map", "one": "tmp/report"}


def plainly(name, folder="."):
    return subprocess.run(["sh", "-c", TASKS[name][0]], cwd=folder, capture_output=True).returncode == 0


def others_work_here():
    for process in set(filter(str.isdigit, os.listdir("/proc"))) - {str(os.getpid())}:
        with suppress(OSError):
            if os.readlink(f"/proc/{process}/cwd") == os.getcwd():
                return True
    return False


class History:
    """A checkout with some of the tasks, and the things that its user does."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = [name for group in self.random.sample(GROUPS, 3) for name in group]
        self.written = {}
        """Each text that the user wrote outside the sources, and where."""
        self.unknown = set()
        """What was built where Planish could not note it. It may stay, as the user's."""
        declared = sorted(self.names, key=lambda name: name != "lint")
        noxfile("".join(shell(TASKS[name][0], name, **TASKS[name][1]) for name in declared))
        if self.random.random() < 0.5:
            save(".gitignore", "\n".join(BUILT))
        for path in ("src/a", "src/b", "schema", "gen/api"):
            save(path, "first\n")
        commit()
        git("branch", "side")
        self.branches = ["main", "side"]

    def edit(self):
        path = self.random.choice(["src/a", "src/a", "src/b", "src/c", "schema"])
        save(path, self.random.choice(["first\n", "other\n", "third\n", "bad!!\n"]))
        if self.random.random() < 0.3:
            os.utime(path, (1e9, 1e9))

    def remove_a_source(self):
        Path(self.random.choice(["src/b", "src/c"])).unlink(missing_ok=True)

    def build_by_hand(self):
        name = self.random.choice(self.names)
        self.forget(lambda path: name in self.writers_of(path))
        plainly(name)
        self.unknown.update(snapshot())

    def try_a_source_by_hand(self):
        save("src/trial", "trial\n")
        self.build_by_hand()
        os.unlink("src/trial")

    def clean(self):
        doomed = self.random.choice([*BUILT, ".planish/tasks"])
        self.forget(lambda path: Path(path).is_relative_to(doomed))
        subprocess.run(["rm", "-rf", doomed], check=True)
        if doomed not in BUILT:
            self.forget(lambda path: path in LEFTOVERS.values())
            self.unknown.update(snapshot())

    def switch_branch(self):
        git("add", "src")
        git("commit", "-qa", "--allow-empty", "-m", "Save")
        self.branches.reverse()
        git("checkout", "-qf", self.branches[0])

    def write_a_note(self):
        self.write_among(f"{folder}/note" for name, folder in FOLDERS.items() if name in self.names)

    def edit_an_output(self):
        self.write_among(path for name, path in OUTPUTS.items() if name in self.names)

    def edit_a_leftover(self):
        # Only a run that has seen a task write an undeclared file knows to keep a copy of it.
        if name := self.random.choice([None, *(name for name in self.names if name in LEFTOVERS)]):
            self.run("--force", *sorted(self.writers_of(LEFTOVERS[name])))
            self.write_among([LEFTOVERS[name]])

    def kill_a_run(self):
        with self.running() as process:
            process.send_signal(self.random.choice([9, 9, 2]))
        # Its tasks end a moment after it, and may write until then.
        until(lambda: not others_work_here())
        self.unknown.update(snapshot())
        # A committed file that was left half-written looks like an edit, and Planish would refuse to go on.
        if snapshot("gen") == {"api": b""}:
            save("gen/api", Path("schema").read_bytes())

    def save_during_a_run(self):
        with self.running():
            if "make" in self.names and Path("obj").is_dir():
                self.write_among([f"obj/saved-{self.random.random()}"])
            self.edit()

    def run(self, *arguments):
        arguments = arguments or self.random.choice([(), (), (self.random.choice(self.names),)])
        done = run(f"-j{self.random.choice([1, 2, 4])}", *arguments)
        clean = Path("../clean")
        shutil.rmtree(clean, ignore_errors=True)
        for folder in ("src", "gen"):
            shutil.copytree(folder, clean / folder)
        shutil.copy("schema", clean)
        print(arguments, [(it["name"], it["status"], it["reasons"]) for it in done.json["tasks"]], done.codes)
        passed = {name: status in ("ran", "cached") for name, status in statuses(done).items()}
        assert passed == {name: plainly(name, clean) for name in TASKS if name in passed}, done.errors
        assert (done.status == 0) == all(passed.values())
        here, there = snapshot(), snapshot(clean)
        for name in filter(passed.get, passed):
            outputs = tuple(TASKS[name][1].get("outputs", ()))
            made = {path for path in (*here, *there) if path.split("/")[0] in outputs}
            # `pack` clears its folder, so no old product may stay there.
            excused = {*self.written.values(), *(() if name == "pack" else self.unknown)} - there.keys()
            assert {it: here.get(it) for it in made - excused} == {it: there.get(it) for it in made - excused}
        if passed.get("bundle") and "app.map" in here:
            assert here["app.map"] == there["app.map"]
        assert {text: path for text, path in self.written.items() if text not in here.values()} == {}

    def running(self):
        """A run in another process, at some moment after its first task was taken up."""
        for lock in Path(".planish").glob("*.lock"):
            lock.unlink()
        argv = [sys.executable, "-m", "toolchain", "run", "--force", f"-j{self.random.choice([1, 4])}"]
        process = subprocess.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None and not any(Path(".planish").glob("*.lock")):
            time.sleep(0.002)
        time.sleep(self.random.random() * 0.15)
        return process

    def write_among(self, candidates):
        if candidates := list(candidates):
            path = self.random.choice(candidates)
            text = f"by hand {self.random.random()}\n".encode()
            self.forget(path.__eq__)
            print(path, text)
            save(path, text)
            self.written[text] = path
            self.unknown.add(path)

    def forget(self, is_doomed):
        """The user is about to destroy what is at some paths. What lies elsewhere by now must still stay."""
        for text, path in list(self.written.items()):
            if is_doomed(path) and Path(path).is_file() and Path(path).read_bytes() == text:
                del self.written[text]

    @staticmethod
    def writers_of(path):
        tables = (FOLDERS, OUTPUTS, LEFTOVERS, {"other": "tmp/report"})
        return {name for table in tables for name, it in table.items() if Path(path).is_relative_to(it)}


STEPS = {
    History.run: 8,
    History.edit: 6,
    History.remove_a_source: 1,
    History.build_by_hand: 3,
    History.try_a_source_by_hand: 2,
    History.clean: 1,
    History.switch_branch: 2,
    History.write_a_note: 2,
    History.edit_an_output: 2,
    History.edit_a_leftover: 1,
    History.kill_a_run: 1,
    History.save_during_a_run: 1,
}


def seeds():
    if chosen := os.environ.get("HISTORIES"):
        return range(*map(int, chosen.split("-")))
    return [0, 1, *slow(2, 3, 4)]


@pytest.mark.parametrize("seed", seeds())
def test_a_run_equals_a_plain_run_in_a_clean_copy_and_loses_nothing(seed):
    history = History(seed)
    for step in [*history.random.choices(list(STEPS), list(STEPS.values()), k=20), History.run]:
        print(step.__name__)
        step(history)
