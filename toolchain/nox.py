"""What a noxfile imports: `task`, `command` and `control`.

Each task is a real nox session with no venv, whose body asks the engine. On a miss the
engine starts nox again, and there the same call registers the session as it was written.
"""

import functools
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict, TypeVar, Unpack, overload

import nox

from toolchain.base.diagnostics import suggest
from toolchain.tasks.graph.options import InvalidDeclaration, filled_in, read_one, read_options, strings
from toolchain.tasks.graph.task import Control, Task, TaskKind
from toolchain.tasks.noxfile import declarations, private_nox

__all__ = ["CommandOptions", "SessionOptions", "command", "control", "task"]

Body = TypeVar("Body", bound=Callable[..., Any])
Text = str | os.PathLike[str]
Texts = Text | Iterable[Text]
Pythons = str | bool | Iterable[str] | None


class _GraphOptions(TypedDict, total=False):
    """Those that nox itself acts on."""

    requires: str | Iterable[str]
    tags: str | Iterable[str]
    default: bool
    allow_parallel: bool | None


class _TaskOptions(_GraphOptions, total=False):
    inputs: Texts
    corpora: Texts
    outputs: Texts
    committed: bool
    env: str | Iterable[str]
    passenv: str | Iterable[str]
    tools: Texts
    scratch: Texts
    timeout: float | None
    isolation: Literal["observe", "tree"] | None
    cache: bool


class _VenvOptions(TypedDict, total=False):
    reuse_venv: bool | None
    venv_backend: str | None
    venv_params: Sequence[str]
    download_python: Literal["auto", "never", "always"] | None


class CommandOptions(_TaskOptions, total=False):
    cwd: Text
    description: str


class SessionOptions(_TaskOptions, _VenvOptions, total=False):
    name: str | None
    python: Pythons
    py: Pythons


@overload
def task(body: Body, /) -> Body: ...
@overload
def task(**options: Unpack[SessionOptions]) -> Callable[[Body], Body]: ...
def task(body: Any = None, /, **options: Unpack[SessionOptions]) -> Any:
    """Declare a nox session whose passes are cached."""
    line = sys._getframe(1).f_lineno

    def register(body: Any) -> Any:
        if not callable(body):
            raise InvalidDeclaration('`task` decorates a function; to name it, write `@task(name="...")`')
        name = options.get("name") or body.__name__
        declared = _declare(name, TaskKind.SESSION, options, SessionOptions, line)
        pythons: Any = options.get("python", options.get("py"))
        # With no venv nox would ignore the Pythons, so each gets a session of its own name.
        sessions = {}
        are_several = isinstance(pythons, Iterable) and not isinstance(pythons, str)
        for python in dict.fromkeys(pythons) if are_several else [pythons]:
            own_name = f"{name}-{python}" if isinstance(python, str) else name
            sessions[own_name] = _register_session(declared._replace(name=own_name), python, options, body)
        if list(sessions) != [name]:
            _register(Task(name, TaskKind.GROUP, line=line), {"requires": list(sessions), "default": False})
        return _Decorated(body, list(sessions.values()))

    return register if body is None else register(body)


def command(name: str, argv: Sequence[Text], **options: Unpack[CommandOptions]) -> None:
    """Declare a task that runs one program."""
    if isinstance(argv, str):
        raise InvalidDeclaration(f'`{name}`: the command must be a list, such as `["sh", "-c", "..."]`')
    declared = _declare(name, TaskKind.COMMAND, options, CommandOptions, sys._getframe(1).f_lineno)
    words = read_one(name, "argv", strings, argv)
    description = options.get("description") or " ".join(words)
    _register(declared._replace(argv=words), _graph_options(name, options), description=description)


def control(
    name: str,
    *,
    task: str,
    file: Text,
    expect: str,
    replace: tuple[str, str] | None = None,
    append: str | None = None,
    delete: bool = False,
) -> None:
    """Declare a fault that `planish controls` plants in a copy. `task` must then fail, and say `expect`."""
    if (replace is not None) + (append is not None) + bool(delete) != 1:
        message = f"the control `{name}` needs exactly one of `replace`, `append` and `delete`"
        raise InvalidDeclaration(message)
    if not expect or (replace is not None and len(read_one(name, "replace", strings, replace)) != 2):
        raise InvalidDeclaration(f"the control `{name}` needs some text to `expect`, and `replace` is a pair")
    if any(other.name == name for other in declarations.controls):
        raise InvalidDeclaration(f"there is already a control named `{name}`")
    read_one(name, "control", strings, [name, task, file, expect, append or ""])
    line = sys._getframe(1).f_lineno
    declared = Control(name, task, os.fspath(file), expect, replace, append, bool(delete), line)
    declarations.controls.append(declared)


class _Decorated:
    """What `@task` leaves. A decorator above it, such as `nox.parametrize`, reaches all its sessions."""

    def __init__(self, body: Any, sessions: list[Any]) -> None:
        vars(self).update(getattr(body, "__dict__", {}), _body=body, _sessions=sessions)
        vars(self).update({key: getattr(body, key, None) for key in ("__name__", "__doc__")})

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return vars(self)["_body"](*arguments, **keywords)

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)[name] = value
        for session in vars(self)["_sessions"]:
            setattr(session, name, value)


def _declare(name: str, kind: TaskKind, options: Mapping[str, object], allowed: type, line: int) -> Task:
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise InvalidDeclaration(f"{name!r} cannot be the name of a task")
    for key in options:
        if key not in allowed.__annotations__:
            hint = suggest(key, allowed.__annotations__)
            raise InvalidDeclaration(f"`{name}`: `{key}` is not an option; {hint}")
    return Task(name, kind, line=line, **read_options(name, options))


def _among(options: Mapping[str, Any], kind: type) -> dict[str, Any]:
    return {key: value for key, value in options.items() if key in kind.__annotations__}


def _graph_options(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    lists = {key: read_one(name, key, strings, options.get(key) or ()) for key in ("requires", "tags")}
    return _among(options, _GraphOptions) | lists


def _register_session(declared: Task, python: Any, options: Mapping[str, Any], body: Any) -> Any:
    in_graph = _graph_options(declared.name, options)
    if isinstance(python, str):
        declared = filled_in(declared, {"python": python})
        in_graph["requires"] = [name.replace("{python}", python) for name in in_graph["requires"]]
    if declarations.real_bodies:
        return nox.session(name=declared.name, python=python, **_among(options, _VenvOptions), **in_graph)(
            body
        )
    return _register(declared, in_graph, body)


def _register(
    declared: Task, options: dict[str, Any], body: Any = None, description: str | None = None
) -> Any:
    """Register the session that stands for a task, and asks the engine when nox runs it."""

    def cached(session: nox.Session, **_: Any) -> None:
        for name in private_nox.skipped_requirements(session):
            session.error(f"it requires {name}, which was skipped, and a skip is not a pass")
        if declared.kind is not TaskKind.GROUP:
            _ask_engine(session)

    if body:
        functools.update_wrapper(cached, body)
    else:
        cached.__doc__ = description
    setattr(cached, declarations.TASK_ATTRIBUTE, declared)
    return nox.session(name=declared.name, venv_backend="none", **options)(cached)


def _ask_engine(session: nox.Session) -> None:
    from toolchain.cli.running import run_for_nox

    noxfile, named = private_nox.invocation(session)
    if not run_for_nox(noxfile, session.name, session.posargs, named):
        session.error("the task did not pass")
