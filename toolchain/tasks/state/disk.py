"""What is on disk now: the state of one path, or of all that a pattern matches.

No time enters the state of a file that can be read. Times serve only to skip hashing a file whose
stamp is as it was, and never for a file that was new when it was hashed.
"""

import marshal
import os
from _thread import allocate_lock
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from hashlib import sha256
from typing import Any, NamedTuple, TypeVar

from toolchain.base import fs, parallel, paths
from toolchain.tasks.graph.patterns import Pattern, Selection
from toolchain.tasks.known_tools import CACHES
from toolchain.tasks.state.memo import Memo, Table, Tables
from toolchain.tasks.state.proofs import Proof, proof_of
from toolchain.tasks.state.states import (
    ABSENT,
    BareStamp,
    Kind,
    Stamp,
    State,
    States,
    clock,
    parse_state,
    stamp_at,
    value_state,
)
from toolchain.tasks.state.sweep import Sweep
from toolchain.tasks.state.walk import Walk

Answer = TypeVar("Answer")
Mask = Callable[[str, bytes], bytes]
"""Edits the content of a small file, given with its name, before it is hashed."""
Question = tuple[Pattern, tuple[Pattern, ...], bool]
"""Names a group: its pattern, those that are excluded from it, and whether it is of inputs."""
Witness = tuple[str, str, str]
"""Says what a group once was, in values that a memo can keep: its folded base, subject and digest."""

# With fewer than this for each, another process costs more than it saves.
PATTERNS_FOR_A_PROCESS = 60
CHUNK = 1 << 18


class Seen(NamedTuple):
    stamp: Stamp
    state: State


class Group(NamedTuple):
    """The files that one pattern matches."""

    digest: str
    """Of their names and states."""
    size: int
    """How many they are."""
    links: tuple[str, ...]
    """Where the links on the way to them really lead."""
    packed: bytes
    """Each one's stamp and state. Most runs need only the digest, so this is unpacked on demand."""
    scanned: int

    @classmethod
    def of(cls, states: States) -> "Group":
        """A group of files that need not be on disk."""
        rows: _Rows = {name: ((0,) * len(Stamp._fields), states[name].text) for name in sorted(states)}
        return cls(sha256(_listing(rows)).hexdigest(), len(rows), (), marshal.dumps(rows), 0)

    def files(self) -> dict[str, Seen]:
        rows = _unpack(self.packed).items()
        return {name: Seen(Stamp._make(stamp), parse_state(state)) for name, (stamp, state) in rows}

    def newest_change(self) -> int:
        return max((stamp[_CHANGED] for stamp, _ in _unpack(self.packed).values()), default=0)

    def is_trusted(self) -> bool:
        """Whether each file's stamp, if it is met again, proves its state."""
        return all(seen.stamp.is_settled(self.scanned) for seen in self.files().values())

    def names(self) -> list[str]:
        return list(_unpack(self.packed))

    def states(self) -> States:
        return {name: parse_state(state) for name, (_, state) in _unpack(self.packed).items()}

    def listing(self) -> bytes:
        """What `digest` is the digest of."""
        return _listing(_unpack(self.packed))


def output_questions(outputs: Selection, scratch: tuple[Pattern, ...]) -> list[Question]:
    return [(it, (*outputs.excluded.touching(it.base), *scratch), False) for it in outputs.included]


class _Proven(NamedTuple):
    """The digest that a group has for as long as a `Proof` holds."""

    digest: str
    scanned: int
    stamped: str
    stamps: bytes

    @property
    def proof(self) -> Proof:
        return Proof(self.stamped, self.stamps)

    def holds_for(self, digest: str) -> bool:
        return self.digest == digest and self.proof.holds()


def listing_state(names: Iterable[str]) -> State:
    return value_state("/".join(sorted(set(names) - CACHES)))


def read_listing(content: bytes) -> States:
    words = content.decode(errors="surrogateescape").split("\0")
    return dict(zip(words[::2], map(parse_state, words[1::2]), strict=False))


