"""Watch, from within its own process, which variables and files a noxfile reads while it loads."""

import os
import sys
from collections.abc import Iterator
from typing import Any

_STARTS_A_PROCESS = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork")


class Watch:
    """It collects from the moment it is made, and for the rest of the process."""

    def __init__(self) -> None:
        self.variables: set[str] = set()
        self.files: set[str] = set()
        self.read_every_variable = False
        self._iterating = False
        for environ in (os.environ, getattr(os, "environb", os.environ)):
            environ.__class__ = self._watched_environ()
        sys.addaudithook(self._audit)

    def _watched_environ(watch) -> type[Any]:  # noqa: N805
        class Watched(type(os.environ)):  # type: ignore[misc]
            def __getitem__(self, name: Any) -> Any:
                if not watch._iterating:
                    watch.variables.add(os.fsdecode(name))
                return super().__getitem__(name)

            def __iter__(self) -> Iterator[Any]:
                # Copying the environment reads every variable, which must not hand them all to every task.
                watch._iterating = True
                watch.read_every_variable = True
                try:
                    yield from super().__iter__()
                finally:
                    watch._iterating = False

        return Watched

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            path, _, flags = arguments
            if isinstance(path, str | bytes | os.PathLike) and not flags & os.O_WRONLY:
                self.files.add(os.path.abspath(os.fsdecode(path)))
        elif event in _STARTS_A_PROCESS:
            self.read_every_variable = True
