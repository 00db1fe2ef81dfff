"""Secrets stay out of logs, the store and receipts, and all else stays readable."""

import os
import random

import pytest

from tests.driver import planish, snapshot
from tests.tasks.driver import execute, noxfile, run
from toolchain.tasks.execute.masking import Masker, masked, secrets_of_log
from toolchain.tasks.graph.task import Task
from toolchain.tasks.state.checkout import Checkout


def logged(text, value, **options):
    """How a log shows the text, if the task gets the variable `V`."""
    env = {"V": value}
    return masked(text.encode(), secrets_of_log(Task("t", **options), env, Checkout(".", env))).decode()


def test_chunk_borders_change_nothing():
    dice = random.Random(1)
    for _ in range(2000):
        secrets = ["".join(dice.choices("ab", k=dice.randint(2, 6))) for _ in range(3)]
        chunks = [bytes(dice.choices(b"aabb ", k=dice.randint(1, 5))) for _ in range(8)]
        masker = Masker(secrets)
        streamed = b"".join(map(masker.feed, chunks)) + masker.feed(b"", last=True)
        assert streamed == masked(b"".join(chunks), secrets)
        assert not any(secret.encode() in streamed for secret in secrets)


def test_only_what_may_begin_a_secret_is_held_back():
    masker = Masker(["hunter2"])
    chunks = [b"Continue? ", b"a hunt", b"ed hunt", b"er2"]
    assert list(map(masker.feed, chunks)) == [b"Continue? ", b"a ", b"hunted ", b"***"]


@pytest.mark.parametrize(
    ("value", "text", "expected"),
    [
        ("postgres://me:s3cret@db/x", "postgres://me:s3cret@db/x s3cret", "postgres://me:***@db/x ***"),
        ("https://me:p%40ss@host", "p%40ss p@ss Basic bWU6cEBzcw==", "*** *** Basic ***"),
        ("https://me:p@ss@host/@scope", "p@ss host", "*** host"),
        ("https://me:a/b#c@host", "a/b#c", "***"),
        ("redis://:s3cret@host", "s3cret", "***"),
        ("me:s3cret@proxy:8080", "s3cret", "***"),
        ("https://me:pw@host", "me:pw@host pwd", "***@host pwd"),
        ("https://a:first@one,https://b:second@two", "first second one", "*** *** one"),
        ("https://tok_0123456789@host", "tok_0123456789", "***"),
        ("https://host/?mode=fast&sig=0123456789ab", "fast 0123456789ab", "fast ***"),
        ("ssh://git@host/x", "git@host", "git@host"),
        ("http://host:4873/@scope", "host:4873/@scope", "host:4873/@scope"),
        ("somebody.else@example.com", "somebody.else@example.com", "somebody.else@example.com"),
        ("/opt/a:/opt/node@20/bin", "/opt/node@20", "/opt/node@20"),
    ],
)
def test_credentials_in_a_url_are_masked_in_any_variable(value, text, expected):
    assert logged(text, value) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("true", "true"),
        ("1", "1"),
        ("/usr/bin:/usr/none", "/usr/bin:/usr/none"),
        ("/usr/not-yet-written", "/usr/not-yet-written"),
        ("/k3Y+x/9aQ", "***"),
        ("/k3Y+x9aQ", "***"),
        ("1234", "***"),
        ("line one\nline two\n", "***\n"),
    ],
)
def test_a_passed_value_is_masked_unless_it_is_plainly_harmless(value, expected):
    assert logged(value, value, passenv=("V",)) == expected


def test_a_password_on_the_command_line_reaches_neither_store_nor_receipt():
    done = execute("echo https://me:pass-in-argv@example.com", "--receipt=../r")
    assert "https://me:***@example.com" in done.stderr
    kept = snapshot("../r") | snapshot(os.environ["PLANISH_CACHE"])
    assert b"pass-in-argv" not in b"".join(kept.values())


def test_a_receipt_masks_variables_of_any_name(monkeypatch):
    monkeypatch.setenv("GH_PAT", "made-up-value")
    monkeypatch.setenv("DB", "postgres://me:s3cret@db/x")
    monkeypatch.setenv("TERM", "xterm-256color")
    script = "echo $GH_PAT $DB s3''cret $TERM $PWD."
    noxfile(f"@nox.session(python=False)\ndef plain(s): s.run('sh', '-c', {script!r}, external=True)")
    assert run("--receipt", "../r").status == 0
    assert f"\n*** *** *** xterm-256color {os.getcwd()}.\n".encode() in b"".join(snapshot("../r").values())


def test_a_receipt_masks_a_value_that_a_shell_put_into_the_command(monkeypatch):
    monkeypatch.setenv("APIKEY", "made-up-value")
    assert planish("exec", "--receipt=../r", "--", "echo", "made-up-value").stdout == "made-up-value\n"
    assert b"made-up-value" not in b"".join(snapshot("../r").values())
