"""Find the files of a WIT package and its `deps/`, and group what they declare into packages."""

from collections.abc import Collection
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import refusal
from toolchain.wit.text.limits import MAX_BYTES, MAX_FILES, MAX_TOKENS, Budget
from toolchain.wit.text.names import nearest
from toolchain.wit.text.parser import parse
from toolchain.wit.text.syntax import Package, Section
from toolchain.wit.text.tokens import tokenize


def read_packages(path: Path, features: Collection[str], strict: bool) -> tuple[list[Package], list[Package]]:
    """The main package followed by those nested in its files, and then the packages of `deps/`.

    With `strict`, a misnamed file is refused, and so is any of `features` that no file names.
    """
    reader = _Reader(strict)
    own = reader.packages(path)
    dependencies = []
    if _is_folder(path) and (path / "deps").is_dir():
        for entry in reader.entries(path / "deps"):
            if entry.is_dir() or entry.suffix in (".wit", ".wasm", ".wat"):
                dependencies += reader.packages(entry)
    if strict and (unknown := sorted(set(features) - reader.features)):
        message = f"nothing in this WIT is marked `@unstable(feature = {unknown[0]})`"
        help = nearest(unknown[0], sorted(reader.features)) or "leave that feature out"
        raise refusal("wit/unknown-feature", message, files.place(path), help)
    return own, dependencies


class _Reader:
    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.features: set[str] = set()
        self.files = Budget(MAX_FILES, "the package and its `deps` have more than the limit of {} files")
        self.bytes = Budget(MAX_BYTES, "the package and its `deps` have more than the limit of {} bytes")
        self.tokens = Budget(MAX_TOKENS, "the package and its `deps` have more than the limit of {} tokens")

    def packages(self, path: Path) -> list[Package]:
        paths = [path]
        if _is_folder(path):
            # A pipe or a broken link of such a name is read too, and so refused.
            paths = [entry for entry in self.entries(path) if entry.suffix == ".wit" and not entry.is_dir()]
        if not paths:
            message = f"the folder `{files.shown(path)}` has no `.wit` file"
            raise refusal("wit/package", message, files.place(path))
        parsed = [self.file(file) for file in paths]
        names = [section.package for section, _ in parsed if section.package]
        if not names:
            help = "begin one file with a line such as `package my:name@1.0.0;`"
            raise refusal("wit/package", "no file declares the package", files.place(paths[0], 1), help)
        first = names[0]
        for name in names:
            if str(name) != str(first):
                message = f"this file declares `{name}`, but {first.start.place.file} declares `{first}`"
                help = "a folder is one package: move others to `deps/`"
                raise name.start.refusal("wit/package", message, help)
        nested = [Package(inner.package, [inner]) for _, each in parsed for inner in each if inner.package]
        return [Package(first, [section for section, _ in parsed]), *nested]

    def file(self, path: Path) -> tuple[Section, list[Section]]:
        place = files.place(path, 1)
        self.files.spend(1, place)
        if path.suffix in (".wasm", ".wat"):
            message = f"`{path.name}` is an encoded package, and only WIT text is read here"
            help = "put its text in its place; `wasm-tools component wit` prints it"
            raise refusal("wit/encoded-package", message, place, help)
        content = files.read(path, MAX_BYTES)
        self.bytes.spend(len(content), place)
        return parse(tokenize(content, files.shown(path), self.tokens), self.features)

    def entries(self, folder: Path) -> list[Path]:
        # Editors and macOS leave hidden files such as `._world.wit`, which hold no WIT.
        entries = [entry for entry in folder.iterdir() if entry.name[0] != "."]
        entries.sort(key=lambda entry: entry.name)
        for entry in entries:
            if self.strict and _is_misnamed(entry):
                message = f"`{files.shown(entry)}` looks like a WIT file, but is not read as one"
                help = "end its name in `.wit`, in lower case, or move it away"
                raise refusal("project/skipped-file", message, files.place(entry), help)
        return entries


def _is_folder(path: Path) -> bool:
    return path != files.STDIN and path.is_dir()


def _is_misnamed(entry: Path) -> bool:
    return entry.suffix != ".wit" and entry.name.lower().endswith((".wit", ".wit.txt")) and entry.is_file()
