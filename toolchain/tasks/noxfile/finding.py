"""Find a noxfile and its checkout. This needs little of the engine, so a run can do it first."""

import os
from typing import NamedTuple

from toolchain.base import paths
from toolchain.base.diagnostics import refusal
from toolchain.tasks.state.checkout import Checkout

NOXFILE = "noxfile.py"


class Noxfile(NamedTuple):
    name: str
    checkout: Checkout


def find_noxfile(path: str | None = None) -> Noxfile:
    """This one, or else the nearest one."""
    folder, name = os.path.split(path or _nearest())
    return Noxfile(name, Checkout(folder, os.environ))


def _nearest() -> str:
    here = paths.entered(os.getcwd())
    for folder in (here, *paths.parents(here)):
        if os.path.isfile(path := paths.joined(folder, NOXFILE)):
            return path
    help = "write one, or run a single command with `planish exec`"
    raise refusal("task/no-noxfile", f"there is no `{NOXFILE}` here or in a folder above", help=help)
