"""Put a pass into the store, so that it travels only as far as it is true.

A pass is not stored if something that it depends on changed while it ran.
"""

import locale
import mmap
import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress

from toolchain.base import fs, paths
from toolchain.base.diagnostics import Diagnostic, Refused
from toolchain.tasks.cache.entry import Products, Result
from toolchain.tasks.cache.facts import About, Fact, Facts, Observed
from toolchain.tasks.execute import masking
from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.execute.in_place import Ran
from toolchain.tasks.execute.judging import Judging
from toolchain.tasks.graph.task import Isolation, Task
from toolchain.tasks.observe.judge import changed_meanwhile
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.placing import WrongBytes, file_chunks

_MOST_NOTES = 4


class Keeper:
    """Stores one pass of one task, whose outputs are in `place`."""

    def __init__(self, task: Task, ran: Ran, place: Disk, freshness: Freshness, judging: Judging) -> None:
        self._task = task
        self._ran = ran
        self._place = place
        self._freshness = freshness
        self._judging = judging
        self._checkout = freshness.checkout
        self.fingerprint = ran.fingerprint
        """After `keep`, the one that the next run will find."""

    def keep(self, isolation: Isolation, carried: Facts | None = None) -> Result | None:
        """Store the pass, or warn and return None. A warm one has the facts `carried` from earlier runs."""
        observation, findings, _ = self._ran.attempt
        spoilers = [*self._touched_inputs(isolation), *observation.spoilers, *self._written_secrets()]
        if spoilers := list(dict.fromkeys(spoilers)):
            first, *others = spoilers
            message = f"the pass of `{self._task.name}` was not stored: {first}"
            line = self._freshness.plan.place(self._task.line)
            notes = tuple(others[:_MOST_NOTES])
            findings.append(Diagnostic("task/not-stored", message, line, notes=notes, severity="warning"))
            return None
        is_warm = carried is not None
        facts = (carried or {}) | self._new_folders() | observation.facts | self._limits(is_warm)
        result = self._with_leftovers(Result(Observed.of(facts), self._ran.products))
        try:
            result = result._replace(log=self._store_blobs())
            self._freshness.add_to_store(self.fingerprint, result)
        except OSError as error:
            self._freshness.report_unwritable(error)
        except WrongBytes:
            self._freshness.report_unwritable(OSError("an output changed while it was being stored"))
        else:
            may_travel = not is_warm and not _is_private(result.products, self._judging.umask)
            if self._freshness.remote and may_travel:
                self._freshness.remote.offer(self.fingerprint.key, self.fingerprint.parts, result)
        return result

    def _touched_inputs(self, isolation: Isolation) -> list[str]:
        """Say which inputs were touched. This goes by stamps, so an edit that was put back counts too."""
        try:
            self.fingerprint = self._freshness.fingerprinter.fingerprint(self._task, isolation, fresh=True)
        except Refused:
            return ["one of its inputs was removed while it ran"]
        touched = self._ran.fingerprint.touched_until(self.fingerprint)
        if isolation is Isolation.OBSERVE:
            touched = [name for name in touched if not self._checkout.ledger.makers_around(name)]
        return list(map(changed_meanwhile, touched))

    def _written_secrets(self) -> list[str]:
        """Say which outputs hold a secret. It is outside the key, so a replay would give it to anyone."""
        secrets = masking.secrets_of_outputs(self._task, self._checkout)
        holders = {
            path
            for it in secrets
            for path in _holding(re.escape(os.fsencode(it)), self._ran.products, self._place)
        }
        return [f"{path} holds the value of a `passenv` variable" for path in sorted(holders)]

    def _new_folders(self) -> Facts:
        """The facts that the output folders which it made hold nothing else.

        It never listed those, but with other files there it might have, as `rm -rf dist` does.
        """
        products = self._ran.products
        asker = self._freshness.asker(self._task, products.files)
        made = self._ran.attempt.observation.footprint.created.intersection(products.folders)
        empty = {Fact(About.LISTING, folder): asker.listing(folder, ()) for folder in made}
        return {fact: state for fact, state in empty.items() if asker.answer(fact) == state}

    def _limits(self, is_warm: bool) -> Facts:
        """The facts that keep the pass in this checkout, or at this path."""
        limits = [Fact(About.CHECKOUT)] if is_warm else []
        # A program's debug information or rpath names the checkout.
        if any(_holding(_any_spelling(self._checkout.repository), self._ran.products, self._place)):
            limits.append(Fact(About.PLACE))
        asker = self._freshness.asker(self._task)
        return {fact: asker.answer(fact) for fact in limits}

    def _with_leftovers(self, result: Result) -> Result:
        ledger = self._checkout.ledger
        left = ledger.left.get(self._task.name)
        if left is None:
            return result
        ledger.left.set(self._task.name, left._replace(pass_id=result.id(self.fingerprint.key)))
        near = {path: it.digest for path, it in left.leftovers.items() if not paths.is_absolute(path)}
        places = (paths.joined(self._checkout.root, path) for path in near)
        return result._replace(leftovers=near, installs=any(map(self._judging.tools.is_installation, places)))

    def _store_blobs(self) -> str:
        """Store the bytes of the outputs and of the log, and return the log's digest."""
        store = self._freshness.store
        products = self._ran.products
        for path, state in products.files.items():
            if state.is_file:
                is_closed = any(not mode & stat.S_IROTH for mode in _modes_around(path, products))
                store.put_chunks(state.content, file_chunks(self._place.path(path)), private=is_closed)
        log = self._ran.attempt.log
        return store.put(log.to_blob()) if log else ""


def _is_private(products: Products, umask: int) -> bool:
    """Whether an output is for its owner alone, or the task has closed one to others."""
    open_to = (stat.S_IROTH & ~umask) or (stat.S_IRGRP | stat.S_IROTH)
    return any(not mode & open_to for mode in products.modes.values())


def _any_spelling(path: str) -> bytes:
    """An expression for a path as programs write it into files."""
    if not paths.HAS_DRIVES:
        return re.escape(os.fsencode(path))
    # A search is quick only if it starts with a fixed byte, which the drive's letter is not.
    texts = [path[1:].replace("/", slash) for slash in ("/", "\\", "\\\\")]
    encodings = ("utf-8", "utf-16-le", locale.getencoding())
    spellings = {text.encode(encoding, "replace") for text in texts for encoding in encodings}
    return b"(?i)" + b"|".join(map(re.escape, sorted(spellings)))


def _holding(expression: bytes, products: Products, place: Disk) -> Iterator[str]:
    """The outputs in which an expression finds something."""
    search = re.compile(expression).search
    for path, state in products.files.items():
        if state.is_link and search(os.fsencode(state.content)):
            yield path
        # A file of no bytes cannot be mapped.
        with suppress(ValueError, OSError), open(fs.long(place.path(path)), "rb") as stream:
            if state.is_file and search(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)):
                yield path


def _modes_around(path: str, products: Products) -> list[int]:
    return [products.modes[it] for it in (path, *paths.parents(path)) if it in products.modes]
