"""Play messages in the real A2UI client, `@a2ui/web_core`, and report what it would swallow.

A payload meets the schemas, then the checks in `stream`, then the client, which `driver/` runs.

Invariant: a payload has no error only if the client ran it to the end.
"""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from toolchain.a2ui.client.messages import Payload, other_version
from toolchain.a2ui.client.npm import SUFFIX, install, program
from toolchain.base import files, programs
from toolchain.base.diagnostics import CannotRun, Diagnostic, Findings, clipped
from toolchain.formats.jsontext import Json, describe

if TYPE_CHECKING:
    from toolchain.a2ui.client.catalog import Catalog
    from toolchain.a2ui.client.schema import Protocol

PACKAGE = "@a2ui/web_core"
PINNED = "0.18.0"

# The client gets this long, and as long again for each MiB of messages.
PATIENCE_SECONDS = 120.0
# A few components that each repeat the next can make a screen that no client finishes drawing.
MAX_INSTANCES = 1_000_000

DRIVER = Path(__file__).with_name("driver")
_LOCKS = Path(__file__).with_name("locks")
# The driver starts each answer with this byte, which tells it from whatever the client itself prints.
_ANSWER_MARK = b"\x1e"


@dataclass(frozen=True)
class Played:
    """What one payload left on the screen, in tree order. A disabled button adds no action."""

    diagnostics: list[Diagnostic]
    texts: list[str] = field(default_factory=list)
    actions: list[Json] = field(default_factory=list)
    disabled: list[str] = field(default_factory=list)
    reasons: list[list[str]] = field(default_factory=list)
    """For each disabled button, the messages of its failing checks."""


def play(
    payloads: Sequence[Payload],
    root: Path | None = None,
    *,
    version: str | None = None,
    catalog_id: str | None = None,
    catalog: "Catalog | None" = None,
    markdown: bool = True,
    max_instances: int = MAX_INSTANCES,
) -> list[Played]:
    """Play all payloads in one process, for a host that renders Markdown.

    The host registers its own `catalog`, or else the basic one under `catalog_id`.
    """
    # jsonschema is slow to import, and the gallery loads this package without playing anything.
    from toolchain.a2ui.client.schema import Protocol

    node = program("node")
    # Older clients cannot load a catalog from its file.
    package = find() if catalog else find(root, version)
    protocol = Protocol(package, catalog)
    catalog_id = catalog.id if catalog else catalog_id
    played = []
    jobs = {}
    for number, payload in enumerate(payloads):
        findings = _schema_faults(payload, protocol)
        if not findings and (job := _job(payload, protocol, catalog_id, findings)):
            jobs[number] = job
        played.append(Played(findings))
    host = {"catalog": catalog and catalog.document, "markdown": markdown, "maxInstances": max_instances}
    answers = _run(node, package, host, list(jobs.values()))
    for number, answer in zip(jobs, answers, strict=True):
        locate = payloads[number].locate
        diagnostics = played[number].diagnostics
        for fault in answer.pop("faults"):
            pointer = tuple(fault.pop("at"))
            diagnostics.append(Diagnostic(place=locate(pointer), **fault))
        played[number] = Played(diagnostics, **answer)
    return played


def find(root: Path | None = None, version: str | None = None) -> Path:
    """Find the client's folder: the project's own copy, unless it has none or a version is asked for."""
    if root is not None and version is None:
        for folder in (root.resolve(), *root.resolve().parents):
            if (package := folder / "node_modules" / PACKAGE).is_dir():
                return package
    return install(_lock(version or PINNED)) / "node_modules" / PACKAGE


def _lock(version: str) -> Path:
    """Find the lock of a version of the client. A version that has none is never installed."""
    locks = {path.name.removesuffix(SUFFIX): path for path in _LOCKS.glob(f"*{SUFFIX}")}
    if version not in locks:
        message = f"Planish has no lock for `{PACKAGE}` {version}, only for {', '.join(sorted(locks))}"
        hint = "install that version in the project, and pass the project's folder in place of `version`"
        raise CannotRun(Diagnostic("client/unlocked-version", message, help=hint))
    return locks[version]


def _schema_faults(payload: Payload, protocol: "Protocol") -> Findings:
    findings = Findings()
    if not isinstance(payload.messages, list):
        message = f"expected an array of messages, found {describe(payload.messages)}"
        findings.error("client/schema", message, payload.locate(()))
        return findings
    if fault := other_version(payload):
        findings.append(fault)
        return findings
    for index, item in enumerate(payload.messages):
        for pointer, message, hint in protocol.violations(item):
            findings.error("client/schema", message, payload.locate((index, *pointer)), hint)
    return findings


def _job(payload: Payload, protocol: "Protocol", catalog_id: str | None, findings: Findings) -> str | None:
    """Make the line that has the driver play a payload, or None if a fault in the stream rules that out."""
    from toolchain.a2ui.client.stream import UNPLAYABLE, review

    parts = [protocol.parts(message) for message in payload.messages]
    findings.extend(review(payload, parts, protocol.catalog_id, catalog_id))
    if any(finding.code in UNPLAYABLE for finding in findings):
        return None
    job = {"messages": payload.messages, "parts": parts, "fill": list(payload.fill.items())}
    try:
        return json.dumps({**job, "sound": not findings.failed}, allow_nan=False)
    except ValueError:
        findings.error("json/too-large", "a number is too large for the client", payload.locate(()))
        return None


def _run(node: str, package: Path, host: Json, jobs: list[str]) -> list[Json]:
    """Run the driver over the jobs, and return its answer to each."""
    if not jobs:
        return []
    request = "\n".join([json.dumps(host), *jobs]).encode()
    seconds = PATIENCE_SECONDS * (1 + len(request) / files.MIB)
    args, env = programs.command([node, str(DRIVER / "main.mjs"), str(package.resolve())])
    try:
        done = subprocess.run(args, env=env, input=request, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        message = f"the client did not finish within {seconds:.0f} seconds"
        raise CannotRun(Diagnostic("client/crashed", message)) from None
    printed = done.stdout.split(b"\n")
    answers = [line.removeprefix(_ANSWER_MARK) for line in printed if line.startswith(_ANSWER_MARK)]
    if done.returncode or len(answers) != len(jobs):
        lines = [clipped(line, 200) for line in done.stderr.decode(errors="replace").splitlines() if line]
        message = f"the client in `{package.as_posix()}` stopped before it had played every message"
        raise CannotRun(Diagnostic("client/crashed", message, notes=tuple(lines[:8])))
    return [json.loads(answer) for answer in answers]
