"""Whether a process installs packages. It is judged by what it runs itself, and never by its parents."""

import os
import re

from toolchain.base import paths
from toolchain.tasks.known_tools import Role, known
from toolchain.tasks.observe.trace import INSTALLING

_OPTIONS_WITH_A_VALUE = ("-W", "-X", "-r", "--require", "--import")
_OPTIONS_WITH_CODE = ("-c", "-e", "-p", "--eval", "--print", "-")


def is_installing(executable: str, words: list[str], variables: list[str]) -> bool:
    """Whether a process is part of `session.install`, or is a known installer."""
    return f"{INSTALLING}=1" in variables or is_installer(executable, words)


def is_installer(executable: str, words: list[str]) -> bool:
    """Whether a process with this executable and this command line is a known installer."""
    # npm overwrites its command line with a title, such as `npm install`.
    title = words[0].split(" ") if words and not any(words[1:]) else []
    if not set(known(Role.NOT_INSTALLING)).isdisjoint(title or words):
        return False
    program = _name(executable)
    if program not in known(Role.INTERPRETER):
        return program in known(Role.INSTALLER)
    return _name(title[0] if title else _script(words)) in known(Role.INSTALLER_SCRIPT)


def _script(words: list[str]) -> str:
    """The script or module that an interpreter was told to run, if any."""
    rest = iter(words[1:])
    for word in rest:
        if word in _OPTIONS_WITH_CODE:
            break
        if word in _OPTIONS_WITH_A_VALUE:
            next(rest, None)
        elif module := re.fullmatch(r"-[BEIOPSbqsuv]*m(.+)", word):
            return module[1]
        elif not word.startswith("-"):
            return word
    return ""


def _name(path: str) -> str:
    """A program's name less its version: `pip` for `pip3.11`, and `yarn.cjs` for `yarn-4.1.0.cjs`."""
    name = paths.folded(os.path.basename(path)).removesuffix(".exe")
    return re.sub(r"-?\d+(\.\d+)*t?(?=(\.c?js)?$)", "", name)
