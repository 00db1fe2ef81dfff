"""Git's conflict markers: find them, take one side of them, and write them."""

import re

_MARKER = re.compile(rb"^(?:<{7,}|>{7,})(?: |\r?$)", re.MULTILINE)
_HUNK = re.compile(
    rb"^<{7,}[^\n]*\n(?P<ours>.*?)(?:^\|{7,}[^\n]*\n.*?)?^={7,}\n(?P<theirs>.*?)^>{7,}[^\n]*\n?",
    re.MULTILINE | re.DOTALL,
)


def are_in(content: bytes | None) -> bool:
    return bool(content and _MARKER.search(content))


def sides(content: bytes) -> tuple[bytes, bytes]:
    """Give the text with our side of every conflict, and with theirs. Its lines must end in LF."""
    return _HUNK.sub(rb"\g<ours>", content), _HUNK.sub(rb"\g<theirs>", content)


def around_differences(ours: bytes, theirs: bytes) -> bytes:
    """Write two texts as one, with markers wherever they differ."""
    from difflib import SequenceMatcher

    our_lines = _lines(ours)
    their_lines = _lines(theirs)
    lines = []
    for kind, *span in SequenceMatcher(None, our_lines, their_lines).get_opcodes():
        our_part = our_lines[span[0] : span[1]]
        their_part = their_lines[span[2] : span[3]]
        if kind == "equal":
            lines += our_part
        else:
            lines += [b"<<<<<<< ours", *our_part, b"=======", *their_part, b">>>>>>> theirs"]
    return b"\n".join(lines) + b"\n"


def _lines(content: bytes) -> list[bytes]:
    return content.removesuffix(b"\n").split(b"\n") if content else []
