"""Write out the conformance corpus that Planish ships."""

from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings


def write_corpus(folder: Path, findings: Findings, *, force: bool) -> list[Path]:
    """Copy the corpus into the folder, and return the files that were written.

    Unless `force` is set, a file that is there with other content is refused, and none is written.
    """
    corpus = {folder / path.name: files.read(path) for path in files.walk(files.shipped("conformance"))}
    for path, content in corpus.items():
        # Git on Windows may have changed the line ends, which is no edit.
        differs = files.exists(path) and files.read(path).replace(b"\r\n", b"\n") != content
        if differs and not force:
            message = f"`{files.shown(path)}` differs from the corpus, so nothing was written"
            help = "choose another folder, or pass `--force` to replace it"
            findings.error("conformance/differs", message, files.place(path), help)
    findings.refuse_if_failed()
    return [path for path, content in corpus.items() if files.write(path, content)]
