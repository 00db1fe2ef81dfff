"""What is private stays private, by a mode or by an access list."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.driver import planish, save
from toolchain.base import atomic, permissions
from toolchain.gate import displaced


def is_private(path):
    return permissions.is_private(permissions.of(path))


def test_a_private_key_is_private_and_stays_so_when_it_is_encrypted(monkeypatch):
    assert planish("bundle", "keygen", "release").status == 0
    assert is_private("release.key")
    assert permissions.of("release.pub") == permissions.of(save("ordinary", ""))
    monkeypatch.setenv("PLANISH_KEY_PASSPHRASE", "a long passphrase")
    assert planish("bundle", "encrypt", "release.key").status == 0
    assert is_private("release.key")


def test_a_private_file_is_private_before_its_first_byte():
    def chunks():
        (draft,) = os.listdir()
        assert is_private(draft)
        yield b"line\n"

    atomic.create("secret", chunks(), 0o600)
    assert Path("secret").read_bytes() == b"line\n"


def test_displaced_files_are_kept_in_a_private_folder():
    displaced.keep(Path.cwd(), Path("notes"), b"mine")
    assert is_private(displaced.FOLDER)


def test_a_private_output_is_restored_private():
    script = save(
        "make.py",
        "from toolchain.base import atomic, permissions\n"
        "permissions.make_private_folder('out/closed')\n"
        "atomic.write('out/secret', [b'secret'], 0o600)\n",
    )
    arguments = ["--isolation", "tree", "--input", script, "--output", "out", "--", sys.executable, script]
    for status in ("ran", "cached"):
        run = planish("exec", "--format", "json", *arguments)
        assert [task["status"] for task in run.json["tasks"]] == [status], run.stderr
        assert (is_private("out/secret"), is_private("out/closed")) == (True, True)
        shutil.rmtree("out")


@pytest.mark.windows
def test_an_ordinary_file_is_not_taken_for_private():
    assert not is_private(save("ordinary", ""))
