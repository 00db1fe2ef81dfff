"""Play scenarios on the host. `surprises` compares each step with what it expects.

A scenario ends at its first surprise, since the later steps would only echo it.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Diagnostic, Findings, Fix, Place, Refused, refusal, suggest
from toolchain.bundle.compiler import Compiler
from toolchain.bundle.manifest import MANIFEST
from toolchain.bundle.recipe import RECIPE
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.project.bundles import bundle_files
from toolchain.project.pack import Compiled, pack
from toolchain.project.settings import (
    DATA_SUFFIX,
    SCENARIO_SUFFIX,
    Project,
    find_project,
    is_named,
    nearest_project,
)
from toolchain.project.skipped import report_skipped, resembles
from toolchain.rehearsal.host import Host, Reply, View
from toolchain.rehearsal.sandbox import Unsupported
from toolchain.rehearsal.scenario import Scenario, Step, read_scenario
from toolchain.rehearsal.surprises import differences, surprises
from toolchain.surface.data import Secrets, masked_data, read_data


@dataclass(frozen=True)
class Rehearsed:
    steps: dict[Path, int | None]
    """By scenario: how many steps it has, or None if it failed."""
    compiled: int


def rehearse(paths: Sequence[Path], findings: Findings, *, keep_new: bool = False) -> Rehearsed:
    """Play these scenarios or, with no paths, every one under the project's bundles folder.

    With `keep_new`, a case that `keep` names is written if it is absent.
    """
    steps: dict[Path, int | None] = dict.fromkeys(paths or _scenario_paths(find_project(), findings))
    with files.temporary_folder() as scratch:
        compiler = Compiler()
        stage = Stage(scratch, findings, keep_new=keep_new)
        for path in steps:
            with findings.collecting():
                scenario = read_scenario(path)
                with closing(Host(compiler, scenario.limits, scenario.render, scenario.canned)) as host:
                    stage.play(scenario, host)
                steps[path] = len(scenario.steps)
    return Rehearsed(steps, compiler.compiled)


def _scenario_paths(project: Project, findings: Findings) -> list[Path]:
    """Find the project's scenarios, and report each file that is nearly named like one."""
    present = bundle_files(project)
    for path in present:
        if resembles(path, SCENARIO_SUFFIX):
            report_skipped(path, "scenario", f"name it `CASE{SCENARIO_SUFFIX}`", findings)
    if paths := sorted(path for path in present if is_named(path, SCENARIO_SUFFIX)):
        return paths
    findings.refuse_if_failed()
    message = "the project has no scenario"
    help = f"write `bundles/NAME/CASE{SCENARIO_SUFFIX}`, or name a file"
    raise refusal("project/no-scenarios", message, files.place(project.settings_file), help)


