"""Bind a receipt into a bundle's signed statement, if it really is evidence for those bytes."""

from hashlib import file_digest
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, listed, refusal
from toolchain.bundle.integrity import Packed
from toolchain.formats.jsontext import Json
from toolchain.tasks.evidence.lineage import Lineage
from toolchain.tasks.evidence.receipt import Receipt, Record, TaskRecord, read_receipt
from toolchain.tasks.evidence.vouching import require_passed
from toolchain.tasks.state.states import States


def predicate_for(packed: Packed, folder: Path) -> dict[str, Json]:
    """The part of a statement that names the receipt in `folder`.

    Raises `Refused` unless its run passed on this machine, and one of its tasks produced the bundle.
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
    findings.refuse_if_failed()
    producer = _producer(packed, receipt)
    record = receipt.record
    about: dict[str, Json] = {"digest": receipt.digest, "commit": record.commit, "dirty": record.dirty}
    about["tasks"] = [task.name for task in tasks]
    # A new signer of an older receipt must make the very statement that its first signer made.
    if record.format >= 2:
        about["unobserved"] = {name: isolation.value for name, isolation in record.unobserved().items()}
    if record.format >= 3:
        about |= _traced(record, producer)
    return {"receipt": about}


def _producer(packed: Packed, receipt: Receipt) -> TaskRecord:
    """The first task that wrote the whole bundle, and had not read it."""
    forms = [set(packed.digests.values())]
    if packed.contents.location.is_file():
        with open(packed.contents.location, "rb") as stream:
            forms.append({file_digest(stream, "sha256").hexdigest()})

    def has_bundle(states: States) -> bool:
        digests = {state.content for state in states.values() if state.is_file}
        return any(form <= digests for form in forms)

    tasks = receipt.record.tasks
    for task in tasks:
        written = {name: task.outputs[name] for name in task.outputs.keys() - set(task.untouched)}
        if has_bundle(written) and not has_bundle(task.read()):
            return task
    message = "no task of the receipt produced this bundle"
    help = "make the receipt with the task that packs, which names the bundle in its `outputs`"
    if readers := [task.name for task in tasks if has_bundle(task.read())]:
        message += f": {listed(readers)} only read it"
    elif finders := [task.name for task in tasks if has_bundle(task.outputs)]:
        message += f": {listed(finders)} found it there, and did not write it"
        help = "delete the bundle, and run the tasks again"
    raise refusal("receipt/not-covering", message, files.place(receipt.folder), help)


def _traced(record: Record, producer: TaskRecord) -> dict[str, Json]:
    lineage = Lineage(record, producer)
    return {
        # `git status` does not show an ignored file, nor an edit under `assume-unchanged`.
        "dirty": lineage.has_uncommitted() or record.dirty,
        "producer": producer.name,
        "arguments": {task.name: task.arguments for task in record.tasks if task.arguments},
        "stale": lineage.stale(),
        "doubts": lineage.doubts(),
    }
