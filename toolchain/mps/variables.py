"""Path variables, which stand for folders in descriptors and project files.

Each person sets them in their own MPS. Planish takes them from its settings or its command line,
and never from the environment, so that every machine reads the same models.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Diagnostic, Place
from toolchain.mps.markup import Element

_VARIABLE = re.compile(r"\$\{(?P<braced>[^}]*)\}|\$(?P<bare>[\w.-]+)\$")
# Old descriptors have a name for each kind of module.
_OWN_FOLDER = ("module", "language_descriptor", "solution_descriptor", "devkit_descriptor", "PROJECT_DIR")


class PathVariables:
    """Expands paths, and remembers each use of a variable that has no value."""

    def __init__(self, values: Mapping[str, Path]) -> None:
        self._values = values
        self._unknown: dict[str, list[Place]] = {}

    def expand(self, element: Element, attribute: str, folder: Path, file: Path) -> Path | None:
        """The path in an attribute in `file`, which describes `folder`. None if its variable has no value."""
        written = element.attributes.get(attribute, "").replace("\\", "/")
        variable = _VARIABLE.search(written)
        if variable is None:
            return files.normal(folder / written)
        name = variable["braced"] or variable["bare"] or ""
        base = folder if name in _OWN_FOLDER else self._values.get(name)
        if base is None:
            self._unknown.setdefault(name, []).append(files.place(file, element.line))
            return None
        return files.normal(base / written[variable.end() :].lstrip("/"))

    def unknown(self) -> Iterator[Diagnostic]:
        """One error for each variable that was used and has no value."""
        for name, places in self._unknown.items():
            unread = f"it and {len(places) - 1} more were" if len(places) > 1 else "it was"
            message = f"the path uses `${{{name}}}`, which has no value, so {unread} not read"
            help = (
                f"give its folder in the setting `path-variables`, or to `inspect --path-variable {name}=DIR`"
            )
            yield Diagnostic("mps/unknown-macro", message, places[0], help)
