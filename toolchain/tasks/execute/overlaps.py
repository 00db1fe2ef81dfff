"""Find the tasks whose outcomes may owe something to their running side by side. This does no I/O."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from toolchain.base import paths
from toolchain.tasks.execute.outcome import Outcome
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Task


def disturbed(
    tasks: Sequence[Task], done: Mapping[str, Outcome], spans: Mapping[str, range]
) -> dict[str, str]:
    """The tasks that must be done again, each with the reason. A span is from a task's start to its end."""
    order = {task.name: number for number, task in enumerate(tasks)}
    writers: dict[str, list[str]] = defaultdict(list)
    undeclared: list[tuple[str, str]] = []
    for task in tasks:
        touched = done[task.name].touched
        for path in sorted(touched.wrote) if touched else ():
            writers[paths.folded(path)].append(task.name)
            if not patterns.select(task.outputs).matches(path):
                undeclared.append((path, task.name))

    def disturbs(writer: str, name: str, path: str) -> bool:
        if writer == name or spans[writer].stop < spans[name].start:
            return False
        if order[writer] < order[name]:
            return True
        # With one job the task would have ended first. A stored pass shows that it saw the earlier bytes.
        is_beside = spans[writer].start < spans[name].stop
        return is_beside and (done[name].result is None or name in writers[paths.folded(path)])

    found = {}
    for task in tasks:
        outcome = done[task.name]
        clashes = [
            (path, writer) for path in _used(outcome) for writer in writers.get(paths.folded(path), ())
        ]
        clashes += _among_inputs(undeclared, task, outcome)
        for path, writer in sorted(clashes):
            if disturbs(writer, task.name, path):
                found[task.name] = f"done again, because {writer} wrote {path} meanwhile"
                break
    return found


def _used(outcome: Outcome) -> set[str]:
    if outcome.touched:
        return outcome.touched.used
    return {fact.name for fact in outcome.result.observed.project} if outcome.result else set()


def _among_inputs(writes: list[tuple[str, str]], task: Task, outcome: Outcome) -> list[tuple[str, str]]:
    """The writes to files in the task's key. If an input was missing it has none, and its patterns count."""
    inputs = patterns.select(task.inputs + task.corpora)
    matching = [(path, writer) for path, writer in writes if inputs.matches(path)]
    if not (matching and outcome.fingerprint):
        return matching
    keyed = set(outcome.fingerprint.names())
    return [(path, writer) for path, writer in matching if path in keyed]
