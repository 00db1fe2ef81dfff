"""What `bundle verify` and `bundle stage` share: the options that say whom and what to trust."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolchain.base.diagnostics import Findings, Refused
from toolchain.cli.command import PATH, Outcome

if TYPE_CHECKING:
    from toolchain.bundle.integrity import Packed
    from toolchain.bundle.signing.requirements import Claim
    from toolchain.bundle.signing.signatures import TrustedKey, Verified

_Function = Callable[..., Outcome]


def options(*, key_required: bool) -> Callable[[_Function], _Function]:
    """Give a command one parameter for each field of `Demands`."""
    parameters = [
        click.argument("more_keys", metavar="", nargs=-1, type=PATH),
        click.option(
            "--key",
            "keys",
            required=key_required,
            multiple=True,
            type=PATH,
            metavar="PUB...",
            help="The trusted public keys.",
        ),
        click.option(
            "--threshold",
            type=click.IntRange(1),
            default=1,
            metavar="N",
            help="How many distinct keys must have signed.",
        ),
        click.option("--id", metavar="ID", help="The id that the bundle must have."),
        click.option("--version", metavar="V", help="The version that the bundle must have."),
        click.option(
            "--signature",
            "signature_files",
            multiple=True,
            type=PATH,
            metavar="FILE",
            help="An envelope or Sigstore bundle to read in place of those beside PATH. It may be repeated.",
        ),
        click.option(
            "--require-task",
            "required_tasks",
            multiple=True,
            metavar="NAME",
            help="A task that must have passed on what was packed. It may be repeated.",
        ),
        click.option(
            "--require-clean", is_flag=True, help="Every packed source must come from the signed commit."
        ),
    ]

    def decorate(function: _Function) -> _Function:
        for parameter in reversed(parameters):
            function = parameter(function)
        return function

    return decorate


@dataclass
class Demands:
    keys: tuple[Path, ...]
    more_keys: tuple[Path, ...]
    threshold: int
    id: str | None
    version: str | None
    signature_files: tuple[Path, ...]
    required_tasks: tuple[str, ...]
    require_clean: bool

    def __post_init__(self) -> None:
        if self.keys:
            return
        if self.more_keys:
            raise click.UsageError(f"`{self.more_keys[0]}` is one argument too many; keys follow `--key`")
        names_a_bundle = self.id is not None or self.version is not None
        if names_a_bundle or self.threshold > 1 or self.required_tasks or self.require_clean:
            raise click.UsageError("nothing is verified without `--key`, so give the trusted public keys too")

    def check(
        self, packed: Packed, named: Sequence[Path], findings: Findings
    ) -> tuple[Verified, Claim | None]:
        """Raise `Refused` unless the `named` signature files, or else those beside the bundle, meet all."""
        from toolchain.bundle.signing import requirements, signatures

        prefer = requirements.meets(self.required_tasks, self.require_clean)
        verified = signatures.verify(packed, self._trusted, findings, self.threshold, named, prefer)
        signatures.expect(packed, self.id, self.version)
        return verified, requirements.require(verified.statement, self.required_tasks, self.require_clean)

    def check_copy(self, packed: Packed, copy: Path) -> None:
        """Raise `Refused` if signature files that a staged copy already had keep it from verifying."""
        from toolchain.bundle.signing import signatures

        try:
            self.check(packed, list(signatures.signature_files(copy).values()), Findings())
        except Refused as refused:
            help = (
                "the bundle verified, but this earlier file fails its staged copy; remove it and stage again"
            )
            raise Refused(*(each._replace(help=help) for each in refused.diagnostics)) from None

    @cached_property
    def _trusted(self) -> dict[str, TrustedKey]:
        # A key may come from a pipe, which can be read only once.
        from toolchain.bundle.signing import signatures

        return signatures.load_trusted([*self.keys, *self.more_keys])
