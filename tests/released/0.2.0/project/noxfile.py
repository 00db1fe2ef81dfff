"""The project's tasks. `planish run` replays those whose inputs have not changed."""

import sys
from pathlib import Path

import nox

from toolchain.nox import command, control, task

# This is the `planish` command, also where its venv is not on PATH.
PLANISH = [sys.executable, "-P", "-m", "toolchain"]
SOURCES = ["planish.toml", "models", "surfaces", "goldens", "bundles"]
WAT = "bundles/todo/todo.wat"
WASM = "bundles/todo/todo.wasm"


@task(inputs=[WAT], outputs=[WASM], committed=True, python=False)
def guest(session: nox.Session) -> None:
    """Compile the guest."""
    import wasmtime

    try:
        Path(WASM).write_bytes(wasmtime.wat2wasm(Path(WAT).read_text("utf-8-sig")))
    except wasmtime.WasmtimeError as error:
        session.error(str(error).replace("<anon>", WAT))


command("check", [*PLANISH, "check"], inputs=SOURCES, requires=["guest"])
command("rehearse", [*PLANISH, "rehearse"], inputs=SOURCES, requires=["check"])
command("pack", [*PLANISH, "bundle", "pack"], inputs=SOURCES, outputs=["dist"], requires=["rehearse"])

# `planish controls` plants this fault in a copy, to show that `check` can fail.
control(
    "surface-edited",
    task="check",
    file="surfaces/todo.main.surface.json",
    append="\n",
    expect="gate/changed",
)
