"""One bundle, running in the reference host, and the steps that a person has taken with it.

Invariant: a guest's state follows from its start and those steps. So a new version of the bundle gets back
to where the person was by playing them again. A guest has no effect outside its sandbox to repeat.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from toolchain.a2ui.lower import Lowering
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, clipped, counted, refusal, suggest
from toolchain.bundle.compiler import Compiler
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.live.packing import Version
from toolchain.live.screens import Showing
from toolchain.live.state import diagnostics_json
from toolchain.rehearsal.host import Host, Reply, View
from toolchain.rehearsal.imports import Effects
from toolchain.rehearsal.sandbox import Limits, Unsupported
from toolchain.rehearsal.stage import Stage
from toolchain.surface.data import Secrets
from toolchain.surface.render import wit_fields
from toolchain.surface.samples import sample_data
from toolchain.wit.exports import CallName

MOST_SHOWN_STEPS = 30
MOST_SHOWN_LINES = 20
MOST_SHOWN_CHARACTERS = 400


@dataclass(frozen=True)
class Step:
    """A press or a call."""

    title: str
    perform: Callable[[Host], Reply]


@dataclass(frozen=True)
class Played:
    """How a step, or the start, ended."""

    title: str
    reply: Reply
    effects: Effects


@dataclass(frozen=True)
class Rendered:
    """A view's last good data, if it has had any, and what is wrong with it now."""

    showing: Showing | None = None
    outcome: str = "ok"
    reasons: Sequence[Diagnostic] = ()


class Plugin:
    def __init__(
        self,
        version: Version,
        lowering: Lowering,
        compiler: Compiler,
        scenario: str,
        steps: Sequence[Step],
    ) -> None:
        """Start a version from one of its scenarios or from nothing, and play the steps.

        Raises `Refused` if the host does not take it.
        """
        self.version = version
        self.scenario = scenario if scenario in version.scenarios else ""
        self.steps = list(steps)
        self.views = dict.fromkeys(version.views, Rendered())
        self._sent: dict[str, tuple[Json, ...]] = dict.fromkeys(version.views, ())
        self._lowering = lowering
        self._compiler = compiler
        self._start()
        self._render()

    def restarted(self, scenario: str, steps: Sequence[Step] = ()) -> "Plugin":
        """Start the same version anew."""
        if scenario and scenario not in self.version.scenarios:
            message = f"the bundle has no scenario `{clipped(scenario)}`"
            raise refusal("host/wrong-request", message, help=suggest(scenario, self.version.scenarios))
        return Plugin(self.version, self._lowering, self._compiler, scenario, steps)

    def press(self, view: str, action: Json) -> None:
        """Send an A2UI action to a view."""

        def perform(host: Host) -> Reply:
            reply, opened = host.open(view)
            return host.act(opened, action) if reply.outcome == "ok" else reply

        if self._take(Step(clipped(str(action.get("name"))), perform)).outcome == "ok":
            self._sent[view] += (action,)
        self._render()

    def call(self, export: str, arguments: list[Json]) -> None:
        """Call an export, as the plugin's own host would."""
        self._take(Step(CallName.of(export).function, lambda host: host.call(export, arguments)))
        self._render()

    def activity(self) -> list[Json]:
        """Describe the start and the latest steps, oldest first and with no secret."""
        return [_described(played, self.host.secrets) for played in self._played[-MOST_SHOWN_STEPS:]]

    def _start(self) -> None:
        """Make a new host, and bring it to the state after the last step."""
        self._played = [self._from_scenario() if self.scenario else self._from_nothing()]
        for step in self.steps:
            self._play(step)

    def _from_nothing(self) -> Played:
        """Install the bundle, with the canned answers of all its scenarios. An earlier scenario's wins."""
        scenarios = list(self.version.scenarios.values())
        canned = {name: answer for each in reversed(scenarios) for name, answer in each.canned.items()}
        render = next((each.render for each in scenarios if each.render), None)
        limits = Limits(
            max([Limits.seconds, *(each.limits.seconds for each in scenarios)]),
            max([Limits.memory_mib, *(each.limits.memory_mib for each in scenarios)]),
        )
        self.host = Host(self._compiler, limits, render, canned)
        reply = self.host.install(self.version.folder)
        if reply.outcome != "ok":
            raise Refused(*reply.reasons)
        return Played("Started", reply, self.host.take_effects())

    def _from_scenario(self) -> Played:
        """Play the scenario. After a surprise, the guest stays as that step left it."""
        scenario = self.version.scenarios[self.scenario]
        self.host = Host(self._compiler, scenario.limits, scenario.render, scenario.canned)
        surprises = Findings()
        packed = {self.version.source.resolve(): self.version.folder}
        with surprises.collecting():
            Stage(Path(self.version.scratch.name), Findings(), packed=packed).play(scenario, self.host)
        reply = Reply("unexpected", surprises) if surprises else Reply()
        title = f"Played {self.scenario} ({counted(len(scenario.steps), 'step')})"
        return Played(title, reply, self.host.take_effects())

    def _take(self, step: Step) -> Reply:
        """Play a new step, and remember it for the next start."""
        self.steps.append(step)
        self._play(step)
        return self._played[-1].reply

    def _play(self, step: Step) -> None:
        reply = self._asked(step.perform)
        self._played.append(Played(step.title, reply, self.host.take_effects()))

    def _asked(self, perform: Callable[[Host], Reply]) -> Reply:
        """Make a request of the host. What the host does not support becomes a reply too."""
        try:
            return perform(self.host)
        except Unsupported as refused:
            return Reply("unsupported", refused.diagnostics)

    def _bare(self, view: View) -> Showing | None:
        """Show a surface that has nothing but forms, as `new --from-wit` makes it, without any `render`."""
        surface = view.surface
        if surface is None or view.faults or wit_fields(surface.data_type):
            return None
        return Showing(surface, self._lowering, sample_data(surface))

    def _render(self) -> None:
        """Get the data of every view. One whose `render` has trapped is left alone until the next start."""
        for id, before in self.views.items():
            if before.outcome == "trap":
                continue
            reply, view = self.host.open(id)
            if reply.outcome == "ok":
                reply = self._asked(partial(Host.render, view=view))
            self.host.take_effects()
            if view.surface and reply.outcome == "ok":
                self.views[id] = Rendered(Showing(view.surface, self._lowering, reply.value, self._sent[id]))
            else:
                reasons = [self.host.secrets.mask(reason) for reason in reply.reasons]
                last = before.showing or self._bare(view)
                self.views[id] = Rendered(last and replace(last, sent=self._sent[id]), reply.outcome, reasons)
            if reply.outcome == "trap":
                # The trap lost the guest's state, which the other views need. No step of the person's
                # caused it, so the steps are played again.
                self._start()


def _described(played: Played, secrets: Secrets) -> Json:
    def shown(*values: Json) -> str:
        masked = secrets.mask_value(list(values))
        return clipped(", ".join(map(jsontext.inline, masked)), MOST_SHOWN_CHARACTERS)

    reply = played.reply
    return {
        "title": played.title,
        "outcome": reply.outcome,
        "sent": shown(*played.effects.arguments),
        "returned": "" if reply.value in (None, {"ok": None}) else shown(reply.value),
        "reasons": diagnostics_json([secrets.mask(reason) for reason in reply.reasons]),
        "events": list(dict.fromkeys(played.effects.events)),
        "log": secrets.mask_value(played.effects.log[-MOST_SHOWN_LINES:]),
    }
