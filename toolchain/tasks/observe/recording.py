"""Turn a trace into facts: look at the disk for the judge, and then ask what its verdict leaves open."""

import time
from contextlib import suppress
from typing import NamedTuple

from toolchain.base import fs, parallel, paths
from toolchain.tasks import known_tools
from toolchain.tasks.cache.facts import About, Asker, Fact, Facts, exists_above
from toolchain.tasks.observe.footprint import Footprint
from toolchain.tasks.observe.installed import Machine, Tools
from toolchain.tasks.observe.judge import LANDMARKS, Aftermath, Verdict, changed_meanwhile
from toolchain.tasks.observe.naming import Names, way_down
from toolchain.tasks.observe.trace import Trace, Use
from toolchain.tasks.state.states import PRESENT, Stamp, stamp_at


class Observation(NamedTuple):
    facts: Facts
    undeclared: list[str]
    spoilers: list[str]
    """Why the pass may not be stored."""
    footprint: Footprint


def record(verdict: Verdict, asker: Asker, locate: paths.Locate = str) -> Observation:
    """Ask what the verdict leaves open. `locate` is as for `survey`."""
    sizes = {name: before.size for name, before in verdict.relied_on.values()}
    answers = dict(parallel.hashed(asker.answer, verdict.to_ask, lambda fact: sizes.get(fact.name, 0)))
    facts = verdict.answered | {fact: answers[fact] for fact in verdict.to_ask}
    facts |= {fact: asker.listing(fact.name, names) for fact, names in verdict.listed.items()}
    if verdict.reached_index:
        facts[Fact(About.DAY, number=int(time.time()))] = PRESENT
    # The stamps are compared only after hashing, so that each digest is of what the task saw.
    changed = [
        name
        for path, (name, before) in verdict.relied_on.items()
        if _has_changed(locate(path), before)
        if not (path in verdict.installed and _was_only_linked(locate(path), before))
    ]
    for path in verdict.stale_bytecode:
        with suppress(OSError):
            fs.unlink(locate(path))
    spoilers = [*verdict.spoilers, *map(changed_meanwhile, changed)]
    return Observation(facts, verdict.undeclared, spoilers, verdict.footprint)


def survey(trace: Trace, machine: Machine, locate: paths.Locate = str) -> Aftermath:
    """Find out all that the judge may need to know about the disk. `locate` leads into a task's copy."""
    touched = [access.path for access in trace.accesses]
    sources = {
        access.path: _real_source(access.path)
        for access in trace.accesses
        if access.did(Use.READ) and known_tools.is_bytecode(access.path)
    }
    stamps = {path: stamp_at(locate(path)) for path in (*touched, *sources.values())}
    # Most paths are installed ones, about which neither a marker nor a search up the parents can tell more.
    tools = Tools(machine, marked=())
    names = Names(machine, tools, declared=(), found=())
    innermost = {*map(paths.parent, stamps), *(path for path, now in stamps.items() if now and now.is_folder)}
    folders = {up for folder in (*innermost, *trace.listings) for up in (folder, *paths.parents(folder))}
    missing = (path for path, before, _ in trace.accesses if not before)
    searched = {way_down(machine.root, path) for path in missing if names.may_be_sought_above(path)}
    searched.update(LANDMARKS if trace.listings.keys() & set(paths.parents(machine.repository)) else ())
    return Aftermath(
        stamps,
        sources,
        marked={
            it
            for it in folders
            if not tools.is_tool_folder(it)
            if known_tools.is_marked(it) or (locate(it) != it and known_tools.is_marked(locate(it)))
        },
        found_above={name for name in searched if exists_above(machine.repository, name)},
    )


def _real_source(bytecode: str) -> str:
    """The path of a `.pyc` is real already, so only the source's own name may be a link."""
    source = known_tools.source_of(bytecode)
    return paths.real(source) if fs.is_link(source) or paths.IGNORES_CASE else source


def _has_changed(path: str, before: Stamp) -> bool:
    """A folder's stamp moves with every file that comes or goes, which only a listing depends on."""
    now = stamp_at(path)
    return now is None or (now.mode != before.mode if before.is_folder else now != before)


def _was_only_linked(path: str, before: Stamp) -> bool:
    """uv and pnpm install hard links, so an install in any other project moves a file's change time."""
    now = stamp_at(path)
    return bool(now and now._replace(changed=before.changed) == before and fs.has_other_names(path))
