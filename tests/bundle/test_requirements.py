"""What `sign` takes as evidence, and what `verify` shows and requires of it."""

import json
import shutil
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, commit, edit, git, planish, report, save, snapshot
from tests.tasks.driver import noxfile, run, shell
from toolchain import api
from toolchain.base import files

ZIP = "dist/p-1.0.0.zip"
RECIPE = 'id = "p"\nversion = "1.0.0"\n[[resource]]\npath = "assets/"\n'
PACK = """
import sys
command("pack", [sys.executable, "-P", "-m", "toolchain", "bundle", "pack"],
        inputs=["planish.toml", "bundles"], outputs=["dist"], requires={})
"""
GATE = shell("grep -q good bundles/p/assets/a", "gate", inputs=["bundles"])
NOT_CLEAN = "the bundle is not known to come from a commit: "
NOT_SHOWN = "`{}` is not known to have passed on what was packed: "


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    save("planish.toml", ""), save("bundles/p/bundle.toml", RECIPE), save("bundles/p/assets/a", "good")
    save(".gitignore", "dist\ncopy\n*.log\n.planish\n__pycache__\n")
    assert planish("bundle", "keygen", "../old").status == planish("bundle", "keygen", "../new").status == 0


def release(tasks, *arguments):
    noxfile(tasks)
    commit()
    done = run("--receipt", "../r", *arguments)
    assert done.status == 0, done.stdout
    return sign("--receipt", "../r")


def sign(*options, key="old", bundle=ZIP):
    return report("bundle", "sign", bundle, "--key", f"../{key}.key", *options)


def verify(*options, key="old"):
    return report("bundle", "verify", ZIP, "--key", f"../{key}.pub", *options)


def shown():
    return planish("bundle", "verify", ZIP, "--key", "../old.pub").stdout.splitlines()[2:]


@pytest.mark.observer
def test_a_release_shows_its_tasks_and_meets_what_is_required_of_it():
    # What an earlier release left beside the bundle is none of its sources.
    assert planish("bundle", "pack").status == sign().status == 0
    Path(f"{ZIP}.sig.json").unlink()
    tasks = GATE + shell("true", "lint", cache=False) + PACK.format(["gate", "lint"])
    assert release(tasks).status == 0
    passed = verify("--require-task", "gate", "--require-task", "lint", "--require-clean").json
    assert (passed["ok"], passed["clean"]) == (True, True)
    assert passed["tasks"] == [
        {"name": name, "observed": name != "lint", "stale": None, "arguments": []}
        for name in ("gate", "lint", "pack")
    ]
    assert shown() == [
        f"receipt {passed['receipt']['digest']}, made at commit {git('rev-parse', 'HEAD')}",
        "passed    gate (observed)",
        "passed    lint (not observed)",
        "passed    pack (observed, produced the bundle)",
        "clean: every packed source is in the signed commit, or was built from it",
    ]
    why = "the signed receipt has only `gate`, `lint`, `pack`"
    missing = verify("--require-task", "test", "--require-task", "gate")
    assert (missing.status, missing.errors) == (
        1,
        [("signature/task-not-shown", NOT_SHOWN.format("test") + why)],
    )
    assert api.check_bundle(ZIP, ["../old.pub"], require_tasks=["gate"], require_clean=True).id == "p"
    with pytest.raises(api.Refused, match="`test` is not known"):
        api.check_bundle(ZIP, ["../old.pub"], require_tasks=["test"])


@pytest.mark.observer
def test_an_ignored_source_is_not_clean():
    save("bundles/p/assets/debug.log", "local")
    assert release(PACK.format([])).status == 0
    why = "`pack` depends on uncommitted `bundles/p/assets/debug.log`"
    assert (verify().status, shown()[-1]) == (0, f"not clean: {why}")
    assert verify("--require-clean").errors == [("signature/not-clean", NOT_CLEAN + why)]
    with pytest.raises(api.Refused, match="uncommitted"):
        api.check_bundle(ZIP, ["../old.pub"], require_clean=True)


@pytest.mark.observer
def test_sign_says_what_is_not_clean_and_the_help_cures_it():
    def last_line(*options):
        return planish("bundle", "sign", ZIP, "--key", "../old.key", *options).stdout.splitlines()[-1]

    log = save("bundles/p/assets/debug.log", "local")
    release(PACK.format([]))
    doubt = "not clean: `pack` depends on uncommitted `bundles/p/assets/debug.log`"
    assert last_line("--receipt", "../r") == last_line("--trust", "../old.pub") == doubt
    assert verify("--require-clean").json["diagnostics"][0]["help"] == (
        "commit each source, or build it in an observed task; then make a new receipt with `run --receipt`, "
        "delete the old signature files, and sign with it"
    )
    git("add", "--force", str(log))
    commit()
    assert run("--receipt", "../new").status == 0
    for signature in Path(ZIP).parent.glob("*.sig*.json"):
        signature.unlink()
    assert last_line("--receipt", "../new").startswith("clean: ")
    assert verify("--require-clean").status == 0


@pytest.mark.observer
def test_a_required_task_must_have_judged_what_was_packed():
    late = shell("echo bad > bundles/p/assets/b.log", "late", requires=["gate"])
    assert release(GATE + late + PACK.format(["late"])).status == 0
    why = "it saw another `bundles/p/assets/b.log`"
    assert verify("--require-task", "gate").errors == [
        ("signature/task-not-shown", NOT_SHOWN.format("gate") + why)
    ]


