import subprocess
import sys
import zipfile
from pathlib import Path

from tests.driver import REPOSITORY, snapshot, spawn


def test_the_wheel_works_away_from_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=REPOSITORY, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall("site")
    env = {"PYTHONPATH": str(tmp_path / "site")}
    assert spawn("init", "demo", env=env).status == 0
    assert spawn("check", cwd="demo", env=env).status == 0
    assert spawn("explain", "gate/missing", env=env).status == 0
    assert spawn("conformance", "corpus", env=env).status == 0
    assert snapshot("corpus") == snapshot(REPOSITORY / "conformance")
    # With its own copy of the language gone it fails, so it was not reading the checkout's.
    next(Path("site").rglob("*.structure.mps")).unlink()
    assert spawn("check", cwd="demo", env=env).status != 0
