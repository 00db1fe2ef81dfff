"""What a noxfile imports: `task`, `command` and `control`.

Each task is a real nox session with no venv, whose body asks the engine. On a miss the
engine starts nox again, and there the same call registers the session as it was written.
"""

import functools
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar, overload

import nox

from toolchain.base.diagnostics import suggest
from toolchain.tasks import declarations
from toolchain.tasks.declarations import InvalidDeclaration
from toolchain.tasks.task import COMMAND, GROUP, SESSION, Control, Task

__all__ = ["command", "control", "task"]

Body = TypeVar("Body", bound=Callable[..., Any])
Text = str | os.PathLike[str]

_LISTS = ("inputs", "corpora", "outputs", "env", "passenv", "tools", "scratch")
_OPTIONS = (*_LISTS, "committed", "timeout", "isolation", "cache")
_NOX_OPTIONS = ("requires", "tags", "default", "allow_parallel")
_VENV_OPTIONS = ("name", "python", "py", "reuse_venv", "venv_backend", "venv_params", "download_python")


@overload
def task(body: Body, /) -> Body: ...
@overload
def task(**options: Any) -> Callable[[Body], Body]: ...
def task(body: Any = None, /, **options: Any) -> Any:
    """Like `nox.session`, and cached. It takes nox's options and those of `command`, but for `cwd`."""
    line = sys._getframe(1).f_lineno

    def register(body: Any) -> Any:
        if not callable(body):
            raise InvalidDeclaration('`task` decorates a function; to name it, write `@task(name="...")`')
        name = options.get("name") or body.__name__
        declared = _declare(name, SESSION, options, _VENV_OPTIONS, line)
        pythons = options.get("python", options.get("py"))
        names, sessions = [], []
        # With no venv nox would ignore the Pythons, so each gets a session of its own name.
        for python in pythons if isinstance(pythons, list | tuple | set) else [pythons]:
            names.append(f"{name}-{python}" if isinstance(python, str) else name)
            shared = _for_python(options, python)
            if declarations.real_bodies:
                venv = {key: options[key] for key in _VENV_OPTIONS[3:] if key in options}
                sessions.append(nox.session(name=names[-1], python=python, **venv, **shared)(body))
            else:
                paths: Any = {key: _filled(getattr(declared, key), python) for key in _LISTS}
                sessions.append(_register(names[-1], declared._replace(**paths), shared, body))
        if names != [name]:
            _register(name, Task(name, GROUP, line=line), {"requires": names, "default": False}, None)
        return _Decorated(body, sessions)

    return register if body is None else register(body)


def command(name: str, argv: Sequence[Text], **options: Any) -> None:
    """A task that runs one program.

    Options: `inputs`, `corpora`, `outputs`, `committed`, `requires`, `env`, `passenv`, `tools`,
    `scratch`, `cwd`, `timeout`, `isolation`, `cache`, and nox's `tags` and `default`.
    """
    if isinstance(argv, str):
        raise InvalidDeclaration(f'`{name}`: the command must be a list, such as `["sh", "-c", "..."]`')
    declared = _declare(name, COMMAND, options, ("cwd", "description"), sys._getframe(1).f_lineno)
    words, (cwd,) = _texts(name, "argv", argv), _texts(name, "cwd", options.get("cwd", "."))
    description = options.get("description") or " ".join(words)
    _register(name, declared._replace(argv=words, cwd=cwd), _for_python(options, None), None, description)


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
    """A fault that `planish controls` plants in a copy. `task` must then fail, and say `expect`."""
    if (replace is not None) + (append is not None) + bool(delete) != 1:
        raise InvalidDeclaration(
            f"the control `{name}` needs exactly one of `replace`, `append` and `delete`"
        )
    if not expect or (replace is not None and len(_texts(name, "replace", replace)) != 2):
        raise InvalidDeclaration(f"the control `{name}` needs some text to `expect`, and `replace` is a pair")
    if any(other.name == name for other in declarations.controls):
        raise InvalidDeclaration(f"there is already a control named `{name}`")
    _texts(name, "control", [name, task, file, expect, append or ""])
    line = sys._getframe(1).f_lineno
    declarations.controls.append(
        Control(name, task, os.fspath(file), expect, replace, append, bool(delete), line)
    )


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


