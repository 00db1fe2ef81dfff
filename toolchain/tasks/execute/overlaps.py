"""Find the tasks whose outcomes may owe something to their running side by side. This does no I/O."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from toolchain.base import paths
from toolchain.tasks.execute.outcome import Outcome, Status
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Task


def disturbed(
    tasks: Sequence[Task], done: Mapping[str, Outcome], spans: Mapping[str, range]
) -> dict[str, str]:
    """The tasks that must be done again, each with the reason. A span is from a task's start to its end."""
    order = {task.name: number for number, task in enumerate(tasks)}
    writers: dict[str, list[str]] = defaultdict(list)
    undeclared: dict[str, list[str]] = defaultdict(list)
    hard_linked: list[tuple[str, str]] = []
    for task in tasks:
        touched = done[task.name].touched
        if touched and touched.hard_linked:
            hard_linked.append((touched.hard_linked, task.name))
        for path in sorted(touched.wrote) if touched else ():
            writers[paths.folded(path)].append(task.name)
            if not patterns.select(task.outputs).matches(path):
                undeclared[path].append(task.name)
    written = patterns.Index(patterns.Pattern(path, "") for path in undeclared)
    links = {task.name: _links_of_replay(done[task.name]) for task in tasks}
    linkable = patterns.Index(patterns.Pattern(path, "") for path in (writers if any(links.values()) else ()))

    def disturbs(writer: str, name: str, path: str) -> bool:
        if writer == name or spans[writer].stop < spans[name].start:
            return False
        if order[writer] < order[name]:
            return True
        # With one job the task would have ended first. A stored pass shows that it saw the earlier bytes.
        is_beside = spans[writer].start < spans[name].stop
        return is_beside and (
            not (done[name].result or done[name].basis) or name in writers[paths.folded(path)]
        )

    found = {}
    for task in tasks:
        outcome = done[task.name]
        used = (*_used(outcome), *(it.base for link in links[task.name] for it in linkable.touching(link)))
        clashes = [(path, writer) for path in used for writer in writers.get(paths.folded(path), ())]
        # Any file of a replayed pass may be another name for one of these. A task that ran would notice.
        if outcome.status is Status.CACHED:
            clashes += hard_linked
        if undeclared:
            clashes += [
                (path, it) for path in _among_inputs(written, task, outcome) for it in undeclared[path]
            ]
        for path, writer in sorted(clashes):
            if disturbs(writer, task.name, path):
                found[task.name] = f"done again, because {writer} wrote {path} meanwhile"
                break
    return found


def _used(outcome: Outcome) -> Iterable[str]:
    if outcome.touched:
        return outcome.touched.used
    if outcome.basis:
        return outcome.basis.facts
    return {fact.name for fact in outcome.result.observed.project} if outcome.result else ()


def _links_of_replay(outcome: Outcome) -> list[str]:
    """Where the links among the inputs of a replayed pass lead. A task that ran was seen to go there."""
    links = outcome.fingerprint.links() if outcome.fingerprint and not outcome.touched else []
    return ["" if link == "." else link for link in links]


def _keyed(outcome: Outcome) -> set[str] | None:
    """The files in the task's key. If an input was missing, it has no key."""
    if outcome.basis:
        return outcome.basis.inputs()
    return outcome.fingerprint and set(outcome.fingerprint.names())


def _among_inputs(writes: patterns.Index, task: Task, outcome: Outcome) -> list[str]:
    """The written paths that are in the task's key. If it has no key, its patterns count."""
    inputs = patterns.select(task.inputs + task.corpora)
    near = {written.base for pattern in inputs.included for written in writes.touching(pattern.base)}
    matching = list(filter(inputs.matches, near))
    keyed = _keyed(outcome) if matching else None
    return [path for path in matching if keyed is None or path in keyed]
