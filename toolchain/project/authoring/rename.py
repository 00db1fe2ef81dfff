"""Rename a surface, an intent, a section or a field, wherever the project names it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from toolchain.base import files, git
from toolchain.base.diagnostics import NOWHERE, Findings, Place, Refused, clipped, refusal, suggest
from toolchain.formats import jsontext
from toolchain.formats.respelling import json_encoding, respelled
from toolchain.project.authoring import uses
from toolchain.project.authoring.session import Changed, Session, bundle_faults, editing
from toolchain.project.authoring.typed_render import wit_steps
from toolchain.project.generate import Generated
from toolchain.project.journal import Move, Step, Write, present
from toolchain.project.settings import Project
from toolchain.surface import renaming
from toolchain.surface.model import Surface
from toolchain.surface.reader import parse_surface
from toolchain.surface.syntax import Syntax
from toolchain.surface.wit import view_interface
from toolchain.surface.writer import surface_bytes

_BUILD_AGAIN = "change its `render` and build it again; until then, rehearsing this view fails"


def rename(project: Project, old: str, new: str, findings: Findings, kind: str | None = None) -> Changed:
    """Rename `ID`, `ID:INTENT`, `ID:SECTION` or `ID:SECTION.FIELD`.

    `kind` is `intent` or `section`, and chooses between two of those that have one name.
    """
    id, has_part, part = old.partition(":")
    with editing(project.root, findings) as session:
        session.require_known(id)
        mistakes = Findings()
        generated = session.look_at(id, mistakes)
        mistakes.refuse_if_failed()
        job = _Renaming(session, generated, id)
        if not has_part:
            steps = job.of_surface(new)
        elif job.is_intent(part, kind):
            steps = job.of_intent(part, _new_name(old, new))
        else:
            steps = job.of_member(job.data_keys(part), _new_name(old, new))
        # A bundle that did not fit the surface before is no reason to refuse.
        bundles_fit = not bundle_faults(session.project, generated.sources).failed
        session.keep(session.edited_goldens)
        session.journal.take(steps)
        changed = session.regenerate(id if has_part else new, check_calls=bundles_fit)
    findings.extend(job.warnings)
    if not has_part:
        uses.report_mentions(session.project, id, f"write `{new}` there", findings)
    return changed


class _Renaming:
    """Each `of_` method checks a rename, and lists its steps. Moves come after the writes."""

    def __init__(self, session: Session, generated: Generated, id: str) -> None:
        self.session = session
        self.project = session.project
        self.id = id
        self.warnings = Findings()
        """What the author is left to do, once the rename stands."""
        self.cases = [case.data_path for case in generated.cases if case.data_path not in generated.starters]
        self.path = self.project.surface_path(id)
        self.found = session.seen.get(self.path)
        self.surface = generated.sources[id].surface
        if not session.workspace and self.found:
            # The file is its own source, so the result must come from the very bytes that are replaced.
            self.surface = parse_surface(self.path, self.found).surface

    def is_intent(self, part: str, kind: str | None) -> bool:
        if not kind and part in self.surface.intents and part in self.surface.scopes:
            message = f"`{part}` is both an intent and a section of `{self.id}`"
            raise refusal("author/unknown-part", message, help="pass `--kind intent` or `--kind section`")
        if kind == "intent" and part not in self.surface.intents:
            raise self._unknown("intent", part, list(self.surface.intents))
        return kind != "section" and part in self.surface.intents

    def data_keys(self, part: str) -> list[str]:
        """Give the keys of the data that lead to `SECTION` or to `SECTION.FIELD`."""
        scopes = self.surface.scopes
        section, has_member, member = part.partition(".")
        if section in scopes and (not has_member or member in scopes[section][-1].members):
            return [around.name for around in scopes[section]] + ([member] if has_member else [])
        members = [f"{name}.{member}" for name, scope in scopes.items() for member in scope[-1].members]
        raise self._unknown("intent, section or field", part, [*self.surface.intents, *scopes, *members])

    def of_surface(self, new: str) -> list[Step]:
        project = self.project
        self.session.require_free(new)
        renamed = replace(self.surface, id=new)
        steps = self._in_source(renamed, (), new)
        in_wit, moves = wit_steps(project, self.surface, renamed)
        if self.id in project.surface_files:
            settings, table, parts = uses.surface_files_key(project, self.id)
            steps.append(settings.with_dotted_key(table, parts, new))
        else:
            moves.append(Move(self.path, project.surface_path(new)))
        if project.goldens:
            moves.append(Move(project.goldens / self.id, project.goldens / new))
        if self.session.workspace:
            moves += (Move(*paths) for paths in self.session.workspace.root_file_move(self.id, new))
        for target in (move.target for move in moves if os.path.lexists(move.target)):
            raise _taken(f"`{files.shown(target)}` is in the way of the surface `{new}`", files.place(target))
        for recipe, at in uses.views_entries(project, new):
            raise _taken(f"a bundle already has the view `{new}`", recipe.locate(at))
        steps += (
            recipe.with_name(new, recipe.strings_at([at]))
            for recipe, at in uses.views_entries(project, self.id)
        )
        for scenario in uses.scenario_uses(project, new):
            if scenario.ids or (new in scenario.aliases and self.id.encode() in scenario.file.content):
                raise _taken(f"a scenario already names a view `{new}`", files.place(scenario.file.path))
        for scenario in uses.scenario_uses(project, self.id):
            in_reasons = scenario.in_reasons(f"`({re.escape(self.id)})`")
            steps.append(scenario.file.with_name(new, [*scenario.file.strings_at(scenario.ids), *in_reasons]))
        if in_wit:
            message = f"the plugin must now export `{view_interface(new)}`"
            self.warnings.append(uses.still_named(message, _BUILD_AGAIN, []))
        present_moves = (move for move in moves if os.path.lexists(move.path))
        return [*steps, *in_wit, *_in_noxfile(project, moves), *present_moves]

    def of_intent(self, old: str, new: str) -> list[Step]:
        if new in self.surface.intents:
            raise _taken(f"`{self.id}` already has an intent `{new}`")
        sections = [section.name for section in self.surface.placements[old]]
        renamed = renaming.with_intent_renamed(self.surface, old, new)
        steps = self._in_source(renamed, (*sections, old), new, is_intent=True)
        for scenario in uses.scenario_uses(self.project, self.id):
            for at in (at for at, name in scenario.acts if name == new):
                raise _taken(f"a scenario already sends `{new}`", scenario.file.locate(at))
            sent = scenario.file.strings_at([at for at, name in scenario.acts if name == old])
            steps.append(scenario.file.with_name(new, [*sent, *scenario.in_reasons(f"intent `({old})`")]))
        return steps

    def of_member(self, keys: list[str], new: str) -> list[Step]:
        scopes = self.surface.scopes
        *around, old = keys
        siblings = scopes[around[-1]][-1].members if around else {}
        is_section = old in scopes and [section.name for section in scopes[old]] == keys
        if new in siblings:
            raise _taken(f"`{self.id}:{around[-1]}` already has a field or a section `{new}`")
        if is_section and new in scopes:
            raise _taken(f"`{self.id}` already has a section `{new}`")
        renamed = renaming.with_member_renamed(self.surface, keys, new)
        steps = self._in_source(renamed, keys, new)
        steps += wit_steps(self.project, self.surface, renamed)[0]
        # Two cases may be links to one file.
        steps += (_in_case(path, keys, new) for path in {files.real(p): p for p in self.cases}.values())
        # A reason names a place in the data as a JSON pointer, such as `/items/0/text`.
        pointer = "".join(f"/{key}(?:/[0-9]+)?" for key in around) + f"/({old})"
        for scenario in uses.scenario_uses(self.project, self.id):
            in_reasons = scenario.in_reasons(rf"(?<![\w/:-]){pointer}(?![\w-])")
            places = [place for at, data in scenario.data for place in renaming.pointers_to(keys, data, at)]
            steps.append(scenario.file.with_name(new, [*scenario.file.keys_at(places), *in_reasons]))
        if any(uses.views_entries(self.project, self.id)):
            message = f"the plugin must now give `{new}` in its data, in place of `{old}`"
            in_code = uses.mentions(self.project, old, ignoring=(".toml", ".wit"))
            self.warnings.append(uses.still_named(message, _BUILD_AGAIN, in_code))
        return steps

    def _in_source(
        self, renamed: Surface, names: Sequence[str], new: str, is_intent: bool = False
    ) -> list[Step]:
        """Rename the thing in the model, where `names` lead to it from the root, or else in the JSON."""
        if not self.session.workspace:
            return [Write(self.path, self.found, surface_bytes(renamed))]
        self.session.workspace.rename(self.id, names, new, is_intent=is_intent)
        return [*self.session.model_steps()]

    def _unknown(self, kind: str, part: str, known: list[str]) -> Refused:
        message = f"`{self.id}` has no {kind} `{clipped(part)}`"
        return refusal("author/unknown-part", message, help=suggest(part, known))


def _new_name(old: str, new: str) -> str:
    """Check the new name of a part. It may be written in full, as the old one is."""
    name = new.removeprefix(re.sub("[^:.]*$", "", old))
    reader = Syntax(lambda _: NOWHERE)
    reader.name(name, (), set(), "a part")
    reader.finish()
    return name


def _taken(message: str, place: Place = NOWHERE) -> Refused:
    return refusal("author/taken", message, place, "choose another name")


def _in_case(path: Path, keys: Sequence[str], new: str) -> Write:
    content = files.read(path)
    places = set(renaming.pointers_to(keys, jsontext.Document(content, files.shown(path)).value))
    encoding = json_encoding(content)
    text = content.decode(encoding, "surrogatepass")
    words = [word for word in jsontext.written_keys(text) if word.pointer in places]
    return Write(path, content, respelled(text, words, new).encode(encoding, "surrogatepass"))


def _in_noxfile(project: Project, moves: Sequence[Move]) -> Iterator[Write]:
    """Follow the moves in the noxfile, where a string starts with a moved path. Controls name files so."""
    path = project.root / uses.NOXFILE
    if (content := present(path)) is None:
        return
    edited = content
    for move in moves:
        old, new = (git.relative(side, project.root).encode() for side in move)
        edited = re.sub(rb"(?<=[\"'])%s(?=[\"'/])" % re.escape(old), new, edited)
    yield Write(path, content, edited)
