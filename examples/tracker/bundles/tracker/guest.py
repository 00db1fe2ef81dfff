"""The Tracker plugin. It keeps its issues in memory, and never contacts the server that it is told about."""

from dataclasses import replace

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.issues import TrackerError
from wit_world.exports.tracker_main_view import Data, IssuesRow, IssuesState, OverviewSection, ServerSection
from wit_world.imports import events

VIEW = "tracker.main"
TEAMS = ["Design", "Platform", "Support"]

# A deleted issue leaves None behind, so that its number is not used again.
issues: list[IssuesRow | None] = []
server = ServerSection(address="", token=None)


class Issues(exports.Issues):
    def create(self, title, body):
        id = len(issues) + 1
        issues.append(
            IssuesRow(
                id=id,
                title=title,
                state=IssuesState.OPEN,
                body=body,
                team=None,
                due=None,
                budget=0,
                checkout=f"git switch issue-{id}",
            )
        )
        events.view_changed(VIEW)
        return id

    def edit(self, id, title, body, state, team, due, budget):
        issue = find(id)
        if team is not None and team not in TEAMS:
            raise Err(TrackerError.UNKNOWN_TEAM)
        issues[id - 1] = replace(
            issue, title=title, body=body, state=IssuesState[state.name], team=team, due=due, budget=budget
        )
        events.view_changed(VIEW)

    def set_state(self, id, state):
        find(id).state = IssuesState[state.name]
        events.view_changed(VIEW)

    def delete(self, number):
        find(number)
        issues[number - 1] = None
        events.view_changed(VIEW)


class Server(exports.Server):
    def connect(self, address, token):
        server.address = address
        server.token = token
        events.view_changed(VIEW)


class TrackerMainView(exports.TrackerMainView):
    def render(self):
        kept = [issue for issue in issues if issue]
        done = sum(issue.state == IssuesState.DONE for issue in kept)
        overview = OverviewSection(
            done=done / len(kept) if kept else 0.0,
            budget=sum(issue.budget for issue in kept),
            teams=TEAMS,
        )
        # Backups are made by the server, so this guest knows of none.
        return Data(overview=overview, issues=kept, backups=[], server=server)


def find(id):
    if not 1 <= id <= len(issues) or issues[id - 1] is None:
        raise Err(TrackerError.UNKNOWN_ISSUE)
    return issues[id - 1]
