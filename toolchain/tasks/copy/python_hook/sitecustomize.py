"""Inside a task's copy, make Python import the project from the copy and never from the original.

An editable install points at the original by absolute path, in `sys.path` or through a
finder of its own. This runs in whichever Python the task uses, so it keeps to old syntax.
"""

import os
import sys
from importlib import machinery, util
from typing import Any

HERE = os.path.dirname(os.path.realpath(__file__))
PLANISH = os.path.normpath(os.path.join(HERE, "..", "..", ".."))


class CopyFinder:
    def __init__(self, original: str, copy: str, *tools: str) -> None:
        self.original = original
        self.copy = copy
        pythons = [os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)]
        # A Python that is installed around the project, as in /usr, does not make a tool of it.
        self.tools = (*tools, copy, HERE, *(p for p in pythons if p.startswith(original + os.sep)))

    def in_copy(self, path: str) -> str:
        """Where a path of the project is in the copy. Any other path, such as a tool's, stays as it is."""
        real = os.path.realpath(path) + os.sep
        is_tool = real.startswith(tuple(tool + os.sep for tool in self.tools))
        if is_tool or not real.startswith(self.original + os.sep):
            return path
        return self.copy + real[len(self.original) : -1]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        if spec and spec.has_location and spec.origin and self.in_copy(spec.origin) != spec.origin:
            copied = self.in_copy(spec.origin)
            if os.path.exists(copied):
                return util.spec_from_file_location(name, copied)
            if name.partition(".")[0] != "toolchain":
                raise ModuleNotFoundError(f"{spec.origin} is not among the task's inputs", name=name)
        if not spec and name == "toolchain":
            # A noxfile needs Planish, also where Planish is the project and the task does not declare it.
            return machinery.PathFinder.find_spec(name, [os.path.dirname(PLANISH)])
        return spec


def install() -> None:
    if os.environ.get("PLANISH_COPY"):
        finder = CopyFinder(*map(os.path.normpath, os.environ["PLANISH_COPY"].split("\n")))
        sys.path[:] = [finder.in_copy(entry) if entry else entry for entry in sys.path]
        sys.meta_path.insert(0, finder)
    # This module hides any other of its name, which must still run.
    rest = [entry for entry in sys.path if os.path.basename(entry) != os.path.basename(HERE)]
    hidden = machinery.PathFinder.find_spec("sitecustomize", rest)
    if hidden and hidden.loader:
        hidden.loader.exec_module(util.module_from_spec(hidden))


install()
