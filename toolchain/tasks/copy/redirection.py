"""What makes a task use a copy of the repository where its command or its variables name the original."""

import os
import sys
from collections.abc import Mapping

from toolchain.base import locations, paths
from toolchain.tasks import known_tools
from toolchain.tasks.observe.trace import Mirror
from toolchain.tasks.state.checkout import Checkout

_PYTHON_HOOK = f"{locations.PACKAGE}/tasks/copy/python_hook"


class Copy:
    mirror: Mirror | None = None
    """What the observer needs, if it is to fill the copy."""

    def __init__(self, checkout: Checkout, original: str, top: str) -> None:
        """The folder `original`, which holds the repository, appears at `top`."""
        self._checkout = checkout
        self._original = original
        self._top = top
        self._real_tools: list[str] = []
        """The folders of the repository that are used where they are."""
        self.root = self.translate(checkout.root)

    def path(self, name: str) -> str:
        return self.translate(paths.joined(self._checkout.root, name))

    def translate(self, real: str) -> str:
        return paths.joined(self._top, paths.relative(real, self._original))

    def command(self, argv: list[str]) -> list[str]:
        return list(map(self._in_copy, argv))

    def environment(self, env: Mapping[str, str]) -> dict[str, str]:
        """The variables for the copy. They make Python import from there, even an editable project."""
        repository = self._checkout.repository
        moved = {
            name: os.pathsep.join(map(self._in_copy, value.split(os.pathsep))) for name, value in env.items()
        }
        return {
            **moved,
            "PYTHONPATH": os.pathsep.join(filter(None, [_PYTHON_HOOK, moved.get("PYTHONPATH")])),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PLANISH_COPY": "\n".join([repository, self.translate(repository), *self._real_tools]),
        }

    def _in_copy(self, word: str) -> str:
        repository = self._checkout.repository
        if repository not in word:
            return word
        # The task's temporary folder is no part of the project, even if it lies there.
        fixed = (*self._real_tools, paths.entered(sys.executable), paths.parent(paths.parent(self._top)))
        if self._stays_real(word) or any(paths.is_within(word, place) for place in fixed):
            return word
        return self._checkout.moved(word, self.translate(repository))

    def _stays_real(self, path: str) -> bool:
        """A venv cannot be moved, since its scripts name it."""
        is_ours = paths.is_within(path, self._checkout.repository)
        return is_ours and any(map(known_tools.is_marked, (path, *paths.parents(path))))
