"""Bring the language module in `models/languages` up to date with the table."""

from toolchain.base import files
from toolchain.language import definition
from toolchain.language.aspects.module import module_files

for path, content in module_files().items():
    files.write(definition.shipped(path), content)
