"""The checks of this repository. `python3 run.py nox` runs all that CI runs."""

import tempfile
from pathlib import Path

import nox

nox.options.default_venv_backend = "none"


@nox.session
def lint(session: nox.Session) -> None:
    """Ruff on all code, strict mypy on the source, and the import layers."""
    session.run("ruff", "check", ".")
    session.run("ruff", "format", "--check", ".")
    session.run("mypy")
    session.run("lint-imports")


@nox.session
def gate(session: nox.Session) -> None:
    """The committed examples equal what their models generate."""
    session.run("planish", "check", "--client")


@nox.session
def release(session: nox.Session) -> None:
    """Build the example components, then pack, sign with a throwaway key and verify."""
    session.run("python", "bundles/build_guests.py")
    with tempfile.TemporaryDirectory() as scratch:
        session.run("planish", "bundle", "pack", "--out", scratch)
        session.run("planish", "bundle", "keygen", f"{scratch}/throwaway")
        for archive in sorted(Path(scratch).glob("*.zip")):
            session.run("planish", "bundle", "sign", archive, "--key", f"{scratch}/throwaway.key")
            session.run("planish", "bundle", "verify", archive, "--key", f"{scratch}/throwaway.pub")


@nox.session
def tests(session: nox.Session) -> None:
    """Every test that needs nothing outside the checkout."""
    session.run("pytest", "-n", "auto", *session.posargs)


@nox.session
def conformance(session: nox.Session) -> None:
    """The tests on third-party files. They fail when ../shared/corpora is missing."""
    session.run("pytest", "-m", "corpora", *session.posargs)
