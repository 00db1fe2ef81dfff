"""Cut a command short at each of its steps in turn, run it again, and print what came of it.

`python -m tests.killing HOW FOLDER ARGUMENT...` works on copies of FOLDER. It is a process of its own
because it forks, which the threads of a test runner make unsafe.
"""

import functools
import itertools
import json
import os
import resource
import shutil
import signal
import sys
from pathlib import Path

from tests.driver import planish, snapshot

RECORDS = (".planish/written.json", ".planish/versions/")


def sweep(how, folder, arguments):
    before = lasting(snapshot(folder))
    # The first run also loads the modules, once for all forks.
    enter_copy(folder, "whole")
    assert planish(*arguments).status == 0
    after = lasting(snapshot())
    for step in itertools.count():
        enter_copy(folder, step)
        if not (child := os.fork()):
            {"kill": kill_at, "fill": fill_at}[how](step)
            os._exit(planish(*arguments).status)
        if not (status := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])):
            return
        assert all(json.loads(content) for name, content in snapshot().items() if is_record(name))
        left = lasting(snapshot())
        torn = [name for name, content in left.items() if content not in (before.get(name), after.get(name))]
        again, final = planish(*arguments), lasting(snapshot())
        yield {
            "status": status,
            "torn": torn,
            "lost": sorted(before.keys() & after.keys() - left.keys()),
            "again": again.status,
            "wrong": sorted(name for name in {*after, *final} if after.get(name) != final.get(name)),
        }


def settle(folder, arguments):
    """Kill the command at each step, run `build`, and say whether `all` of the change is there or `none`."""
    states = {"none": authored(folder)}
    enter_copy(folder, "whole")
    assert planish(*arguments).status == 0
    states["all"] = authored(".")
    for step in itertools.count():
        enter_copy(folder, step)
        if not (child := os.fork()):
            kill_at(step, events=("os.rename", "os.remove"))
            os._exit(planish(*arguments).status)
        if not os.waitpid(child, 0)[1]:
            return
        assert planish("build").status == 0
        yield next((name for name, files in states.items() if files == authored(".")), "some")


def authored(folder):
    return {name: content for name, content in snapshot(folder).items() if ".planish" not in name}


def enter_copy(folder, name):
    os.chdir(shutil.copytree(folder, folder.parent / f"{folder.name}-{name}" / folder.name))


def is_record(name):
    return name.startswith(RECORDS) and ".planish-" not in name


def lasting(files):
    """Leave out drafts, and the records that a command writes in several whole steps."""
    return {
        name: content for name, content in files.items() if ".planish-" not in name and not is_record(name)
    }


def kill_at(step, events=("os.rename", "os.link")):
    """A file appears under its name by a rename or a link. Die just before the one with this number."""
    here, steps = os.getcwd(), itertools.count()

    def hook(event, arguments):
        if event not in events:
            return
        path = os.path.abspath(arguments[0 if event == "os.remove" else 1])
        if path.startswith(here) and ".planish-" not in path and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)


def fill_at(step):
    resource.setrlimit(resource.RLIMIT_FSIZE, (100 * 3**step,) * 2)


if __name__ == "__main__":
    how, folder, *arguments = sys.argv[1:]
    run = settle if how == "settle" else functools.partial(sweep, how)
    print(json.dumps(list(run(Path(folder).resolve(), arguments))))
