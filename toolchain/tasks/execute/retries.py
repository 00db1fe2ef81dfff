"""Notice that a run leaned on what an earlier build left, and choose what to set aside for another.

A task must give what it gives on a clean checkout. Planish deletes what it knows the task to have
made, but a build that the user ran by hand leaves files of which it knows nothing. So if an attempt
used a file that may be such a product, the task runs again without it. If it then writes there,
the file was a product. If not, it was the user's.
"""

from itertools import filterfalse
from pathlib import Path

from toolchain.base import git, paths
from toolchain.tasks import known_tools
from toolchain.tasks.execute.judging import Attempt
from toolchain.tasks.execute.leftovers import Leftovers
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Plan, Task
from toolchain.tasks.known_tools import Role
from toolchain.tasks.observe.footprint import Footprint
from toolchain.tasks.observe.installed import Tools
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.ledger import Origin

# Each attempt may uncover more, as when a build finds its objects only once its program is gone.
_MOST_ATTEMPTS = 5


class Retries:
    """The attempts of one task in one run."""

    def __init__(
        self, task: Task, plan: Plan, checkout: Checkout, leftovers: Leftovers, tools: Tools
    ) -> None:
        self._task = task
        self._plan = plan
        self._checkout = checkout
        self._leftovers = leftovers
        self._tools = tools
        self._outputs = patterns.select(task.outputs)
        self._attempts = 0
        self._on_trial: dict[str, Attempt] = {}
        known = checkout.ledger.leftovers(task.name)
        self.aside = leftovers.untracked(
            {path for path, it in known.items() if it.origin is Origin.STATE and self._may_move(path)}
        )
        """What the next attempt must not find."""
        users = checkout.ledger.users_files.get(task.name) or {}
        self.users = {path for path, it in users.items() if checkout.disk.state(path) == it}
        """What was shown to be the user's."""
        self.standing: Attempt | None = None
        """An earlier attempt whose failure stands, because it read undeclared files that are no products."""

    @property
    def moves_state(self) -> bool:
        """Whether the next attempt sets aside something new that other tasks may be using."""
        return not all(map(self._outputs.matches, self._on_trial))

    def wants_another(self, attempt: Attempt) -> bool:
        """Judge an attempt. If this says yes, `aside` is ready for the next."""
        self._attempts += 1
        footprint = attempt.observation.footprint
        failed = attempt.findings.failed
        unwritten = self._on_trial.keys() - footprint.written_in()
        for path in unwritten:
            earlier = self._on_trial[path]
            if any(paths.is_within(name, path) for name in earlier.observation.undeclared):
                self.standing = earlier
                return False
        # A failure without an old product is what a clean checkout gives. Committed files are in one.
        ours = self._checkout.ledger.outputs.get(self._task.name) or {}
        acquitted = unwritten - ours.keys() if self._task.committed or not failed else set()
        for path in acquitted:
            del self._on_trial[path]
        suspects = self._suspects(attempt) - self.aside - self.users
        self.aside = (self.aside - acquitted) | suspects
        self.users |= acquitted
        self._on_trial |= dict.fromkeys(suspects, attempt)
        if (suspects or acquitted) and self._attempts == _MOST_ATTEMPTS:
            doubtful = min(suspects | acquitted)
            attempt.observation.spoilers.append(f"it used {doubtful}, which a build may have left")
            return False
        return bool(suspects or acquitted)

    def _suspects(self, attempt: Attempt) -> set[str]:
        footprint = attempt.observation.footprint
        among_outputs = set(filter(self._outputs.matches, footprint.read | footprint.looked_at))
        undeclared = set(attempt.observation.undeclared)
        used = (footprint.read | footprint.compared) - footprint.logs
        state = self._state_among(used, undeclared, footprint)
        if self._task.committed or not attempt.findings.failed:
            among_outputs -= footprint.folders
        found = state if self._task.committed else state | among_outputs
        found = self._leftovers.untracked(found - self.aside - self.users)
        if self._task.committed:
            # A clean checkout has these, so a failure with them is true. Only a pass must be made again.
            # A generator that finds its output right already writes nothing, and that is no failure.
            errors = {it.code for it in attempt.findings if it.severity == "error"}
            if errors <= {"task/missing-output"}:
                found |= among_outputs
        return found

    def _state_among(self, used: set[str], undeclared: set[str], footprint: Footprint) -> set[str]:
        """The files and folders around what it used that look like the state of a build."""
        found = set()
        doubtful = []
        for name in filterfalse(self._outputs.matches, used):
            rewritten = name in footprint.changed
            if root := known_tools.state_root(name, Role.WARM):
                found.add(root)
            elif known_tools.records_a_copy(self._checkout.disk.path(name)):
                found.add(paths.parent(name))
            elif root := known_tools.state_root(name, Role.RESIDUE):
                found.update({root} & footprint.written_in())
            elif (rewritten or name in undeclared) and not self._is_tool(name):
                doubtful.append(name)
        not_checked_out = self._not_checked_out(doubtful) if doubtful else set()
        for name in doubtful:
            root = self._leftovers.outermost(self._task, name, not_checked_out)
            is_updated = name in footprint.changed and name in footprint.read
            if root and (is_updated or paths.parent(name) in not_checked_out or root != name):
                found.add(root)
            elif is_updated and name in undeclared:
                found.add(name)
        return {path for path in found if self._may_move(path) and not self._is_of_a_requirement(path)}

    def _not_checked_out(self, names: list[str]) -> set[str]:
        """Of these files and the folders around them, those that git ignores or that a build has made."""
        around = {
            path
            for name in names
            for path in (name, *paths.parents(name))
            if paths.last_name(path) not in ("", "..")
        }
        built = {path for path in around if known_tools.marks_a_build(self._checkout.disk.names(path))}
        left = set(filter(self._checkout.ledger.makers_around, around))
        ignored = git.ignored(Path(self._plan.root), around)
        return ignored | left | {path for path in around if paths.is_in_any(path, built)}

    def _is_tool(self, name: str) -> bool:
        return self._tools.is_tool(paths.joined(self._plan.root, name))

    def _may_move(self, path: str) -> bool:
        """Never the venv that Planish runs from, or another place that the user's variables lead to."""
        return not self._tools.is_in_use(paths.joined(self._plan.root, path))

    def _is_of_a_requirement(self, path: str) -> bool:
        return any(
            patterns.select(other.outputs).matches(path)
            or any(paths.is_within(path, left) for left in self._checkout.ledger.leftovers(other.name))
            for other in self._plan.requirements(self._task)
        )
