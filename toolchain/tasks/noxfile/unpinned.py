"""Which of the requirements that a session installs could resolve to another release tomorrow."""

import os
from collections.abc import Iterable, Iterator
from itertools import pairwise

from packaging.requirements import InvalidRequirement, Requirement

# The options of pip and uv whose value could be mistaken for the name of a package.
_TAKES_A_VALUE = frozenset(
    """-r --requirement --requirements -e --editable -t --target -f --find-links -p --python -C
    --config-settings -P --upgrade-package --reinstall-package --prefix --root --src --platform --abi
    --implementation --python-version --python-platform --only-binary --no-binary --upgrade-strategy
    --progress-bar --trusted-host --cache-dir --timeout --retries --log --report --cert --group --extra
    --use-feature --use-deprecated --resolution --prerelease --index --index-strategy --link-mode
    --exclude-newer --override --overrides --build-constraint --build-constraints --torch-backend
    --keyring-provider --exists-action --root-user-action""".split()  # noqa: SIM905
)
# With these, a file or a local folder decides the versions.
_SETTLES_VERSIONS = ("-c", "--constraint", "--no-index")
_ARCHIVES = (".whl", ".zip", ".tar.gz", ".tgz", ".tar.bz2")


def unpinned(arguments: Iterable[str | os.PathLike[str]]) -> Iterator[str]:
    """The names of the packages that these arguments of `session.install` ask for with no exact version."""
    words = list(map(str, arguments))
    if any(word.startswith(_SETTLES_VERSIONS) for word in words):
        return
    for before, word in pairwise(["", *words]):
        try:
            requirement = Requirement(word)
        except InvalidRequirement:
            continue
        is_from_index = not (
            before in _TAKES_A_VALUE or requirement.url or requirement.name.endswith(_ARCHIVES)
        )
        if is_from_index and not _is_pinned(requirement):
            yield requirement.name


def _is_pinned(requirement: Requirement) -> bool:
    return any(it.operator in ("==", "===") and "*" not in it.version for it in requirement.specifier)
