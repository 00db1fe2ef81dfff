"""docs/guides/release/release.md runs as it is written, against a real registry."""

import re
import socket
import subprocess

import pytest

from tests.driver import REPOSITORY, needs, save
from tests.tasks.driver import until
from tests.tasks.observing import _observable  # noqa: F401
from tests.tasks.remotes import free_port
from tests.test_manual import follow

GUIDE = "docs/guides/release/release.md"


@pytest.fixture
def registry(tmp_path_factory):
    """The host and port of an empty registry on loopback."""
    home = tmp_path_factory.mktemp("registry")
    port = free_port()
    settings = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": str(home)}},
        "http": {"addr": f"127.0.0.1:{port}"},
    }
    command = [needs("docker-registry"), "serve", save(home / "config.json", settings)]

    def listens():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    # The registry takes every variable that starts with REGISTRY as a setting.
    with subprocess.Popen(command, env={}) as process:
        try:
            until(listens)
            # oras speaks plain HTTP to this name alone.
            yield f"localhost:{port}"
        finally:
            process.kill()


@pytest.mark.slow
@pytest.mark.observer
def test_a_release_is_published_pulled_and_signed_again(registry, tmp_path, monkeypatch):
    needs("oras")
    needs("cosign")
    monkeypatch.setenv("REGISTRY", registry)
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "no-logins"))
    follow(GUIDE)


def test_the_workflow_is_valid():
    (workflow,) = re.findall(r"```yaml\n(.*?)```", (REPOSITORY / GUIDE).read_text("utf-8"), re.DOTALL)
    done = subprocess.run([needs("actionlint"), "-"], input=workflow, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
