"""Write a noxfile, run it, and see what became of each task."""

import textwrap

from tests.driver import planish, save


def noxfile(text, path="noxfile.py"):
    save(path, "import nox\nfrom toolchain.nox import command, control, task\n" + textwrap.dedent(text))


def shell(script, name="t", **options):
    """The line of a noxfile that declares a task which runs `script`."""
    return f"command({name!r}, ['sh', '-c', {script!r}], **{options!r})\n"


def run(*arguments):
    return planish("run", "--format", "json", *arguments)


def statuses(done):
    return {task["name"]: task["status"] for task in done.json["tasks"]}


def only(done):
    """The status and the reasons of the one task in a run."""
    (task,) = done.json["tasks"]
    return task["status"], task["reasons"]
