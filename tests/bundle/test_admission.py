import json
import os
import random
import struct
import warnings
import zipfile
from pathlib import Path
from unittest import mock

import pytest

from tests.driver import edit, link, planish, report, save, snapshot
from toolchain import api
from toolchain.bundle import views
from toolchain.bundle.archive import MAX_DIRECTORY_BYTES


def zipped(folder, *more, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile("b.zip", "w", method) as archive, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder))
        for name, content in more:
            archive.writestr(name, content)
    return Path("b.zip")


def declare(folder, path, **more):
    manifest = json.loads((folder / "plugin.json").read_bytes())
    manifest["resources"].append({**manifest["resources"][0], "path": path, **more})
    save(folder / "plugin.json", manifest)


@pytest.mark.parametrize("form", [Path, zipped])
def test_one_diagnostic_for_each_fault(plain, form):
    assert (
        report("bundle", "id", form(plain)).json["identity"] == report("bundle", "id", plain).json["identity"]
    )
    (plain / "assets-b.txt").unlink()
    save(plain / "assets/a.txt", "one\r\ntwo\r\n")
    save(plain / "extra", "")
    declare(plain, "../outside")
    location = form(plain)
    before = snapshot()
    run = report("bundle", "check", location)
    assert run.errors == [
        ("package/resource-missing", "`assets-b.txt` is declared, but not there"),
        (
            "package/resource-digest-mismatch",
            "`assets/a.txt` does not have its declared digest: its line ends were changed to CRLF",
        ),
        ("package/resource-undeclared", "`extra` is there, but not declared"),
        (
            "manifest/resource-path-invalid",
            "the path `../outside` has a `..` part, which would leave the bundle",
        ),
    ]
    assert [len(run.diagnostics[1][key]) for key in ("expected", "observed")] == [64, 64]
    refused = planish("bundle", "id", location)
    assert (refused.status, refused.stdout, snapshot()) == (1, "", before)


@pytest.mark.parametrize(
    "path",
    [
        *(
            "",
            "/a",
            "C:a",
            "a\\b",
            "a//b",
            "./a",
            "a/",
            "a\n",
            "\ud800",
            "-",
            "a?",
            "a.",
            "a /b",
            "e\u0301",
            "a" * 256,
        ),
        *(
            "NUL",
            "x/com1.txt",
            "PLUGIN.json",
            "assets/A.TXT",
            "Assets/b",
            "assets",
            "assets-b.txt/c",
            "assets/É 日本.bin",
        ),
    ],
    ids=ascii,
)
def test_a_path_that_would_fail_somewhere(plain, path):
    declare(plain, path)
    assert report("bundle", "check", plain).codes == ["manifest/resource-path-invalid"]


@pytest.mark.parametrize("name", ["assets/a.txt", "assets", "plugin.json"])
def test_a_link_is_refused_even_to_the_right_bytes(plain, name):
    link(plain / name, (plain / name).rename("elsewhere").resolve())
    assert report("bundle", "check", plain).codes == [
        "manifest/missing" if "json" in name else "package/not-a-file"
    ]


def test_the_deepest_path_can_be_missing(plain):
    link(plain / "link", "assets")
    declare(plain, "a/" * 511 + "a")
    assert report("bundle", "check", plain).codes == ["package/resource-missing", "package/not-a-file"]


@pytest.mark.posix
def test_a_pipe_does_not_hang_the_check(plain):
    (plain / "assets-b.txt").unlink()
    os.mkfifo(plain / "assets-b.txt")
    assert report("bundle", "check", plain).codes == ["package/not-a-file"]


def link_member():
    info = zipfile.ZipInfo("link")
    info.external_attr = 0o120777 << 16
    return info


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("assets-b.txt", "package/duplicate-member"),
        ("../up", "manifest/resource-path-invalid"),
        ("../up/", "manifest/resource-path-invalid"),
        ("plugin.json/", "package/resource-undeclared"),
        ("zz/", "package/resource-undeclared"),
        pytest.param("a/" * 30_000 + "a", "manifest/resource-path-invalid", id="deep"),
        (link_member(), "package/not-a-file"),
    ],
)
def test_a_bad_member(plain, name, code):
    assert report("bundle", "check", zipped(plain, (name, ""))).codes == [code]


def test_what_unzip_programs_could_read_differently_is_refused(plain):
    content = Path(f"{plain}.zip").read_bytes()
    for damaged in (
        b"hidden" + content,
        content + b"hidden",
        content.replace(b"assets/a.txt", b"assets/x.txt", 1),
        content[:-30],
        b"",
    ):
        assert report("bundle", "check", save("b.zip", damaged)).codes == ["package/malformed"]
    flipped = save("b.zip", content.replace(b"one\n", b"One\n"))
    assert report("bundle", "check", flipped).codes == ["package/resource-digest-mismatch"]


def rewritten(path, *fields):
    """The zip with bytes replaced, each at an offset from the first header with its magic number."""
    content = bytearray(Path(path).read_bytes())
    for magic, offset, new in fields:
        at = content.index(magic) + offset
        content[at : at + len(new)] = new
    return save("b.zip", bytes(content))


