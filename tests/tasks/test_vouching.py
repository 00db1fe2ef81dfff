"""A receipt vouches only where its tasks would give the same result, and there it does."""

import os
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.driver import commit, edit, git, planish, report, save
from tests.tasks.driver import execute, noxfile, run, shell, statuses
from toolchain.base import files

pytestmark = [pytest.mark.observer, pytest.mark.slow]

PLAIN = "@nox.session(python=False)\ndef plain(s): s.run('sh', '-c', {!r}, external=True)\n"


def sh(script):
    subprocess.run(script, shell=True, check=True)


def record(*arguments, folder="../r"):
    done = run("--receipt", folder, *arguments)
    assert done.status == 0, done.stdout
    return done


def objections(folder="../r"):
    """What differs, or else the code of the refusal. Empty if the receipt vouches."""
    done = report("receipt", folder)
    assert done.json["vouches"] == (done.status == 0) == (not done.diagnostics)
    return "; ".join(message.partition("differed: ")[2] or code for code, message in done.errors)


def objections_in_a_clone(monkeypatch):
    shutil.rmtree("../clone", ignore_errors=True)
    git("clone", ".", "../clone")
    with monkeypatch.context() as patch:
        patch.chdir("../clone")
        return objections()


def assert_each_is_noticed(changes):
    """Make each change to the committed tree, and take it back."""
    assert objections() == ""
    for script, expected in changes.items():
        sh(script)
        assert (script, objections()) == (script, expected)
        git("reset", "-q", "--hard")
        git("clean", "-qfd")


