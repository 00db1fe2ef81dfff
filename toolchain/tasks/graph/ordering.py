"""Which tasks go before which though they are not required: a writer goes before its readers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.owners import Owners
from toolchain.tasks.graph.task import Plan


def with_writers(plan: Plan) -> Plan:
    """Fill in the plan's `writers` and `later_writers`.

    Where tasks feed each other in a circle, the order in which they were declared stands.
    """
    order = {name: number for number, name in enumerate(plan.tasks)}
    edges = sorted(_edges(plan), key=lambda edge: [order[name] for name in edge])
    # The edges that agree with the declared order come first, so a circle loses one that does not.
    edges.sort(key=lambda edge: order[edge[1]] > order[edge[0]])
    before = {name: list(task.requires) for name, task in plan.tasks.items()}
    has_circle = _has_circle(before, edges)
    writers: dict[str, list[str]] = defaultdict(list)
    later: dict[str, list[str]] = defaultdict(list)
    for reader, writer in edges:
        if has_circle and _leads_to(before, writer, reader):
            later[reader].append(writer)
        else:
            before[reader].append(writer)
            writers[reader].append(writer)
    return plan._replace(
        writers={reader: tuple(names) for reader, names in writers.items()},
        later_writers={reader: tuple(names) for reader, names in later.items()},
    )


def _edges(plan: Plan) -> set[tuple[str, str]]:
    """Each reader with each other task whose outputs are among its inputs."""
    owners = Owners(plan)
    edges = set()
    for reader in plan.tasks.values():
        reads = patterns.select(reader.inputs + reader.corpora)
        near = {name for pattern in reads.included for name in owners.near(pattern.base)}
        for writer in near - {reader.name}:
            if reads.overlaps(patterns.select(plan.tasks[writer].outputs)):
                edges.add((reader.name, writer))
    return edges


def _has_circle(before: Mapping[str, Sequence[str]], edges: list[tuple[str, str]]) -> bool:
    graph = TopologicalSorter(before)
    for reader, writer in edges:
        graph.add(reader, writer)
    try:
        graph.prepare()
    except CycleError:
        return True
    return False


def _leads_to(before: Mapping[str, Sequence[str]], start: str, goal: str) -> bool:
    seen = {start}
    pending = [start]
    for name in pending:
        pending += [other for other in before[name] if other not in seen]
        seen.update(before[name])
    return goal in seen
