"""The remote cache in a bucket, against SeaweedFS and against servers that misbehave."""

import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.driver import needs, save
from tests.tasks.driver import only, until
from tests.tasks.remotes import FETCHED, free_port, outcome, reply, serving
from toolchain.tasks.cache.remote import patience, s3

ADDRESS = "s3://builds/team/planish"


@pytest.fixture(autouse=True)
def _own_aws_settings(monkeypatch):
    """No test sees the developer's AWS account, or any address beyond loopback."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, os.devnull)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "writer")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "made-up-secret")


@pytest.fixture
def seaweedfs(tmp_path, monkeypatch):
    """A client of a running SeaweedFS, which has the bucket `builds`, a writer and a reader."""
    rights = {"writer": ["Admin", "Read", "Write", "List"], "reader": ["Read", "List"]}
    identities = [
        {
            "name": name,
            "credentials": [{"accessKey": name, "secretKey": "made-up-secret"}],
            "actions": actions,
        }
        for name, actions in rights.items()
    ]
    home = save(tmp_path / "seaweedfs/s3.json", json.dumps({"identities": identities})).parent
    services = ("master", "volume", "filer", "s3")
    ports = {f"{service}.port{kind}": free_port() for service in services for kind in ("", ".grpc")}
    options = {
        **ports,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 64,
        "volume.minFreeSpace": 0,
        "dir": ".",
        "filer.localSocket": "filer.sock",
        "s3": "true",
        "s3.config": "s3.json",
        "s3.localSocket": "s3.sock",
        "s3.port.iceberg": 0,
    }
    argv = [needs("weed"), "-logdir=.", "server", *(f"-{name}={value}" for name, value in options.items())]
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{ports['s3.port']}")
    client = s3.session().create_client("s3", config=Config(proxies={}, retries={"total_max_attempts": 1}))

    def takes_a_file():
        assert process.poll() is None
        with suppress(BotoCoreError, ClientError):
            client.create_bucket(Bucket="builds")
        with suppress(BotoCoreError, ClientError):
            return client.put_object(Bucket="builds", Key="ready", Body=b"x")

    with subprocess.Popen(argv, cwd=home) as process:
        try:
            until(takes_a_file)
            # A new server takes its first file at once, and holds back the second until it has warmed up.
            until(takes_a_file)
            yield client
        finally:
            process.kill()
            for service in services:
                Path(f"/tmp/seaweedfs-{service}-grpc-{ports[f'{service}.port.grpc']}.sock").unlink(
                    missing_ok=True
                )


@pytest.mark.slow
def test_machines_share_passes_through_seaweedfs(machine, seaweedfs, monkeypatch):
    assert outcome(machine(ADDRESS)) == ("ran", [])
    assert seaweedfs.list_objects_v2(Bucket="builds", Prefix="team")["KeyCount"] == 0
    for address, content in ((ADDRESS, "one"), (f"{ADDRESS}/", ""), ("s3://builds", "x" * 9_000_000)):
        assert outcome(machine(address, write=True, content=content)) == ("ran", [])
        assert only(machine(address, content=content)) == FETCHED

    blob = f"cas/{sha256(b'one').hexdigest()}"
    seaweedfs.put_object(Bucket="builds", Key=f"team/planish/{blob}", Body=b"two")
    assert outcome(machine(ADDRESS, write=True)) == ("ran", [f"it sent the wrong bytes for {blob}"])
    assert outcome(machine("s3://misspelt")) == ("ran", ["GET gave NoSuchBucket"])

    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "reader")
    assert only(machine(ADDRESS)) == FETCHED
    assert outcome(machine(ADDRESS, write=True, content="new")) == ("ran", ["PUT gave AccessDenied"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    assert outcome(machine(ADDRESS)) == ("ran", ["GET gave SignatureDoesNotMatch"])


def test_a_missing_extra_is_named(machine, monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore", None)
    cause = "an s3:// address needs botocore; run `pip install 'planish[s3]'`"
    assert outcome(machine(ADDRESS, write=True)) == ("ran", [cause])


def test_a_store_that_is_down_costs_a_warning(machine):
    assert outcome(machine(ADDRESS, write=True)) == ("ran", ["Connection refused"])


@pytest.mark.parametrize(("disabled", "asked"), [("", False), ("true", False), ("false", True)])
def test_instance_metadata_is_a_source_of_credentials_only_on_request(monkeypatch, disabled, asked):
    """Only the list of sources is looked at. None of them is asked."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", disabled)
    sources = s3.session().get_component("credential_provider").providers
    assert ("iam-role" in [source.METHOD for source in sources]) == asked


@pytest.mark.parametrize(
    ("address", "endpoint"),
    [
        ("s3://me:made-up@builds", "http://127.0.0.1:PORT"),
        ("s3://builds?key=made-up", "http://127.0.0.1:PORT"),
        (ADDRESS, "http://me:made-up@127.0.0.1:PORT"),
        (ADDRESS, "me:made-up@127.0.0.1:PORT"),
        (ADDRESS, "http://me:made-up/x@127.0.0.1:PORT"),
    ],
)
def test_a_password_reaches_no_message(machine, monkeypatch, address, endpoint):
    monkeypatch.setenv("AWS_ENDPOINT_URL", endpoint.replace("PORT", str(free_port())))
    done = machine(address)
    assert done.codes == ["cache/remote-failed"]
    assert "made-up" not in done.stdout + done.stderr


def test_no_redirect_or_proxy_is_followed(machine, monkeypatch):
    elsewhere = []

    def redirect(request):
        reply(request, 307, Location=other + request.path, **{"x-amz-bucket-region": "eu-west-1"})

    with serving(elsewhere.append) as other, serving(redirect) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        monkeypatch.setenv("http_proxy", other)
        monkeypatch.setenv("no_proxy", "")
        assert (outcome(machine(ADDRESS, write=True)), elsewhere) == (("ran", ["GET gave 307"]), [])


def test_a_store_that_drips_is_cut_off(machine, monkeypatch):
    # This leaves a request 0.3 s in all. The socket's own time-out stays long, and cannot come first.
    monkeypatch.setattr(patience, "USUAL_SECONDS", 0.3 - patience.PATIENCE_SECONDS)
    over = threading.Event()

    def drip(request):
        with suppress(OSError):
            request.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            while not over.wait(0.02):
                request.wfile.write(b"x")

    with serving(drip) as url:
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        done = machine(ADDRESS, write=True)
        over.set()
    assert outcome(done) == ("ran", ["it is too slow"])
