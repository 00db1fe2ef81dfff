"""The project's tasks. `planish run` replays those whose inputs have not changed."""

import sys

from toolchain.nox import command, control

# This is the `planish` command, also where its venv is not on PATH.
PLANISH = [sys.executable, "-P", "-m", "toolchain"]
SOURCES = ["planish.toml", "models", "surfaces", "goldens", "bundles"]

command("check", [*PLANISH, "check"], inputs=SOURCES)
command("pack", [*PLANISH, "bundle", "pack"], inputs=SOURCES, outputs=["dist"], requires=["check"])

# `planish controls` plants this fault in a copy, to show that `check` can fail.
control(
    "surface-edited",
    task="check",
    file="surfaces/todo.main.surface.json",
    append="\n",
    expect="gate/changed",
)