class Stage:
    def __init__(
        self,
        scratch: Path,
        findings: Findings,
        *,
        keep_new: bool = False,
        packed: Mapping[Path, Path] | None = None,
    ) -> None:
        """Set a stage that packs bundles into `scratch`.

        `packed` gives those that are packed already, by the resolved folder of their source.
        """
        self._keep_new = keep_new
        self._scratch = scratch
        self._findings = findings
        self._packed = dict(packed or {})
        self._compiled: dict[Path, Compiled] = {}

    def play(self, scenario: Scenario, host: Host) -> None:
        """Play a scenario's steps on a new host. Raises `Refused` at the first surprise."""
        views: dict[str, View] = {}
        for step in scenario.steps:
            if "imports" in step.keys:
                # One call more than the step lists is enough to show that there were too many.
                host.record_imports(len(step.keys["imports"]) + 1)
            try:
                reply = self._perform(scenario, step, host, views)
            except Unsupported as refused:
                place = scenario.locate((*step.at, step.verb))
                raise Refused(*(fault._replace(place=place) for fault in refused.diagnostics)) from None
            if found := list(surprises(scenario, step, reply, host)):
                raise Refused(*host.unused_answers(), *map(host.secrets.mask, found))
            if "keep" in step.keys:
                self._keep(scenario, step, views[step.subject], reply.value, host.secrets)
        if unused := host.unused_answers():
            raise Refused(*unused)

    def _perform(self, scenario: Scenario, step: Step, host: Host, views: dict[str, View]) -> Reply:
        match step.verb:
            case "install":
                return host.install(self._bundle(scenario, step))
            case "replace":
                return host.replace(self._bundle(scenario, step))
            case "open":
                reply, views[step.keys["as"]] = host.open(step.subject)
                return reply
            case "render":
                view = views[step.subject]
                if view.surface:
                    host.secrets.add_from_data(view.surface, step.keys.get("data"))
                return host.render(view)
            case "act":
                view = views[step.keys["view"]]
                action = {"name": step.subject, "surfaceId": step.keys.get("surface", view.id)}
                return host.act(view, action | {"context": step.keys.get("context", {})})
            case "call":
                return host.call(step.subject, step.keys.get("args", []))
            case "revoke":
                return host.revoke(step.subject)
        return host.unpublish(step.subject)

    def _bundle(self, scenario: Scenario, step: Step) -> Path:
        """The packed bundle that a step names. A bundle's source is packed first, once.

        One that is absent or cannot be packed raises `Refused`, and so fails the scenario whatever it
        expects.
        """
        path = files.beside(scenario.path, step.subject)
        if not path.exists():
            place = scenario.locate((*step.at, step.verb))
            raise refusal("file/missing", f"`{files.shown(path)}` does not exist", place)
        if not (path / RECIPE).exists() or (path / MANIFEST).exists():
            return path
        if (source := path.resolve()) not in self._packed:
            found = Findings()
            out = self._scratch / str(len(self._packed))
            (release,) = pack([path], out, found, None, compiles=False, compiled=self._compiled)
            self._findings.extend(found)
            self._packed[source] = release.folder
        return self._packed[source]

    def _keep(self, scenario: Scenario, step: Step, view: View, data: Json, secrets: Secrets) -> None:
        """Save a view's data as a golden's case, or compare it with the case that is there."""
        assert view.surface
        # A case is committed, so it holds no secret.
        data = masked_data(view.surface, data)
        place = scenario.locate((*step.at, "keep"))
        project = nearest_project(scenario.path.parent) or find_project()
        if not project.goldens:
            raise refusal("scenario/invalid", "the project sets `goldens = false`, so it keeps none", place)
        path = project.goldens / view.id / (step.keys["keep"] + DATA_SUFFIX)
        if not path.exists():
            if not self._keep_new:
                raise _no_case(path, scenario, place)
            files.create(path, jsontext.dumps(data))
            message = f"wrote the new case `{files.shown(path)}`, so nothing was compared with it"
            help = "read it, and run `planish build`"
            build = Fix(("planish", "build"), destroys=False)
            self._findings.warn("rehearsal/case-kept", message, place, help, (build,))
            return
        case = jsontext.read(path)
        kept = masked_data(view.surface, read_data(view.surface, case.value, case.locate))
        for at, expected, observed in differences(kept, data):
            message = f"the view's data differs from `{files.shown(path)}` at `{jsontext.pointer_text(at)}`"
            help = "the case was left as it is; delete it to keep the new data"
            difference = Diagnostic("rehearsal/case-differs", message, place, help, expected, observed)
            raise Refused(secrets.mask(difference))


def _no_case(path: Path, scenario: Scenario, place: Place) -> Refused:
    cases = sorted(case.name.removesuffix(DATA_SUFFIX) for case in path.parent.glob(f"*{DATA_SUFFIX}"))
    message = f"there is no case `{files.shown(path)}` to compare the view's data with"
    helps = ("pass `--keep-new` to write it", suggest(path.name.removesuffix(DATA_SUFFIX), cases))
    fix = Fix(("planish", "rehearse", "--keep-new", files.shown(scenario.path)), destroys=False)
    return refusal("rehearsal/no-case", message, place, "; ".join(filter(None, helps)), (fix,))
