"""Which variables a task gets."""

import os
from collections.abc import Iterable

from toolchain.tasks import known_tools
from toolchain.tasks.known_tools import Role
from toolchain.tasks.state.checkout import Checkout

_ALWAYS = (*known_tools.KEYED_VARIABLES, *known_tools.known(Role.USER, Role.REGISTRY))
PRINTING = known_tools.assignments(Role.PRINTING)
_SETTINGS = known_tools.assignments(Role.SETTING) | PRINTING
_FRESH = known_tools.assignments(Role.FRESH)


def task_environment(declared: Iterable[str], checkout: Checkout, temporary: str) -> dict[str, str]:
    fresh = {name: os.path.normpath(f"{temporary}/{folder}") for name, folder in _FRESH.items()}
    return _SETTINGS | checkout.variables((*_ALWAYS, *declared)) | fresh
