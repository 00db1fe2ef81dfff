"""Remove a surface: its root, its generated files, its cases and its entry in `views`.

What the author wrote and git does not hold is never lost. A case stays, and the root is kept aside.
"""

from toolchain.base import files
from toolchain.base.diagnostics import Findings, counted
from toolchain.formats import jsontext
from toolchain.project.authoring import uses
from toolchain.project.authoring.session import Changed, Session, editing
from toolchain.project.generate import Generated
from toolchain.project.goldens import Goldens
from toolchain.project.init import STARTER
from toolchain.project.journal import Write
from toolchain.project.settings import Project
from toolchain.surface.samples import sample_data


def remove(project: Project, id: str, findings: Findings) -> Changed:
    """Remove a surface, unless a scenario or another root still refers to it."""
    with editing(project.root, findings) as session:
        project = session.project
        session.require_known(id)
        # A mistake in the surface or in a case is no reason to keep it.
        generated = session.look_at(id, Findings())
        _require_unused(session, id)
        in_models = _model_steps(session, id)
        listings = [recipe.without(at) for recipe, at in uses.views_entries(project, id)]
        if id in project.surface_files:
            settings, table, parts = uses.surface_files_key(project, id)
            listings.append(settings.without((*table, *parts)))
        folders = Goldens(project.goldens, id.__eq__).data if project.goldens else {}
        cases = [Write(path, files.read(path), None) for paths in folders.values() for path in paths]
        starters = _starters(generated, id)
        staying = {case.path for case in session.uncommitted(cases) if case.before not in starters}
        going = [case for case in cases if case.path not in staying]
        outputs = [Write(path, content, None) for path, content in session.seen.items()]
        authored = in_models or [step for step in outputs if step.path == project.surface_path(id)]
        session.keep([*session.uncommitted(authored), *session.edited_goldens])
        changed = session.finish([*in_models, *listings, *going, *outputs])
    if staying:
        message = f"{counted(len(staying), 'case')} of `{id}` stayed, which git does not hold"
        help = "move or delete what stayed; until then `planish check` reports it"
        findings.warn("author/case-kept", message, files.place(min(staying)), help)
    uses.report_mentions(project, id, "take it out there", findings)
    return changed


def _require_unused(session: Session, id: str) -> None:
    users = Findings()
    for scenario in uses.scenario_uses(session.project, id):
        for at in scenario.ids[:1]:
            help = "take its steps out of the scenario, or delete the scenario"
            users.error("author/still-used", f"a scenario uses `{id}`", scenario.file.locate(at), help)
    for node in session.workspace.users(id) if session.workspace else ():
        message = f"another root refers to `{id}`, or to a part of it"
        users.error("author/still-used", message, node.place, "remove that reference first")
    users.refuse_if_failed()


def _model_steps(session: Session, id: str) -> list[Write]:
    """List the writes that take the surface out of its model, if it has one."""
    if not session.workspace:
        return []
    emptied = session.workspace.remove_surface(id)
    return [*session.model_steps(), *(Write(file.path, file.content, None) for file in emptied)]


def _starters(generated: Generated, id: str) -> list[bytes]:
    """The cases that `init` or `build` would write again, and whose removal therefore loses nothing."""
    source = generated.sources.get(id)
    sample = [jsontext.dumps(sample_data(source.surface))] if source else []
    return [*sample, *map(files.read, STARTER.glob("goldens/*/*.data.json"))]
