"""Whatever has changed, a run with memos gives the verdicts and the files of a run without.

Each seed is one history, played in two places. One loses its memos before every run, so it has no
standing and trusts no stamp. `HISTORIES=100-200 pytest tests/tasks/test_standing_agrees.py` tries others.
"""

import os
import random
import shutil
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from unittest import mock

import pytest

from tests.driver import save, slow
from tests.tasks.driver import noxfile, project_files, run, shell, statuses
from toolchain.tasks.state.states import await_tick_after, clock

pytestmark = pytest.mark.observer

# The first two write what the next three read, under names that do not show it.
TASKS = {
    "make": ("mkdir -p real; cp seed real/made", {"inputs": ["seed"], "outputs": ["real/made"]}),
    "spill": ("cmp -s seed ../far/f || cat seed > ../far/f", {"inputs": ["seed"], "corpora": ["../far"]}),
    "linked": ("! grep bad link/made", {"inputs": ["link/made"]}),
    "far": ("! grep bad ../far/f", {"corpora": ["../far/f"]}),
    "twin": ("! grep bad twin", {"inputs": ["twin"]}),
    "pack": (
        "mkdir -p out/empty; cat src/*/* > out/all; chmod 600 out/all; ls src/* > pack.map",
        {"inputs": ["src"], "outputs": ["out"]},
    ),
    "test": ("! grep bad out/all", {"requires": ["pack"]}),
    "glob": ("cat src/*/a > joined", {"inputs": ["src/**/a"], "outputs": ["joined"]}),
    "probe": ("{ ls src/one; test -e flag; echo $?; } > seen", {"outputs": ["seen"]}),
    "tool": ('echo "$(tool) $WORD" > said', {"outputs": ["said"], "env": ["WORD"]}),
}
SOURCES = ["seed", "seed", "seed", "src/one/a", "src/one/b", "src/two/a", "flag", "../far/f"]
BUILT = ["real/made", "out/all", "out/empty", "out/note", "out", "pack.map", "joined", "seen", "said"]
TEXTS = ["old\n", "new\n", "bad\n"]


def declare(ending=""):
    noxfile("".join(shell(script + ending, name, **options) for name, (script, options) in TASKS.items()))


def install(folder, word):
    save(f"../{folder}/tool", f"#!/bin/sh\necho {word}").chmod(0o755)


def remove(path):
    shutil.rmtree(path) if os.path.isdir(path) and not os.path.islink(path) else os.unlink(path)


def edit(pick):
    """Keep the file's size, inode and time."""
    path = Path(pick(SOURCES))
    path.write_text(pick(TEXTS))
    os.utime(path, (1e9, 1e9))


def delete(pick):
    remove(pick([*BUILT, "src/one/b", "flag", "../first/tool", ".planish"]))


def write_among_outputs(pick):
    Path(pick(BUILT)).write_text("by hand\n")


def change_a_mode(pick):
    os.chmod(pick([*BUILT, *SOURCES]), pick([0o700, 0o755]))


def add_a_folder(pick):
    os.mkdir(pick(["src/one/b", "src/three", "flag", "out/note"]))


def swap_folders(pick):
    one, other = pick([("src/one", "src/two"), ("../first", "../second")])
    for old, new in ((one, "../aside"), (other, one), ("../aside", other)):
        os.rename(old, new)


def put_behind_a_link(pick):
    path = pick(["src/one", "src/two/a", "src"])
    if not os.path.islink(path):
        os.rename(path, f"{path}.moved")
        os.symlink(f"{Path(path).name}.moved", path)


def change_a_tool(pick):
    install(pick(["first", "second"]), pick(TEXTS))


def change_a_variable(pick):
    first, second, rest = os.environ["PATH"].split(":", 2)
    os.environ.update(pick([{"WORD": pick(TEXTS)}, {"PATH": f"{second}:{first}:{rest}"}]))


def edit_the_noxfile(pick):
    declare(pick(["", " ", ";"]))


def prune(pick):
    remove(pick(["../store/ac", "../store/cas"]))


def damage_the_memos(pick):
    share = pick([0.1, 0.5, 0.9, 0.99])
    for file in Path("../store/memos").glob("*"):
        os.truncate(file, int(file.stat().st_size * share))


def copy_the_checkout(_):
    here = os.getcwd()
    os.rename(here, "../earlier")
    shutil.copytree(".", here, symlinks=True)
    os.chdir(here)
    remove("../earlier")


CHANGES = {
    edit: 10,
    delete: 3,
    write_among_outputs: 2,
    change_a_mode: 2,
    add_a_folder: 1,
    swap_folders: 2,
    put_behind_a_link: 1,
    change_a_tool: 2,
    change_a_variable: 1,
    edit_the_noxfile: 0.5,
    prune: 0.5,
    damage_the_memos: 0.5,
    copy_the_checkout: 0.5,
}


@contextmanager
def checkout_in(place):
    variables = {
        "PLANISH_CACHE": f"{place}/store",
        "PATH": f"{place}/first:{place}/second:{os.environ['PATH']}",
    }
    for folder in ("checkout", "first"):
        os.makedirs(place / folder)
    with chdir(place / "checkout"), mock.patch.dict(os.environ, variables):
        for path in SOURCES:
            save(path, "old\n")
        os.symlink("real", "link")
        os.link("../far/f", "twin")
        install("second", "old")
        declare()
        yield


def play(seed, place, *, forgetful):
    """The verdicts and the files after each run of one history."""
    chance = random.Random(seed)
    seen = []

    def run_and_look(*names):
        if forgetful:
            shutil.rmtree("../store/memos", ignore_errors=True)
        # A file that is as new as the clock gives no standing.
        await_tick_after(clock())
        verdicts = statuses(run("-j1", *names))
        files = {name: (text, os.stat(name).st_mode) for name, text in project_files().items()}
        seen.append((verdicts, files, os.path.isdir("out/empty")))

    with checkout_in(place):
        run_and_look()
        for _ in range(6):
            run_and_look()
            for change in chance.choices(list(CHANGES), list(CHANGES.values()), k=chance.choice([1, 2])):
                print(len(seen), change.__name__)
                with suppress(FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError):
                    change(chance.choice)
            run_and_look(*chance.choice([(), (), (), chance.sample(list(TASKS), 3)]))
    return seen


def seeds():
    if chosen := os.environ.get("HISTORIES"):
        return range(*map(int, chosen.split("-")))
    return slow(0, 1)


@pytest.mark.parametrize("seed", seeds())
def test_a_run_equals_one_without_memos(seed, tmp_path):
    kept = play(seed, tmp_path / "kept", forgetful=False)
    lost = play(seed, tmp_path / "lost", forgetful=True)
    for number, (ours, theirs) in enumerate(zip(kept, lost, strict=True)):
        assert ours == theirs, f"run {number}"
