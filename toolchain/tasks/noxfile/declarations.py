"""What a noxfile declares while it loads. `toolchain.nox` writes here, and the host reads."""

from toolchain.tasks.graph.task import Control

TASK_ATTRIBUTE = "planish_task"
"""The attribute of a session's function that holds the `Task` which it stands for."""

controls: list[Control] = []
real_bodies = False
"""True in the nox that the engine starts, where a task is its real session."""
