"""Surfaces from a team's own MPS language, through a function that the team writes."""

import os
import sys
import traceback
import types
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from functools import partial
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, Place, Refused, refusal, suggest
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Pointer
from toolchain.language import origins
from toolchain.language.navigation import Models
from toolchain.mps.repository import Repository
from toolchain.surface.reader import Source, read_surface


def export_surfaces(
    file: Path, function: str, repository: Repository, findings: Findings
) -> dict[str, Source]:
    """What the function returns is judged exactly as surface JSON from a file is."""
    used = (file, *(part.path for model in repository.models.values() for part in model.files))
    sources: dict[str, Source] = {}
    for index, value in enumerate(_call(file, function, Models(repository))):
        locate = partial(_locate, value, file, index)
        with findings.collecting():
            source = Source(read_surface(value, locate), locate, used)
            if sources.setdefault(source.surface.id, source) is not source:
                message = f"the exporter returned the surface `{source.surface.id}` twice"
                findings.error("surface/duplicate-id", message, locate(("id",)))
    return dict(sorted(sources.items()))


def _call(file: Path, function: str, models: Models) -> list[Json]:
    text, filename = files.read(file), os.path.abspath(file)
    name = "planish_exporter"
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, filename), origin=filename))
    module.__file__ = filename
    try:
        # What the exporter prints must not reach a report, nor may a change of folder outlast it.
        with _importing_beside(module), redirect_stdout(sys.stderr), chdir(os.curdir):
            exec(compile(text, filename, "exec"), vars(module))
            if not callable(export := getattr(module, function, None)):
                help = suggest(function, (name for name, value in vars(module).items() if callable(value)))
                message = f"the exporter has no function `{function}`"
                raise refusal("exporter/failed", message, files.place(file), help)
            returned = export(models)
            several = isinstance(returned, Iterable) and not isinstance(returned, dict | str)
            return list(returned) if several else [returned]
    except Refused:
        raise
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == filename]
        # A syntax error has no frame in the file, and carries its own line.
        line = lines[-1] if lines else getattr(error, "lineno", None)
        message = f"the exporter raised {type(error).__name__}: {error}"
        raise refusal("exporter/failed", message, files.place(file, line)) from None


@contextmanager
def _importing_beside(module: types.ModuleType) -> Iterator[None]:
    """Its neighbours are read afresh on each build, with no `.pyc` read or written: `check` has no cache."""
    folder, known = os.path.dirname(module.__file__ or ""), set(sys.modules)
    settings = sys.pycache_prefix, sys.dont_write_bytecode
    sys.pycache_prefix, sys.dont_write_bytecode = os.devnull, True
    sys.path.insert(0, folder)
    sys.modules[module.__name__] = module
    try:
        yield
    finally:
        sys.pycache_prefix, sys.dont_write_bytecode = settings
        sys.path.remove(folder)
        for name in sys.modules.keys() - known:
            place = getattr(sys.modules[name], "__file__", None) or ""
            if place.startswith(os.path.join(folder, name.partition(".")[0])) or name == module.__name__:
                del sys.modules[name]


def _locate(value: Json, file: Path, index: int, pointer: Pointer) -> Place:
    node = origins.innermost(value, pointer)
    return node.place if node else Place(files.shown(file), None, jsontext.pointer_text((index, *pointer)))