class Disk:
    """Paths are relative to `root`, or absolute. Answers are kept until they are forgotten."""

    def __init__(
        self,
        root: str,
        memo: Memo | None = None,
        shared: Callable[[], Memo] = Memo,
        bulk: Callable[[], Memo] = Memo,
    ) -> None:
        """Two large memos are loaded only when they are needed.

        `shared` gives that of the machine, for tools, which serve all checkouts. `bulk` gives the one
        for the files of each group.
        """
        self._bulk = bulk
        self.root = root
        self._prefix = root.rstrip("/") + "/"
        self._memo = memo or Memo()
        self._shared = shared
        self._files = _seen_table(self._memo, "files")
        self._masked_files = _seen_table(self._memo, "masked files")
        self._listings = _seen_table(self._memo, "listings")
        self._proven = Table[_Proven](self._memo, "proven groups", tuple, _Proven._make)
        self._answers: _Kept = {}
        self._groups: _Kept = {}
        self._witnessed: dict[Witness, Any] = {}
        """The row of `_proven` that confirmed each."""
        self._bases_with_links: set[str] = set()
        self.confirmed: dict[Hashable, bool] = {}
        """Whether some facts were true when last asked. Any write empties it."""
        self.sweep: Sweep | None = None
        """Checks that other cores make. Any write drops them."""
        self._epoch = 0
        self._lock = allocate_lock()

    def path(self, name: str) -> str:
        return name if paths.is_absolute(name) else self._prefix + name

    def source(self, name: str, _: State) -> str:
        """The disk as a `Source` of files."""
        return self.path(name)

    def names(self, folder: str) -> list[str]:
        return fs.names_in(self.path(folder))

    def state(self, name: str, mask: Mask | None = None) -> State:
        """What is at a path, with no last link followed."""
        stamp = stamp_at(self.path(name))
        if stamp is None:
            return ABSENT
        if not stamp.is_file:
            return self._read_state(name, stamp)
        table = self._files_table(name, masked=mask is not None)
        if (seen := table.get(name)) and seen.stamp == stamp:
            return seen.state
        started = clock()
        state = self._read_state(name, stamp, mask)
        if stamp.is_settled(started):
            table.set(name, Seen(stamp, state))
        return state

    def listing(self, folder: str) -> State:
        """The names in a folder, as one value."""
        stamp = stamp_at(self.path(folder))
        if (seen := self._listings.get(folder)) and seen.stamp == stamp:
            return seen.state
        started = clock()
        state = listing_state(self.names(folder))
        if stamp and stamp.is_folder and stamp.is_settled(started):
            self._listings.set(folder, Seen(stamp, state))
        return state

    def group(self, pattern: Pattern, excluded: tuple[Pattern, ...] = (), inputs: bool = True) -> Group:
        """The group as it was when first asked for. `inputs` is as for a `Walk`."""
        question = (pattern, excluded, inputs)
        return self._kept(self._groups, pattern.base, question, self.scan, *question)

    def digest(self, pattern: Pattern) -> str:
        """The digest of a group as it is at this moment."""
        proven = self._proven.get(self._subject(pattern, (), True))
        return proven.digest if proven and proven.proof.holds() else self.scan(pattern).digest

    def witness(self, question: Question) -> Witness | None:
        """Make a witness of a group. None if no stamps could show later that it is unchanged."""
        pattern, _, _ = question
        subject = self._subject(*question)
        proven = self._proven.get(subject)
        if proven and proven.digest == self.group(*question).digest:
            return paths.folded(pattern.base), subject, proven.digest
        return None

    def confirms(self, witnesses: Iterable[Witness]) -> bool:
        """Whether stamps show each group to be as its witness says. Like a group, the answer is kept."""
        for witness in witnesses:
            base, _, _ = witness
            is_kept = self._groups.get(base, {}).get(witness)
            if not (is_kept or self._kept(self._groups, base, witness, self._is_proven, witness)):
                return False
        return True

    def take_as_confirmed(self, witnesses: Iterable[Witness]) -> None:
        """Keep what a `sweep` has found. This must come before any thread starts."""
        for witness in set(witnesses):
            base, subject, _ = witness
            self._groups.setdefault(base, {})[witness] = True
            self._witnessed[witness] = self._proven.packed(subject)

    def witnessed(self, witnesses: Iterable[Witness]) -> set[str]:
        """The files and folders that some groups had when they were confirmed."""
        proofs = (_Proven._make(self._witnessed[witness]).proof for witness in witnesses)
        return {path.removeprefix(self._prefix) for proof in proofs for path in proof.stamped_paths()}

    def scan(self, pattern: Pattern, excluded: tuple[Pattern, ...] = (), inputs: bool = True) -> Group:
        """The group as it is at this moment."""
        subject = self._subject(pattern, excluded, inputs)
        earlier = self._known_groups.get(subject)
        proven = self._proven.get(subject)
        # The two are saved apart, so they may be of different scans.
        if earlier and proven and earlier.scanned == proven.scanned and proven.holds_for(earlier.digest):
            return earlier
        started = clock()
        walk = Walk(self.path, pattern, excluded, inputs=inputs).run()
        rows = self._rows(walk, earlier)
        stamps = {self.path(name): stamp for name, stamp in (walk.folders | walk.files).items()}
        links = tuple(paths.relative(it, self.root) for it in (*walk.links, *self._other_name(pattern.base)))
        # No stamp of ours would show a change behind a link, or that something has come where nothing was.
        proof = proof_of(stamps, started) if stamps and not links else None
        if links:
            self._bases_with_links.add(paths.folded(pattern.base))
        digest = sha256(_listing(rows)).hexdigest()
        # Later versions of marshal give varying bytes for equal values.
        packed = marshal.dumps(rows, 2)
        group = Group(digest, len(rows), links, packed, started)
        self._proven.set(subject, proof and _Proven(digest, started, proof.stamped, proof.stamps))
        if proof or not (earlier and earlier._replace(scanned=started) == group and earlier.is_trusted()):
            self._known_groups.set(subject, group)
        return group

    def look_ahead(self, asked: Iterable[Question]) -> None:
        """Scan groups on every core, if there are enough of them. This must come before any thread starts."""

        def scan_all(batch: Sequence[Question]) -> tuple[Tables, Tables]:
            for question in batch:
                self.scan(*question)
            return self._memo.learned, bulk.learned

        questions = list(dict.fromkeys(asked))
        if len(questions) < 2 * PATTERNS_FOR_A_PROCESS:
            return
        bulk = self._known_groups.memo
        for proofs, groups in parallel.mapped(scan_all, questions, PATTERNS_FOR_A_PROCESS):
            self._memo.learn(proofs)
            bulk.learn(groups)
        for pattern, excluded, inputs in questions:
            group = self._known_groups.get(self._subject(pattern, excluded, inputs))
            if group and not group.links:
                self._groups.setdefault(paths.folded(pattern.base), {})[pattern, excluded, inputs] = group

    def outputs(self, selection: Selection, scratch: tuple[Pattern, ...], *, fresh: bool = False) -> States:
        find = self.scan if fresh else self.group
        states: States = {}
        for question in output_questions(selection, scratch):
            states |= find(*question).states()
        return states

    def files(self, names: Iterable[str]) -> States:
        """The states of those that are there, with links followed."""
        groups = (self.group(Pattern(name, "")) for name in names)
        return {name: state for group in groups for name, state in group.states().items()}

    def answer(self, name: str, question: Hashable, find: Callable[..., Answer], *arguments: Any) -> Answer:
        """Call `find` for an answer about `name` or what is under it, unless that answer is kept."""
        return self._kept(self._answers, name, question, find, *arguments)

    def forget(self, written: Iterable[str]) -> None:
        """Forget what these files have a bearing on."""
        with self._lock:
            self._epoch += 1
            self.confirmed = {}
            self.sweep = None
            for name in map(paths.folded, written):
                for place in (name, *paths.parents(name), *self._bases_with_links):
                    self._answers.pop(place, None)
                    self._groups.pop(place, None)

    def forget_answers(self) -> None:
        """Forget all but the groups."""
        with self._lock:
            self._epoch += 1
            self._answers.clear()
            self.confirmed = {}
            self.sweep = None

    def forget_all(self) -> None:
        """Any file may have been written."""
        self.forget_answers()
        with self._lock:
            self._groups.clear()

    @cached_property
    def _shared_files(self) -> Table[Seen]:
        return _seen_table(self._shared(), "files")

    @cached_property
    def _known_groups(self) -> Table[Group]:
        return Table(self._bulk(), "groups", tuple, Group._make)

    def _is_proven(self, witness: Witness) -> bool:
        _, subject, digest = witness
        proven = self._proven.get(subject)
        if not (proven and proven.holds_for(digest)):
            return False
        self._witnessed[witness] = proven
        return True

    def _other_name(self, name: str) -> list[str]:
        """The real path of a name that passes through a link in the root, or leads there from outside."""
        starts_outside = paths.is_absolute(name) or paths.is_within(name, "..")
        if not (starts_outside or any(fs.is_link(self.path(up)) for up in paths.parents(name) if up)):
            return []
        real = paths.real(self.path(name))
        return [real] if paths.is_within(real, self.root) or not starts_outside else []

    def _files_table(self, name: str, *, masked: bool) -> Table[Seen]:
        if masked:
            return self._masked_files
        return self._shared_files if paths.is_absolute(name) else self._files

    def _subject(self, pattern: Pattern, excluded: tuple[Pattern, ...], inputs: bool) -> str:
        """The name of a group in the memo."""
        return f"{self.root}\0{pattern.base}\0{pattern.tail}\0{excluded or ''}\0{inputs}"

    def _kept(
        self, kept: "_Kept", name: str, question: Hashable, find: Callable[..., Answer], *arguments: Any
    ) -> Answer:
        name = paths.folded(name)
        answers = kept.get(name)
        found: Answer | None = answers.get(question) if answers else None
        if found is None:
            epoch = self._epoch
            found = find(*arguments)
            with self._lock:
                # An answer that was found while a task wrote may be out of date already.
                if epoch == self._epoch:
                    kept.setdefault(name, {})[question] = found
        return found

    def _rows(self, walk: Walk, earlier: Group | None) -> "_Rows":
        """The stamp and state of each file. Only those are read that the earlier group cannot vouch for."""
        known = _unpack(earlier.packed) if earlier else {}
        scanned = earlier.scanned if earlier else 0
        stamps = walk.files
        unchanged = (name for name, (stamp, _) in known.items() if stamp == stamps.get(name))
        states = {name: known[name][1] for name in unchanged if stamps[name].is_settled(scanned)}

        def read(name: str) -> str:
            return self._read_state(name, stamps[name]).text

        unread = [name for name in stamps if name not in states]
        states.update(parallel.hashed(read, unread, lambda name: stamps[name].size))
        return {name: (tuple(stamp), states[name]) for name, stamp in sorted(stamps.items())}

    def _read_state(self, name: str, stamp: Stamp, mask: Mask | None = None) -> State:
        path = self.path(name)
        try:
            if stamp.is_link:
                return State(Kind.LINK, fs.readlink(path))
            if not stamp.is_file:
                return State(Kind.FOLDER if stamp.is_folder else Kind.SPECIAL)
            descriptor = fs.open_to_read(path)
        except OSError:
            return _unreadable(stamp)
        try:
            chunk = os.read(descriptor, min(stamp.size + 1, CHUNK))
            is_whole = len(chunk) == stamp.size
            digest = sha256(mask(name, chunk) if mask and is_whole else chunk)
            while not is_whole and (chunk := os.read(descriptor, CHUNK)):
                digest.update(chunk)
        except PermissionError:
            return _unreadable(stamp)
        finally:
            os.close(descriptor)
        return State(Kind.FILE, digest.hexdigest(), bool(stamp.mode & _OWNER_MAY_RUN))


_Kept = dict[str, dict[Hashable, Any]]
"""By folded path, and then by question."""
_Rows = dict[str, tuple[BareStamp, str]]
"""By name: a stamp and the text of a state."""

_OWNER_MAY_RUN = 0o100
_CHANGED = Stamp._fields.index("changed")
_unpack: Callable[[bytes], _Rows] = marshal.loads


def _unreadable(stamp: Stamp) -> State:
    """On Windows a lock can keep us from a file that a task then reads, so each version has its own state."""
    return State(Kind.UNREADABLE, f"{stamp.modified}-{stamp.changed}" if os.name == "nt" else "")


def _listing(rows: _Rows) -> bytes:
    return "".join([f"{name}\0{state}\0" for name, (_, state) in rows.items()]).encode(
        errors="surrogateescape"
    )


def _seen_table(memo: Memo, name: str) -> Table[Seen]:
    def pack(seen: Seen) -> tuple[BareStamp, str]:
        return tuple(seen.stamp), seen.state.text

    def unpack(row: tuple[BareStamp, str]) -> Seen:
        stamp, state = row
        return Seen(Stamp._make(stamp), parse_state(state))

    return Table(memo, name, pack, unpack)
