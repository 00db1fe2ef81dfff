"""Find the tasks whose outcomes may owe something to their running side by side. This does no I/O."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from toolchain.base import paths
from toolchain.tasks.execute.outcome import Outcome, Status
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Task


def disturbed(
    tasks: Sequence[Task], done: Mapping[str, Outcome], spans: Mapping[str, range]
) -> dict[str, str]:
    """The tasks that must be done again, each with the reason. A span is from a task's start to its end."""
    order = {task.name: number for number, task in enumerate(tasks)}
    writes = _Writes(tasks, done)

    def disturbs(writer: str, name: str, path: str) -> bool:
        if writer == name or spans[writer].stop < spans[name].start:
            return False
        if order[writer] < order[name]:
            return True
        # With one job the task would have ended first. A stored pass shows that it saw the earlier bytes.
        is_beside = spans[writer].start < spans[name].stop
        has_pass = done[name].result or done[name].basis
        return is_beside and (not has_pass or name in writes.writers_of(path))

    found = {}
    for task in tasks:
        for path, writer in sorted(writes.met_by(task, done[task.name])):
            if disturbs(writer, task.name, path):
                found[task.name] = f"done again, because {writer} wrote {path} meanwhile"
                break
    return found


class _Writes:
    """What the tasks of one batch wrote."""

    def __init__(self, tasks: Sequence[Task], done: Mapping[str, Outcome]) -> None:
        self._writers: dict[str, list[str]] = defaultdict(list)
        self._undeclared: dict[str, list[str]] = defaultdict(list)
        self._hard_linked: list[tuple[str, str]] = []
        for task in tasks:
            touched = done[task.name].touched
            if touched and touched.hard_linked:
                self._hard_linked.append((touched.hard_linked, task.name))
            for path in sorted(touched.wrote) if touched else ():
                self._writers[paths.folded(path)].append(task.name)
                if not patterns.select(task.outputs).matches(path):
                    self._undeclared[path].append(task.name)
        self._undeclared_index = _index_of(self._undeclared)

    def writers_of(self, path: str) -> Sequence[str]:
        return self._writers.get(paths.folded(path), ())

    def met_by(self, task: Task, outcome: Outcome) -> Iterator[tuple[str, str]]:
        """Each written path on which the outcome may depend, with its writer."""
        linked = (it.base for link in _links_of_replay(outcome) for it in self._index.touching(link))
        for path in (*_used(outcome), *linked):
            yield from ((path, writer) for writer in self.writers_of(path))
        # Any file of a replayed pass may be another name for one of these. A task that ran would notice.
        if outcome.status is Status.CACHED:
            yield from self._hard_linked
        for path in _among_inputs(self._undeclared_index, task, outcome) if self._undeclared else ():
            yield from ((path, writer) for writer in self._undeclared[path])

    @cached_property
    def _index(self) -> patterns.Patterns:
        return _index_of(self._writers)


def _index_of(names: Iterable[str]) -> patterns.Patterns:
    return patterns.Patterns(patterns.Pattern(name, "") for name in names)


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


def _among_inputs(writes: patterns.Patterns, task: Task, outcome: Outcome) -> list[str]:
    """The written paths that are in the task's key. If it has no key, its patterns count."""
    inputs = patterns.select(task.inputs + task.corpora)
    near = {written.base for pattern in inputs.included for written in writes.touching(pattern.base)}
    matching = list(filter(inputs.matches, near))
    keyed = _keyed(outcome) if matching else None
    return [path for path in matching if keyed is None or path in keyed]
