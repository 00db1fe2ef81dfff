"""Tell what an author has done since git stopped, and write files without losing any of it."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, Fix, Refused
from toolchain.formats import markers
from toolchain.gate import ledger
from toolchain.gate.compare import visible
from toolchain.project import journal, replacing
from toolchain.project.resolve.attempts import Contents, Merging, is_generated, source_paths
from toolchain.project.resolve.sides import Sides
from toolchain.project.settings import Project

FORCE = Fix(("planish", "resolve", "--force"), destroys=True)


class WorkTree:
    def __init__(self, project: Project, sides: Sides, findings: Findings) -> None:
        self._project = project
        self._sides = sides
        self._findings = findings
        self._seen: Contents = {}
        self.precious: set[Path] = set()
        """The files of which a copy must be kept if they are replaced."""
        self.changed: list[Path] = []

    def read(self, path: Path) -> bytes | None:
        """What a file held when it was first looked at, or what was written to it since."""
        if path not in self._seen:
            self._seen[path] = journal.present(path)
        return self._seen[path]

    def holds(self, path: Path, content: bytes | None) -> bool:
        """Whether a file has this content, apart from line ends and the style of markers."""
        found = self.read(path)
        if found is None or content is None:
            return found is content
        return markers.sides(visible(found) + b"\n") == markers.sides(visible(content) + b"\n")

    def is_as_git_left_it(self, path: Path) -> bool:
        return self.holds(path, self._sides.read(self._sides.left_by_git, [path]).get(path))

    def merging(self, *, force: bool) -> Merging:
        """Set up the merge. A source that the author has settled stays as it is, unless that is forced.

        Raises `Refused` at one that is half settled.
        """
        project = self._project
        sides = self._sides
        paths = source_paths(project, sides)
        sides.prefetch(paths)
        edited = {path for path in paths if path in sides.staged or not self.is_as_git_left_it(path)}
        merging = None
        if edited:
            # What an earlier `resolve` wrote is no edit. This trial may fail on a file that is settled now.
            with suppress(Refused):
                merging = Merging(project, sides, paths, {})
                marked = merging.marked
                edited = {path for path in edited if not self.holds(path, marked[path])}
        self.precious |= edited
        if force:
            edited -= sides.touched
        unfinished = {path for path in edited if markers.are_in(self.read(path))}
        settled = {path: _with_lf(self.read(path)) for path in edited - unfinished}
        if settled or not merging:
            merging = Merging(project, sides, paths, settled)
        marked = merging.marked
        self.precious -= {path for path in unfinished if self.holds(path, marked[path])}
        for path in unfinished & self.precious:
            message = f"`{files.shown(path)}` was edited and still holds markers, so nothing was written"
            help = "finish it by hand, or run `planish resolve --force` to start over and keep a copy"
            self._findings.error("resolve/half-done", message, files.place(path), help, (FORCE,))
        self._findings.refuse_if_failed()
        return merging

    def replaceable(self, paths: Collection[Path]) -> list[Path]:
        """Pick the generated files that hold nothing that git or Planish could not make again."""
        self._sides.read(self._sides.left_by_git, paths)
        written = ledger.Ledger(self._project.root)
        doubtful = {
            path: content
            for path in paths
            if (content := self.read(path)) is not None
            and not (self.is_as_git_left_it(path) or written.was_written(path, content))
        }
        self._sides.prefetch(doubtful)
        return [
            path for path in paths if path not in doubtful or self._sides.has_version(path, doubtful[path])
        ]

    def release_generated(self) -> None:
        """Let `build` replace the generated files that the merge left."""
        paths = [path for path in self._sides.touched if is_generated(self._project, path)]
        found = {path: self.read(path) for path in self.replaceable(paths)}
        ledger.announce(self._project.root, {path: content for path, content in found.items() if content})

    def write(self, contents: Mapping[Path, bytes | None]) -> None:
        """Replace files, or none if one was saved meanwhile. Each keeps the line ends of its checkout."""
        changing = [path for path in contents if _with_lf(self.read(path)) != _with_lf(contents[path])]
        for path in changing:
            replacing.unchanged(path, self.read(path))()
        neighbours = {path.parent: seen for path in reversed(list(contents)) if (seen := self.read(path))}
        # New files come before removals, so that a killed run loses no root.
        for path in sorted(changing, key=lambda path: contents[path] is None):
            seen = self.read(path)
            content = _with_lf(contents[path])
            if content and b"\r\n" in (seen or neighbours.get(path.parent, b"")):
                content = content.replace(b"\n", b"\r\n")
            if seen and path in self.precious:
                replacing.keep(self._project, path, seen, self._findings)
            replacing.replace(path, seen, content, durable=True)
            self._seen[path] = content
            self.changed.append(path)


def _with_lf(content: bytes | None) -> bytes | None:
    return content and content.replace(b"\r\n", b"\n")
