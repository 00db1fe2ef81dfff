"""The tasks of this repository. `python3 run.py planish run NAME` and `nox -s NAME` share one cache."""

import tempfile
from pathlib import Path

import nox

from toolchain.nox import command, control, task

CODE = ["pyproject.toml", "toolchain", "schemas", "models"]
EXAMPLES = [*CODE, "surfaces", "goldens", "bundles"]
PYTHON = ["pyproject.toml", "**/*.py"]
# The tests also run the manual's examples and build the wheel.
EVERYTHING = [*EXAMPLES, "tests", "conformance", "examples", "benchmarks", "docs", "README.md", ".github"]

command("ruff", ["ruff", "check", "."], inputs=PYTHON, tags=["lint"])
command("format", ["ruff", "format", "--check", "."], inputs=PYTHON, tags=["lint"])
command("mypy", ["mypy"], inputs=["pyproject.toml", "toolchain"], tags=["lint"])
command(
    "layers",
    ["lint-imports", "--no-cache", "--no-logo"],
    inputs=["pyproject.toml", "toolchain"],
    tags=["lint"],
)

command("gate", ["planish", "check"], inputs=EXAMPLES)
command("client", ["planish", "check", "--client"], inputs=EXAMPLES)

command("guests", ["python", "bundles/build_guests.py"], inputs=EXAMPLES, outputs=["build/*.wasm"])
command("pack", ["planish", "bundle", "pack"], inputs=EXAMPLES, outputs=["dist"], requires=["guests"])
command("rehearse", ["planish", "rehearse"], inputs=EXAMPLES, requires=["guests"])

TRACKER = [*CODE, "bundles/build_guests.py", "examples/tracker"]


@task(inputs=TRACKER, outputs=["examples/tracker/build"], python=False)
def tracker(session: nox.Session) -> None:
    """Play the tracker's goldens in the real client, then build its guest and rehearse it."""
    session.chdir("examples/tracker")
    session.run("planish", "check", "--client")
    session.run("python", "../../bundles/build_guests.py", "tracker")
    session.run("planish", "rehearse")


@task(inputs=CODE, requires=["pack"], python=False)
def release(session: nox.Session) -> None:
    """Check each packed example, sign a copy with a throwaway key, and verify it."""
    with tempfile.TemporaryDirectory() as scratch:
        session.run("planish", "bundle", "keygen", f"{scratch}/throwaway")
        for archive in sorted(Path("dist").glob("*.zip")):
            copy = Path(scratch, archive.name)
            copy.write_bytes(archive.read_bytes())
            session.run("planish", "bundle", "check", archive.with_suffix(""))
            session.run("planish", "bundle", "sign", copy, "--key", f"{scratch}/throwaway.key")
            session.run("planish", "bundle", "verify", copy, "--key", f"{scratch}/throwaway.pub")


PYTEST = ["pytest", "--quiet", "--numprocesses=auto"]
command(
    "tests",
    [*PYTEST, "--ignore=tests/tasks", "-m", "not (corpora or slow or observer or wine)"],
    inputs=EVERYTHING,
    env=["CI"],
)
command("actions", ["pytest", "--quiet", "tests/test_act.py"], inputs=EVERYTHING, default=False)
command(
    "conformance",
    [*PYTEST, "-m", "corpora"],
    inputs=EVERYTHING,
    corpora=["../shared/corpora"],
    env=["CI"],
)
# Tracers do not nest, so the tests of the task engine cannot themselves be observed.
command("task-tests", [*PYTEST, "tests/tasks", "tests/test_manual.py"], env=["CI"], cache=False)
command("slow-tests", [*PYTEST, "-m", "slow"], env=["CI"], cache=False)

SESSIONS, ACTIONS = "surfaces/sessions.main.surface.json", "toolchain/a2ui/actions.py"
control("surface-edited", task="gate", file=SESSIONS, replace=('"Approve"', '"OK"'), expect="gate/changed")
control("surface-deleted", task="gate", file=SESSIONS, delete=True, expect="gate/missing")
control(
    "golden-changed",
    task="gate",
    file="goldens/welcome/typical.a2ui.json",
    replace=("Show me", "Show"),
    expect="gate/changed",
)
control(
    "export-renamed",
    task="gate",
    file="bundles/probe/wit/probe.wit",
    replace=("say:", "shout:"),
    expect="call/missing-function",
)
control(
    "path-escapes",
    task="gate",
    file="bundles/welcome/bundle.toml",
    replace=('path = "assets/', 'path = "../assets/'),
    expect="manifest/resource-path-invalid",
)
control(
    "icon-grown",
    task="release",
    file="dist/bearpunch.welcome-0.1.0/assets/icon.svg",
    append=" ",
    expect="package/resource-digest-mismatch",
)
control(
    "wrong-surface-unchecked",
    task="actions",
    file=ACTIONS,
    replace=('if action["surfaceId"] != surface.id:', "if False:"),
    expect="test_the_corpus[wrong surface]",
)
control(
    "unknown-intent-unchecked",
    task="actions",
    file=ACTIONS,
    replace=('if action["name"] not in surface.intents:', "if False:"),
    expect="test_the_corpus[unknown intent]",
)
