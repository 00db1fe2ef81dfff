"""The project's tasks. `planish run` replays those whose inputs have not changed."""

from toolchain.nox import command, control

SOURCES = ["planish.toml", "models", "surfaces", "goldens", "bundles"]

command("check", ["planish", "check"], inputs=SOURCES)
command("pack", ["planish", "bundle", "pack"], inputs=SOURCES, outputs=["dist"], requires=["check"])

# `planish controls` plants this fault in a copy, to show that `check` can fail.
control(
    "surface-edited",
    task="check",
    file="surfaces/todo.main.surface.json",
    append="\n",
    expect="gate/changed",
)
