"""Follow a task's outputs back through a receipt, to the tasks and files that they came from."""

from collections.abc import Iterator

from toolchain.base.diagnostics import listed
from toolchain.tasks.evidence.receipt import Record, TaskRecord
from toolchain.tasks.state.states import ABSENT

_MOST_NAMES = 5


class Lineage:
    """One task, and all whose products it used at any distance. The record must have origins."""

    def __init__(self, record: Record, last: TaskRecord) -> None:
        self._record = record
        wanted = {last.name}
        for task in reversed(record.tasks):
            if task.name in wanted:
                wanted.update(task.origin.built.values())
        chain = [task for task in record.tasks if task.name in wanted]
        self._chain = {task.name: (task, task.read()) for task in chain}
        """Each of these tasks with the files that it read, in the order of the run."""
        self._origins = {"the noxfile": record.origin} | {f"`{it.name}`": it.origin for it in chain}

    def has_uncommitted(self) -> bool:
        return any(origin.uncommitted for origin in self._origins.values())

    def doubts(self) -> list[str]:
        """Why the outputs are not known to come from the commit alone. Empty if they are."""
        if self._record.commit is None:
            return ["the run was at no commit of git"]
        doubts = []
        for who, origin in self._origins.items():
            if origin.uncommitted:
                doubts.append(f"{who} depends on uncommitted {listed(origin.uncommitted, _MOST_NAMES)}")
            if origin.unchecked:
                doubts.append(f"{who} {origin.unchecked}")
        return doubts

    def stale(self) -> dict[str, str]:
        """The other tasks that saw other bytes than these did, each with a file that shows it."""
        stale: dict[str, str] = {}
        for task in self._record.tasks:
            through_members = [stale[name] for name in task.requires if task.is_group and name in stale]
            own = [] if task.name in self._chain else self._differences(task)
            if file := min([*through_members, *own], default=None):
                stale[task.name] = file
        return stale

    def _differences(self, gate: TaskRecord) -> Iterator[str]:
        """Yield the files that the chain read or made, and that `gate` saw with other bytes or missed."""
        seen = gate.read()
        sought = {fact.name for fact, state in gate.looks.facts.items() if state == ABSENT}
        tree = self._record.tree if gate.looks.everything else None
        for task, read in self._chain.values():
            for name, state in read.items():
                maker = task.origin.built.get(name)
                if name in seen:
                    is_different = seen[name].content != state.content
                elif maker in gate.requires:
                    is_different = False
                else:
                    would_have_seen = name in sought or any(part.matches(name) for part in gate.inputs)
                    is_different = would_have_seen or bool(maker and name in (tree or ()))
                if is_different and name not in gate.outputs:
                    yield name
            for name, state in task.outputs.items():
                if name in seen and seen[name].content != state.content:
                    yield name
