"""What a noxfile declares while it loads. `toolchain.nox` writes here, and `noxhost` reads."""

from toolchain.tasks.task import Control

# On a session's function: the `Task` that it stands for.
TASK_ATTRIBUTE = "planish_task"

controls: list[Control] = []
real_bodies = False
"""True in the nox that the engine starts, where a task is its real session."""


class InvalidDeclaration(Exception):
    """A noxfile passed something that cannot describe a task."""
