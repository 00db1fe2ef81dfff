"""Which variables a task gets, and how their secret values are kept out of its log."""

import os
from collections.abc import Iterable

from toolchain.tasks import known_tools
from toolchain.tasks.known_tools import Role
from toolchain.tasks.state.checkout import Checkout

_ALWAYS = (*known_tools.KEYED_VARIABLES, *known_tools.known(Role.USER, Role.REGISTRY))
_REGISTRY = known_tools.known(Role.REGISTRY)
_SETTINGS = known_tools.assignments(Role.SETTING)
_FRESH = known_tools.assignments(Role.FRESH)
_SHORTEST_SECRET = 3


def task_environment(declared: Iterable[str], checkout: Checkout, temporary: str) -> dict[str, str]:
    fresh = {name: os.path.normpath(f"{temporary}/{folder}") for name, folder in _FRESH.items()}
    return _SETTINGS | checkout.variables((*_ALWAYS, *declared)) | fresh


def masked(log: bytes, secret: Iterable[str], checkout: Checkout) -> bytes:
    """The log without the values of the `secret` variables, or a registry's address with a password."""
    values = {value for value in checkout.variables(_REGISTRY).values() if "@" in value}
    for value in checkout.variables(secret).values():
        values.update((value, *value.splitlines()))
    for value in sorted(values, key=len, reverse=True):
        if len(value.strip()) >= _SHORTEST_SECRET:
            log = log.replace(os.fsencode(value), b"***")
    return log
