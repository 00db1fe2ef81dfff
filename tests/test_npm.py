"""Every npm package that Planish, its tests and its benchmarks install is locked by version and digest."""

import json
import re
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, needs, save
from toolchain.a2ui.client import npm, play
from toolchain.a2ui.client.relock import relock
from toolchain.base.diagnostics import CannotRun
from toolchain.preview import renderer

LOCKS = sorted(
    lock for top in ("toolchain", "tests", "benchmarks") for lock in (REPOSITORY / top).rglob("*.npm.json")
)
SMALL = "node_modules/mdurl"
ESBUILD_FOR_MACOS = "node_modules/@esbuild/darwin-arm64"


def gaps(lock):
    """Name what a lock leaves open, or ties to one registry or one platform."""
    packages = dict(lock["packages"])
    found = [f"{name}: address" for name, entry in packages.items() if "://" in json.dumps(entry)]
    for name, version in packages.pop("")["dependencies"].items():
        if packages[f"node_modules/{name}"]["version"] != version:
            found.append(f"{name}: range")
    names = {path.rpartition("node_modules/")[2] for path in packages}
    for path, entry in packages.items():
        if not re.fullmatch(r"sha512-[\w+/]{86}==", entry.get("integrity", "")):
            found.append(f"{path}: no digest")
        needed = [*entry.get("dependencies", ()), *entry.get("optionalDependencies", ())]
        found += [f"{name}: not locked" for name in needed if name not in names]
    return found


@pytest.fixture
def small(monkeypatch, tmp_path):
    """A lock of one small package of the renderer's, and an empty cache to install it in."""
    needs("npm")
    for name in ("XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    entry = json.loads(renderer.LOCK.read_bytes())["packages"][SMALL]
    root = {"name": "locked", "dependencies": {"mdurl": entry["version"]}}
    return {"name": "locked", "lockfileVersion": 3, "requires": True, "packages": {"": root, SMALL: entry}}


@pytest.mark.parametrize("lock", LOCKS, ids=lambda lock: lock.name)
def test_a_lock_has_every_digest_and_no_address(lock):
    assert gaps(json.loads(lock.read_bytes())) == []


@pytest.mark.parametrize(
    ("spoil", "gap"),
    [
        (lambda it: it[SMALL].update(resolved="https://example.org/a.tgz"), f"{SMALL}: address"),
        (lambda it: it[SMALL].pop("integrity"), f"{SMALL}: no digest"),
        (lambda it: it.pop(ESBUILD_FOR_MACOS), "@esbuild/darwin-arm64: not locked"),
        (lambda it: it[""]["dependencies"].update(esbuild="^0.25.0"), "esbuild: range"),
    ],
)
def test_a_gap_in_a_lock_is_found(spoil, gap):
    assert renderer.LOCK in LOCKS
    lock = json.loads(renderer.LOCK.read_bytes())
    spoil(lock["packages"])
    assert gaps(lock) == [gap]


def test_a_changed_lock_is_installed_afresh_and_a_wrong_digest_is_refused(small):
    save("a.npm.json", small)
    folder = npm.install(Path("a.npm.json"))
    assert (folder / SMALL / "package.json").is_file()

    small["packages"][SMALL]["integrity"] = f"sha512-{'A' * 86}=="
    save("a.npm.json", small)
    with pytest.raises(CannotRun) as refusal:
        npm.install(Path("a.npm.json"))
    diagnostic = refusal.value.diagnostic
    assert diagnostic.code == "client/install-failed"
    assert "EINTEGRITY" in "".join(diagnostic.notes)
    assert list(folder.parent.iterdir()) == [folder]


def test_renewing_a_lock_restores_its_digest_and_writes_no_address(small, monkeypatch):
    monkeypatch.setenv("npm_config_omit_lockfile_registry_resolved", "false")
    save("a.npm.json", {"packages": {"": small["packages"][""]}})
    relock(Path("a.npm.json"), [])
    assert json.loads(Path("a.npm.json").read_bytes()) == small


@pytest.mark.parametrize("version", ["0.11.0", "latest", "../../../preview/renderer"])
def test_a_version_of_the_client_with_no_lock_is_not_installed(version):
    needs("node")
    with pytest.raises(CannotRun) as refusal:
        play([], version=version)
    assert refusal.value.diagnostic.code == "client/unlocked-version"
