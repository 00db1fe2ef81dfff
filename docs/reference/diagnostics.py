"""Write diagnostics.md from toolchain/cli/codes.toml."""

from pathlib import Path

from toolchain.cli.codes import topics

OPENING = """\
<!-- Generated. Edit toolchain/cli/codes.toml, then run `python docs/reference/diagnostics.py`. -->
# Diagnostics

Every finding has a permanent code. `planish explain CODE` prints its row. \
All are errors unless they say otherwise."""


def page() -> str:
    lines = [OPENING]
    for topic in topics():
        lines += ["", f"## {topic.title}", "", "| Code | Meaning | Way out |", "| --- | --- | --- |"]
        for code, explanation in topic.codes.items():
            lines.append(_row(f"`{code}`", explanation.meaning, explanation.help))
    return "\n".join(lines) + "\n"


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_bytes(page().encode())
