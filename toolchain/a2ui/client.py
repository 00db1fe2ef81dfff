"""Play messages in the real A2UI client, `@a2ui/web_core`, and report what it would swallow.

A payload meets the schemas, then the checks in `stream`, then the client, which `driver.mjs` runs.

Invariant: a payload has no error only if the client ran it to the end.
"""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from toolchain.a2ui import npm
from toolchain.a2ui.messages import Payload, load_messages
from toolchain.base.diagnostics import CannotRun, Diagnostic, Findings, clipped
from toolchain.formats.jsontext import Json, describe

if TYPE_CHECKING:
    from toolchain.a2ui.schema import Protocol

__all__ = ["PACKAGE", "PINNED", "Payload", "Played", "find", "load_messages", "play"]

PACKAGE = "@a2ui/web_core"
PINNED = "0.18.0"

# The client gets this long, and as long again for each MiB of messages.
PATIENCE_SECONDS = 120.0


@dataclass(frozen=True)
class Played:
    """What one payload left on the screen, in tree order. A disabled button adds no action."""

    diagnostics: list[Diagnostic]
    texts: list[str] = field(default_factory=list)
    actions: list[Json] = field(default_factory=list)
    disabled: list[str] = field(default_factory=list)


def play(
    payloads: Sequence[Payload],
    root: Path | None = None,
    *,
    version: str | None = None,
    catalog_id: str | None = None,
    markdown: bool = True,
) -> list[Played]:
    """Play all payloads in one process, for a host that registers `catalog_id` and renders Markdown."""
    from toolchain.a2ui.schema import Protocol

    node = npm.program("node")
    package = find(root, version)
    protocol = Protocol(package)
    played, jobs = [], {}
    for number, payload in enumerate(payloads):
        findings = _schema_faults(payload, protocol)
        if not findings and (job := _job(payload, protocol, catalog_id, markdown, findings)):
            jobs[number] = job
        played.append(Played(findings))
    for number, answer in zip(jobs, _run(node, package, list(jobs.values())), strict=True):
        locate = payloads[number].locate
        faults = [Diagnostic(place=locate(tuple(fault.pop("at"))), **fault) for fault in answer.pop("faults")]
        played[number] = Played([*played[number].diagnostics, *faults], **answer)
    return played


def find(root: Path | None = None, version: str | None = None) -> Path:
    """The client's folder: the project's own copy, unless it has none or a version is asked for."""
    if root is not None and version is None:
        for folder in (root.resolve(), *root.resolve().parents):
            if (package := folder / "node_modules" / PACKAGE).is_dir():
                return package
    return npm.install([f"{PACKAGE}@{version or PINNED}"]) / "node_modules" / PACKAGE


def _schema_faults(payload: Payload, protocol: "Protocol") -> Findings:
    findings = Findings()
    if not isinstance(payload.messages, list):
        message = f"expected an array of messages, found {describe(payload.messages)}"
        findings.error("client/schema", message, payload.locate(()))
        return findings
    for index, item in enumerate(payload.messages):
        for pointer, message, hint in protocol.to_client(item):
            findings.error("client/schema", message, payload.locate((index, *pointer)), hint)
    return findings


def _job(
    payload: Payload, protocol: "Protocol", catalog_id: str | None, markdown: bool, findings: Findings
) -> str | None:
    """The line that has the driver play a payload. None if a fault in the stream rules that out."""
    from toolchain.a2ui import stream

    findings.extend(stream.review(payload, protocol.catalog_id, catalog_id))
    if any(finding.code in stream.UNPLAYABLE for finding in findings):
        return None
    job = {"messages": payload.messages, "fill": list(payload.fill.items()), "markdown": markdown}
    try:
        return json.dumps({**job, "sound": not findings.failed}, allow_nan=False)
    except ValueError:
        findings.error("json/too-large", "a number is too large for the client", payload.locate(()))
        return None


def _run(node: str, package: Path, jobs: list[str]) -> list[Json]:
    if not jobs:
        return []
    request = "\n".join(jobs).encode()
    seconds = PATIENCE_SECONDS * (1 + len(request) / (1 << 20))
    command = [node, str(Path(__file__).with_name("driver.mjs")), str(package.resolve())]
    try:
        done = subprocess.run(command, input=request, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        message = f"the client did not finish within {seconds:.0f} seconds"
        raise CannotRun(Diagnostic("client/crashed", message)) from None
    # The mark keeps an answer apart from whatever the client itself prints.
    answers = [line[1:] for line in done.stdout.split(b"\n") if line.startswith(b"\x1e")]
    if done.returncode or len(answers) != len(jobs):
        lines = [clipped(line, 200) for line in done.stderr.decode(errors="replace").splitlines() if line]
        message = f"the client in `{package.as_posix()}` stopped before it had played every message"
        raise CannotRun(Diagnostic("client/crashed", message, notes=tuple(lines[:8])))
    return [json.loads(answer) for answer in answers]
