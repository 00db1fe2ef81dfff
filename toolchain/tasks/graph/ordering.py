"""Which tasks go before which though they are not required: a writer goes before its readers."""

from collections import defaultdict

from toolchain.base import paths
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Plan, Task


def writers_of_inputs(plan: Plan) -> dict[str, tuple[str, ...]]:
    """For each task, the others whose outputs are among its inputs.

    Where two tasks feed each other, the order in which they were declared stands.
    """
    order = {name: number for number, name in enumerate(plan.tasks)}
    at_base: dict[str, list[Task]] = defaultdict(list)
    below: dict[str, list[Task]] = defaultdict(list)
    for task in plan.tasks.values():
        for base in _bases(patterns.select(task.outputs)):
            at_base[base].append(task)
            for folder in paths.parents(base):
                below[folder].append(task)
    edges: set[tuple[str, str]] = set()
    for reader in plan.tasks.values():
        reads = patterns.select(reader.inputs + reader.corpora)
        for base in _bases(reads):
            around = [task for folder in (base, *paths.parents(base)) for task in at_base[folder]]
            near = below[base] + around
            feeding = (task for task in near if reads.overlaps(patterns.select(task.outputs)))
            edges.update((reader.name, task.name) for task in feeding if task is not reader)

    before = {name: list(task.requires) for name, task in plan.tasks.items()}
    found: dict[str, tuple[str, ...]] = {}
    # The edges that agree with the declared order come first, so a circle loses one that does not.
    in_order = sorted(edges, key=lambda edge: [order[name] for name in edge])
    for reader_name, writer in sorted(in_order, key=lambda edge: order[edge[1]] > order[edge[0]]):
        if not _leads_to(before, writer, reader_name):
            before[reader_name].append(writer)
            found[reader_name] = (*found.get(reader_name, ()), writer)
    return found


def _bases(selection: patterns.Selection) -> list[str]:
    return [paths.folded(pattern.base) for pattern in selection.included]


def _leads_to(before: dict[str, list[str]], start: str, goal: str) -> bool:
    seen = {start}
    pending = [start]
    for name in pending:
        pending += [other for other in before[name] if other not in seen]
        seen.update(before[name])
    return goal in seen
