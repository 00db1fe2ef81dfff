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
    """Run an exporter, and give its surfaces by id. They are judged as surface JSON from a file is."""
    used = (file, *(part.on_disk for model in repository.models.values() for part in model.files))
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
    """Run the exporter's file and call its function. Whatever it raises becomes a refusal."""
    text = files.read(file)
    filename = os.path.abspath(file)
    name = "planish_exporter"
    module = module_from_spec(ModuleSpec(name, SourceFileLoader(name, filename), origin=filename))
    module.__file__ = filename
    try:
        # What the exporter prints goes to stderr, since stdout is for the report.
        # `chdir` puts the working folder back, in case the exporter changes it.
        with _importing_beside(module), redirect_stdout(sys.stderr), chdir(os.curdir):
            exec(compile(text, filename, "exec"), vars(module))
            export = getattr(module, function, None)
            if not callable(export):
                help = suggest(function, (name for name, value in vars(module).items() if callable(value)))
                message = f"the exporter has no function `{function}`"
                raise refusal("exporter/failed", message, files.place(file), help)
            returned = export(models)
            several = isinstance(returned, Iterable) and not isinstance(returned, dict | str)
            return list(returned) if several else [returned]
    except Refused:
        raise
    except (Exception, SystemExit) as error:
        message = f"the exporter raised {type(error).__name__}: {error}"
        raise refusal("exporter/failed", message, files.place(file, _line_of(error, filename))) from None


def _line_of(error: BaseException, filename: str) -> int | None:
    """The last line of that file that ran before the error."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == filename]
    # A syntax error has no frame in the file, and carries its own line.
    return lines[-1] if lines else getattr(error, "lineno", None)


@contextmanager
def _importing_beside(module: types.ModuleType) -> Iterator[None]:
    """Let a module import the files beside it, and forget them afterwards.

    No `.pyc` is read or written, so each build sees those files as they are now, and `check` writes nothing.
    """
    folder = os.path.dirname(module.__file__ or "")
    imported_before = set(sys.modules)
    pycache_prefix = sys.pycache_prefix
    dont_write_bytecode = sys.dont_write_bytecode
    sys.pycache_prefix = os.devnull
    sys.dont_write_bytecode = True
    sys.path.insert(0, folder)
    sys.modules[module.__name__] = module
    try:
        yield
    finally:
        sys.pycache_prefix = pycache_prefix
        sys.dont_write_bytecode = dont_write_bytecode
        sys.path.remove(folder)
        for name in sys.modules.keys() - imported_before:
            source = getattr(sys.modules[name], "__file__", None) or ""
            package = name.partition(".")[0]
            is_beside = source.startswith(os.path.join(folder, package))
            if is_beside or name == module.__name__:
                del sys.modules[name]


def _locate(value: Json, file: Path, index: int, pointer: Pointer) -> Place:
    """The node behind a part of the exporter's surface number `index`, or else that part's pointer."""
    node = origins.innermost(value, pointer)
    return node.place if node else Place(files.shown(file), None, jsontext.pointer_text((index, *pointer)))
