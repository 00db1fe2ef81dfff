"""What a task declares, as digests, and how that differs from an earlier time.

The key and the reasons for a rerun both derive from one mapping, so they cannot
disagree. No time and no path of this checkout enters it, so a fresh clone gets the same keys.
"""

import os
import sys
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from toolchain.base.diagnostics import Findings
from toolchain.tasks import environment, facts, patterns
from toolchain.tasks.checkout import Checkout, digest_text
from toolchain.tasks.disk import Group, read_listing
from toolchain.tasks.patterns import Pattern
from toolchain.tasks.store import Store
from toolchain.tasks.task import GROUP, SESSION, TREE, Plan, Task

FILES = "files "


class Part(NamedTuple):
    """One pattern of a task, with what it matches."""

    pattern: Pattern
    excluded: tuple[Pattern, ...]
    group: Group


class Fingerprint(NamedTuple):
    key: str
    declared: dict[str, str]
    parts: dict[str, Part]
    """By the name under which each is in `declared`."""

    def files(self) -> dict[str, str]:
        return {name: state for part in self.parts.values() for name, state in part.group.states().items()}


class Fingerprinter:
    def __init__(self, plan: Plan, checkout: Checkout) -> None:
        self.plan, self.checkout = plan, checkout
        declared = (plan.envdir, *(text for task in plan.tasks.values() for text in task.scratch))
        self.scratch = patterns.select(declared).included
        # CI often keeps its caches in the checkout, where a broad input would match them.
        inside = f"{checkout.root}/"
        stored = (part.removeprefix(inside) for part in checkout.store.parts if part.startswith(inside))
        self.scratch += tuple(Pattern(name, "") for name in stored)

    def fingerprint(self, task: Task, isolation: str, *, fresh: bool = False) -> Fingerprint:
        """Raises `Refused` if something that the task declares is not there."""
        parts = self.parts(task, isolation, fresh=fresh)
        portable = self.checkout.portable
        paths = (task.inputs, task.corpora, task.outputs, task.tools, task.scratch, task.cwd)
        words = "the arguments" if task.kind == SESSION else "the command"
        declared = {
            "Planish itself": self.checkout.engine,
            "the platform": self._platform,
            "the isolation": isolation,
            words: digest_text(portable("\0".join(task.argv))),
            "the definition": digest_text(portable(f"{task.name} {paths} {task.passenv} {task.timeout}")),
            **self._base_variables,
            **(self._variables(self.keyed_variables(task)) if task.env or task.kind == SESSION else {}),
            **{name: part.group.digest for name, part in parts.items()},
        }
        if task.kind == SESSION:
            declared["the Python that runs nox"] = digest_text(portable(f"{sys.executable} {sys.version}"))
        if isolation == TREE:
            from toolchain.tasks.tree import programs

            declared |= programs(task, self.plan, self.checkout)
        return Fingerprint(digest_text("\0".join([*declared, *declared.values()])), declared, parts)

    def parts(
        self, task: Task, isolation: str, *, fresh: bool = False, overlaid: patterns.Selection | None = None
    ) -> dict[str, Part]:
        """`overlaid` files will come from elsewhere, so a pattern may match none on disk."""
        findings = Findings()
        find = self.checkout.disk.scan if fresh else self.checkout.disk.group
        own = (*patterns.select(task.outputs).included, *self.scratch)
        parts = {}
        for option, texts in self._sources(task, isolation):
            selection = patterns.select(texts)
            unwanted = (*selection.excluded, *(own if option in ("input", "corpus") else ()))
            for text, pattern in zip([t for t in texts if t[0] != "!"], selection.included, strict=True):
                excluded = tuple([other for other in unwanted if other.touches(pattern.base)])
                group = find(pattern, excluded)
                parts[f"{FILES}{option} {self.checkout.portable(text)}"] = Part(pattern, excluded, group)
                if not group.count and not option.startswith("output"):
                    if overlaid and any(other.touches(pattern.base) for other in overlaid.included):
                        continue
                    self._report_missing(task, option, text, findings)
        findings.refuse_if_failed()
        return parts

    def keyed_variables(self, task: Task) -> tuple[str, ...]:
        if task.kind != SESSION:
            return task.env
        secret = environment.chosen((*task.passenv, *environment.USER), self.checkout.environ)
        return (*task.env, *(name for name in self.plan.variables if name not in secret))

    def requirements(self, task: Task) -> list[Task]:
        """All that it requires, at any distance."""
        return [self.plan.tasks[name] for name in self.plan.closure(task.requires)]

    def _sources(self, task: Task, isolation: str) -> Iterator[tuple[str, tuple[str, ...]]]:
        yield "input", task.inputs
        yield "corpus", task.corpora
        if task.kind == SESSION:
            yield "noxfile", self.plan.reads
        direct = [self.plan.tasks[name] for name in task.requires]
        # Observation sees which indirect outputs are used. A copy must hold them all.
        indirect = isolation == TREE or any(other.kind == GROUP for other in direct)
        for other in self.requirements(task) if indirect else direct:
            yield f"output of {other.name}", other.outputs

    def _report_missing(self, task: Task, option: str, text: str, findings: Findings) -> None:
        code = "task/missing-corpus" if option == "corpus" else "task/missing-input"
        base = patterns.parse(text).base
        exists = os.path.lexists(self.checkout.disk.path(base))
        message = f"`{task.name}`: the {option} `{text}` {'matches no file' if exists else 'does not exist'}"
        help = "check out the project that owns it" if option == "corpus" and not exists else None
        if patterns.select(task.outputs).matches(base):
            help = "its own outputs are never inputs; a task that edits files in place lists only `inputs`"
        findings.error(code, message, self.plan.place(task.line), help)

    @cached_property
    def _platform(self) -> str:
        return f"{sys.platform} {os.uname().machine if hasattr(os, 'uname') else ''}"

    @cached_property
    def _base_variables(self) -> dict[str, str]:
        return self._variables(environment.KEYED)

    def _variables(self, names: tuple[str, ...]) -> dict[str, str]:
        values = sorted(environment.chosen(names, self.checkout.environ).items())
        return {f"the variable {name}": digest_text(self.checkout.portable(value)) for name, value in values}


def differences(
    old: dict[str, str], new: Fingerprint, store: Store
) -> list[tuple[str, str | None, str | None]]:
    """Each file or other thing that differs, with its old and its new value."""
    found = {}
    for name in sorted(old.keys() | new.declared.keys()):
        before, after = old.get(name), new.declared.get(name)
        if before == after:
            continue
        if not name.startswith(FILES):
            found[name] = (before, after)
        elif before and after:
            if (listing := store.blob(before)) is None:
                found[f"a file of the {name.removeprefix(FILES)}"] = (before, after)
                continue
            was, now = read_listing(listing), new.parts[name].group.states()
            pairs = {path: (was.get(path), now.get(path)) for path in sorted(was.keys() | now.keys())}
            found |= {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}
        else:
            found["the definition"] = ("old", "new")
    return [(name, *values) for name, values in found.items()]


def reasons(old: dict[str, str], new: Fingerprint, store: Store) -> list[str]:
    return [facts.change(*difference) for difference in differences(old, new, store)]
