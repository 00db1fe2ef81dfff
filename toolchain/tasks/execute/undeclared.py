"""One error for all the files that a task read without declaring them, with the few paths to add."""

import json
from collections import defaultdict

from toolchain.base import paths
from toolchain.base.diagnostics import Diagnostic, Place, counted, listed
from toolchain.tasks.graph.options import OPTIONS
from toolchain.tasks.graph.owners import Owners
from toolchain.tasks.graph.task import Plan, Task
from toolchain.tasks.state.checkout import Checkout

_MOST_SHOWN = 10


def undeclared_reads(
    task: Task, read: list[str], plan: Plan, checkout: Checkout, owners: Owners
) -> Diagnostic:
    names = sorted({_as_one_would_write(name, checkout) for name in read})
    by_option: dict[str, list[str]] = defaultdict(list)
    for name in names:
        if writers := owners.of(name):
            by_option["requires"].append(writers[0])
        else:
            by_option["corpora" if paths.is_outside(name) else "inputs"].append(name)
    wanted = {
        key: sorted(set(found)) if key == "requires" else _few(found) for key, found in by_option.items()
    }
    if plan.noxfile:
        lines = (
            f"`{key}={json.dumps(values, ensure_ascii=False)}`" for key, values in sorted(wanted.items())
        )
        help = f"add {' and '.join(lines)} to the task"
    else:
        flags = (f"{OPTIONS[key].flag} {value}" for key, values in sorted(wanted.items()) for value in values)
        help = f"add `{' '.join(flags)}`"
    more = f" and {counted(len(names) - 1, 'more file')}" if len(names) > 1 else ""
    return Diagnostic(
        "task/undeclared-input",
        f"`{task.name}` read `{names[0]}`{more}, which it does not declare",
        plan.place(task.line) if plan.noxfile else Place(names[0]),
        help,
        notes=(f"it also read {listed(names[1:], _MOST_SHOWN)}",) if more else (),
    )


def _as_one_would_write(name: str, checkout: Checkout) -> str:
    """A neighbour of the project is best named from the noxfile, where every checkout finds it."""
    is_near = paths.is_absolute(name) and paths.is_within(name, paths.parent(checkout.repository))
    return paths.relative(name, checkout.root) if is_near else name


def _few(names: list[str]) -> list[str]:
    """For the files under each outermost folder, the innermost folder that holds them all."""
    groups: dict[str, list[str]] = defaultdict(list)
    for name in names:
        ups, last_up, rest = name.rpartition("../")
        outermost = paths.parent(name) if paths.is_absolute(name) else ups + last_up + rest.partition("/")[0]
        groups[outermost].append(name)
    return sorted(map(_common, groups.values()))


def _common(names: list[str]) -> str:
    around = (names[0], *paths.parents(names[0]))
    return next(path for path in around if all(paths.is_within(name, path) for name in names))