@pytest.mark.parametrize(
    ("script", "options"),
    [
        pytest.param("true", {}, id="nothing"),
        pytest.param(f"cksum {ZIP}", {"inputs": ["dist"]}, id="a read"),
        pytest.param("cp -r dist copy", {"inputs": ["dist"], "outputs": ["copy"]}, id="a copy"),
        pytest.param("true", {"outputs": ["dist"], "cache": False}, id="an output that was there"),
    ],
)
def test_a_receipt_needs_a_task_that_produced_the_bundle(script, options):
    assert planish("bundle", "pack").status == 0
    assert release(shell(script, **options)).codes == ["receipt/not-covering"]
    assert verify().codes == ["signature/missing"]


def test_a_task_that_was_given_arguments_is_not_the_one_required():
    assert release(GATE + PACK.format(["gate"]), "pack", "--", "bundles/p").status == 0
    assert verify("--require-task", "gate").status == 0
    why = "it was given the arguments `bundles/p`"
    assert verify("--require-task", "pack").errors == [
        ("signature/task-not-shown", NOT_SHOWN.format("pack") + why)
    ]


def test_a_signature_without_a_receipt_says_so_and_meets_no_requirement():
    assert planish("bundle", "pack").status == sign().status == 0
    assert shown() == ["no receipt is signed, so no task is known to have passed"]
    assert [verify().json[key] for key in ("receipt", "tasks", "clean")] == [None, [], False]
    refused = verify("--require-task", "pack", "--require-clean")
    assert refused.codes == ["signature/not-clean", "signature/task-not-shown"]
    with pytest.raises(api.Refused, match="need `keys`"):
        api.check_bundle(ZIP, require_clean=True)


def test_the_api_can_require_an_id_and_a_version():
    assert planish("bundle", "pack").status == sign().status == 0
    version = api.check_bundle(ZIP).version
    assert api.check_bundle(ZIP, ["../old.pub"], id="p", version=version).id == "p"
    with pytest.raises(api.Refused) as refused:
        api.check_bundle(ZIP, ["../old.pub"], id="q", version="9.0.0")
    assert [(each.code, each.message) for each in refused.value.diagnostics] == [
        ("signature/other-bundle", "the bundle's id is `p`, not `q`"),
        ("signature/other-bundle", f"the bundle's version is `{version}`, not `9.0.0`"),
    ]
    with pytest.raises(api.Refused, match="need `keys`"):
        api.check_bundle(ZIP, id="p")


def test_a_signature_of_the_first_release_meets_no_requirement():
    frozen = REPOSITORY / "tests/released/0.1.0"
    bundle = frozen / "project/dist/example.todo-0.1.0.zip"
    command = ("bundle", "verify", bundle, "--key", frozen / "keys/throwaway-plain.pub")
    assert report(*command).json["tasks"] == [
        {"name": name, "observed": None, "stale": None, "arguments": []} for name in ("check", "pack")
    ]
    assert report(*command, "--require-clean").codes == ["signature/not-clean"]
    assert report(*command, "--require-task", "check").codes == ["signature/task-not-shown"]


def test_a_receipt_of_format_2_opens_and_is_not_clean():
    assert release(PACK.format([])).status == 0
    file = Path("../r/receipt.json")
    before = file.read_bytes()
    record = json.loads(before) | {"format": 2}
    del record["origin"]
    for key in ("origin", "requires", "arguments", "untouched"):
        del record["tasks"][0][key]
    save(file, record)
    edit("../r/SHA256SUMS", files.digest(before), files.digest(file.read_bytes()))
    Path(f"{ZIP}.sig.json").unlink()
    assert sign("--receipt", "../r").status == verify().status == 0
    assert verify("--require-clean").codes == ["signature/not-clean"]


def test_a_new_key_signs_only_a_statement_that_it_has_verified():
    assert release(PACK.format([])).status == 0
    assert sign("--trust", "../old.pub", "--receipt", "../r", key="new").status == 2
    shutil.rmtree("../r")
    before = snapshot("dist")
    assert sign(key="new").codes[0] == "signature/stale-envelope"
    assert sign("--trust", "../new.pub", key="new").codes == ["signature/untrusted-key"]
    assert snapshot("dist") == before

    assert sign("--trust", "../old.pub", key="new").status == 0
    assert verify("--require-task", "pack", key="new").json["receipt"] == verify().json["receipt"]
    assert verify("--key", "../new.pub", "--threshold", 2).status == 0

    save("bundles/p/assets/a", "other")
    assert planish("bundle", "pack").status == 0
    assert sign("--trust", "../old.pub", key="new").codes == ["signature/bundle-altered"]


@pytest.mark.observer
def test_a_store_that_held_a_weaker_statement_meets_what_a_later_one_shows():
    assert planish("bundle", "pack").status == sign().status == 0
    assert planish("bundle", "stage", ZIP, "../store").status == 0
    shutil.rmtree("dist")
    assert release(PACK.format([])).status == 0
    staged = report("bundle", "stage", ZIP, "../store", "--key", "../old.pub", "--require-clean")
    assert staged.status == 0
    assert api.check_bundle(staged.json["path"], keys=["../old.pub"], require_clean=True)
