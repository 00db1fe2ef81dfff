"""A large model is parsed in pieces, and must read just as it would in one."""

from pathlib import Path

import pytest

from tests.driver import REPOSITORY
from toolchain.base.diagnostics import Refused
from toolchain.mps import document, reader

MODEL = REPOSITORY / "models/solutions/planish.examples/models/planish.examples.agents.mps"


def outcome(content):
    try:
        file = reader.read_file(Path("a.mps"), content)
    except Refused as refused:
        return refused.diagnostics
    nodes = [node for root in file.roots for node in root.walk()]
    return file.registry, [(it.id, it.role, it.properties, it.references, it.line) for it in nodes]


@pytest.mark.parametrize("piece", [50, 333, 4096])
@pytest.mark.parametrize(
    ("ending", "code"),
    [
        pytest.param(b"</model>", None, id="whole"),
        pytest.param(b"", "mps/malformed", id="cut-short"),
        pytest.param(b"</model><model/>", "mps/malformed", id="two-models"),
        pytest.param(b"&nbsp;</model>", "mps/malformed", id="undefined-entity"),
        pytest.param(b"<registry/></model>", "mps/malformed", id="head-after-the-roots"),
        pytest.param(b"\n>>>>>>> theirs\n</model>", "mps/merge-conflict", id="last-marker"),
        pytest.param(b"<node>" * 300 + b"</node>" * 300 + b"</model>", "mps/too-deep", id="too-deep"),
    ],
)
def test_pieces_read_as_the_whole_does(monkeypatch, piece, ending, code):
    content = MODEL.read_bytes().replace(b"</model>", ending)
    whole = outcome(content)
    monkeypatch.setattr(document, "PIECE", piece)
    assert outcome(content) == whole
    assert getattr(whole[0], "code", None) == code


def test_a_sound_model_is_never_parsed_in_one_piece(monkeypatch):
    monkeypatch.setattr(document, "PIECE", 4096)
    monkeypatch.delattr(document, "parse")
    assert len(reader.read_file(MODEL).roots) == MODEL.read_bytes().count(b"\n  <node ")
