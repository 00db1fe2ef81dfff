"""Run the cases in conformance/ through the real command line.

`python -m tests.corpus FILE CASE...` accepts new results for the named cases, and prints each change.
No command renews a whole file, because other hosts are held to these results.
"""

import base64
import contextlib
import difflib
import hashlib
import json
import sys
import tempfile

from tests.driver import REPOSITORY, planish, report, save
from toolchain.formats import jsontext

FOLDER = REPOSITORY / "conformance"


def corpus(name):
    return json.loads((FOLDER / f"{name}.json").read_bytes())


def lowering(case):
    run = _lower(case)
    _, components, model = run.json
    return {
        "components": components["updateComponents"]["components"],
        "model": model["updateDataModel"]["value"],
        "sha256": hashlib.sha256(run.stdout.encode()).hexdigest(),
    }


def updates(case):
    sent = [f"--sent={save(f'{index}.json', action)}" for index, action in enumerate(case.get("sent", []))]
    run = _lower(case, "--since", save("old.json", case["since"]), *sent, "--format", "json")
    return {key: run.json[key] for key in ("messages", "moves")}


def bundles(case):
    run = report("bundle", "check", _packed(case))
    return _refusal(run) if run.status else {"identity": run.json["identity"]}


def signatures(case):
    bundle = _packed(case)
    if "envelope" in case:
        save(f"{bundle}.sig.json", case["envelope"])
    for suffix, content in case.get("beside", {}).items():
        save(f"{bundle}{suffix}", content)
    keys = [save(f"{index}.pub", key) for index, key in enumerate(case["keys"])]
    options = [f"--{key}={case[key]}" for key in ("threshold", "id", "version") if key in case]
    run = report("bundle", "verify", bundle, *options, "--key", *keys)
    return _refusal(run) if run.status else {"signers": [signer["keyid"] for signer in run.json["signers"]]}


def content_of(file):
    return file.encode() if isinstance(file, str) else base64.b64decode(file["base64"])


def _lower(case, *more):
    data = json.loads(json.dumps(case["data"]))
    for pointer, times in case.get("repeat", {}).items():
        *parents, last = pointer.split("/")[1:]
        owner = data
        for key in parents:
            owner = owner[key]
        owner[last] *= times
    options = ["--plain-text"] if case.get("plain-text") else []
    if "catalog-id" in case:
        options += ["--catalog-id", case["catalog-id"]]
    run = planish("lower", save("s.json", case["surface"]), save("data.json", data), *options, *more)
    assert run.status == 0, run.stderr
    return run


def _packed(case):
    if "zip" in case:
        return save("bundle.zip", base64.b64decode(case["zip"]))
    for path, file in case["files"].items():
        save(f"bundle/{path}", content_of(file))
    return "bundle"


def _refusal(run):
    assert run.status == 1
    ((code, _),) = run.errors
    return {"code": code}


def _accept(file, names):
    cases = {case["name"]: case for case in corpus(file)}
    for name in names:
        case = cases[name]
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            result = {"lowering": lowering, "updates": updates}[file](case)
        before = jsontext.dumps(case).decode().splitlines()
        case.update((key, value) for key, value in result.items() if key in case)
        after = jsontext.dumps(case).decode().splitlines()
        print(*difflib.unified_diff(before, after, name, name, lineterm=""), sep="\n")
    save(FOLDER / f"{file}.json", text_of(cases.values()))


def text_of(cases):
    """Write cases in ASCII, with a line for each key and for each component or message."""

    def member(key, value):
        if key in ("components", "messages") and value:
            return f'"{key}": [\n    ' + ",\n    ".join(map(compact, value)) + "]"
        return f'"{key}": {compact(value)}'

    def compact(value):
        return json.dumps(value, separators=(",", ":"))

    written = ("  {" + ",\n   ".join(member(*pair) for pair in case.items()) + "}" for case in cases)
    return "[\n" + ",\n".join(written) + "\n]\n"


if __name__ == "__main__":
    _accept(sys.argv[1], sys.argv[2:])
