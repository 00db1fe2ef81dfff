"""A receipt made on Linux holds on Windows and the reverse, until the tree changes."""

import io
import json
import os
import socketserver
import subprocess
import threading
import zipfile
from pathlib import Path

import pytest

from tests import wine
from tests.driver import commit, edit, git, planish, save
from tests.tasks.driver import noxfile

pytestmark = pytest.mark.wine

BUILD = """
import os
os.makedirs("out/deep", exist_ok=True)
assert not os.path.exists("skip") and not os.path.exists({near_miss!r}) and os.listdir("Data") == ["A.txt"]
assert [entry.stat().st_size for entry in os.scandir("notes")] == [0]
with open("out/deep/b", "wb") as built:
    built.write(open({read!r}, "rb").read() + open("tools/run.cmd", "rb").read())
"""
SCRIPTS = {
    "linux": BUILD.format(read="Data/A.txt", near_miss="data"),
    "windows": BUILD.format(read="data\\a.TXT", near_miss="nul.d/x"),
}
NOXFILE = """
import sys
command("build", [sys.executable, "build.py"], inputs=["build.py", {!r}, "tools"], outputs=["out"])
"""
PACK = """
import sys
command("pack", [sys.executable, "-P", "-m", "toolchain", "bundle", "pack"],
        inputs=["planish.toml", "bundles"], outputs=["dist"])
"""
# No git for Windows is at hand, so this program hands each call to Linux's.
GIT = """
import json, os, socket, sys
with socket.create_connection({address}) as server, server.makefile("rwb") as stream:
    call = [os.getcwd(), sys.argv[1:], sys.stdin.buffer.read().hex()]
    stream.write(json.dumps(call).encode() + b"\\n")
    stream.flush()
    status, *outputs = json.load(stream)
sys.stdout.buffer.write(bytes.fromhex(outputs[0]))
sys.stderr.buffer.write(bytes.fromhex(outputs[1]))
sys.exit(status)
"""


class LinuxGit(socketserver.StreamRequestHandler):
    def handle(self):
        folder, arguments, given = json.loads(self.rfile.readline())
        cwd = wine.D / folder.removeprefix("D:\\").replace("\\", "/")
        done = subprocess.run(["git", *arguments], cwd=cwd, input=bytes.fromhex(given), capture_output=True)
        self.wfile.write(json.dumps([done.returncode, done.stdout.hex(), done.stderr.hex()]).encode())


@pytest.fixture
def on(on_d, monkeypatch):
    """Runs a command on the named system, in a project on D: whose temporary folder is on C:."""
    (on_d / "project").mkdir()
    monkeypatch.chdir(on_d / "project")
    places = {"PLANISH_CACHE": wine.spelled(on_d / "cache"), "PLANISH_TRACEBACK": "1"}
    places["WINEPATH"] = f"{wine.VARIABLES['WINEPATH']};{wine.spelled(on_d / 'bin')}"

    def run(system, *arguments):
        arguments = (*arguments, "--format", "json")
        if system == "linux":
            return planish(*arguments)
        return wine.run(["python", "-P", "-m", "toolchain", *arguments], cwd=Path.cwd(), env=places)

    return run


@pytest.fixture
def git_on_windows(on_d):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), LinuxGit) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        script = io.BytesIO()
        with zipfile.ZipFile(script, "w") as archive:
            archive.writestr("__main__.py", GIT.format(address=server.server_address))
        launcher = (wine.C / "Python/Lib/site-packages/distlib/t64.exe").read_bytes()
        save(on_d / "bin/git.exe", launcher + b"#!C:\\Python\\python.exe -IS\n" + script.getvalue())
        yield
        server.shutdown()


def make_receipt(on, system, *options):
    save("Data/A.txt", "a"), save("tools/run.cmd", ""), save("tools/run", "").chmod(0o755)
    save("notes/empty", ""), save("build.py", SCRIPTS[system])
    noxfile(NOXFILE.format("DATA" if system == "windows" else "Data"))
    done = on(system, "run", *options, "--receipt", "../receipt")
    assert (done.status, done.codes) == (0, []), done.stdout + done.stderr


def differences(on, system):
    """What makes the receipt stale there."""
    done = on(system, "receipt", "../receipt")
    assert done.codes == ["receipt/stale"] * done.status, done.stdout + done.stderr
    return [message.partition("differed: ")[2] for _, message in done.errors]


@pytest.mark.parametrize(("maker", "checker"), [("linux", "windows"), ("windows", "linux")])
def test_a_receipt_holds_on_the_other_system_until_a_file_changes(maker, checker, on):
    make_receipt(on, maker)
    assert differences(on, checker) == []
    edit("Data/A.txt", "a", "b"), save("skip", "")
    assert differences(on, checker) == ["changed Data/A.txt; added skip"]
    edit("../receipt/receipt.json", f'"{maker}"', f'"{checker}"')
    assert on(checker, "receipt", "../receipt").codes == ["receipt/damaged"]


def test_a_name_in_another_case_is_another_file_to_a_receipt_from_linux(on):
    make_receipt(on, "linux")
    os.rename("build.py", "Build.py")
    assert differences(on, "windows") == ["added Build.py; removed build.py"]


def test_a_name_in_another_case_is_the_same_file_to_a_receipt_from_windows(on):
    make_receipt(on, "windows", "--check")
    assert differences(on, "linux") == []
    save("SKIP", "")
    assert differences(on, "linux") == ["added skip"]
    # On Windows the task learned this file's size from a listing alone.
    os.unlink("SKIP"), save("notes/empty", "no longer")
    assert differences(on, "linux") == ["changed notes/empty"]


def test_windows_takes_the_executable_bit_from_git(on, git_on_windows):
    make_receipt(on, "linux")
    git("init", "-q"), git("add", "tools")
    assert differences(on, "windows") == []
    git("update-index", "--chmod=-x", "tools/run")
    assert differences(on, "windows") == ["changed the executable bit of tools/run"]


def test_a_release_from_windows_is_clean_only_if_its_sources_are_committed(on, git_on_windows):
    def release(receipt):
        assert on("windows", "run", "--receipt", receipt).codes == []
        assert on("windows", "bundle", "sign", bundle, "--key", "../k.key", "--receipt", receipt).codes == []
        return on("linux", "bundle", "verify", bundle, "--key", "../k.pub", "--require-clean").codes

    bundle = "dist/p-1.0.0.zip"
    save("planish.toml", ""), save("bundles/p/assets/a", "good")
    save("bundles/p/bundle.toml", 'id = "p"\nversion = "1.0.0"\n[[resource]]\npath = "assets/"\n')
    save(".gitignore", "dist\n.planish\n__pycache__\n")
    noxfile(PACK)
    commit()
    assert on("windows", "bundle", "keygen", "../k").status == 0
    assert release("../first") == []
    assert on("windows", "bundle", "verify", bundle, "--key", "../k.pub", "--require-clean").codes == []
    os.unlink(f"{bundle}.sig.json"), save("bundles/p/assets/a", "edited")
    assert release("../second") == ["signature/not-clean"]