def _declare(name: str, kind: str, options: dict[str, Any], more: Sequence[str], line: int) -> Task:
    if not (isinstance(name, str) and name.strip() and name.isprintable()):
        raise InvalidDeclaration(f"{name!r} cannot be the name of a task")
    known = (*_OPTIONS, *_NOX_OPTIONS, *more)
    for key in options:
        if key not in known:
            raise InvalidDeclaration(f"`{name}`: `{key}` is not an option; {suggest(key, known)}")
    timeout = options.get("timeout")
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout < 1e8):
        raise InvalidDeclaration(f"`{name}`: `timeout` must be a positive number of seconds")
    lists: Any = {key: _texts(name, key, options.get(key, ())) for key in _LISTS}
    committed, cache = bool(options.get("committed")), bool(options.get("cache", True))
    return Task(
        name,
        kind,
        **lists,
        committed=committed,
        timeout=timeout or 0,
        isolation=options.get("isolation"),
        cache=cache,
        line=line,
    )


def _texts(name: str, key: str, value: Any) -> tuple[str, ...]:
    single = isinstance(value, str | os.PathLike) or not isinstance(value, Iterable)
    items = [value] if single else list(value)
    if isinstance(value, dict) or not all(isinstance(item, str | os.PathLike) for item in items):
        wanted = "names" if "env" in key else "strings"
        raise InvalidDeclaration(f"`{name}`: `{key}` must be a list of {wanted}")
    texts = tuple(str(os.fspath(item)) for item in items)
    if isinstance(value, set | frozenset):
        texts = tuple(sorted(texts))
    if key not in ("inputs", "outputs", "scratch", "cwd"):
        return texts
    # A path made from `__file__` is absolute, and must still mean the same in another checkout.
    here = os.getcwd() + os.sep

    def relative(text: str) -> str:
        sign, path = ("!", text[1:]) if text.startswith("!") else ("", text)
        return sign + (path[len(here) :] or ".") if (path + os.sep).startswith(here) else text

    return tuple(map(relative, texts))


def _filled(texts: tuple[str, ...], python: object) -> tuple[str, ...]:
    return tuple(text.replace("{python}", python) for text in texts) if isinstance(python, str) else texts


def _for_python(options: dict[str, Any], python: object) -> dict[str, Any]:
    lists = {key: _texts("a task", key, options.get(key) or ()) for key in ("requires", "tags")}
    given = {key: options[key] for key in _NOX_OPTIONS if key in options}
    return given | {"requires": _filled(lists["requires"], python), "tags": lists["tags"]}


def _register(
    name: str, declared: Task, options: dict[str, Any], body: Any, description: str | None = None
) -> Any:
    def cached(session: nox.Session, **_: Any) -> None:
        _refuse_skipped_requirements(session)
        if declared.kind != GROUP:
            _ask_engine(session)

    if body:
        functools.update_wrapper(cached, body)
    else:
        cached.__doc__ = description
    setattr(cached, declarations.TASK_ATTRIBUTE, declared)
    return nox.session(name=name, venv_backend="none", **options)(cached)


def _refuse_skipped_requirements(session: nox.Session) -> None:
    """nox counts a skipped requirement as met."""
    if session._runner.global_config.no_dependencies:
        return
    for required in session._runner.get_direct_dependencies():
        if required.result is not None and required.result.status.name == "SKIPPED":
            session.error(
                f"it requires {required.friendly_name}, which was skipped, and a skip is not a pass"
            )


def _ask_engine(session: nox.Session) -> None:
    from toolchain.cli.running import run_for_nox

    config = session._runner.global_config
    if not run_for_nox(config.noxfile, session.name, session.posargs, config.sessions):
        session.error("the task did not pass")
