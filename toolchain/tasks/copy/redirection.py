"""What makes a task use a copy of the repository where its command or its variables name the original."""

import os
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Mapping

from toolchain.base import locations, paths
from toolchain.tasks import known_tools
from toolchain.tasks.observe.trace import Mirror
from toolchain.tasks.state.checkout import Checkout

_PYTHON_HOOK = f"{locations.PACKAGE}/tasks/copy/python_hook"


class Copy(ABC):
    mirror: Mirror | None = None
    """What the observer needs, if it is to fill the copy."""
    protected: tuple[str, ...] = ()
    """The real folders that the observer must keep the task from changing."""

    def __init__(self, checkout: Checkout, folder: str, top: str) -> None:
        """Describe a copy that starts at `top`, within the task's own `folder`."""
        self._checkout = checkout
        self._folder = folder
        self.top = top
        self._real_tools: list[str] = []
        """The folders of the repository that are used where they are."""
        self.root = self.translate(checkout.root)

    def path(self, name: str) -> str:
        return self.translate(paths.joined(self._checkout.root, name))

    @abstractmethod
    def translate(self, real: str) -> str:
        """Where a real path appears in the copy."""

    def command(self, argv: list[str]) -> list[str]:
        """The command line for the copy."""
        return list(map(self._in_copy, argv))

    def environment(self, env: Mapping[str, str]) -> dict[str, str]:
        """The variables for the copy. They make Python import from there, even an editable project."""
        repository = self._checkout.repository
        turned = {name: self._value_in_copy(value) for name, value in env.items()}
        return {
            **turned,
            "PYTHONPATH": os.pathsep.join(filter(None, [_PYTHON_HOOK, turned.get("PYTHONPATH")])),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PLANISH_COPY": "\n".join([repository, self.translate(repository), *self._real_tools]),
        }

    def _value_in_copy(self, value: str) -> str:
        """Turn each entry of a variable by itself, since some entries of a PATH stay real."""
        # The value need not be a list of folders, and `paths.search_folders` would respell it.
        return os.pathsep.join(map(self._in_copy, value.split(os.pathsep)))

    def _in_copy(self, word: str) -> str:
        """Make a word name the copy where it names the repository, unless it is a path that stays real."""
        repository = self._checkout.repository
        turned = moved(word, repository, self.translate(repository))
        if turned == word:
            return word
        # The task's temporary folder is no part of the project, even if it lies there.
        fixed = (*self._real_tools, sys.executable, self._folder)
        return word if self._stays_real(word) or any(starts_in(word, it) for it in fixed) else turned

    def _stays_real(self, path: str) -> bool:
        """Whether a path is in a venv of the repository. That cannot be moved, since its scripts name it."""
        around = (path, *paths.parents(paths.entered(path)))
        return starts_in(path, self._checkout.repository) and any(map(known_tools.is_marked, around))


def moved(text: str, folder: str, place: str, *, but: str = "") -> str:
    """The text with `place` wherever it names `folder`, other than on the way to `but`.

    On Windows any case and any slash names it, and `place` is written with that slash.
    """
    # Most files of installed packages name no such folder, and this is far quicker than the search.
    if paths.last_name(folder).lower() not in text.lower():
        return text
    # JSON and source code double each backslash.
    slash = r"(?:/|\\{1,2})" if paths.HAS_DRIVES else "/"

    def spellings(path: str) -> str:
        return slash.join(map(re.escape, (path.rstrip("/") or path).split("/")))

    def replacement(found: re.Match[str]) -> str:
        used = re.search(slash, found[0].lstrip("\\/"))
        return place.replace("/", used[0]) if used else place

    spared = f"(?!{spellings(but)}{slash})" if but else ""
    mention = rf"(?<![\w.-]){spared}{spellings(folder)}(?![\w.-])"
    return re.sub(mention, replacement, text, flags=re.IGNORECASE if paths.IGNORES_CASE else re.NOFLAG)


def starts_in(word: str, folder: str) -> bool:
    """Whether a path, spelled as a user might, is the folder or lies under it."""
    return paths.is_within(paths.entered(word), paths.entered(folder))
