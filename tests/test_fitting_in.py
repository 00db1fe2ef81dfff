"""Watching, schemas, the Python API, completion and pre-commit."""

import json
import random
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import jsonschema
import pytest

from tests.corpus import corpus
from tests.driver import REPOSITORY, commit, edit, git, interrupt, planish, save, spawn
from tests.generators import random_data, random_surface
from tests.test_gate import FILE, MODEL
from toolchain import api
from toolchain.project.settings import KEYS


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_watch_survives_a_half_written_model_and_keeps_the_preview_current(examples, tmp_path_factory):
    log, page = tmp_path_factory.mktemp("log") / "watch", Path(".planish/preview.html")
    with open(log, "wb") as stream:
        watcher = subprocess.Popen(
            [sys.executable, "-m", "toolchain", "build", "--watch"], stdout=stream, stderr=stream
        )
    try:
        eventually(page.exists)
        whole = Path(MODEL).read_bytes()
        save(MODEL, whole[:2000])
        eventually(lambda: b"mps/malformed" in log.read_bytes())
        save(MODEL, whole)
        edit(MODEL, "Agents at work", "Go ahead")
        eventually(lambda: all(b"Go ahead" in path.read_bytes() for path in (Path(FILE), page)))
    finally:
        interrupt(watcher)


def validator(subject):
    return jsonschema.Draft202012Validator(planish("schema", subject).json)


def test_the_published_schemas_fit_what_init_and_pack_write():
    assert planish("init", ".").status == planish("bundle", "pack").status == 0
    assert set(validator("settings").schema["properties"]) == set(KEYS)
    recipes = [
        tomllib.loads(path.read_text("utf-8"))
        for path in (*REPOSITORY.glob("bundles/*/bundle.toml"), Path("bundles/todo/bundle.toml"))
    ]
    manifest = json.loads(Path("dist/example.todo-0.1.0/plugin.json").read_bytes())
    for subject, value in [
        ("settings", {"models": False}),
        ("manifest", manifest),
        *(("bundle", r) for r in recipes),
    ]:
        assert (validator(subject).is_valid(value), validator(subject).is_valid({**value, "extra": 1})) == (
            True,
            False,
        )


def test_a_data_schema_accepts_valid_data_and_refuses_what_it_can():
    rng = random.Random(12)
    for surface in (random_surface(rng) for _ in range(30)):
        validator(save("s.json", surface)).validate(random_data(rng, surface))
    beyond_a_schema = ("surrogate", "finer than", "tiny")
    for case in corpus("values"):
        surface = {
            "version": 2,
            "id": "s",
            "title": "T",
            "sections": [{"name": "a", "fields": [{"name": "x", "type": case["type"]}]}],
        }
        if "canonical" in case or not any(words in case["name"] for words in beyond_a_schema):
            valid = validator(save("s.json", surface)).is_valid({"a": {"x": json.loads(case["json"])}})
            assert valid == ("canonical" in case), case["name"]


def test_the_documented_host():
    assert planish("init", ".").status == planish("bundle", "pack").status == 0
    host = REPOSITORY / "examples/host.py"
    assert host.read_text() in (REPOSITORY / "docs/reference/api.md").read_text("utf-8")

    def run(context):
        command = [
            sys.executable,
            host,
            "dist/example.todo-0.1.0.zip",
            "todo.main",
            "goldens/todo.main/typical.data.json",
        ]
        action = json.dumps({"name": "finish", "surfaceId": "todo.main", "context": context})
        return subprocess.run(command, input=action, capture_output=True, text=True)

    messages, call = run({"id": 1}).stdout.splitlines()
    assert json.loads(messages) == json.loads(Path("goldens/todo.main/typical.a2ui.json").read_bytes())
    assert call == "example:todo/items@0.1.0#set-done [1, true]"
    assert run({}).stderr.startswith("action/missing-key")
    assert planish("bundle", "keygen", "k").status == 0
    for keys in (["k.pub"], []):
        with pytest.raises(api.Refused, match="unsigned"):
            api.check_bundle("dist/example.todo-0.1.0.zip", keys)


@pytest.mark.parametrize(("words", "completed"), [("planish ch", "check"), ("planish check wel", "welcome")])
def test_shell_completion(examples, words, completed):
    env = {"_PLANISH_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
    assert spawn(env=env).stdout.split() == [f"plain,{completed}"]


@pytest.mark.slow
def test_the_hook_in_the_real_pre_commit(tmp_path_factory, monkeypatch):
    def hook():
        return subprocess.run([sys.executable, "-m", "pre_commit", "run"], capture_output=True, text=True)

    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path_factory.mktemp("pre-commit")))
    assert planish("init", ".").status == planish("init", "plugin").status == 0
    hooks = [{"id": "planish-check"}, {"id": "planish-check", "args": ["-C", "plugin"]}]
    source = {"repo": str(REPOSITORY), "rev": git("rev-parse", "HEAD", cwd=REPOSITORY), "hooks": hooks}
    save(".pre-commit-config.yaml", {"repos": [source]})
    commit()
    assert hook().returncode == 0
    for project, advice in (("plugin", "`planish -C plugin build`"), (".", "`planish build`")):
        edit(f"{project}/surfaces/todo.main.surface.json", "To do", "Todo")
        commit()
        done = hook()
        assert (done.returncode, advice in done.stdout) == (1, True)
