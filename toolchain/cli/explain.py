"""`planish explain`."""

import click

from toolchain.base.diagnostics import Findings, refusal, suggest
from toolchain.cli.command import Outcome, command


@command()
@click.argument("code")
def explain(findings: Findings, code: str) -> Outcome:
    """Say what a diagnostic's code means, and the way out."""
    from textwrap import wrap

    from toolchain.cli.codes import explanations

    known = explanations()
    if code not in known:
        raise refusal("usage/unknown-code", f"there is no code `{code}`", help=suggest(code, known))
    explanation = known[code]
    lines = [code]
    for paragraph in (explanation.meaning, explanation.help):
        lines += ["", *wrap(paragraph, 88, break_on_hyphens=False)]
    return Outcome({"code": code, **explanation._asdict()}, lines)
