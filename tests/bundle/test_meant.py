"""`pack` ships what the author meant, or refuses."""

import base64
import json
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest
import wasmtime
from cryptography.hazmat.primitives import serialization as forms
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from tests.driver import commit, edit, git, link, needs, planish, report, save, snapshot
from toolchain.base.diagnostics import Refused
from toolchain.bundle import compiler
from toolchain.bundle.contents import CHUNK
from toolchain.bundle.screening import screened

WASM = Path("bundles/todo/todo.wasm")
LOCAL = ("-c", "protocol.file.allow=always")
HEADER = "-----BEGIN PRIVATE KEY-----"
FOOTER = "-----END PRIVATE KEY-----"
CONFLICT = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"


def verdict(content, name="file"):
    content = content if isinstance(content, bytes) else content.encode()
    chunks = [content[start : start + CHUNK] for start in range(0, len(content), CHUNK)]
    try:
        assert list(screened(chunks, Path(name))) == chunks
    except Refused as refused:
        return refused.diagnostics[0].code
    return None


def refusals(*folders):
    return report("bundle", "pack", *folders).errors


def run(*command):
    return subprocess.run([needs(command[0]), *command[1:]], check=True, capture_output=True).stdout


@pytest.fixture(scope="module")
def pems():
    small = ed25519.Ed25519PrivateKey.from_private_bytes(bytes(range(100, 132)))
    curve = ec.derive_private_key(7**80, ec.SECP256R1())
    large = rsa.generate_private_key(65537, 2048)
    clear = forms.NoEncryption()
    locked = forms.BestAvailableEncryption(b"word")
    kinds = forms.PrivateFormat
    ways = [
        *((key, kind, clear) for key in (small, curve, large) for kind in (kinds.PKCS8, kinds.OpenSSH)),
        *((key, kinds.TraditionalOpenSSL, lock) for key in (curve, large) for lock in (clear, locked)),
        (small, kinds.PKCS8, locked),
    ]
    return [key.private_bytes(forms.Encoding.PEM, kind, lock).decode() for key, kind, lock in ways]


def each_line(template):
    return lambda pem: "".join(template.format(line) for line in pem.splitlines())


