"""Keep what a live screen shows as a new case."""

from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Refused, clipped, refusal
from toolchain.formats import jsontext
from toolchain.live.screens import Showing
from toolchain.project.settings import DATA_SUFFIX, Project
from toolchain.rehearsal.scenario import CASE_NAME
from toolchain.surface.data import Secrets, masked_data, read_data


def keep_case(project: Project, showing: Showing, name: str, secrets: Secrets) -> Path:
    """Write the data of a new case, with no secret in it. The next build writes its golden."""
    if not project.goldens:
        raise refusal("live/not-kept", "the project sets `goldens = false`, so it keeps no cases")
    if not CASE_NAME.fullmatch(name):
        message = f"`{clipped(name)}` is not the name of a case"
        raise refusal("live/not-kept", message, help="use letters, digits, `-` and `_`")
    surface = showing.surface
    path = project.goldens / surface.id / (name + DATA_SUFFIX)
    # On macOS and Windows, two names that differ only in case are one file.
    for other in files.walk(path.parent):
        if other.name.lower() == path.name.lower():
            message = f"`{files.shown(other)}` exists, and a case is never overwritten"
            raise refusal("live/not-kept", message, help="choose another name")
    # A guest may repeat a secret in a field that is not one.
    data = masked_data(surface, secrets.mask_value(showing.data))
    try:
        read_data(surface, data)
    except Refused:
        message = "the data repeats a secret in a value whose type cannot hold `(secret)`"
        raise refusal("live/not-kept", message, help="restart, and type another secret") from None
    files.create(path, jsontext.dumps(data))
    return path
