"""Bind a receipt into a bundle's signed statement, if it really is evidence for those bytes."""

from hashlib import file_digest
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, listed
from toolchain.bundle.integrity import Packed
from toolchain.formats.jsontext import Json
from toolchain.tasks.evidence.receipt import read_receipt
from toolchain.tasks.evidence.vouching import require_passed


def predicate_for(packed: Packed, folder: Path) -> Json:
    """The part of a statement that names the receipt in `folder`.

    Raises `Refused` unless its run passed on this machine, and read or wrote the bundle's bytes.
    """
    receipt = read_receipt(folder)
    findings = Findings()
    place = files.place(folder)
    require_passed(receipt, findings)
    tasks = receipt.record.tasks
    if remote := [task.name for task in tasks if task.remote]:
        names = listed(remote)
        message = f"the receipt rests on the remote cache for {names}, which this machine did not run"
        findings.error("receipt/remote", message, place, "run again with `--force`")
    covered = receipt.digests()
    uncovered = sorted(path for path, digest in packed.digests.items() if digest not in covered)
    # A task that made the zip vouches for all that is in it.
    if uncovered and packed.contents.location.is_file():
        with open(packed.contents.location, "rb") as stream:
            if file_digest(stream, "sha256").hexdigest() in covered:
                uncovered = []
    if uncovered and not findings.failed:
        message = f"no task of the receipt read or wrote the bytes of {listed(uncovered)}"
        help = "make the receipt with a task whose output or input is the bundle"
        findings.error("receipt/not-covering", message, place, help)
    findings.refuse_if_failed()
    about: dict[str, Json] = {"commit": receipt.record.commit, "dirty": receipt.record.dirty}
    # A new signer of an old receipt must make the very statement that 0.1.0 made.
    if receipt.record.format > 1:
        about["unobserved"] = {
            name: isolation.value for name, isolation in receipt.record.unobserved().items()
        }
    return {"receipt": {"digest": receipt.digest, **about, "tasks": [task.name for task in tasks]}}
