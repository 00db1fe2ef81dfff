"""Find a program, and make the command line that gives it its arguments unchanged.

Left to itself, Windows looks in the working folder and beside Python before it looks on PATH,
and lets cmd.exe read the arguments of a `.cmd` file as commands. Nothing that starts here does either.
"""

import errno
import ntpath
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence

_SCRIPTS = (".bat", ".cmd")
_STARTABLE = (".com", ".exe", *_SCRIPTS)
_PLAIN_WORD = re.compile(r"[A-Za-z0-9#$*+\-./:?@\\_]+")
_BETWEEN_PERCENTS = re.compile(r"%([^%:]+)(?::[^%]*)?(?=%)")
# cmd.exe has values for these, whatever the environment holds.
_BUILT_IN = re.compile(r"CD|DATE|TIME|RANDOM|ERRORLEVEL|PROMPT|COMSPEC|PATHEXT|(CMD|HIGHEST|FIRMWARE|__|=).*")


def find(name: str, env: Mapping[str, str] = os.environ, cwd: str | None = None) -> str | None:
    """The file that a name stands for in a process with these variables and this working folder."""
    if sys.platform == "win32":
        return next(filter(os.path.isfile, candidates(name, env, cwd)), None)
    return shutil.which(os.path.join(cwd or "", name) if "/" in name else name, path=env.get("PATH"))


def candidates(name: str, env: Mapping[str, str], cwd: str | None) -> Iterator[str]:
    """The files that a name may stand for on Windows, in order. Relative places count only with a `cwd`."""
    variables = {key.upper(): value for key, value in env.items()}
    listed = variables.get("PATHEXT", "").lower().split(";")
    endings = [ending for ending in listed if ending in _STARTABLE] or _STARTABLE
    names = [name] if name.lower().endswith(_STARTABLE) else [name + ending for ending in endings]
    on_path = filter(None, variables.get("PATH", "").replace('"', "").split(";"))
    for folder in [""] if ntpath.dirname(name) else on_path:
        files = (ntpath.join(cwd or "", folder, each) for each in names)
        yield from map(ntpath.normpath, filter(ntpath.isabs, files))


def command(
    argv: Sequence[str], env: Mapping[str, str] = os.environ, cwd: str | None = None
) -> tuple[list[str] | str, dict[str, str]]:
    """The `args` and `env` with which `subprocess` runs a command. An `OSError` says why it cannot."""
    name, *arguments = argv
    program = find(name, env, cwd)
    if program is None:
        raise FileNotFoundError(errno.ENOENT, "no such program", name)
    if sys.platform != "win32":
        return [program, *arguments], dict(env)
    # Of two names that differ only in case, a program would get either.
    variables = {key.upper(): value for key, value in env.items()}
    if not program.lower().endswith(_SCRIPTS):
        return [program, *arguments], variables
    if ntpath.abspath(cwd or "").startswith("\\\\"):
        # It would go on in the Windows folder instead.
        raise OSError(errno.EINVAL, "cmd.exe cannot work in a network folder that has no drive letter", name)
    return _script_line(program, arguments, variables), variables


def _script_line(script: str, arguments: Sequence[str], variables: Mapping[str, str]) -> str:
    """The line that makes cmd.exe run a script, with no AutoRun commands and no meaning for `!`."""
    line = " ".join(map(_quoted, [script, *arguments]))
    if "\n" in line or "\r" in line:
        raise OSError(errno.EINVAL, "cmd.exe would cut an argument at its line break", script)
    # Quotes do not stop this. A `%` that names no variable is left alone.
    for name in _BETWEEN_PERCENTS.findall(line):
        if name.upper() in variables or _BUILT_IN.fullmatch(name.upper()):
            raise OSError(
                errno.EINVAL, f"cmd.exe would replace `%{name}%` with that variable's value", script
            )
    shell = _quoted(ntpath.join(os.environ["SYSTEMROOT"], "System32", "cmd.exe"))
    return f'{shell} /d /e:on /v:off /s /c "{line}"'


def _quoted(word: str) -> str:
    """Quote a word both for cmd.exe and for the program to which a script hands it on."""
    if _PLAIN_WORD.fullmatch(word):
        return word
    # The program halves the backslashes before a quote. cmd.exe knows no `\"`, so a quote is doubled.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'
