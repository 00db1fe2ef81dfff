"""The Sessions plugin. It runs no agent itself: it keeps what agents report, and what people answer."""

import itertools
from dataclasses import dataclass, field

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports import agents_clis_view, sessions_main_view, sessions_usage_view
from wit_world.exports.control import ControlError, Kind, Policy
from wit_world.exports.sessions_main_view import (
    PendingRow,
    SessionsKind,
    SessionsPolicy,
    SessionsStatus,
    TranscriptRole,
    TranscriptRow,
    TranscriptState,
)
from wit_world.imports import events, logging

AMOUNTS = ("input", "output", "cached", "cost")


@dataclass
class Session:
    id: str
    kind: Kind
    policy: Policy
    transcript: dict = field(default_factory=dict)
    pending: dict = field(default_factory=dict)
    """The transcript entry that each request is about, by the request's id, oldest first."""
    requests: int = 0
    usage: dict = field(default_factory=lambda: dict.fromkeys(AMOUNTS))

    def entry(self, id, role, state, text):
        """An entry that exists is returned as it is, so it keeps its first text."""
        return self.transcript.setdefault(id, TranscriptRow(id, role, state, text))

    def status(self):
        if self.pending:
            return SessionsStatus.NEEDS_APPROVAL
        if any(entry.state == TranscriptState.RUNNING for entry in self.transcript.values()):
            return SessionsStatus.WORKING
        return SessionsStatus.IDLE

    def row(self):
        return sessions_main_view.SessionsRow(
            id=self.id,
            status=self.status(),
            kind=SessionsKind[self.kind.name],
            policy=SessionsPolicy[self.policy.name],
            pending=[PendingRow(id, entry.text) for id, entry in self.pending.items()],
            transcript=list(self.transcript.values()),
        )


sessions = {}
numbers = itertools.count(1)
scan = agents_clis_view.ScanSection(scanned=None)


class Control(exports.Control):
    def refresh(self):
        scan.scanned = "just now"
        events.view_changed("agents.clis")

    def create(self, kind, policy):
        id = f"s{next(numbers)}"
        sessions[id] = Session(id, kind, policy)
        events.view_changed("sessions.main")
        events.view_changed("sessions.usage")
        return id

    def say(self, id, text):
        session = find(id)
        log(f"{id}: said {text}")
        session.entry(f"said-{len(session.transcript) + 1}", TranscriptRole.USER, TranscriptState.DONE, text)
        events.view_changed("sessions.main")

    def set_policy(self, id, policy):
        find(id).policy = policy
        events.view_changed("sessions.main")

    def close(self, id):
        find(id)
        del sessions[id]
        events.view_changed("sessions.main")
        events.view_changed("sessions.usage")

    def respond(self, id, allow):
        self.respond_request(id, next(iter(find(id).pending), None), allow)

    def respond_request(self, session, id, allow):
        pending = find(session).pending
        if id not in pending:
            raise Err(ControlError.NO_PENDING_REQUEST)
        log(f"{session}: {'allowed' if allow else 'denied'} {pending[id].text}")
        entry = pending.pop(id)
        if not allow:
            entry.state = TranscriptState.DENIED
        events.view_changed("sessions.main")


class Reports(exports.Reports):
    def request(self, session, call, title):
        found = find(session)
        if found.policy == Policy.AUTO:
            log(f"{session}: allowed {title}")
        entry = found.entry(f"tool-{call}", TranscriptRole.TOOL, TranscriptState.RUNNING, title)
        events.view_changed("sessions.main")
        if found.policy == Policy.AUTO:
            return None
        found.requests += 1
        found.pending[found.requests] = entry
        return found.requests

    def tool_call(self, session, call, title, done):
        entry = find(session).entry(f"tool-{call}", TranscriptRole.TOOL, TranscriptState.RUNNING, title)
        if done and entry.state == TranscriptState.RUNNING:
            entry.state = TranscriptState.DONE
        events.view_changed("sessions.main")

    def usage(self, session, used):
        usage = find(session).usage
        for name in AMOUNTS:
            usage[name] = total([usage[name], getattr(used, name)])
        events.view_changed("sessions.usage")


class SessionsMainView(exports.SessionsMainView):
    def render(self):
        waiting = sum(len(session.pending) for session in sessions.values())
        rows = [session.row() for session in sessions.values()]
        return sessions_main_view.Data(sessions_main_view.SummarySection(waiting), rows)


class SessionsUsageView(exports.SessionsUsageView):
    def render(self):
        usages = {id: session.usage for id, session in sessions.items()}
        sums = {name: total(usage[name] for usage in usages.values()) for name in AMOUNTS}
        tokens = sessions_usage_view.TotalTokens(sums["input"], sums["output"], sums["cached"])
        rows = [
            sessions_usage_view.SessionsRow(id, usage["input"], usage["output"], usage["cost"])
            for id, usage in usages.items()
        ]
        return sessions_usage_view.Data(sessions_usage_view.TotalSection(tokens), rows)


class AgentsClisView(exports.AgentsClisView):
    def render(self):
        # A guest sees no files, so a scan finds no tools.
        return agents_clis_view.Data(clis=[], scan=scan)


def find(id):
    if id not in sessions:
        raise Err(ControlError.UNKNOWN_SESSION)
    return sessions[id]


def log(message):
    """Called before a change, so that what cannot be logged does not happen."""
    try:
        logging.log(message)
    except Err:
        raise Err(ControlError.DENIED) from None


def total(amounts):
    """Unknown is not zero: the sum of nothing reported is none."""
    reported = [amount for amount in amounts if amount is not None]
    return sum(reported) if reported else None