SPELLINGS = {
    "plain": str,
    "crlf": each_line("{}\r\n"),
    "indented": each_line("        {}\n"),
    "one line": each_line("{}"),
    "spaces": each_line("{} "),
    "comment": each_line("//{}\n"),
    "concatenated": each_line('  "{}\\n" +\n'),
    "appended": each_line('builder.append("{}\\r\\n");\n'),
    "echoed": each_line("echo '{}' >> key.pem\n"),
    "powershell": each_line("{}`n"),
    "html": each_line("{}<br/>"),
    "plist": each_line("<string>{}</string>\n"),
    "xml": each_line("{}&#xD;&#10;"),
    "json": json.dumps,
    "json in json": lambda pem: json.dumps(json.dumps(pem)),
    "json of php and .net": lambda pem: json.dumps(pem).replace("/", "\\/").replace("+", "\\u002B"),
    "array": lambda pem: json.dumps(pem.splitlines(), indent=2),
    "url": quote,
    "base64": lambda pem: b"key: " + base64.b64encode(pem.encode()),
    "no footer": lambda pem: pem.partition("-----END")[0],
    "utf-16": lambda pem: pem.encode("utf-16"),
    "utf-16 with no mark": lambda pem: pem.encode("utf-16-be"),
    "in a binary": lambda pem: b"\0\1\2" + pem.encode() + b"\0\xff",
    "across chunks": lambda pem: " " * (CHUNK - 40) + pem,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_key_is_found_however_it_is_spelt(pems, spelling):
    assert [pem for pem in pems if verdict(SPELLINGS[spelling](pem)) != "package/private-key"] == []


def test_a_key_is_found_without_its_header(pems):
    clear = [pem for pem in pems if "ENCRYPTED" not in pem and "OPENSSH" not in pem]
    assert {verdict(json.dumps(pem.split("-----")[2])) for pem in clear} == {"package/private-key"}


def test_the_private_files_of_real_tools_are_refused_and_their_public_ones_are_not(monkeypatch):
    monkeypatch.setenv("PLANISH_KEY_PASSPHRASE", "word")
    planish("bundle", "keygen", "ours")
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", "ssh.key")
    for command in (
        "req -x509 -newkey ed25519 -nodes -subj /CN=a -keyout tls.key -out tls.pub",
        "pkcs8 -topk8 -in tls.key -passout pass:word -outform DER -out der.key",
        "pkcs12 -export -in tls.pub -inkey tls.key -passout pass:word -out p12.key",
        "pkcs12 -export -in tls.pub -nokeys -passout pass:word -out p12.pub",
        "x509 -in tls.pub -outform DER -out der.pub",
    ):
        run("openssl", *command.split())
    assert [verdict(path.read_bytes()) for path in Path().glob("*.key")] == ["package/private-key"] * 5
    assert [verdict(path.read_bytes()) for path in Path().glob("*.pub")] == [None] * 5


def test_a_key_of_cosign_is_refused(monkeypatch):
    monkeypatch.setenv("COSIGN_PASSWORD", "word")
    run("cosign", "generate-key-pair")
    assert verdict(Path("cosign.key").read_bytes()) == "package/private-key"
    assert verdict(Path("cosign.pub").read_bytes()) is None


SECRET = base64.b64encode(bytes(range(7, 250, 5))).decode()
ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
FIRST_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7aB3dE5fG7hJ9"


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (json.dumps({"kty": "OKP", "d": "aB3_" * 11}), "package/private-key"),
        (json.dumps({"kty": "OKP", "x": "aB3_" * 11}), None),
        (f"Private-Lines: 1\r\n{SECRET}\r\n", "package/private-key"),
        ("AGE-SECRET-KEY-1" + "Q7" * 29, "package/private-key"),
        (f"A key starts with `{HEADER}`. The logo is data:image/png;base64,{SECRET}", None),
        (f"{HEADER}\n{FIRST_LINE}\n...\n{FOOTER}", None),
        (f"{HEADER}\n{'X' * 64}\n{FOOTER}", None),
        (f"{HEADER}\n{FOOTER}\n{SECRET}", None),
        (f"\0{HEADER}\0{ALPHABET}\0{FOOTER}", None),
        (f"\0{HEADER}{'InvalidEncodingUnexpectedBoundaryMissingLabel' * 3}{FOOTER}", None),
        (f'["{HEADER}", "-----BEGIN CERTIFICATE-----\\n{SECRET}\\n-----END CERTIFICATE-----"]', None),
        (f"/annex/objects/SHA256E-s3--{'0' * 64}.png\n", "package/placeholder"),
        (f"../.git/annex/objects/a/b/SHA256E-s3--{'0' * 64}.png", "package/placeholder"),
        (b"\0GITCRYPT\0" + bytes(20), "package/placeholder"),
        ("version https://git-lfs.github.com/spec/v1 is how a pointer starts\n", None),
        (CONFLICT, "package/conflict"),
        (CONFLICT.rstrip(), "package/conflict"),
        (CONFLICT.replace("\n", "\r\n").encode("utf-16"), "package/conflict"),
        ("\n" * (CHUNK - 3) + CONFLICT, "package/conflict"),
        ("Title\n=======\n>>>>>>> quoted\n", None),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_what_a_file_holds_decides(content, code):
    assert verdict(content) == code


def test_markdown_may_show_a_conflict_but_not_have_one():
    assert verdict(f"```\n{CONFLICT}```\n", "guide.md") is None
    assert verdict(f"```\ncode\n```\n{CONFLICT}", "guide.md") == "package/conflict"


def test_a_key_in_a_view_is_refused(pems):
    save("planish.toml", "models = false\ngoldens = false\n")
    intent = {
        "label": "Go",
        "call": "a:b/c#d",
        "context": [{"name": "k", "type": "string", "value": pems[0]}],
    }
    sections = [{"name": "m", "intents": ["go"]}]
    surface = {"version": 2, "id": "s", "title": "S", "sections": sections, "intents": {"go": intent}}
    save("surfaces/s.surface.json", surface)
    component = '[[component]]\nid = "c"\ndriver = "js"\nentry = "m"\nviews = ["s"]\n'
    save("bundles/b/bundle.toml", f'id = "b"\nversion = "1.0.0"\n{component}[[resource]]\npath = "m"\n')
    save("bundles/b/m", "")
    assert planish("build").status == 0
    assert refusals() == [
        ("package/private-key", "`surfaces/s.surface.json` holds a private key, which is never packed")
    ]


def test_a_clone_without_its_lfs_files_packs_only_after_a_pull(demo, monkeypatch):
    needs("git-lfs")
    identity = report("bundle", "pack").json["identity"]
    git("init", "-q", "-b", "main")
    git("lfs", "install", "--local")
    git("lfs", "track", "*.wasm", "*.svg")
    commit()
    git("clone", "-q", ".", "clone")
    monkeypatch.chdir("clone")
    assert refusals() == [
        (
            "package/placeholder",
            f"`bundles/todo/{name}` is a Git LFS pointer, not the file that it stands for",
        )
        for name in ("assets/icon.svg", "todo.wasm")
    ]
    git("lfs", "install", "--local")
    git("lfs", "pull")
    assert report("bundle", "pack").json["identity"] == identity


def test_a_view_that_is_an_lfs_pointer_is_named_as_one(demo):
    view = "surfaces/todo.main.surface.json"
    save(view, run("git-lfs", "pointer", "--file", view))
    assert report("bundle", "pack").codes == ["gate/changed"]
    save("planish.toml", "models = false\n")
    shutil.rmtree("models")
    assert refusals() == [("json/malformed", "this is not JSON: it is a Git LFS pointer")]


@pytest.fixture
def with_submodule(plain, tmp_path_factory, monkeypatch):
    """The working directory is a fresh clone, whose submodule `src/assets/lib` is not checked out."""
    library = tmp_path_factory.mktemp("library")
    save(library / "lib.js", "lib")
    save(library / ".gitignore", "*.log")
    commit(cwd=library)
    shutil.rmtree("dist")
    commit()
    git(*LOCAL, "submodule", "add", library, "src/assets/lib")
    commit()
    clone = tmp_path_factory.mktemp("clone")
    git("clone", "-q", ".", clone)
    monkeypatch.chdir(clone)


NO_SUBMODULE = [("package/not-checked-out", "`src/assets/lib` is a submodule that is not checked out")]


@pytest.mark.parametrize("declared", ["assets/", "assets/lib/", "assets/lib/lib.js"])
def test_a_submodule_packs_once_it_is_checked_out(with_submodule, declared):
    edit("src/bundle.toml", "assets/", declared)
    assert refusals("src") == NO_SUBMODULE
    git(*LOCAL, "submodule", "update", "--init")
    assert refusals("src") == []
    assert snapshot("dist/plain-1.0.0/assets/lib") == {"lib.js": b"lib"}
    assert not Path("dist/plain-1.0.0/assets/lib/.git").exists()


def test_an_export_that_lacks_a_submodule_is_refused(with_submodule):
    shutil.rmtree(".git")
    assert refusals("src") == NO_SUBMODULE


def test_an_empty_folder_is_no_submodule(plain):
    commit()
    Path("src/assets/empty").mkdir()
    assert refusals("src") == []


@pytest.mark.parametrize("where", [".", "worktree"])
def test_a_sparse_checkout_must_have_all_of_a_folder(plain, monkeypatch, where):
    save("src/assets/one/1.txt", "1")
    save("src/assets/two/2.txt", "2")
    shutil.rmtree("dist")
    save("elsewhere/file", "")
    commit()
    git("worktree", "add", "worktree")
    monkeypatch.chdir(where)
    git("sparse-checkout", "set", "src/assets/one")
    assert refusals("src") == [
        ("package/not-checked-out", "`src/assets/two/2.txt` is left out of this sparse checkout")
    ]
    git("sparse-checkout", "add", "src/assets/two")
    assert refusals("src") == []


def test_a_link_that_was_checked_out_as_text_is_refused(plain):
    link("src/assets/link.txt", "a.txt")
    save("src/assets/name.txt", "a.txt")
    commit()
    git("clone", "-q", "-c", "core.symlinks=false", ".", "clone")
    assert refusals("clone/src") == [
        ("package/placeholder", "`clone/src/assets/link.txt` is a link that git checked out as a text file")
    ]


def test_a_binary_file_in_conflict_is_refused(plain):
    commit()
    for branch in ("one", "two"):
        git("switch", "-c", branch, "main")
        save("src/assets/icon.png", f"\0{branch}")
        commit()
    with pytest.raises(subprocess.CalledProcessError):
        git("merge", "one")
    assert refusals("src") == [("package/conflict", "`src/assets/icon.png` has a merge conflict")]


def test_a_task_that_packs_is_reused_after_a_commit_and_in_another_clone(demo, monkeypatch):
    commit()
    assert planish("run", "pack").status == 0
    save("notes.txt", "more")
    commit()
    git("clone", "-q", ".", "clone")
    for folder in (".", "clone"):
        monkeypatch.chdir(folder)
        assert {task["status"] for task in report("run", "pack").json["tasks"]} == {"cached"}


@pytest.mark.parametrize(
    ("driver", "code"),
    [
        *((slip, "package/misspelt-driver") for slip in ("wasm-componnet", "WASM_Component", "wasm")),
        *((own, None) for own in ("wasm-component-gpu", "extism")),
    ],
)
def test_a_driver_is_ours_or_clearly_another(demo, driver, code):
    edit("bundles/todo/bundle.toml", '"wasm-component"', f'"{driver}"')
    assert [found for found, _ in refusals()] == ([code] if code else [])


def test_a_component_that_does_not_compile_is_refused_though_its_last_build_was_cached(demo):
    assert refusals() == []
    before = snapshot("dist")
    head, magic, rest = WASM.read_bytes().partition(b"\0asm\1\0\0\0")
    save(WASM, head + magic + b"\xff" * 24 + rest[24:])
    ((code, message),) = refusals()
    assert code == "component/invalid"
    assert message.startswith("`bundles/todo/todo.wasm` does not compile: ")
    assert snapshot("dist") == before


def test_a_component_with_a_feature_that_is_off_is_packed_with_a_warning(demo):
    edit("bundles/todo/bundle.toml", '["todo.main"]', "[]")
    save(WASM, bytes(wasmtime.wat2wasm("(component (type (list u8 3)))")))
    packed = report("bundle", "pack")
    assert (packed.status, packed.codes) == (0, ["component/not-compiled"])


def test_pack_and_rehearsal_share_a_cache_that_depends_on_the_engine(demo, monkeypatch):
    def compiled():
        return report("rehearse").json["compiled"]

    assert refusals() == []
    assert compiled() == 0
    monkeypatch.setitem(compiler.SETTINGS, "cranelift_opt_level", "speed")
    assert compiled() == 1
    monkeypatch.setattr(compiler, "version", lambda _: "another")
    assert compiled() == 1


def test_verify_does_not_load_wasmtime(demo):
    packed = "dist/example.todo-0.1.0.zip"
    for arguments in (["pack"], ["keygen", "k"], ["sign", packed, "--key", "k.key"]):
        assert planish("bundle", *arguments).status == 0
    verify = ["-m", "toolchain", "bundle", "verify", packed, "--key", "k.pub"]
    imports = subprocess.run(
        [sys.executable, "-Ximporttime", *verify], check=True, capture_output=True
    ).stderr
    assert b"toolchain.bundle.views" in imports
    assert b"wasmtime" not in imports
