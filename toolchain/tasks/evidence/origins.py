"""Work out where the files that each task read came from: the commit, an earlier task, or elsewhere.

This is done when a receipt is written, because only then is the repository at hand.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toolchain.base import files, paths
from toolchain.tasks import known_tools
from toolchain.tasks.cache.facts import About, Facts
from toolchain.tasks.evidence.committed import Commit, File
from toolchain.tasks.evidence.receipt import Input, Looks, Origin
from toolchain.tasks.evidence.sources import with_parents
from toolchain.tasks.graph import patterns
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.states import ABSENT, States

_NO_BYTES = files.digest(b"")


class Work(NamedTuple):
    """What one task, or the loading of the noxfile, took and gave."""

    name: str
    inputs: list[Input]
    looks: Looks
    facts: Facts
    """All its facts, also those about tools and their folders, which `looks` lacks."""
    is_observed: bool
    made: States
    """Its outputs and leftovers."""
    writes: tuple[str, ...] = ()
    """The globs of its outputs."""
    committed: bool = False


def origins(works: Sequence[Work], checkout: Checkout, commit: str | None) -> list[Origin]:
    """Find the origin of what each work read. The works must be in the order of the run."""
    if commit is None:
        return [Origin({}, [], "ran outside any commit") for _ in works]
    tree = Commit(checkout, commit)
    reads = [dict(_read(work, tree, checkout)) for work in works]
    held = tree.held({file for read in reads for file in read.items()})
    # By a file's name and content, the task that last made it so.
    makers: dict[tuple[str, str], str] = {}
    known = set(tree.names)
    found = []
    for work, read in zip(works, reads, strict=True):
        known |= with_parents(work.made)
        others = {name: state.content for name, state in read.items() if (name, state) not in held}
        built = {name: makers[name, content] for name, content in others.items() if (name, content) in makers}
        uncommitted = {
            *(others.keys() - built.keys()),
            *_missed(work, tree),
            *_only_listed(work, known),
            *_copied_from_tools(work, read),
        }
        found.append(Origin(dict(sorted(built.items())), sorted(uncommitted), _why_unchecked(work)))
        makers |= {(name, state.content): work.name for name, state in work.made.items()}
    return found


def _read(work: Work, tree: Commit, checkout: Checkout) -> Iterator[File]:
    """Yield the files that count as a work's sources. Installed tools do not, unless the commit has them."""
    for fact, state in work.facts.items():
        if not (state.is_file or state.is_link) or fact.in_home or paths.is_absolute(fact.name):
            continue
        if fact.about is About.TOOL and fact.name in tree.names:
            # A tool's fact masks the checkout's path in its bytes, so the disk is asked for the plain digest.
            yield fact.name, checkout.disk.state(fact.name)
        elif fact.about is About.FILE and (fact in work.looks.facts or _is_in_checkout(fact.name, checkout)):
            yield fact.name, state
    for part in work.inputs:
        yield from part.files.items()
    # Committed outputs are in place while their task runs, so it may have kept an edit in them.
    if work.committed:
        outputs = patterns.select(work.writes)
        yield from ((name, it) for name, it in work.made.items() if it.is_file and outputs.matches(name))


def _is_in_checkout(name: str, checkout: Checkout) -> bool:
    is_inside = paths.is_within(paths.joined(checkout.root, name), checkout.repository)
    return is_inside and known_tools.GIT not in name.split("/")


def _missed(work: Work, tree: Commit) -> Iterator[str]:
    """Yield the files of the commit that were not on disk, and that the work would have come upon."""
    sought = {fact.name for fact, state in work.facts.items() if state == ABSENT}
    yield from sought.intersection(tree.names).difference(work.made)
    for name in tree.missing:
        if _is_unlisted(name, work.looks) or any(part.matches(name) for part in work.inputs):
            yield name


def _is_unlisted(name: str, looks: Looks) -> bool:
    """Whether the nearest folder around a path that was listed lacked the next name on the way to it."""
    for step in filter(None, (name, *paths.parents(name))):
        if (names := looks.listed.get(paths.parent(step))) is not None:
            return paths.last_name(step) not in names
    return False


def _only_listed(work: Work, known: set[str]) -> Iterator[str]:
    """The names that it saw in a folder, and that neither the commit nor a task put there."""
    outputs = patterns.select(work.writes)
    for folder, names in work.looks.listed.items():
        for name in (paths.child(folder, it) for it in names):
            if name not in known and not outputs.matches(name):
                yield name


def _copied_from_tools(work: Work, read: States) -> Iterator[str]:
    """Yield the installed files whose bytes the work gave as an output. Those count as sources."""
    outputs = patterns.select(work.writes)
    given = {state.content for name, state in work.made.items() if outputs.matches(name)}
    new = given - {state.content for state in read.values()} - {_NO_BYTES}
    return (fact.name for fact, state in work.facts.items() if state.is_file and state.content in new)


def _why_unchecked(work: Work) -> str | None:
    if not work.is_observed:
        return "was not observed"
    if work.looks.history:
        return "read git's own files, which hold more than the commit"
    if any(fact.about is About.CHECKOUT for fact in work.facts):
        return "built on what an earlier run had left"
    return None