LOCAL_CHECKSUM = (b"PK\3\4", 14, b"1234")
DISAGREE = "`b.zip` is not a sound zip: the two headers of `assets-b.txt` disagree"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        pytest.param(
            [LOCAL_CHECKSUM, (b"PK\1\2", 16, b"1234")],
            "`assets-b.txt` fails the zip's own checksum",
            id="both checksums",
        ),
        pytest.param([LOCAL_CHECKSUM], DISAGREE, id="the local checksum"),
        pytest.param([(b"PK\3\4", 26, b"\x0b\0\1\0")], DISAGREE, id="a shorter local name"),
        pytest.param(
            [(b"PK\3\4", 6, b"\1")],
            "`b.zip` is not a sound zip: `assets-b.txt` is encrypted, or neither stored nor deflated",
            id="locally encrypted",
        ),
    ],
)
def test_a_wrong_header_is_refused_although_the_bytes_are_right(plain, fields, message):
    run = report("bundle", "check", rewritten(f"{plain}.zip", *fields))
    assert run.errors == [("package/malformed", message)]


@pytest.mark.parametrize("kept", [0, 1], ids=["local", "in the directory"])
def test_a_second_name_is_refused(plain, kept):
    field = struct.pack("<HHBI5s", 0x7075, 10, 1, 0, b"other")
    info = zipfile.ZipInfo("first")
    info.extra = field
    content = zipped(plain, (info, "")).read_bytes()
    start, between, end = content.split(field)
    fields = [b"\xff\xff" + field[2:]] * 2
    fields[kept] = field
    run = report("bundle", "check", save("b.zip", start + fields[0] + between + fields[1] + end))
    assert run.errors == [("package/malformed", "`b.zip` is not a sound zip: `first` has a second name")]


def test_a_stated_size_is_not_believed(plain):
    save(plain / "assets/a.txt", b"one\ntwo\n" + bytes(5_000_000))
    content = zipped(plain).read_bytes().replace(struct.pack("<I", 5_000_008), struct.pack("<I", 8))
    assert report("bundle", "check", save("b.zip", content)).errors == [
        ("artifact/too-large", "`assets/a.txt` holds more than the 8 bytes that the zip states")
    ]


def test_every_file_is_hashed_whichever_thread_and_batch_it_falls_to(plain, monkeypatch):
    monkeypatch.setattr("toolchain.base.parallel._THREADED_BYTES", 3)
    monkeypatch.setattr("toolchain.base.parallel._BATCH_BYTES", 8)
    sizes = range(1, 12)
    for size in sizes:
        save(f"src/assets/{size}", "a" * size)
    assert report("bundle", "pack", "src").status == 0
    for size in sizes:
        save(f"{plain}/assets/{size}", "b" * size)
    assert report("bundle", "check", plain).codes == ["package/resource-digest-mismatch"] * len(sizes)


@pytest.mark.posix
def test_a_file_past_the_limit_is_refused_unread(plain):
    """The file is sparse. Windows would fill the disk with it."""
    os.truncate(plain / "assets/a.txt", 1 << 40)
    assert report("bundle", "check", plain).codes == ["artifact/too-large"]


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ('"size": 8', '"size": 9', "package/resource-size-mismatch"),
        ('"size": 8', '"size": true', "manifest/invalid"),
        ('"format": 1', '"format": 2', "manifest/unsupported-format"),
        ('"format": 1', '"format": 1, "format": 1', "json/duplicate-key"),
    ],
)
def test_a_bad_manifest(plain, old, new, code):
    edit(plain / "plugin.json", old, new)
    assert report("bundle", "check", plain).codes == [code]


def test_a_damaged_zip_gives_diagnostics_or_the_same_identity(plain):
    save("src/assets/é 日本.bin", "small")
    identity = report("bundle", "pack", "src").json["identity"]
    rng = random.Random(5)
    for content in (Path(f"{plain}.zip").read_bytes(), zipped(plain).read_bytes()):
        for _ in range(400):
            damaged = bytearray(content)
            for _ in range(rng.randint(1, 3)):
                at = rng.randrange(len(damaged))
                damaged[at : at + rng.choice([1, 1, 1, 4])] = rng.choice(
                    [b"\xff", b"\0", rng.randbytes(1), b"\xff" * 4]
                )
            run = report("bundle", "check", save("fuzz.zip", bytes(damaged)))
            assert run.status == 1 or (run.status, run.json["identity"]) == (0, identity)


def test_a_zip_with_a_huge_directory_is_refused_unread():
    size = MAX_DIRECTORY_BYTES + 1
    with open("b.zip", "wb") as stream:
        stream.seek(size)
        stream.write(struct.pack("<4s4HIIH", b"PK\5\6", 0, 0, 1, 1, size, 0, 0))
    assert report("bundle", "check", "b.zip").errors == [
        ("artifact/too-large", "the bundle has more than the limit of 250,000 files")
    ]


def test_a_host_gets_the_components_with_their_entries_and_permissions(demo):
    recipe = Path("bundles/todo/bundle.toml")
    script = 'id = "b"\ndriver = "script"\nentry = "assets/icon.svg"\npermissions = ["net", "log:write"]'
    text = recipe.read_text("utf-8").replace("views =", 'permissions = ["net", "files"]\nviews =')
    recipe.write_text(f"{text}\n[[component]]\n{script}\nmetadata.lazy = true\n", "utf-8")
    assert planish("bundle", "pack").status == 0
    bundle = api.check_bundle("dist/example.todo-0.1.0.zip")
    assert bundle.components == (
        api.Component("todo", "wasm-component", "todo.wasm", ("todo.main",), ("net", "files")),
        api.Component("b", "script", "assets/icon.svg", (), ("net", "log:write"), {"lazy": True}),
    )
    assert bundle.permissions == {"files", "log:write", "net"}


def test_a_host_gets_each_view_from_one_reading(demo):
    assert planish("bundle", "pack").status == 0
    with mock.patch.object(views, "view", wraps=views.view) as view:
        bundle = api.check_bundle("dist/example.todo-0.1.0.zip")
    assert (list(bundle.surfaces), view.call_count) == (["todo.main"], 1)
