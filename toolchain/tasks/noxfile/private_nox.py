"""All use of nox's private API. The range of nox in pyproject.toml is the one that this was tried with.

nox has no public way to list a noxfile's sessions with what they require, nor to tell a
session how its requirements ended, nor to change how `session.run` starts a program.
"""

import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import nox
from nox import _cli, _options, command, popen, tasks
from nox.logger import logger

from toolchain.base import programs
from toolchain.base.diagnostics import inert, refusal


class Listed(NamedTuple):
    """One session of a noxfile."""

    name: str
    aliases: tuple[str, ...]
    tags: tuple[str, ...]
    requires: tuple[str, ...]
    parameters: dict[str, object]
    functions: list[object]
    """Its function, and each one that nox has wrapped around that."""


class Invocation(NamedTuple):
    """How nox was started."""

    noxfile: str
    sessions: Sequence[str] | None


class Noxfile:
    """A noxfile as nox sees it with no arguments. Call `load` first."""

    def __init__(self, path: str) -> None:
        sys.argv = ["nox", "--noxfile", path]
        self._config: Any = _options.options.parse_args()

    def load(self) -> None:
        """Run the noxfile's own code."""
        module = tasks.load_nox_module(self._config)
        if isinstance(module, int):
            raise refusal("task/noxfile-failed", "nox refused the noxfile")
        self._module = module

    def sessions(self) -> list[Listed]:
        module = tasks.merge_noxfile_options(self._module, self._config)
        self._manifest = tasks.discover_manifest(module, self._config)
        return [_listed(runner) for runner, _ in self._manifest.list_all_sessions()]

    def defaults(self) -> tuple[str, ...]:
        """The names of those among `sessions` that a bare `nox` would run."""
        self._config.no_dependencies = True
        self._config.list_sessions = True
        if self._manifest and isinstance(tasks.filter_manifest(self._manifest, self._config), int):
            raise refusal("task/noxfile-failed", "nox could not select the default sessions")
        return tuple(runner.friendly_name for runner, chosen in self._manifest.list_all_sessions() if chosen)

    @property
    def envdir(self) -> str:
        return str(self._config.envdir or ".nox")


def invocation(session: nox.Session) -> Invocation:
    config = session._runner.global_config
    return Invocation(config.noxfile, config.sessions)


def start_programs_as_commands_do() -> None:
    """Make `session.run` on Windows find a program, and quote for a `.cmd` file, as `programs` does.

    nox looks in the working folder before PATH, and lets a line break or a lone quote through to cmd.exe.
    """

    def which(program: Any, paths: Sequence[Any] | None, *, env_path: str | None = None) -> str:
        folders = [*map(str, paths or ()), env_path or "", os.environ.get("PATH", "")]
        env = {**os.environ, "PATH": os.pathsep.join(folders)}
        if found := programs.find(os.fspath(program), env, os.getcwd()):
            return found
        raise _failure(f"Program {program} not found")

    def script_line(args: Sequence[str], env: Mapping[str, str] | None = None) -> Any:
        try:
            return programs.command(args, os.environ if env is None else env, os.getcwd())[0]
        except OSError as error:
            raise _failure(f"cannot run `{args[0]}`: {error.strerror}") from None

    command.which = which
    popen._windows_batch_command = script_line


def skipped_requirements(session: nox.Session) -> list[str]:
    """The names of those that were skipped, which nox counts as met."""
    if session._runner.global_config.no_dependencies:
        return []
    required = session._runner.get_direct_dependencies()
    return [
        it.friendly_name for it in required if it.result is not None and it.result.status.name == "SKIPPED"
    ]


def missing_script_dependencies(noxfile: str) -> list[str]:
    """Those of the noxfile's inline dependencies for which nox would make an environment."""
    try:
        wanted = nox.project.load_toml(noxfile, missing_ok=True).get("dependencies", [])
        # nox refuses to check a list that lacks nox itself.
        return [text for text in wanted if not _cli.check_dependencies(["nox", text])]
    except (OSError, ValueError, TypeError):
        return []


def _failure(message: str) -> command.CommandFailed:
    logger.error(inert(message))
    return command.CommandFailed(message)


def _listed(runner: Any) -> Listed:
    functions = [runner.func]
    while hasattr(functions[-1], "func"):
        functions.append(functions[-1].func)
    names = dict.fromkeys((runner.name, *runner.signatures))
    return Listed(
        runner.friendly_name,
        aliases=tuple(name for name in names if name != runner.friendly_name),
        tags=tuple(runner.tags),
        requires=tuple(runner.func.requires),
        parameters=getattr(runner.func, "call_spec", {}),
        functions=functions,
    )
