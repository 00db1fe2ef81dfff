"""Which values are secret, and how they are kept out of logs and receipts.

A secret is found by its value. A variable's name can only show that it is harmless.
"""

import os
import re
from base64 import b64encode
from collections.abc import Collection, Iterable, Iterator
from urllib.parse import unquote

from toolchain.base import console
from toolchain.tasks import known_tools
from toolchain.tasks.graph.task import Task
from toolchain.tasks.state.checkout import Checkout

MASK = b"***"

# The less sure it is that a value is secret, the longer it must be, so that logs stay readable.
_SHORTEST_SECRET = 3
_SHORTEST_IN_A_RECEIPT = 8
_SHORTEST_IN_AN_OUTPUT = 8
_SHORTEST_TOKEN = 12

_SWITCHES = frozenset({"true", "false", "yes", "off", "none", "null", "auto", "always", "never"})
# People leave `@` and `/` in a password unescaped. Digits before a `/` are a port.
_LOGIN = re.compile(r"://(?P<user>[^\s:/]*)(?::(?!\d+/)(?P<password>[^\s/]*|[^\s@]*))?@")
_BARE_LOGIN = re.compile(r"[^\s:/]+:[^\s/]+@")
_URL = re.compile(r"""://[^\s"']+""")
_PARAMETER = re.compile(r"[?&;#][^=&;#]+=([^&;#]+)")


class Masker:
    """Masks one stream of bytes, however it is split into chunks."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = sorted({form for secret in secrets for form in _forms(secret)}, key=len, reverse=True)
        self._pattern = re.compile(b"|".join(map(re.escape, self._secrets)))
        self._held = b""
        self.altered = False

    def feed(self, chunk: bytes, *, last: bool = False) -> bytes:
        """Return the masked text so far. Only an ending that may begin a secret waits for the next chunk."""
        if not self._secrets:
            return chunk
        text = self._held + chunk
        doubtful = [] if last else sorted(self._beginnings(text))
        pieces = []
        done = 0
        for match in self._pattern.finditer(text):
            if any(done <= start <= match.start() for start in doubtful):
                break
            pieces += [text[done : match.start()], MASK]
            done = match.end()
            self.altered = True
        certain = next((start for start in doubtful if start >= done), len(text))
        self._held = text[certain:]
        return b"".join([*pieces, text[done:certain]])

    def _beginnings(self, text: bytes) -> Iterator[int]:
        """The offsets from which the rest of the text is an unfinished secret."""
        for secret in self._secrets:
            start = max(len(text) - len(secret), -1)
            while (start := text.find(secret[:1], start + 1)) >= 0:
                if secret.startswith(text[start:]):
                    yield start


def masked(text: bytes, secrets: Iterable[str]) -> bytes:
    return Masker(secrets).feed(text, last=True)


def secrets_of_log(task: Task, env: dict[str, str], checkout: Checkout) -> set[str]:
    """The values of a task's `passenv`, and the credentials in the URLs among its `env` and arguments."""
    return {
        *_values(checkout.variables(task.passenv), _SHORTEST_SECRET, checkout),
        *_credentials(env.values(), task.argv, _SHORTEST_TOKEN),
    }


def secrets_of_outputs(task: Task, checkout: Checkout) -> set[str]:
    """The values of a task's `passenv` that are too long to be in an output by chance."""
    return set(_values(checkout.variables(task.passenv), _SHORTEST_IN_AN_OUTPUT, checkout))


def secrets_of_receipt(tasks: Collection[Task], command: Iterable[str], checkout: Checkout) -> set[str]:
    """A receipt is passed around, so the value of any variable counts unless it is known to be harmless.

    That includes variables which no task gets, since a shell may have put their values into the command.
    """
    environ = checkout.environ
    values = set(_values(environ, _SHORTEST_IN_A_RECEIPT, checkout))
    words = [*command, *(word for task in tasks for word in task.argv)]
    secrets = values.union(_credentials(environ.values(), words, _SHORTEST_IN_A_RECEIPT))
    for task in {task.passenv: task for task in tasks}.values():
        of_log = secrets_of_log(task, environ, checkout)
        # A log comes masked, so a part of a value, such as a URL's password, may be gone already.
        secrets.update(of_log, (os.fsdecode(masked(os.fsencode(value), of_log)) for value in values))
    return secrets


def _values(variables: dict[str, str], shortest: int, checkout: Checkout) -> Iterator[str]:
    """Each value that may be secret, and each of its lines."""
    public = checkout.variables(known_tools.known(known_tools.Role.PUBLIC))
    for name in variables.keys() - public.keys():
        for text in map(str.strip, (variables[name], *variables[name].splitlines())):
            if len(text) >= shortest and text.lower() not in _SWITCHES and not _is_path(text):
                yield text


def _is_path(text: str) -> bool:
    """Whether it names files in folders that exist. A random secret may begin with a slash too."""
    entries = list(filter(None, text.split(os.pathsep)))
    return all(entry.startswith(("./", "../")) or os.path.isabs(entry) for entry in entries) and any(
        os.path.exists(entry) or (os.path.isdir(folder := os.path.dirname(entry)) and folder.strip("/"))
        for entry in entries
    )


def _credentials(values: Iterable[str], words: Iterable[str], shortest_token: int) -> Iterator[str]:
    """The passwords and tokens of all URLs in the values of variables and the words of a command."""
    # A variable often gives the address of a proxy or a database without a scheme.
    addresses = [f"://{value}" if _BARE_LOGIN.match(value) else value for value in values]
    for text in (*addresses, *words):
        tokens = [token for url in _URL.findall(text) for token in _PARAMETER.findall(url)]
        for user, password in _LOGIN.findall(text):
            tokens.append(user)
            if password:
                yield from _spellings(password if len(password) >= _SHORTEST_SECRET else f"{user}:{password}")
                # This is how an `Authorization` header spells it.
                yield b64encode(os.fsencode(unquote(f"{user}:{password}"))).decode()
        for token in tokens:
            if len(token) >= shortest_token:
                yield from _spellings(token)


def _forms(secret: str) -> Iterator[bytes]:
    """The bytes in which a program may print a secret, and those into which a log would turn them."""
    yield os.fsencode(secret)
    for code_page in () if secret.isascii() else console.code_pages():
        printed = secret.encode(code_page, "replace")
        yield printed
        yield console.Recoder().feed(printed, last=True)


def _spellings(text: str) -> set[str]:
    return {text, unquote(text, errors="surrogateescape")}
