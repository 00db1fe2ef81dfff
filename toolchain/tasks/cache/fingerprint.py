"""What a task declares, as the parts of its key."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from toolchain.base import fs, paths
from toolchain.base.diagnostics import Findings
from toolchain.tasks import known_tools
from toolchain.tasks.cache.beside_models import beside_models
from toolchain.tasks.cache.key import Part, Parts, Topic, key_of
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.graph.task import Isolation, Plan, Task, TaskKind
from toolchain.tasks.known_tools import Role
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Group, Question
from toolchain.tasks.state.states import States, digest_text

UNKEYED = {
    "aliases": "they only select the task",
    "tags": "they only select the task",
    "line": "it only places a diagnostic",
}
"""The fields of a task that do not enter its key, each with the reason."""

# These two have parts of their own, so that a reason can name them.
_definition = attrgetter(*(field for field in Task._fields if field not in {*UNKEYED, "argv", "isolation"}))


class Matched(NamedTuple):
    """One pattern of a task, with what it matches."""

    pattern: Pattern
    excluded: tuple[Pattern, ...]
    group: Group


class Fingerprint(NamedTuple):
    key: str
    parts: Parts
    matched: dict[Part, Matched]
    """For each part that is of files."""

    def names(self) -> list[str]:
        return [name for matched in self.matched.values() for name in matched.group.names()]

    def links(self) -> list[str]:
        """Where the links on the way to its files really lead."""
        return [link for matched in self.matched.values() for link in matched.group.links]

    def newest_change(self) -> int:
        """When the last of its files was changed."""
        return max((matched.group.newest_change() for matched in self.matched.values()), default=0)

    def touched_until(self, later: "Fingerprint") -> list[str]:
        """The files that came, went or got another stamp between the two."""
        groups = ((it.group, later.matched[part].group) for part, it in self.matched.items())
        differing = (a.files().items() ^ b.files().items() for a, b in groups if a.packed != b.packed)
        return sorted({name for items in differing for name, _ in items})

    def files(self) -> States:
        groups = (matched.group for matched in self.matched.values())
        return {name: state for group in groups for name, state in group.states().items()}


class Fingerprinter:
    def __init__(self, plan: Plan, checkout: Checkout) -> None:
        self._plan = plan
        self._checkout = checkout
        declared = (plan.envdir, *(text for task in plan.tasks.values() for text in task.scratch))
        # CI often keeps its caches in the checkout, where a broad input would match them.
        inside = f"{checkout.root}/"
        stored = [part.removeprefix(inside) for part in checkout.cache_parts if part.startswith(inside)]
        folders = (*patterns.select(declared).included, *(Pattern(name, "") for name in stored))
        self.scratch = patterns.Patterns((*folders, *beside_models(plan)))
        """The folders that are never an input of any task."""

    @cached_property
    def setting(self) -> str:
        """One value for all that an observed task's key is made from, except files and leftovers."""
        checkout = self._checkout
        tasks = self._plan.tasks.values()
        parts = self._common_parts | self._variables(tuple({name for task in tasks for name in task.env}))
        for passenv in dict.fromkeys(task.passenv for task in tasks if task.kind is TaskKind.SESSION):
            parts |= self._session_parts(passenv)
        places = (checkout.repository, checkout.home, checkout.program_folders)
        return digest_text(json.dumps([self._plan, self.scratch, places, list(parts.items())]))

    def questions(self, task: Task, isolation: Isolation) -> Iterator[tuple[Topic, str, Question]]:
        """Each glob in the task's key, with the group of files that it stands for."""
        outputs = patterns.select(task.outputs).included
        for topic, globs in self._globs(task, isolation):
            selection = patterns.select(globs)
            is_source = topic is Topic.INPUT or topic is Topic.CORPUS
            for glob, pattern in zip(patterns.wanted(globs), selection.included, strict=True):
                excluded = selection.excluded.touching(pattern.base)
                if is_source:
                    excluded += outputs.touching(pattern.base) + self.scratch.touching(pattern.base)
                if isolation is Isolation.OBSERVE:
                    # What tasks have made without declaring it enters no key, and is a fact if it is used.
                    left = (Pattern(path, "") for path in self._checkout.ledger.made_within([pattern.base]))
                    excluded += [it for it in left if it != pattern]
                yield topic, glob, (pattern, tuple(excluded), True)

    def fingerprint(self, task: Task, isolation: Isolation, *, fresh: bool = False) -> Fingerprint:
        """Work out a task's key. Raises `Refused` if something that the task declares is not there.

        Whatever this reads beside the plan, the files and the leftovers must also enter `setting`.
        """
        matched = self.match(task, isolation, fresh=fresh)
        is_session = task.kind is TaskKind.SESSION
        parts = {
            **self._common_parts,
            _ISOLATION: isolation.value,
            _ARGUMENTS if is_session else _COMMAND: self._digest("\0".join(task.argv)),
            _DEFINITION: self._digest(str(_definition(task))),
        }
        if task.env:
            parts |= self._variables(task.env)
        if is_session:
            parts |= self._session_parts(task.passenv)
        if isolation is Isolation.TREE:
            from toolchain.tasks.cache.programs import program_parts

            parts |= program_parts(task, self._plan, self._checkout) | self._variables(("PATH",))
        for part, found in matched.items():
            parts[part] = found.group.digest
        return Fingerprint(key_of(parts), parts, matched)

    def match(
        self,
        task: Task,
        isolation: Isolation,
        *,
        fresh: bool = False,
        is_overlaid: Callable[[str], bool] | None = None,
    ) -> dict[Part, Matched]:
        """Find the files of each pattern. Where its base `is_overlaid`, they need not be on disk."""
        findings = Findings()
        find = self._checkout.disk.scan if fresh else self._checkout.disk.group
        matched = {}
        for topic, glob, (pattern, excluded, _) in self.questions(task, isolation):
            group = find(pattern, excluded)
            matched[Part(topic, self._checkout.portable(glob))] = Matched(pattern, excluded, group)
            if group.size or topic is Topic.REQUIRED:
                continue
            if not (is_overlaid and is_overlaid(pattern.base)):
                self._report_missing(task, topic, glob, findings)
        findings.refuse_if_failed()
        return matched

    def _globs(self, task: Task, isolation: Isolation) -> Iterator[tuple[Topic, tuple[str, ...]]]:
        yield Topic.INPUT, task.inputs
        yield Topic.CORPUS, task.corpora
        if task.kind is TaskKind.SESSION:
            yield Topic.NOXFILE, self._plan.reads
        required = [self._plan.tasks[name] for name in task.requires]
        # Observation sees which indirect outputs are used. A copy must hold them all.
        if isolation is Isolation.TREE or any(other.kind is TaskKind.GROUP for other in required):
            required = self._plan.requirements(task)
        for other in required:
            yield Topic.REQUIRED, other.outputs

    def _report_missing(self, task: Task, topic: Topic, glob: str, findings: Findings) -> None:
        is_corpus = topic is Topic.CORPUS
        base = patterns.parse(glob).base
        exists = fs.lexists(self._checkout.disk.path(base))
        message = f"`{task.name}`: {topic} `{glob}` {'matches no file' if exists else 'does not exist'}"
        help = "restore it, or correct the task"
        if is_corpus and not exists:
            help = "check out the project that owns it"
        if patterns.select(task.outputs).matches(base):
            help = "its own outputs are never inputs; a task that edits files in place lists only `inputs`"
        code = "task/missing-corpus" if is_corpus else "task/missing-input"
        findings.error(code, message, self._plan.place(task.line), help)

    @cached_property
    def _common_parts(self) -> Parts:
        return {
            Part(Topic.PLANISH): self._checkout.planish_digest,
            Part(Topic.PLATFORM): _platform(),
            **self._variables(known_tools.KEYED_VARIABLES),
            # A look-up on PATH is a fact, but for one in an entry that depends on the working directory.
            Part(Topic.VARIABLE, "PATH"): self._digest(
                _relative_entries(self._checkout.environ.get("PATH", ""))
            ),
        }

    def _session_parts(self, passenv: tuple[str, ...]) -> Parts:
        """A session runs the noxfile again, and so depends on the variables that loading it reads."""
        unkeyed = self._checkout.variables((*passenv, *known_tools.known(Role.USER)))
        keyed = tuple(name for name in self._plan.variables if name not in unkeyed)
        return {Part(Topic.PYTHON): self._digest(f"{sys.executable} {sys.version}"), **self._variables(keyed)}

    def _variables(self, names: tuple[str, ...]) -> Parts:
        values = sorted(self._checkout.variables(names).items())
        return {Part(Topic.VARIABLE, name): self._digest(value) for name, value in values}

    def _digest(self, text: str) -> str:
        return digest_text(self._checkout.portable(text))


_ISOLATION = Part(Topic.ISOLATION)
_COMMAND = Part(Topic.COMMAND)
_ARGUMENTS = Part(Topic.ARGUMENTS)
_DEFINITION = Part(Topic.DEFINITION)


def _relative_entries(search_path: str) -> str:
    """All of the path, if any of its entries is relative."""
    return "" if all(map(paths.is_absolute, paths.search_folders(search_path))) else search_path


def _platform() -> str:
    # Windows has no `uname`, and names the processor in Python's version, as in `64 bit (AMD64)`.
    machine = os.uname().machine if hasattr(os, "uname") else sys.version.rpartition("(")[2].rstrip(")]")
    return f"{sys.platform} {machine}"
