"""The Tracker plugin. It keeps its issues in memory, and never contacts the server that it is told about."""

import json
from dataclasses import asdict, dataclass

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.issues import TrackerError
from wit_world.imports import events

VIEW = "tracker.main"
TEAMS = ["Design", "Platform", "Support"]


@dataclass
class Issue:
    id: int
    title: str
    body: str
    state: str = "open"
    team: str | None = None
    due: str | None = None
    budget: int = 0

    def row(self):
        return asdict(self) | {"checkout": f"git switch issue-{self.id}"}


# A deleted issue leaves None behind, so that its number is not used again.
issues: list[Issue | None] = []
server = {"address": "", "token": None}


class Issues(exports.Issues):
    def create(self, title, body):
        issues.append(Issue(len(issues) + 1, title, body))
        events.view_changed(VIEW)
        return len(issues)

    def edit(self, id, title, body, state, team, due, budget):
        find(id)
        if team is not None and team not in TEAMS:
            raise Err(TrackerError.UNKNOWN_TEAM)
        issues[id - 1] = Issue(id, title, body, state.name.lower(), team, due, budget)
        events.view_changed(VIEW)

    def set_state(self, id, state):
        find(id).state = state.name.lower()
        events.view_changed(VIEW)

    def delete(self, number):
        find(number)
        issues[number - 1] = None
        events.view_changed(VIEW)


class Server(exports.Server):
    def connect(self, address, token):
        server.update(address=address, token=token)
        events.view_changed(VIEW)


class Views(exports.Views):
    def render(self, view):
        if view != VIEW:
            raise Err(f"there is no view {view}")
        kept = [issue for issue in issues if issue]
        done = sum(issue.state == "done" for issue in kept)
        overview = {
            "done": done / len(kept) if kept else 0,
            "budget": sum(issue.budget for issue in kept),
            "teams": TEAMS,
        }
        rows = [issue.row() for issue in kept]
        # Backups are made by the server, so this guest knows of none.
        return json.dumps({"overview": overview, "issues": rows, "backups": [], "server": server})


def find(id):
    if not 1 <= id <= len(issues) or issues[id - 1] is None:
        raise Err(TrackerError.UNKNOWN_ISSUE)
    return issues[id - 1]
