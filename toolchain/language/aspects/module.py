"""The files of the language module: its descriptor, and a model for each aspect."""

from pathlib import Path

from toolchain.language import definition, table
from toolchain.language.aspects import vocabulary
from toolchain.language.aspects.constraints import constraints
from toolchain.language.aspects.drafts import OWN_STRUCTURE, print_model
from toolchain.language.aspects.editor import editors
from toolchain.language.aspects.structure import declarations
from toolchain.mps import descriptors

# The scopes are Java, which does not compile without this module.
_KERNEL = "2d3c70e9-aab2-4870-8d8d-6036800e4103(jetbrains.mps.kernel)"
# MPS lists these in every language's descriptor.
_IMPLIED_MODULES = (
    "3f233e7f-b8a6-46d2-a57f-795d56775243(Annotations)",
    "6354ebe7-c22a-4a0f-ac54-50b52ab9b065(JDK)",
    "6ed54515-acc8-4d1e-a16c-9fd6cfe951ea(MPS.Core)",
    "8865b7a8-5271-43d3-884c-6fd1d9cfdd34(MPS.OpenAPI)",
    "ceab5195-25ea-4f22-9b92-103b95ca8c0c(jetbrains.mps.lang.core)",
    "a9e4c532-c5f5-4bb7-99ef-42abb73bbb70(jetbrains.mps.lang.descriptor.aspects)",
)


def module_files() -> dict[Path, bytes]:
    """Print each file, by its path in an MPS project."""
    return {
        definition.DESCRIPTOR: _descriptor(),
        definition.STRUCTURE: print_model(
            definition.STRUCTURE,
            OWN_STRUCTURE.id,
            vocabulary.STRUCTURE,
            "78434eb8-b0e5-444b-850d-e7c4ad2da9ab(jetbrains.mps.devkit.aspect.structure)",
            declarations(),
        ),
        definition.EDITOR: print_model(
            definition.EDITOR,
            "r:6f2c81b4-0d57-4a9e-93c8-b71e5a40d2f6",
            vocabulary.EDITOR,
            "fbc25dd2-5da4-483a-8b19-70928e1b62d7(jetbrains.mps.devkit.general-purpose)",
            editors(),
        ),
        definition.CONSTRAINTS: print_model(
            definition.CONSTRAINTS,
            "r:a94d07e3-58bc-4f12-8e6a-3c0f92d7b5e1",
            vocabulary.CONSTRAINTS,
            "00000000-0000-4000-0000-5604ebd4f22c(jetbrains.mps.devkit.aspect.constraints)",
            constraints(),
        ),
    }


def _descriptor() -> bytes:
    descriptor = descriptors.new_language(table.ID, table.NAME, table.VERSION)
    for language in vocabulary.LANGUAGES:
        descriptor.use_language(language.id, language.name, language.version)
    descriptor.depend_on(_KERNEL)
    for module in _IMPLIED_MODULES:
        descriptor.list_module(module)
    return descriptor.print()