@pytest.fixture
def bin_on_path(monkeypatch):
    save("bin/helper", "#!/bin/sh\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize("how", ["run", "hit", "check"])
def test_every_kind_of_look_counts(how, bin_on_path, monkeypatch):
    sh("mkdir cases vendor node_modules; touch a b cases/1 vendor/t node_modules/kept; ln -s a link")
    sh('ln -s "$PWD/a" far; echo far > .gitignore; echo .venv >> .gitignore')
    script = "helper; readlink link; test -d cases; ls cases; cat .gitignore vendor/t node_modules/kept"
    noxfile(shell(f"{script}; test ! -e veto", tools=["vendor"]))
    commit()
    if how == "hit":
        run()
    assert statuses(record(*["--check"] * (how == "check"))) == {"t": "cached" if how == "hit" else "ran"}
    assert_each_is_noticed(
        {
            "echo exit 1 >> bin/helper": "changed bin/helper",
            "chmod -x bin/helper": "changed the executable bit of bin/helper",
            "cp bin/helper bin/cat": "added bin/cat",
            "ln -sf b link": "changed link",
            "ln -s nowhere veto": "added veto",
            "touch cases/2": "added cases/2",
            "rm -r cases": "removed cases; removed cases/1",
            "echo x >> .gitignore": "changed .gitignore",
            "echo x > vendor/t": "changed vendor/t",
            "echo x > node_modules/kept": "changed node_modules/kept",
            "echo >> noxfile.py": "changed noxfile.py",
            "touch README bin/unused; echo x > b; mkdir .venv; touch .venv/pyvenv.cfg": "",
        }
    )
    assert objections_in_a_clone(monkeypatch) == ""


def test_a_hit_from_another_path_still_notices_a_shadowing_program(request):
    noxfile(shell("cat /dev/null"))
    run()
    request.getfixturevalue("bin_on_path")
    assert statuses(record()) == {"t": "cached"}
    sh("cp bin/helper bin/cat")
    assert objections() == "added bin/cat"


def test_a_link_that_names_the_checkout_is_kept():
    sh('touch a; ln -s "$PWD/a" link')
    assert execute("readlink link", "--receipt", "../r").status == 0
    assert objections() == ""


def test_what_git_excludes_counts():
    commit()
    assert execute("cat .git/info/exclude", "--receipt", "../r").status == 0
    commit("Later")
    assert objections() == ""
    sh("echo src >> .git/info/exclude")
    assert objections() == "changed .git/info/exclude"


def test_a_task_that_asks_git_has_read_all_files_and_the_commit(monkeypatch):
    noxfile(shell("git ls-files; git log"))
    commit()
    record()
    assert objections_in_a_clone(monkeypatch) == ""
    assert_each_is_noticed({"touch new; git add new": "added new"})
    commit("Later")
    assert objections() == "receipt/stale"


def test_what_loading_the_noxfile_looked_at_counts(isolation):
    save("parts/a", "")
    noxfile("import os\ncommand('t', ['echo', *os.listdir('parts'), str(os.path.exists('strict'))])")
    commit()
    record()
    assert_each_is_noticed({"touch parts/b": "added parts/b", "touch strict": "added strict", "touch x": ""})


def test_a_copied_tree_counts_its_tools_and_is_shown(bin_on_path):
    save("vendor/t", "")
    noxfile(shell("true", tools=["vendor"], isolation="tree"))
    commit()
    record()
    assert "t (not observed, in a copy)" in planish("receipt", "../r").stdout
    assert_each_is_noticed(
        {"touch bin/sh": "added bin/sh", "echo x > vendor/t": "changed vendor/t", "touch README": ""}
    )


def test_verify_shows_what_was_not_observed(monkeypatch):
    bundle = "dist/example.todo-0.1.0.zip"
    monkeypatch.setenv("PLANISH_ISOLATION", "tree")
    assert planish("init", ".").status == planish("bundle", "keygen", "../k").status == 0
    record()
    assert planish("bundle", "sign", bundle, "--key", "../k.key", "--receipt", "../r").status == 0
    verify = ("bundle", "verify", bundle, "--key", "../k.pub")
    tasks = ("guest", "check", "rehearse", "pack")
    assert report(*verify).json["receipt"]["unobserved"] == dict.fromkeys(tasks, "tree")
    assert "passed    check (not observed)\n" in planish(*verify).stdout


@pytest.mark.parametrize("how", [(), ("--check",)], ids=["run", "check"])
def test_outputs_leftovers_and_packages_may_come_and_go(how, monkeypatch):
    save("src/a", "a"), save("out/mine", "1"), save(".gitignore", ".venv\n")
    build = "ls . src; mkdir -p out/deep tmp; cat src/a out/mine > out/deep/all; date +%N > src/a.map"
    noxfile(
        shell(f"{build}; touch tmp/x", "gen", inputs=["src"], outputs=["out"])
        + shell("ls . out out/deep; cat out/deep/all", "test", requires=["gen"])
        + shell("mkdir dist; touch dist/x src/other.map", "other", outputs=["dist"])
    )
    commit()
    record("test", *how)
    assert (objections(), objections_in_a_clone(monkeypatch)) == ("", "")
    assert run("--force").status == 0
    sh("mkdir .venv node_modules; touch .venv/pyvenv.cfg node_modules/x")
    differs = "added" if how else "changed"
    assert objections() == ""
    assert_each_is_noticed(
        {
            "echo 2 > out/mine": "changed out/mine",
            "rm out/mine": "removed out/mine",
            "touch out/new": "added out/new",
            "mkdir -p out/deep; echo x > out/deep/all": f"{differs} out/deep/all",
            "touch out/deep": f"{differs} out/deep",
            "echo mine > src/a.map; git add src": f"{differs} src/a.map",
            "mkdir tmp; touch tmp/mine": "added tmp",
        }
    )


def test_the_output_of_a_task_that_was_not_in_the_run_must_be_there():
    noxfile(shell("mkdir dist; touch dist/x", "gen", outputs=["dist"]) + shell("ls dist | grep x"))
    run("gen")
    record("t")
    assert objections() == ""
    sh("rm dist/x")
    assert objections() == "removed dist/x"


@pytest.mark.parametrize(("script", "was_built"), [("test ! -e made", False), ("test -e made", True)])
def test_a_look_at_an_output_before_it_is_built_counts(script, was_built):
    noxfile(shell(script) + shell("touch made", "gen", outputs=["made"], requires=["t"]))
    if was_built:
        save("made", "")
    record()
    if was_built:
        Path("made").unlink()
    assert objections() == ("removed made" if was_built else "added made")


def test_a_log_that_a_task_adds_to_is_no_change():
    noxfile(shell("ls; echo ran >> ran.log"))
    record()
    assert objections() == ""


def test_a_users_file_among_committed_outputs_stays_and_a_new_one_counts():
    save("gen/mine", "")
    noxfile(shell("echo 1 > gen/made", outputs=["gen"], committed=True))
    record()
    commit()
    assert_each_is_noticed({"touch gen/new": "added gen/new", "rm gen/made": "removed gen/made"})


def test_a_warm_pass_counts_what_the_cold_one_looked_at():
    save("a", "1"), save("flag", "")
    script = "test -e .s/done || { test -e flag && touch .s/done; } && cat a"
    noxfile(shell(script, inputs=["a"], scratch=[".s"]))
    run()
    save("a", "2")
    record()
    commit()
    assert_each_is_noticed({"rm flag": "removed flag", "rm -rf .s": ""})


@pytest.mark.parametrize("how", [(), ("--check",)], ids=["run", "check"])
def test_an_unobserved_task_has_read_all_that_git_has(how, monkeypatch):
    sh("mkdir sub; touch lib sub/x; ln -s lib link; echo junk > .gitignore")
    noxfile(PLAIN.format("echo done > report; mkdir -p junk; touch junk/x"))
    commit()
    record(*how)
    assert objections_in_a_clone(monkeypatch) == ""
    assert_each_is_noticed(
        {
            "echo x > lib": "changed lib",
            "git rm -q sub/x": "removed sub/x",
            "ln -sf sub/x link": "changed link",
            "touch new": "added new",
            "touch sub/junk; git add -f sub/junk": "added sub/junk",
            "echo done > report; git add report": "added report",
            "touch sub/junk": "",
        }
    )


@pytest.mark.parametrize("script", ["echo more >> lib", "rm lib"])
def test_an_unobserved_task_that_changes_the_tree_vouches_for_none(script):
    save("lib", "")
    noxfile(PLAIN.format(script))
    commit()
    record()
    git("checkout", "lib")
    assert report("receipt", "../r").codes[0] == "receipt/failed"


def test_a_file_that_an_unobserved_task_adds_is_new_to_the_tasks_before_it():
    noxfile(shell("! ls | grep bad") + shell("touch bad", "late", cache=False, requires=["t"]))
    commit()
    record()
    assert objections() == "added bad"


def test_a_committed_output_may_be_generated_before_an_unobserved_task():
    save("a", "1")
    noxfile(shell("cp a b", "gen", inputs=["a"], outputs=["b"], committed=True) + PLAIN.format("cat b"))
    run()
    save("a", "2")
    commit()
    record(folder="evidence")
    commit()
    assert objections("evidence") == ""


@pytest.mark.parametrize("place", ["outside git", "ignored by git", "exported"])
def test_without_git_an_unobserved_task_vouches_for_nothing(place):
    noxfile(shell("true", inputs=["noxfile.py"], cache=False))
    if place == "ignored by git":
        save("../.gitignore", "project\n")
        git("init", cwd="..")
    if place == "exported":
        commit()
    record()
    shutil.rmtree(".git", ignore_errors=True)
    assert objections() == "receipt/unobserved"


def test_a_noxfile_in_a_subfolder_counts_the_whole_repository(monkeypatch):
    save("shared", "")
    noxfile(PLAIN.format("cat ../shared") + shell("ls ..; test ! -e ../veto"), "app/noxfile.py")
    commit()
    with monkeypatch.context() as patch:
        patch.chdir("app")
        record(folder="../../r")
    assert objections_in_a_clone(monkeypatch) == ""
    assert_each_is_noticed({"echo x > shared": "changed ../shared", "touch veto": "added ../veto"})


def test_a_receipt_of_controls_counts_what_its_tasks_looked_at():
    save("a", "good")
    task = shell("test ! -e veto && grep -q good a || { echo broken; false; }", inputs=["a"])
    noxfile(task + "control('c', task='t', file='a', replace=('good', 'bad'), expect='broken')")
    commit()
    assert report("controls", "--receipt", "../r").status == 0
    assert_each_is_noticed({"touch veto": "added veto", "echo bad > a": "changed a", "touch README": ""})


def test_a_receipt_shows_the_arguments_that_it_is_for():
    noxfile("command('t', ['echo'])")
    assert planish("run", "t", "--receipt", "../r", "--", "only this").status == 0
    assert "command: planish run t --receipt ../r -- 'only this'" in planish("receipt", "../r").stdout


def test_an_old_receipt_with_an_uncached_task_cannot_vouch(monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "released/0.1.0", "../old")
    monkeypatch.chdir("../old/project")
    commit()
    file = Path("../receipt/receipt.json")
    before = files.digest(file.read_bytes())
    edit(file, '"isolation": "observe"', '"isolation": "none"')
    edit("../receipt/SHA256SUMS", before, files.digest(file.read_bytes()))
    message = (
        "`check` was not observed, so it may have read any file,"
        " and a receipt of Planish 0.1.0 does not list them"
    )
    assert report("receipt", "../receipt").errors == [("receipt/unobserved", message)]


CHANGES = [
    *(f"echo {word} > {name}" for word in ("good", "bad") for name in ("src/a", "src/b", "out/mine", "lib")),
    *(f"rm -rf {name}" for name in ("flag", "out/all", "out/mine", "src/a.map", "link", "bin/helper")),
    *(f"touch {name}" for name in ("README", "bad", "veto", "cases/bad", "cases/fine", "strict", "bin/x")),
    *(f"printf '#!/bin/sh\\nexit 1' > bin/{name}; chmod +x bin/{name}" for name in ("helper", "cat")),
    "ln -sf lib link",
    "echo bad >> .gitignore",
    "echo bad > src/a.map",
    "echo bad > out/all",
]


@pytest.mark.parametrize("seed", range(3))
def test_a_receipt_that_vouches_implies_that_a_plain_run_passes(seed, bin_on_path, monkeypatch):
    sh("mkdir src out cases; for f in src/a out/mine lib flag cases/1 .gitignore; do echo good > $f; done")
    sh("ln -s flag link")
    scripts = [
        "mkdir -p out && cat src/* > out/all && echo map > src/a.map",
        "helper && ! cat out/* .gitignore | grep bad && ! ls . cases | grep bad"
        " && test -e flag -a ! -e veto && readlink link | grep flag",
        *["grep good lib"] * (seed == 2),
    ]
    noxfile(
        "import os\nassert not os.path.exists('strict')\n"
        + shell(scripts[0], "gen", inputs=["src"], outputs=["out"])
        + shell(scripts[1], "test", requires=["gen"])
        + "".join(map(PLAIN.format, scripts[2:]))
    )
    commit()
    record(*["--check"] * (seed == 1))
    chance = random.Random(seed)
    verdicts = set()
    for changes in [[], *(chance.sample(CHANGES, chance.randint(1, 2)) for _ in range(25))]:
        sh("; ".join([*changes, "git add -A"]))
        vouches = not objections()
        verdicts.add(vouches)
        if vouches:
            shutil.rmtree("../clean", ignore_errors=True)
            git("checkout-index", "-a", f"--prefix={Path('../clean').resolve()}/")
            plainly = " && ".join(['PATH="$PWD/bin:$PATH"', "test ! -e strict", *scripts])
            assert subprocess.run(plainly, shell=True, cwd="../clean").returncode == 0, changes
        sh("git reset -q --hard; git clean -qfd")
    assert verdicts == {True, False}


def test_a_receipt_from_outside_git_says_so():
    noxfile(shell("true"))
    record()
    first, _, task, _ = planish("receipt", "../r").stdout.splitlines()
    assert first.endswith(", made outside git or before the first commit")
    assert task == "ran       t (observed)"
