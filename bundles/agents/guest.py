"""The Sessions plugin. It runs no agent itself: it keeps what agents report, and what people answer."""

import itertools
import json
from dataclasses import dataclass, field

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.control import ControlError, Policy
from wit_world.imports import events, logging

AMOUNTS = ("input", "output", "cached", "cost")


@dataclass
class Session:
    id: str
    kind: str
    policy: Policy
    transcript: dict = field(default_factory=dict)
    pending: dict = field(default_factory=dict)
    """The transcript entry that each request is about, by the request's id, oldest first."""
    requests: int = 0
    usage: dict = field(default_factory=lambda: dict.fromkeys(AMOUNTS))

    def entry(self, id, role, state, text):
        """An entry that exists is returned as it is, so it keeps its first text."""
        return self.transcript.setdefault(id, {"id": id, "role": role, "state": state, "text": text})

    def row(self):
        working = any(entry["state"] == "running" for entry in self.transcript.values())
        return {
            "id": self.id,
            "status": "needs-approval" if self.pending else "working" if working else "idle",
            "kind": self.kind,
            "policy": self.policy.name.lower(),
            "pending": [{"id": id, "request": entry["text"]} for id, entry in self.pending.items()],
            "transcript": list(self.transcript.values()),
        }


sessions = {}
numbers = itertools.count(1)
scan = {"scanned": None}


class Control(exports.Control):
    def refresh(self):
        scan["scanned"] = "just now"
        events.view_changed("agents.clis")

    def create(self, kind, policy):
        id = f"s{next(numbers)}"
        sessions[id] = Session(id, kind.name.lower(), policy)
        events.view_changed("sessions.main")
        events.view_changed("sessions.usage")
        return id

    def say(self, id, text):
        session = find(id)
        log(f"{id}: said {text}")
        session.entry(f"said-{len(session.transcript) + 1}", "user", "done", text)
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
        log(f"{session}: {'allowed' if allow else 'denied'} {pending[id]['text']}")
        entry = pending.pop(id)
        if not allow:
            entry["state"] = "denied"
        events.view_changed("sessions.main")


class Reports(exports.Reports):
    def request(self, session, call, title):
        found = find(session)
        if found.policy == Policy.AUTO:
            log(f"{session}: allowed {title}")
        entry = found.entry(f"tool-{call}", "tool", "running", title)
        events.view_changed("sessions.main")
        if found.policy == Policy.AUTO:
            return None
        found.requests += 1
        found.pending[found.requests] = entry
        return found.requests

    def tool_call(self, session, call, title, done):
        entry = find(session).entry(f"tool-{call}", "tool", "running", title)
        if done and entry["state"] == "running":
            entry["state"] = "done"
        events.view_changed("sessions.main")

    def usage(self, session, used):
        usage = find(session).usage
        for name in AMOUNTS:
            usage[name] = total([usage[name], getattr(used, name)])
        events.view_changed("sessions.usage")


class Views(exports.Views):
    def render(self, view):
        every = sessions.values()
        if view == "sessions.main":
            waiting = sum(len(session.pending) for session in every)
            return json.dumps({"summary": {"waiting": waiting}, "sessions": [s.row() for s in every]})
        if view == "sessions.usage":
            tokens = {name: total(s.usage[name] for s in every) for name in ("input", "output", "cached")}
            rows = [{"id": s.id} | {n: s.usage[n] for n in ("input", "output", "cost")} for s in every]
            return json.dumps({"total": {"tokens": tokens}, "sessions": rows})
        if view == "agents.clis":
            # A guest sees no files, so a scan finds no tools.
            return json.dumps({"clis": [], "scan": scan})
        raise Err(f"there is no view {view}")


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
